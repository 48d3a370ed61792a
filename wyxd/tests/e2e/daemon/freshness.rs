//! An answer reflects every write that finished before the request was sent.

use std::fs;
use std::os::fd::AsRawFd;

use rustix::process::Signal;

use super::harness::{FEW_WATCHES, SHOP, lacks_linux, lacks_namespaces, shop, signal};
use crate::assert_has;
use crate::support::{Project, before_edit, wait_until};

const FINDING: &str = "cart/cart.py:1 undeclared-dependency high pay/fee.py";

#[test]
fn a_spec_written_just_before_a_hook_is_always_seen() {
    let project = shop();
    for round in 0..1_000 {
        // All of one size, and several within one tick of the clock.
        let purpose = format!("Round {round:04}");
        project.set_purpose("cart", &purpose);
        assert_has!(project.told_in("cart"), &purpose);
    }
    assert_eq!(project.count("requests"), 1_000);
}

#[test]
fn files_written_into_a_new_folder_are_seen() {
    let project = shop();
    for round in 0..100 {
        let folder = format!("new{round}/deep/down");
        project.set_purpose(&folder, "Before the watch");
        assert_has!(project.told_in(&folder), "Before the watch");
        project.set_purpose(&folder, "After the watch");
        assert_has!(project.told_in(&folder), "After the watch");
    }
    assert_eq!(project.count("requests"), 200);
}

#[test]
fn renames_and_ignore_rules_are_followed() {
    let project = shop();
    project.write("cart/cart.py", "from pay import fee");
    assert_eq!(project.findings(), [FINDING]);
    project.sh("mv cart basket; echo > basket/.swap; mv basket/.swap basket/cart.py");
    assert_eq!(project.findings(), [""; 0]);
    project.sh("mv basket cart; echo 'from pay import fee' > cart/cart.py");
    assert_eq!(project.findings(), [FINDING]);
    project.write(".gitignore", "cart/");
    assert_eq!(project.findings(), [""; 0]);
    project.write(".gitignore", "");
    assert_eq!(project.findings(), [FINDING]);
}

#[test]
fn a_change_to_one_spec_shows_in_the_files_of_another() {
    let project = shop();
    project.replace("cart/CONCEPT.md", "None", "- Pay");
    project.write("cart/cart.py", "from pay import fee");
    project
        .write("pay/CONCEPT.md", "## dependencies\nNone\n## public files\n- `fee.py`\n- `api.py`");
    project.write("pay/api.py", "");
    assert_eq!(project.findings(), [""; 0]);
    project.replace("pay/CONCEPT.md", "- `fee.py`\n", "");
    assert_has!(project.findings().concat(), "cart/cart.py:1 reach-in");
}

#[test]
fn two_actions_that_become_one_are_sought_afresh() {
    let project = Project::new(
        "--- a/CONCEPT.md\n## actions\n### add\n### item\n--- a/a.py\ndef item(): ...\n",
    );
    assert_eq!(project.findings()[1..], ["a/CONCEPT.md:2 unmatched-action low add"]);
    project.replace("a/CONCEPT.md", "\n### item", " item");
    assert_eq!(project.findings()[1..], ["a/CONCEPT.md:2 unmatched-action low add item"]);
}

#[test]
fn an_overflow_of_the_event_queue_loses_nothing() {
    if lacks_linux() {
        return;
    }
    let project = shop();
    project.expect_served("Before the flood");
    let room = fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").unwrap();
    let files = ["a", "b"].map(|name| fs::File::create(project.root.join(name)).unwrap());
    let daemon = project.daemon();
    signal(daemon, Signal::STOP);
    // Two files in turn, since the kernel merges an event with an equal one before it.
    for turn in 0..room.trim().parse::<usize>().unwrap() * 2 {
        files[turn % 2].set_len(0).unwrap();
    }
    project.sh("mv cart basket");
    project.set_purpose("basket", "Lost in the flood");
    signal(daemon, Signal::CONT);
    assert_has!(project.told_in("basket"), "Lost in the flood");
    project.sh("mv basket cart");
    project.expect_served("After the queue overflowed");
    assert_has!(project.log(), "file events were lost");
    assert_eq!(project.status()["watching"]["polled"], 0);
}

#[test]
fn ignored_folders_take_no_watch() {
    let project = Project::new(SHOP);
    project.write(".gitignore", "target/");
    project
        .sh("mkdir -p node_modules/a/b target/debug/deps .cache/a venv/lib; touch venv/pyvenv.cfg");
    project.check();
    // The root, two modules, and `venv` in case its marker goes.
    assert_eq!(project.status()["watching"]["watched"], 4);
    project.write(".gitignore", "target/\nvenv/");
    project.check();
    assert_eq!(project.status()["watching"]["watched"], 3);
}

#[test]
fn past_the_limit_on_watches_answers_stay_right_and_status_says_so() {
    if lacks_namespaces() {
        return;
    }
    let project = Project::new(SHOP);
    project.start_daemon_after(FEW_WATCHES);
    for round in 0..20 {
        let folder = format!("module{}", round % 5);
        project.set_purpose(&folder, &format!("Round {round:02}"));
        assert_has!(project.told_in(&folder), &format!("Round {round:02}"));
    }
    project.expect_served("Past the limit on watches");
    assert_has!(project.problems(), "fs.inotify.max_user_watches");
}

#[test]
fn links_to_the_root_and_loops_do_no_harm() {
    let project = Project::new(SHOP);
    project.sh("ln -s . cart/self; ln -s .. cart/up; ln -s b a; ln -s a b; ln -s \"$PWD\" ../door");
    let mut through_link = project.program("sh");
    let script = "cd ../door && echo '{}' | wyx-client hook SessionStart";
    assert!(through_link.args(["-c", script]).output().unwrap().status.success());
    project.wait_for_daemon();
    project.expect_served("Through a link");
    for path in ["../door/cart/a.py", "cart/self/up/cart/self/a.py"] {
        assert_has!(project.hook(&before_edit(path)).context(), "Through a link");
    }
    assert!(project.hook(&before_edit("a/a.py")).is_silent());
    assert_eq!(project.check()["files"], 2);
}

#[test]
fn a_spec_is_seen_through_a_link_to_an_unwatched_file() {
    for link in ["ln -s ../.specs/cart.md", "ln .specs/cart.md"] {
        let project = Project::new("--- .specs/cart.md\n--- cart/cart.py");
        project.sh(&format!("{link} cart/CONCEPT.md"));
        project.start_daemon();
        for round in 0..20 {
            project.write(".specs/cart.md", format!("## purpose\nRound {round:02}"));
            assert_has!(project.told_in("cart"), &format!("Round {round:02}"));
        }
        assert_eq!(project.count("requests"), 20);
    }
}

#[test]
fn a_write_through_a_memory_map_is_seen() {
    let project = shop();
    project.expect_served("Before");
    let file =
        fs::File::options().read(true).write(true).open(project.root.join("cart/CONCEPT.md"));
    let (text, access) = (b"## purpose\nMapped", libc::PROT_READ | libc::PROT_WRITE);
    // SAFETY: the file is longer than `text`, and the map ends before this block does.
    unsafe {
        let descriptor = file.as_ref().unwrap().as_raw_fd();
        let map =
            libc::mmap(std::ptr::null_mut(), text.len(), access, libc::MAP_SHARED, descriptor, 0);
        assert_ne!(map, libc::MAP_FAILED);
        map.copy_from(text.as_ptr().cast(), text.len());
        libc::munmap(map, text.len());
    }
    drop(file);
    // A child that another test is just starting may hold the file open for a moment.
    wait_until("the write is seen", || project.told_in("cart").contains("Mapped"));
}

#[test]
fn a_root_that_is_swapped_under_the_daemon_is_read_afresh() {
    let project = shop();
    project.expect_served("The first root");
    project.sh("cp -R . ../copy; mv \"$PWD\" ../old; mv ../copy \"$PWD\"");
    project.expect_fresh("The second root");
    project.expect_fresh("The second root, changed");
}

#[test]
fn losing_the_cookies_slows_one_request_only() {
    let project = shop();
    project.expect_served("Before");
    fs::remove_dir_all(project.runtime_dir().join("cookies")).unwrap();
    for round in 0..10 {
        project.expect_served(&format!("Without the cookies, round {round}"));
    }
    assert!(project.log().matches("lost or late").count() <= 1, "{}", project.log());
}

#[test]
fn a_daemon_that_loses_its_watcher_for_good_polls() {
    if lacks_namespaces() {
        return;
    }
    let project = Project::new(SHOP);
    // Takes the cookies out of the watcher's sight, and lets the daemon have no other watcher.
    let script = r#"echo {} | wyx-client hook SessionStart; wyx-client check
        echo 0 > /proc/sys/user/max_inotify_instances
        mv "$WYX_RUNTIME_DIR"/wyx-*/*/cookies/* "$WYX_RUNTIME_DIR""#;
    assert!(project.in_namespaces(script).output().unwrap().status.success());
    for round in 0..10 {
        project.expect_served(&format!("Without a watcher, round {round}"));
    }
    assert_has!(project.problems(), "file events are not available");
    assert_eq!(project.log().matches("lost or late").count(), 1);
}
