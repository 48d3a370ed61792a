//! What commands ask a running daemon.

use std::io;
use std::path::Path;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wyx_engine::check::Scope;
use wyx_engine::hook::Counts;
use wyx_engine::project::Project;
use wyx_platform::{Connection, WithSlashes};
use wyx_proto::{Kind, Request, RuntimeDir, Surroundings};

use super::watcher::Watching;

#[derive(Serialize, Deserialize)]
pub enum Query {
    /// Whether the daemon answers at all.
    Ping,
    Status,
    Check(Scope),
    Stop,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Status {
    pub running: bool,
    pub pid: Option<u32>,
    pub root: String,
    pub specs: usize,
    /// The rules in `wyx.toml`.
    pub rules: usize,
    /// The entries in `wyx.baseline`.
    pub baseline: usize,
    /// Hooks that this daemon has served.
    pub requests: u64,
    /// Runs of `check` that it has served.
    pub checks: u64,
    #[serde(flatten)]
    pub counts: Counts,
    pub watching: Option<Watching>,
    pub enabled: bool,
    pub guard: String,
    pub socket: Option<String>,
    pub log: Option<String>,
    pub problems: Vec<String>,
}

impl Status {
    /// All that can be told without a daemon.
    pub fn of(project: &Project) -> Status {
        let specs = project.catalog().specs();
        let unreadable =
            project.catalog().unreadable().map(|(path, cause)| format!("{path} {cause}"));
        Status {
            root: project.root().with_slashes().to_string(),
            specs: specs.len(),
            rules: project.config.policy.rules().len(),
            baseline: project.baseline.entries().len(),
            enabled: project.config.enabled,
            guard: project.config.guard.name().into(),
            problems: project.mistakes().chain(unreadable).collect(),
            ..Status::default()
        }
    }
}

pub fn connect(root: &Path) -> io::Result<Connection> {
    RuntimeDir::find(root, crate::BUILD).ok_or(io::ErrorKind::NotFound)?.connect()
}

impl Query {
    pub fn ask<T: DeserializeOwned>(
        &self,
        daemon: &mut Connection,
        timeout: Duration,
    ) -> io::Result<T> {
        let request = Request::encode(
            Kind::Query,
            &Surroundings::default(),
            "",
            &*serde_json::to_vec(self)?,
        )?;
        Ok(serde_json::from_slice(&daemon.exchange(&request, timeout)?)?)
    }
}
