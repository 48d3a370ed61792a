//! What the daemon does for a request.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rayon::{ThreadPool, ThreadPoolBuilder};
use tokio::sync::{Semaphore, watch};
use wyx_engine::check::LastCheck;
use wyx_engine::hook::{self, Action, Counts, Event, Session, Shared};
use wyx_engine::project::Project;
use wyx_proto::{Kind, Request, RuntimeDir};

use super::index::{Arrived, Index};
use super::query::{self, Query, Status};
use super::sessions::Sessions;
use super::unordered::Need;
use super::{records, visits};
use crate::hosts::Hook;
use crate::route::{self, Part};
use crate::{direct, no_specs};

const NO_SPECS: &str = "the project has no specs";

/// Checks, and hooks on other projects, may each read a whole tree. Further ones are turned away
/// and computed by their clients, which leaves the other threads to this project's hooks.
const MAX_SLOW_REQUESTS: usize = 16;

/// How long `stop` waits for the daemon of each project in this one.
const STOP_PATIENCE: Duration = Duration::from_millis(200);

/// How long the end of a command waits for its session. Only the daemon can judge it, so that is
/// done even when the client has gone.
const COMMAND_PATIENCE: Duration = Duration::from_secs(30);

pub struct Service {
    root: PathBuf,
    runtime_dir: RuntimeDir,
    index: Index,
    sessions: Sessions,
    shared: Shared,
    last_check: Arc<LastCheck>,
    /// A snapshot that a hook has used, and that the reverse edges have not reached.
    unindexed: Mutex<Option<Arc<Project>>>,
    /// The projects in this one that hooks were passed on to. `stop` ends their daemons too.
    inner_roots: Mutex<BTreeSet<PathBuf>>,
    /// Whole-project work has threads of its own, so that a hook never queues behind it.
    background_pool: Option<ThreadPool>,
    slow_permits: Semaphore,
    stats: Mutex<Stats>,
    stop: watch::Sender<Option<&'static str>>,
}

struct Stats {
    requests: u64,
    requests_at_heartbeat: u64,
    hooks_in_progress: usize,
    checks: u64,
    counts: Counts,
    saved: Counts,
    last_use: Instant,
}

#[derive(Default)]
pub struct Reply {
    /// Without them, the client computes the answer itself.
    pub bytes: Option<Vec<u8>>,
    /// The ids of the hook's session and call.
    pub call: Option<(String, String)>,
}

impl Service {
    pub fn start(root: PathBuf, runtime_dir: RuntimeDir) -> Arc<Service> {
        let counts = records::load_counts(&runtime_dir);
        let service = Arc::new(Service {
            index: Index::new(&root, &runtime_dir),
            root,
            runtime_dir,
            sessions: Sessions::default(),
            background_pool: ThreadPoolBuilder::new().panic_handler(drop).build().ok(),
            slow_permits: Semaphore::new(MAX_SLOW_REQUESTS),
            shared: Shared::default(),
            last_check: Arc::default(),
            unindexed: Mutex::default(),
            inner_roots: Mutex::default(),
            stats: Mutex::new(Stats {
                requests: 0,
                requests_at_heartbeat: 0,
                hooks_in_progress: 0,
                checks: 0,
                counts,
                saved: counts,
                last_use: Instant::now(),
            }),
            stop: watch::Sender::new(None),
        });
        let reader = service.clone();
        _ = std::thread::Builder::new().spawn(move || reader.read_project());
        service
    }

    fn read_project(&self) {
        let read = || {
            let project = self.index.current();
            self.in_background(|| {
                self.stop_without_specs(&project);
                self.inner_roots.lock().extend(project.members().map(|it| self.root.join(it)));
                self.shared.prepare(&project);
            });
        };
        _ = catch_unwind(AssertUnwindSafe(read));
        tracing::info!("read the project");
        records::sweep_beside(&self.runtime_dir);
        visits::sweep(&self.runtime_dir);
    }

    /// Brings the reverse edges up to date, so that no hook has to. Call it once a reply is sent,
    /// which this would otherwise compete with.
    pub fn update_in_background(&self) {
        if let Some((pool, project)) =
            self.background_pool.as_ref().zip(self.unindexed.lock().take())
        {
            let (index, last_check) = (self.shared.index.clone(), self.last_check.clone());
            pool.spawn(move || {
                index.update(&project);
                last_check.forget_unless_near(&project);
            });
        }
    }

    /// Blocks the calling thread for as long as the request takes.
    pub fn answer(&self, message: &[u8]) -> Reply {
        match Request::decode(message) {
            Some(request @ Request { kind: Kind::Hook | Kind::Forwarded, .. }) => {
                self.answer_hook(&request)
            }
            Some(Request { kind: Kind::Query, body, .. }) => {
                let bytes = serde_json::from_slice(body).ok().and_then(|query| self.query(query));
                Reply { bytes, call: None }
            }
            None => Reply::default(),
        }
    }

    fn answer_hook(&self, request: &Request<'_>) -> Reply {
        let arrived = self.index.arrive();
        let payload = Hook::text(request);
        let hook = Hook::read(request, &payload);
        let reply =
            || hook.as_ref().map_or(Some(Vec::new()), |hook| self.reply_to(hook, request, arrived));
        self.stats.lock().hooks_in_progress += 1;
        let bytes = catch_unwind(AssertUnwindSafe(reply)).ok().flatten();
        let mut stats = self.stats.lock();
        stats.hooks_in_progress -= 1;
        stats.requests += u64::from(bytes.is_some());
        stats.last_use = Instant::now();
        Reply { bytes, call: hook.and_then(|hook| Some((hook.event.session?, hook.event.call))) }
    }

    fn reply_to(
        &self,
        hook: &Hook<'_>,
        request: &Request<'_>,
        arrived: Arrived,
    ) -> Option<Vec<u8>> {
        if request.kind == Kind::Forwarded {
            return serde_json::to_vec(&self.own_part(hook, arrived)?).ok();
        }
        let is_slow = hook.roots.iter().any(|root| *root != self.root);
        let _permit = is_slow.then(|| self.slow_permits.try_acquire()).transpose().ok()?;
        route::reply(hook, request, true, |hook, root| {
            if root == self.root {
                return self.own_part(hook, arrived);
            }
            Some(self.part_of(root, hook, request))
        })
    }

    fn own_part(&self, hook: &Hook<'_>, arrived: Arrived) -> Option<Part> {
        let Some(id) = &hook.event.session else {
            return Some(self.respond(&hook.event, arrived, None));
        };
        if self.sessions.is_new(id) {
            visits::note(id, &self.root, hook.surroundings());
        }
        let patience = match hook.event.action {
            Action::AfterCommand(_) => COMMAND_PATIENCE,
            _ => wyx_proto::HOOK_TIMEOUT,
        };
        self.sessions
            .with(id, patience, |session| self.respond(&hook.event, arrived, Some(session)))
    }

    fn part_of(&self, root: &Path, hook: &Hook<'_>, request: &Request<'_>) -> Part {
        if root.starts_with(&self.root) {
            self.inner_roots.lock().insert(root.into());
        }
        let forwarded = route::forward(root, request);
        let is_late = forwarded.as_ref().is_err_and(|error| error.kind() == ErrorKind::TimedOut);
        forwarded.unwrap_or_else(|_| {
            let project = Arc::new(Project::open(root.into()));
            direct::answer_and_launch(&project, hook, request, !is_late)
        })
    }

    /// The snapshot is taken under the session's lock, so that a session never goes back in time.
    fn respond(&self, event: &Event<'_>, arrived: Arrived, session: Option<&mut Session>) -> Part {
        let project = self.index.as_of(arrived, |project| Need::of(&event.action, project));
        self.shared.may_lag.store(self.index.may_lag(), Relaxed);
        let answer = hook::respond(&project, event, Some(&self.shared), session);
        if matches!(event.action, Action::Start(_)) {
            self.stop_without_specs(&project);
        }
        if !self.shared.index.has_reached(&project) {
            *self.unindexed.lock() = Some(project.clone());
        }
        tracing::debug!(
            context = answer.context.len(),
            decision = answer.decision.is_some(),
            "answered a hook"
        );
        self.stats.lock().counts += answer.counts;
        Part::new(answer, &project, &event.action)
    }

    fn query(&self, query: Query) -> Option<Vec<u8>> {
        match query {
            Query::Ping => Some(b"null".into()),
            Query::Status => {
                let (project, watching) = (self.index.current(), self.index.watching());
                let Stats { requests, checks, counts, .. } = *self.stats.lock();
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
                let _permit = self.slow_permits.try_acquire().ok()?;
                self.stats.lock().last_use = Instant::now();
                let project = self.index.current();
                let report = self.in_background(|| {
                    let mut report = self.last_check.run(&project, &self.shared.index);
                    report.narrow(&project, &scope);
                    report
                });
                self.stats.lock().checks += 1;
                serde_json::to_vec(&report).ok()
            }
            Query::Stop => {
                self.stop_inner_daemons();
                self.stop.send_replace(Some("it was asked to"));
                Some(b"null".into())
            }
        }
    }

    fn stop_inner_daemons(&self) {
        let roots = std::mem::take(&mut *self.inner_roots.lock());
        for mut daemon in roots.iter().filter_map(|root| query::connect(root).ok()) {
            _ = Query::Stop.ask::<()>(&mut daemon, STOP_PATIENCE);
        }
    }

    fn stop_without_specs(&self, project: &Project) {
        if !hook::has_specs(project) {
            self.stop.send_replace(Some(NO_SPECS));
        }
    }

    fn in_background<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        let Some(pool) = &self.background_pool else { return work() };
        let result = pool.install(work);
        pool.spawn(wyx_platform::release_free_memory);
        result
    }

    pub fn note_undelivered(&self, session: &str, call: &str) {
        tracing::warn!("a hook did not wait for its answer");
        self.sessions.note_undelivered(session, call);
    }

    pub async fn stopped(&self) -> &'static str {
        let mut stop = self.stop.subscribe();
        stop.wait_for(Option::is_some).await.ok().and_then(|reason| *reason).unwrap_or_default()
    }

    pub fn idle_for(&self) -> Duration {
        self.stats.lock().last_use.elapsed()
    }

    pub fn take_unused_snapshots(&self) -> Vec<Arc<Project>> {
        self.index.take_unused()
    }

    /// Does the periodic chores. Returns false, and gives no sign of life, if hooks are waiting and
    /// none has been answered since the last heartbeat.
    pub fn heartbeat(&self) -> bool {
        self.sessions.expire();
        let mut stats = self.stats.lock();
        let is_alive = stats.hooks_in_progress == 0 || stats.requests > stats.requests_at_heartbeat;
        stats.requests_at_heartbeat = stats.requests;
        let counts = stats.counts;
        let is_saved = std::mem::replace(&mut stats.saved, counts) == counts;
        drop(stats);
        if !is_saved {
            records::save_counts(&self.runtime_dir, counts);
        }
        if is_alive {
            records::clear_unanswered(&self.runtime_dir);
        }
        is_alive
    }

    /// A lock file that stays tells later hooks that the project is worth a daemon.
    pub fn finish(&self, has_root: bool) {
        self.heartbeat();
        records::clear_unanswered(&self.runtime_dir);
        let has_no_specs = *self.stop.borrow() == Some(NO_SPECS);
        if !has_root || has_no_specs {
            _ = std::fs::remove_dir_all(&self.runtime_dir.path);
        }
        // A tree that no hook can walk in time would otherwise never get its record.
        if has_root && has_no_specs {
            no_specs::recheck(&self.root);
        }
    }
}
