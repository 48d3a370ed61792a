//! Any bytes, one payload a line, get one JSON object or nothing. The project is only read.
#![no_main]

#[allow(dead_code, unused_imports)]
#[path = "../../wyxd/src/hosts/mod.rs"]
mod hosts;

use std::path::Path;
use std::sync::{Arc, LazyLock};

use hosts::Hook;
use wyx_engine::hook::{self, Answer, Session};
use wyx_engine::project::Project;
use wyx_engine::project::config::Guard;
use wyx_proto::{Kind, Request, Surroundings};

static PROJECT: LazyLock<Arc<Project>> = LazyLock::new(|| {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/shop");
    let mut project = Project::open(wyx_platform::canonical(&root).unwrap());
    project.config.guard = Guard::Deny;
    Arc::new(project)
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (shared, mut session) = (hook::Shared::default(), Session::default());
    for body in bytes.split(|byte| *byte == b'\n') {
        let surroundings = Surroundings { folder: PROJECT.root().into(), ..Default::default() };
        let request = Request { kind: Kind::Hook, surroundings, arguments: "", body };
        let text = Hook::text(&request);
        let Some(hook) = Hook::read(&request, &text) else { continue };
        let answer = if hook.roots.iter().any(|root| root == PROJECT.root()) {
            hook::respond(&PROJECT, &hook.event, Some(&shared), Some(&mut session))
        } else {
            Answer::default()
        };
        let reply = hook.reply(answer);
        let parse = serde_json::from_slice::<serde_json::Value>;
        assert!(reply.is_empty() || parse(&reply).unwrap().is_object());
    }
});
