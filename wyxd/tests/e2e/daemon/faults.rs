//! Whatever goes wrong, a hook gives the right answer and exits 0.

use std::fs;
use std::io::{Read, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::time::{Duration, SystemTime};

use rustix::process::Signal;

use super::harness::{SHOP, is_alive, lacks_namespaces, shop, signal, start, timed, wait_for_exit};
use crate::assert_has;
use crate::support::{Project, Reply, before_edit, finish, wait_until};

fn kill(project: &Project) {
    let daemon = project.daemon();
    signal(daemon, Signal::KILL);
    wait_for_exit(daemon);
}

#[test]
fn a_killed_daemon_is_replaced() {
    let project = shop();
    kill(&project);
    assert!(project.runtime_dir().join("socket").exists());
    project.expect_fresh("The daemon was killed");
    project.wait_for_daemon();
    project.expect_served("From the next daemon");
    assert_has!(project.log(), "the last daemon was killed or crashed");
}

#[test]
fn a_daemon_that_dies_at_any_byte_of_its_answer_costs_nothing() {
    let project = shop();
    project.run(&["stop"]);
    let lock = fs::File::open(project.runtime_dir().join("lock")).unwrap();
    lock.lock().unwrap();
    let listener = UnixListener::bind(project.runtime_dir().join("socket")).unwrap();
    let answer = wyx_platform::frame(b"{\"a\":1}");
    for length in 0..answer.len() {
        std::thread::scope(|scope| {
            scope.spawn(|| {
                let (mut client, _) = listener.accept().unwrap();
                assert_ne!(client.read(&mut [0; 4096]).unwrap(), 0);
                client.write_all(&answer[..length]).unwrap();
                // The direct path looks whether it may connect at all.
                drop(client);
                listener.accept().unwrap();
            });
            project.expect_fresh(&format!("Dead after {length} bytes"));
        });
    }
    drop((listener, lock));
}

#[test]
fn a_daemon_that_was_frozen_for_a_moment_serves_again() {
    let project = shop();
    let daemon = project.daemon();
    signal(daemon, Signal::STOP);
    project.expect_fresh("The daemon is frozen");
    // More than the socket's buffer holds.
    let mut large = before_edit("cart/cart.py");
    large["tool_input"]["content"] = "x".repeat(1 << 20).into();
    assert_has!(timed("frozen, 1 MiB payload", || project.send(&large)).context(), "is frozen");
    signal(daemon, Signal::CONT);
    wait_until("it has given a sign of life", || {
        !project.runtime_dir().join("unanswered").exists()
    });
    project.expect_served("Thawed");
    assert_eq!(project.daemon(), daemon);
}

#[test]
fn a_daemon_that_hangs_for_good_is_replaced() {
    let project = shop();
    let daemon = project.daemon();
    signal(daemon, Signal::STOP);
    let mut waits = 0;
    while is_alive(daemon) {
        waits += 1;
        assert!(waits <= 9, "hooks go on waiting");
        project.expect_fresh(&format!("The daemon hangs, hook {waits}"));
    }
    wait_until("a hook starts another", || {
        project.told_in("cart");
        project.status()["running"] == true
    });
    project.expect_served("From the next daemon");
    assert_has!(project.log(), "the daemon hung and was ended");
}

#[test]
fn a_daemon_whose_files_are_deleted_makes_way() {
    for lost in ["socket", "lock", ""] {
        let project = shop();
        let (daemon, path) = (project.daemon(), project.runtime_dir().join(lost));
        fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)).unwrap();
        project.expect_fresh(&format!("Deleted: ./{lost}"));
        wait_for_exit(daemon);
        project.start_daemon();
        project.expect_served("From the next daemon");
    }
}

#[test]
fn a_daemon_that_keeps_crashing_is_not_started_on_every_hook() {
    let project = Project::new(SHOP);
    for _ in 0..3 {
        project.start_daemon();
        kill(&project);
    }
    for round in 0..5 {
        project.expect_fresh(&format!("After three crashes, round {round}"));
    }
    assert_eq!(project.log().matches("starting").count(), 3);
    assert_has!(project.send(&start()).context(), "2 specs", "daemon is not running");
    assert_has!(project.problems(), "keeps crashing");

    let record = fs::File::open(project.runtime_dir().join("starts")).unwrap();
    record.set_modified(SystemTime::now() - Duration::from_secs(301)).unwrap();
    project.start_daemon();
}

#[test]
fn clients_that_never_finish_or_talk_nonsense_block_nobody() {
    let project = shop();
    let connect = |sent: &[u8]| {
        let mut client = UnixStream::connect(project.runtime_dir().join("socket")).unwrap();
        client.set_read_timeout(Some(Duration::from_secs(20))).unwrap();
        _ = client.write_all(sent);
        client
    };
    let openings: [&[u8]; 6] = [
        b"",
        b"\x01",
        b"\xff\0\0\0hook",
        b"\xff\xff\xff\xff",
        b"\0\0\0\0",
        b"\x06\0\0\0\0\0\0\0\0{",
    ];
    let mut clients: Vec<UnixStream> = openings.map(connect).into();
    project.expect_served("Beside six stuck clients");
    clients.extend((0..200).map(|_| connect(b"")));
    project.expect_fresh("With every permit taken");
    for mut client in clients {
        assert_eq!(client.read(&mut [0]).unwrap(), 0, "the daemon hangs up without a word");
    }
    project.expect_served("After they were dropped");
}

/// Runs `script` with a runtime folder on a small disk, which `fill` fills.
fn on_a_small_disk(options: &str, script: &str) -> String {
    let project = Project::new(SHOP);
    project.write("edit.json", before_edit("cart/cart.py").to_string());
    let setup = format!(
        r#"export WYX_RUNTIME_DIR="$WYX_RUNTIME_DIR/disk"; mkdir "$WYX_RUNTIME_DIR"
        mount -t tmpfs -o {options} none "$WYX_RUNTIME_DIR"; trap 'wyx-client stop' EXIT
        fill() {{
            cat /dev/zero > "$WYX_RUNTIME_DIR/bytes" || true
            for name in $(seq 40); do touch "$WYX_RUNTIME_DIR/$name" || true; done
        }}
        start() {{ echo {{}} | wyx-client hook SessionStart; wyx-client check; }}
        edit() {{ printf '## purpose\n%s' "$1" > cart/CONCEPT.md; wyx-client hook < edit.json; }}"#
    );
    let mut shell = project.in_namespaces(&format!("{setup}\n{script}"));
    let run = timed(&format!("{options}: {script}"), || finish(&mut shell, b""));
    assert_eq!(run.code, 0, "{run:?}");
    run.stdout
}

#[test]
fn a_full_or_read_only_disk_costs_no_answer() {
    if lacks_namespaces() {
        return;
    }
    for script in ["start; fill", "fill; start"] {
        let told = on_a_small_disk(
            "size=16k",
            &format!("{script}; edit One; edit Two; wyx-client status"),
        );
        assert_has!(told, "> One", "> Two", "2 hooks served");
    }
    let told = on_a_small_disk("size=16k,nr_inodes=32", "start; fill; edit One; wyx-client status");
    assert_has!(told, "> One", "1 hook served");
    for (options, script) in [("size=16k,nr_inodes=32", "fill"), ("ro", "true")] {
        let told =
            on_a_small_disk(options, &format!("{script}; start; edit One; wyx-client status"));
        assert_has!(told, "> One", "daemon is not running", "Problem:  no daemon can start");
    }
}

#[test]
fn a_missing_or_read_only_home_and_project_are_served() {
    let project = Project::new(SHOP);
    Reply::of(finish(
        project.command(&["hook"]).env_remove("HOME"),
        start().to_string().as_bytes(),
    ));
    project.wait_for_daemon();
    project.expect_served("With no home");
    project.run(&["stop"]);
    if !lacks_namespaces() {
        project.start_daemon_after(
            r#"mkdir "$HOME"; mount -t tmpfs -o ro none "$HOME"; mount --bind -o ro "$PWD" "$PWD""#,
        );
        project.expect_served("With a read-only home");
    }
}

#[test]
fn half_a_surrogate_pair_is_still_answered() {
    let payload = before_edit("cart/cart.py").to_string().replace(r#""""#, r#""\ud83d""#);
    assert_has!(payload, "ud83d");
    assert_has!(shop().both(&["hook"], payload.as_bytes()).stdout, "Hold what is to be bought");
}

#[test]
fn a_direct_answer_that_dies_is_logged() {
    let project = Project::new(SHOP);
    project.sh(r#"cp "$(command -v wyx-client)" ..; cat > ../wyxd <<END
#!/bin/sh
[ \$1 != answer ] || { echo '{"half'; echo noise >&2; kill -9 \$\$; }
exec "$(command -v wyxd)" "\$@"
END
chmod +x ../wyxd"#);
    assert_eq!(project.sh("echo {} | ../wyx-client hook SessionStart 2>&1"), "");
    assert_has!(project.problems(), "ended by signal 9");
}

#[cfg(target_os = "linux")]
#[test]
fn a_sandbox_that_refuses_sockets_costs_no_answer() {
    use std::os::unix::process::CommandExt;

    for call in [libc::SYS_socket, libc::SYS_connect, libc::SYS_bind] {
        let project = Project::new(SHOP);
        let run = |arguments: &[&str], payload: serde_json::Value| {
            let mut command = project.command(arguments);
            // SAFETY: `refuse` only makes system calls.
            unsafe { command.pre_exec(move || refuse(call)) };
            timed("sockets refused", || finish(&mut command, payload.to_string().as_bytes()))
        };
        assert_has!(Reply::of(run(&["hook"], start())).context(), "2 specs");
        for _ in 0..5 {
            assert_has!(Reply::of(run(&["hook"], before_edit("cart/a.py"))).context(), "Hold what");
        }
        assert_has!(Reply::of(run(&["hook"], start())).context(), "daemon is not running");
        let cause =
            if call == libc::SYS_bind { "cannot listen" } else { "sockets are not allowed" };
        assert_has!(run(&["status"], start()).stdout, cause);
        assert!(project.log().matches("starting").count() <= 3);
    }
}

/// Makes one system call fail for this process and its children.
#[cfg(target_os = "linux")]
fn refuse(call: libc::c_long) -> std::io::Result<()> {
    let step = |code: u32, k: u32, jf: u8| libc::sock_filter { code: code as u16, jt: 0, jf, k };
    let mut steps = [
        step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0),
        step(libc::BPF_JMP | libc::BPF_JEQ, call as u32, 1),
        step(libc::BPF_RET, libc::SECCOMP_RET_ERRNO | libc::EPERM as u32, 0),
        step(libc::BPF_RET, libc::SECCOMP_RET_ALLOW, 0),
    ];
    let program = libc::sock_fprog { len: steps.len() as u16, filter: steps.as_mut_ptr() };
    // SAFETY: `program` describes `steps`, and both outlive the call.
    let failed = unsafe {
        libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0
            || libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER, &program) != 0
    };
    if failed { Err(std::io::Error::last_os_error()) } else { Ok(()) }
}
