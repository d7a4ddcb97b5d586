use std::fs;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

use super::{command, scenario};
use crate::support::{Outcome, Scratch};

fn faulty(scratch: &Scratch, data: &str) -> Command {
    scratch.write("data.jsonl", data);
    fs::create_dir_all(scratch.path("pids")).unwrap();
    fs::create_dir_all(scratch.path("tmp")).unwrap();
    let adapter = command("python3", "tests/e2e/native/faulty.py");
    let mut run = scratch.command(["run", "--command", &adapter, "--data", "data.jsonl"]);
    run.args(["--out", "out", "--json"]).env("TMPDIR", scratch.path("tmp"));
    run
}

/// The adapter's processes that still run, and its scratch folders.
fn left(scratch: &Scratch) -> Vec<String> {
    let names = |folder| {
        let entries = fs::read_dir(scratch.path(folder)).unwrap();
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap())
    };
    assert!(names("pids").count() >= 3);
    let is_running = |pid: &String| {
        fs::read_to_string(format!("/proc/{pid}/status")).is_ok_and(|it| !it.contains("zombie"))
    };
    let folders = names("tmp").filter(|name| name.starts_with("longarc-"));
    names("pids").filter(is_running).chain(folders).collect()
}

fn wait_until(what: &str, is_so: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !is_so() {
        assert!(Instant::now() < deadline, "waited in vain until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn text<'a>(line: &'a Value, key: &str) -> &'a str {
    line[key].as_str().unwrap_or_default()
}

fn fails_only_its_query(fault: &str, watchdog: &str, status: &str, cause: &str) {
    let scratch = Scratch::new();
    let queries = ["a", "b", "c", fault, "d", "e", "f"];
    let mut run = faulty(&scratch, &scenario("s", &["one", "two"], &queries));
    let run = Outcome::of(run.args(["--watchdog", watchdog])).succeeds().json();
    assert_eq!(left(&scratch), [""; 0]);

    assert_eq!(run["counts"]["failed"], 1);
    let mut lines = scratch.read_lines("out/predictions.jsonl");
    let failed = lines.remove(3);
    assert_eq!(failed["status"], status);
    assert!(text(&failed, "error").contains(cause), "{}", failed["error"]);
    assert!(text(&failed, "log").contains(&format!("about to {fault}\n")), "{}", failed["log"]);
    assert!(lines.iter().all(|line| line["answer"] == "one two"), "{lines:?}");
}

#[test]
fn a_crash_fails_only_its_query() {
    fails_only_its_query("crash", "60", "trap", "exited with code 137");
    fails_only_its_query("exit", "60", "trap", "exited with code 7");
}

#[test]
fn a_hang_fails_only_its_query() {
    fails_only_its_query("hang", "5", "trap", "did not return within 5s (--watchdog)");
}

#[test]
fn a_line_that_is_not_json_fails_only_its_query() {
    fails_only_its_query("garble", "60", "trap", "which is not JSON");
}

#[test]
fn a_stray_print_fails_only_its_query() {
    fails_only_its_query("print", "60", "trap", "\"loading the index\", which is not JSON");
    fails_only_its_query("print a reply", "60", "trap", "does not have the call's id");
}

#[test]
fn a_flood_fails_only_its_query() {
    fails_only_its_query("flood", "60", "trap", "wrote too much");
    fails_only_its_query("flood the log", "60", "trap", "wrote too much");
    fails_only_its_query("flood with empty lines", "5", "trap", "did not return within");
}

#[test]
fn a_returned_error_fails_only_its_query() {
    fails_only_its_query("complain", "60", "error", "predict: no such user");
}

#[test]
fn a_crash_on_an_event_fails_only_its_scenario() {
    let scratch = Scratch::new();
    let data = scenario("s", &["one", "exit"], &["a", "b"]) + &scenario("t", &["two"], &["c"]);
    Outcome::of(&mut faulty(&scratch, &data)).succeeds();
    assert_eq!(left(&scratch), [""; 0]);
    let lines = scratch.read_lines("out/predictions.jsonl");
    for line in &lines[..2] {
        assert_eq!(line["error"], "ingest-event e2: the process exited with code 7");
        assert!(text(line, "log").ends_with("about to exit\n"));
    }
    assert_eq!(lines[2]["answer"], "two");
}

#[test]
fn nothing_outlives_an_interrupted_or_killed_host_and_the_run_resumes() {
    // A terminal sends Ctrl-C to the whole group.
    for (signal, group) in [("INT", "-"), ("TERM", ""), ("KILL", "")] {
        let scratch = Scratch::new();
        let data = scenario("s", &["one"], &["a"]) + &scenario("t", &["two"], &["hang"]);
        let mut host = faulty(&scratch, &data);
        host.args(["--jobs", "1"]).process_group(0).stdout(Stdio::null()).stderr(Stdio::null());
        let mut host = host.spawn().unwrap();
        wait_until("it hangs", || scratch.path("hung").exists());
        let kill = format!("kill -s {signal} -- {group}{}", host.id());
        Outcome::of(Command::new("sh").args(["-c", &kill])).succeeds();
        host.wait().unwrap();
        wait_until(&format!("nothing is left after {signal}"), || left(&scratch).is_empty());

        let resumed = Outcome::of(faulty(&scratch, &data).arg("--resume")).succeeds();
        assert!(resumed.stderr.contains("1 queries are done"), "{}", resumed.stderr);
        assert_eq!(resumed.json()["counts"]["failed"], 0);
    }
}

#[test]
fn a_command_that_cannot_start_stops_the_run_with_its_own_words() {
    let scratch = Scratch::new();
    let outcome = scratch.host(["run", "--command", "no-such-program", "--out", "out"]).exits(2);
    for phrase in ["the adapter did not start", "code 127", "no-such-program"] {
        assert!(outcome.stderr.contains(phrase), "{}", outcome.stderr);
    }
    assert!(!scratch.path("out").exists());
}
