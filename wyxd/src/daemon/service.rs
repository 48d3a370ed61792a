//! What the daemon does for a request.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rayon::{ThreadPool, ThreadPoolBuilder};
use tokio::sync::watch;
use wyx_engine::check;
use wyx_engine::hook::{self, Action, Answer, Counts};
use wyx_engine::progress::Progress;
use wyx_engine::project::Project;
use wyx_proto::{Kind, Request, Station};

use super::index::Index;
use super::query::{Query, Status};
use super::records;
use super::sessions::Sessions;
use crate::hosts::Hook;

const NO_SPECS: &str = "the project has no specs";

pub struct Service {
    root: PathBuf,
    station: Station,
    index: Index,
    sessions: Sessions,
    /// Whole-project work has threads of its own, so that a hook never queues behind it.
    slow_lane: Option<ThreadPool>,
    is_reading_ahead: AtomicBool,
    tally: Mutex<Tally>,
    stop: watch::Sender<Option<&'static str>>,
}

struct Tally {
    requests: u64,
    checks: u64,
    counts: Counts,
    saved: Counts,
    last_use: Instant,
}

impl Service {
    pub fn start(root: PathBuf, station: Station) -> Arc<Service> {
        let counts = records::load_counts(&station);
        let service = Arc::new(Service {
            index: Index::new(&root, &station),
            root,
            station,
            sessions: Sessions::default(),
            slow_lane: ThreadPoolBuilder::new().panic_handler(drop).build().ok(),
            is_reading_ahead: AtomicBool::new(false),
            tally: Mutex::new(Tally {
                requests: 0,
                checks: 0,
                counts,
                saved: counts,
                last_use: Instant::now(),
            }),
            stop: watch::Sender::new(None),
        });
        service.read_ahead(|service| records::sweep_beside(&service.station));
        service
    }

    /// Reads in the background what is too much for a hook to read.
    fn read_ahead(self: &Arc<Self>, afterwards: fn(&Service)) {
        if self.is_reading_ahead.swap(true, Relaxed) {
            return;
        }
        let service = self.clone();
        let work = move || {
            let read = || service.in_slow_lane(|| hook::read_ahead(&service.current()));
            _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(read));
            service.is_reading_ahead.store(false, Relaxed);
            tracing::info!("read the project");
            afterwards(&service);
        };
        if std::thread::Builder::new().spawn(work).is_err() {
            self.is_reading_ahead.store(false, Relaxed);
        }
    }

    /// The answer, and the session that it is for. `None` sends the client to the direct path.
    pub async fn answer(self: &Arc<Self>, message: Vec<u8>) -> Option<(Vec<u8>, Option<String>)> {
        // Handing a request to another thread would cost more than a warm hook does.
        if let Some(answer) =
            self.answer_if(&message, |hook| hook.roots.iter().all(|root| *root == self.root))
        {
            return Some(answer);
        }
        let service = self.clone();
        let slowly = move || match Request::decode(&message)? {
            Request { kind: Kind::Query, body, .. } => {
                Some((service.query(serde_json::from_slice(body).ok()?)?, None))
            }
            _ => service.answer_if(&message, |_| true),
        };
        tokio::task::spawn_blocking(slowly).await.ok()?
    }

    fn answer_if(
        self: &Arc<Self>,
        message: &[u8],
        accept: impl Fn(&Hook<'_>) -> bool,
    ) -> Option<(Vec<u8>, Option<String>)> {
        let request = Request::decode(message).filter(|request| request.kind == Kind::Hook)?;
        let payload = Hook::text(&request);
        let hook = LazyCell::new(|| Hook::read(&request, &payload));
        let project = self.index.current_while(|| _ = LazyCell::force(&hook));
        if !hook.as_ref().is_none_or(accept) {
            return None;
        }
        let reply =
            hook.as_ref().map(|hook| hook.reply(|root| self.answer_in(root, hook, &project)));
        let mut tally = self.tally.lock();
        tally.requests += 1;
        tally.last_use = Instant::now();
        Some((reply.unwrap_or_default(), hook.as_ref().and_then(|hook| hook.event.session.clone())))
    }

    fn answer_in(self: &Arc<Self>, root: &Path, hook: &Hook<'_>, project: &Arc<Project>) -> Answer {
        let event = &hook.event;
        if root != self.root {
            return hook::respond(&Arc::new(Project::open(root.into())), event, None);
        }
        let answer = match &event.session {
            Some(id) => {
                self.sessions.with(id, |session| hook::respond(project, event, Some(session)))
            }
            None => hook::respond(project, event, None),
        };
        match event.action {
            Action::Start(_) => drop(self.current()),
            Action::BeforeCommand(_) if hook::has_left_unread(project) => self.read_ahead(|_| {}),
            _ => {}
        }
        tracing::debug!(
            context = answer.context.len(),
            decision = answer.decision.is_some(),
            "answered a hook"
        );
        self.tally.lock().counts += answer.counts;
        answer
    }

    fn query(&self, query: Query) -> Option<Vec<u8>> {
        match query {
            Query::Ping => Some(b"null".into()),
            Query::Status => {
                let (project, watching) = (self.index.current(), self.index.watching());
                let Tally { requests, checks, counts, .. } = *self.tally.lock();
                let status = Status {
                    running: true,
                    pid: Some(std::process::id()),
                    requests,
                    checks,
                    counts,
                    watching: Some(watching),
                    ..Status::of(&project)
                };
                serde_json::to_vec(&status).ok()
            }
            Query::Check(scope) => {
                self.tally.lock().last_use = Instant::now();
                let project = self.index.current();
                let report =
                    self.in_slow_lane(|| check::run_in(&project, &scope, &Progress::default()));
                self.tally.lock().checks += 1;
                serde_json::to_vec(&report).ok()
            }
            Query::Stop => {
                self.stop.send_replace(Some("it was asked to"));
                Some(b"null".into())
            }
        }
    }

    /// The project as it is now, and the daemon's end if that has no specs.
    fn current(&self) -> Arc<Project> {
        let project = self.index.current();
        if project.catalog().specs().is_empty() {
            self.stop.send_replace(Some(NO_SPECS));
        }
        project
    }

    fn in_slow_lane<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        let Some(lane) = &self.slow_lane else { return work() };
        let result = lane.install(work);
        lane.spawn(crate::heap::release_free_memory);
        result
    }

    pub fn note_undelivered(&self, session: &str) {
        tracing::warn!("a hook did not wait for its answer");
        self.sessions.with(session, |session| session.forget_what_was_told());
    }

    pub async fn stopped(&self) -> &'static str {
        let mut stop = self.stop.subscribe();
        stop.wait_for(Option::is_some).await.ok().and_then(|reason| *reason).unwrap_or_default()
    }

    pub fn idle_for(&self) -> Duration {
        self.tally.lock().last_use.elapsed()
    }

    pub fn tidy(&self) {
        self.sessions.expire();
        records::clear_unanswered(&self.station);
        let mut tally = self.tally.lock();
        if tally.saved != tally.counts {
            records::save_counts(&self.station, tally.counts);
            tally.saved = tally.counts;
        }
    }

    /// A folder that stays tells later hooks that the project is worth a daemon.
    pub fn finish(&self, has_root: bool) {
        self.tidy();
        if !has_root || *self.stop.borrow() == Some(NO_SPECS) {
            _ = std::fs::remove_dir_all(&self.station.folder);
        }
    }
}
