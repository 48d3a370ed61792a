//! Many hooks while files churn, and hooks beside work on a very large tree.

use std::fs;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::harness::{SHOP, lacks_linux, setting, start, timed};
use crate::assert_has;
use crate::support::{Project, Reply, after_edit, before_edit, finish, tool, wait_until};

const CLIENTS: u64 = 64;

/// What the log says each time that a client gave up.
const LATE: &str = "did not wait";

#[derive(Debug)]
struct Footprint {
    memory_kib: u64,
    descriptors: usize,
    watches: usize,
    log_bytes: usize,
}

/// Beside the copy of the client that [`served`] runs, a stand-in for `wyxd` shows every fallback.
fn shop_without_fallback() -> Project {
    shop_with_stand_in("")
}

/// The same, but for a daemon that was only late, as any is when 64 clients share a busy machine.
fn shop_with_fallback_when_late() -> Project {
    let (late, wyxd) = (wyx_proto::UNANSWERED, env!("CARGO_BIN_EXE_wyxd"));
    shop_with_stand_in(&format!(r#"[ "$2" != {late} ] || exec "{wyxd}" "$@""#))
}

fn shop_with_stand_in(first_line: &str) -> Project {
    let project = Project::new(SHOP);
    project.sh(&format!(
        r#"cp "$(command -v wyx-client)" ..; cat > ../wyxd <<'END'
#!/bin/sh
{first_line}
cat > /dev/null; echo not served
END
chmod +x ../wyxd"#
    ));
    project
}

/// Fails if the stand-in gave the reply.
fn served(project: &Project, session: Option<&str>, mut payload: Value) -> Reply {
    payload["session_id"] = json!(session);
    let mut client = project.program(project.sandbox.path().join("wyx-client"));
    let run = finish(client.arg("hook"), payload.to_string().as_bytes());
    assert_ne!(run.stdout, "not served\n", "{payload}");
    Reply::of(run)
}

fn shell(event: &str) -> Value {
    tool(event, "Bash", json!({"command": "make"}))
}

fn proc_number(file: &str, field: &str) -> u64 {
    let status = fs::read_to_string(file).unwrap_or_default();
    let value = status.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().next());
    value.map_or(0, |value| value.parse().unwrap())
}

fn footprint(project: &Project) -> Footprint {
    project.run(&["check"]);
    let daemon = project.daemon();
    let descriptors = fs::read_dir(format!("/proc/{daemon}/fdinfo")).unwrap().flatten();
    let descriptors: Vec<String> =
        descriptors.flat_map(|it| fs::read_to_string(it.path())).collect();
    Footprint {
        memory_kib: proc_number(&format!("/proc/{daemon}/status"), "RssAnon:"),
        descriptors: descriptors.len(),
        watches: descriptors.concat().matches("inotify wd:").count(),
        log_bytes: project.log().lines().filter(|it| !it.contains(LATE)).map(str::len).sum(),
    }
}

/// Each client has a module of its own, so that it knows the one right answer.
fn work(project: &Project, client: u64, round: u64) {
    let (folder, mark) = (format!("module{client}"), format!("r{round}x"));
    let file = format!("{folder}/a.py");
    project.write(
        &format!("{folder}/CONCEPT.md"),
        format!("## purpose\n{mark}\n## dependencies\nNone"),
    );
    let session = format!("session {client}");
    let ask = |payload| served(project, Some(&session), payload).context().to_string();
    assert_has!(ask(before_edit(&file)), &format!("> {mark}\n"));
    project.write(&file, format!("from pay.fee import {mark}"));
    assert_has!(ask(after_edit(&file, None)), "undeclared-dependency", &format!("{file}:1"));
    project.write(&file, "");
    assert!(!ask(after_edit(&file, None)).contains("undeclared-dependency"));
    ask(shell("PreToolUse"));
}

fn run_hooks(project: &Project, rounds: std::ops::Range<u64>) {
    let (next, is_done) = (AtomicU64::new(rounds.start), AtomicBool::new(false));
    std::thread::scope(|scope| {
        scope.spawn(|| {
            for turn in (0..).take_while(|_| !is_done.load(Relaxed)) {
                project.write(&format!("build/{turn}/deep/a.py"), "import pay");
                fs::rename(project.root.join("build"), project.root.join("built")).unwrap();
                served(project, None, before_edit("built/file.py"));
                fs::remove_dir_all(project.root.join("built")).unwrap();
            }
        });
        let take = || Some(next.fetch_add(1, Relaxed)).filter(|round| *round < rounds.end);
        std::thread::scope(|clients| {
            let spawn = |client| {
                clients.spawn(move || {
                    std::iter::from_fn(take).for_each(|round| work(project, client, round))
                })
            };
            let clients: Vec<_> = (0..CLIENTS).map(spawn).collect();
            let failures = clients.into_iter().filter_map(|client| client.join().err()).count();
            is_done.store(true, Relaxed);
            assert_eq!(failures, 0);
        });
    });
}

#[test]
fn many_clients_get_right_answers_and_leave_nothing_behind() {
    if lacks_linux() {
        return;
    }
    let project = shop_with_fallback_when_late().with_daemon();
    let (daemon, rounds) = (project.daemon(), setting("WYX_TEST_HOOKS", 1_600) / 4);
    (0..CLIENTS).for_each(|client| project.set_purpose(&format!("module{client}"), ""));
    let halves = [0..rounds / 2, rounds / 2..rounds].map(|half| {
        timed("half of the hooks", || run_hooks(&project, half));
        footprint(&project)
    });
    println!("{} hooks served: {halves:#?}", project.count("requests"));
    assert_eq!(project.daemon(), daemon);
    assert!(project.count("requests") >= rounds * 3);
    assert!(!project.log().contains("ERROR"), "{}", project.log());
    let [half, end] = halves;
    assert_eq!(end.watches, half.watches);
    assert!(end.descriptors <= half.descriptors + 2);
    assert!(end.memory_kib <= half.memory_kib * 5 / 4 + 8192);
    assert!(end.log_bytes <= half.log_bytes + 2_000);
}

#[test]
fn an_idle_daemon_sleeps_and_reads_do_not_wake_it() {
    if lacks_linux() {
        return;
    }
    let project = Project::new(SHOP).with_daemon();
    project.check();
    let threads = format!("/proc/{}/task", project.daemon());
    let wakings = || -> u64 {
        let statuses = fs::read_dir(&threads).unwrap().flatten().map(|it| it.path().join("status"));
        statuses.map(|file| proc_number(file.to_str().unwrap(), "voluntary_ctxt_switches:")).sum()
    };
    wait_until("the daemon sleeps through 200 reads", || {
        let before = wakings();
        for _ in 0..100 {
            project.read("cart/CONCEPT.md");
            assert_eq!(fs::read_dir(project.root.join("cart")).unwrap().count(), 2);
        }
        // Lets a daemon that was woken run, on a busy machine too.
        project.sh("true");
        wakings() == before
    });
}

#[test]
fn the_log_is_bounded() {
    let project = Project::new(SHOP).with_daemon();
    project.run(&["stop"]);
    fs::write(project.runtime_dir().join("log"), "x\n".repeat(256 << 10)).unwrap();
    project.start_daemon();
    assert!(project.log().len() < 1_000 && project.runtime_dir().join("log.old").exists());
}

#[test]
fn a_hook_is_served_while_other_conversations_are_stuck() {
    const STUCK: usize = 20;
    let project = shop_without_fallback();
    project.commit();
    let git = project.start_daemon_with_stuck_git();

    // After a command that used git and added a finding, the daemon asks git where that came from.
    let sessions: Vec<String> = (0..STUCK).map(|number| format!("stuck {number}")).collect();
    for session in &sessions {
        served(&project, Some(session), shell("PreToolUse"));
    }
    project.sh("echo 'import pay.fee' > cart/cart.py; git add -A");
    let requests = project.count("requests");
    std::thread::scope(|scope| {
        for session in &sessions {
            let (project, mut payload) = (&project, shell("PostToolUse"));
            payload["session_id"] = json!(session);
            scope.spawn(move || project.send(&payload));
        }
    });
    let waiting = || fs::read_dir(project.sandbox.path().join("waiting")).unwrap().count();
    wait_until("all those hooks wait for git", || waiting() == STUCK);

    for number in 0..STUCK {
        let purpose = format!("Written for conversation {number}");
        project.set_purpose("pay", &purpose);
        let reply = served(&project, Some(&purpose), before_edit("pay/fee.py"));
        assert_has!(reply.context(), &purpose);
    }
    assert_has!(project.run(&["check"]).stdout, "undeclared-dependency");
    assert_eq!((project.count("requests"), project.count("checks")), (requests + STUCK as u64, 1));

    drop(git);
    wait_until("the stuck hooks end", || project.count("requests") == requests + 2 * STUCK as u64);
    assert_has!(served(&project, Some("stuck 0"), before_edit("cart/a.py")).context(), "Hold what");
}

/// Prints how long hooks take while the daemon is busy with the whole tree.
#[test]
fn hooks_are_answered_during_warm_up_and_a_check() {
    let (project, files) = (shop_without_fallback(), setting("WYX_TEST_FILES", 0).max(3_000));
    let source = "import {a} from './f1';\n".to_string()
        + &"export function f(a: number) { return a + 1; }\n".repeat(40);
    (0..files)
        .for_each(|n| project.write(&format!("m{}/d{}/f{}.ts", n / 1000, n / 20, n % 20), &source));
    (0..files / 1000).for_each(|module| project.set_purpose(&format!("m{module}"), "Many files"));
    let shell = |event| served(&project, Some("one"), shell(event));
    let hooks_during = |what: &str, is_over: &dyn Fn() -> bool| {
        let mut times: Vec<Duration> = Vec::new();
        let deadline = Instant::now() + Duration::from_secs(60 + files / 100);
        while times.len() < 30 || !is_over() {
            assert!(Instant::now() < deadline, "{what} does not end");
            let began = Instant::now();
            match times.len() % 3 {
                0 => assert_has!(
                    served(&project, None, before_edit("cart/a.py")).context(),
                    "Hold what"
                ),
                1 => assert!(shell("PreToolUse").is_silent()),
                _ => assert!(shell("PostToolUse").is_silent()),
            }
            times.push(began.elapsed());
        }
        times.sort();
        let (count, [median, p99]) =
            (times.len(), [50, 99].map(|rank| times[times.len() * rank / 100]));
        println!(
            "{what}: {count} hooks, median {median:.1?}, p99 {p99:.1?}, worst {:.1?}",
            times[count - 1]
        );
    };
    timed("SessionStart", || project.send(&start()));
    project.wait_for_daemon();
    hooks_during("warm-up", &|| project.log().contains("read the project"));
    std::thread::scope(|scope| {
        let check = scope.spawn(|| timed("check", || project.run(&["check"])));
        hooks_during("check", &|| check.is_finished());
    });
    hooks_during("at rest", &|| true);

    // Other ignore rules cost no parse, so the very next shell write is judged.
    project.write("cart/cart.py", "");
    project.write(".gitignore", "*.log");
    shell("PreToolUse");
    project.write("cart/cart.py", "import pay.fee");
    assert_has!(shell("PostToolUse").context(), "cart/cart.py:1");
}
