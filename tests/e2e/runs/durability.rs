//! However a run is stopped, `--resume` ends with the result of an unbroken one.

use std::fs;
use std::process::Stdio;
use std::time::Duration;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::json;

use crate::support::{Outcome, Scratch, guest};

const RUN: [&str; 5] = ["bm25", "--split", "validation", "--isolation", "fork"];
const RESULT_FILES: [&str; 3] = ["predictions.jsonl", "scores.jsonl", "scenarios.jsonl"];

fn command_line<'a>(out: &'a str, more: &[&'a str]) -> Vec<&'a str> {
    [&["run"], &RUN[..], &["--out", out], more].concat()
}

#[track_caller]
fn assert_same_as_unbroken(scratch: &Scratch, out: &str) {
    let [resumed, unbroken] =
        [out, "unbroken"].map(|run| scratch.read_json(&format!("{run}/run.json")));
    for key in ["digest", "scores_digest", "counts", "fuel"] {
        assert_eq!(resumed[key], unbroken[key], "{key}");
    }
    for file in RESULT_FILES {
        assert!(
            scratch.read(&format!("{out}/{file}")) == scratch.read(&format!("unbroken/{file}")),
            "{file}"
        );
    }
}

/// Stops a run once its files reach `bytes`, as a full disk would, at a point that repeats.
#[cfg(unix)]
fn run_with_room(scratch: &Scratch, out: &str, bytes: u64) -> Outcome {
    use std::os::unix::process::CommandExt;

    let mut command = scratch.command(command_line(out, &["--resume"]));
    let limit = libc::rlimit { rlim_cur: bytes, rlim_max: bytes };
    #[allow(unsafe_code, reason = "a limit can be set only between fork and exec")]
    // SAFETY: setrlimit may be called after a fork.
    unsafe {
        command.pre_exec(move || match libc::setrlimit(libc::RLIMIT_FSIZE, &limit) {
            0 => Ok(()),
            _ => Err(std::io::Error::last_os_error()),
        });
    }
    Outcome::of(&mut command)
}

#[test]
fn killed_at_twenty_points() {
    let scratch = Scratch::new();
    scratch.run("unbroken", &RUN);
    let size = |path: &str| fs::metadata(scratch.path(path)).map_or(0, |file| file.len());
    let whole: u64 = RESULT_FILES.iter().map(|file| size(&format!("unbroken/{file}"))).sum();

    let mut runner = TestRunner::deterministic();
    let mut resumed_midway = 0;
    for point in 0..20 {
        // The journal grows to about the size of the results.
        let threshold = (0..whole * 3 / 2).new_tree(&mut runner).unwrap().current();
        let out = format!("killed-{point}");
        let files = ["journal.jsonl", RESULT_FILES[0], RESULT_FILES[1], RESULT_FILES[2]];
        let written = || files.iter().map(|file| size(&format!("{out}/{file}"))).sum::<u64>();
        let mut command = scratch.command(command_line(&out, &[]));
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        while written() < threshold && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_micros(200));
        }
        child.kill().unwrap();
        child.wait().unwrap();

        let resumed = scratch.host(command_line(&out, &["--resume"])).succeeds();
        resumed_midway += u32::from(resumed.stderr.contains("Resuming: "));
        assert_same_as_unbroken(&scratch, &out);
    }
    assert!(
        resumed_midway >= 10,
        "only {resumed_midway} kills came while the run had work to lose"
    );
}

#[cfg(unix)]
#[test]
fn a_full_disk_loses_nothing_and_no_scenario_runs_twice() {
    let scratch = Scratch::new();
    scratch.run("unbroken", &RUN);
    for room in [100, 50_000, 300_000, 600_000] {
        run_with_room(&scratch, "out", room).exits(3).ends_with_error(&["cannot write in out"]);
    }
    scratch.host(command_line("out", &[])).is_bad_input(&["unfinished run", "--resume"]);

    // A scenario that ran again would lose this mark.
    let journal = fs::read(scratch.path("out/journal.jsonl")).unwrap();
    let whole_lines = &journal[..=journal.iter().rposition(|&byte| byte == b'\n').unwrap()];
    let finished = whole_lines.iter().filter(|&&byte| byte == b'\n').count() - 1;
    assert!((10..60).contains(&finished), "{finished}");
    let marked = String::from_utf8_lossy(&journal).replace(r#""log":"""#, r#""log":"mark""#);
    scratch.write("marked/journal.jsonl", marked);
    scratch.host(command_line("marked", &["--resume"])).succeeds();
    let lines = scratch.read_lines("marked/predictions.jsonl");
    assert_eq!(lines.iter().filter(|line| line["log"] == "mark").count(), 4 * finished);

    scratch.host(command_line("out", &["--resume", "--jobs", "3"])).succeeds();
    assert_same_as_unbroken(&scratch, "out");
}

#[cfg(unix)]
#[test]
fn resuming_refuses_changed_inputs() {
    let scratch = Scratch::new();
    scratch.run("finished", &RUN);
    run_with_room(&scratch, "out", 200_000).exits(3);
    let before = fs::read(scratch.path("out/journal.jsonl")).unwrap();
    for out in ["out", "finished"] {
        for (args, difference) in [
            (&["lww", "--split", "validation"][..], "adapter.hash"),
            (&["bm25", "--split", "test"], "dataset.hash"),
            (&["bm25", "--split", "validation", "--seed", "4"], "settings.seed was 0 and is now 4"),
            (&["bm25", "--split", "validation", "--limit", "4"], "settings.selection.limit"),
        ] {
            let outcome = scratch.host([&["run"], args, &["--out", out, "--resume"]].concat());
            outcome.is_bad_input(&["cannot resume", difference]);
        }
    }
    assert_eq!(fs::read(scratch.path("out/journal.jsonl")).unwrap(), before);
}

#[test]
fn many_scenarios_that_overtake_a_slow_one_are_written_after_it() {
    let scratch = Scratch::new();
    let scenario = |text| {
        let query = json!({"text": text, "gold": {"answer": "1"}});
        json!({"events": [{"known_at": "2024-01-01", "text": "hello"}], "queries": [query]})
    };
    let scenarios = [vec![scenario("misbehave")], vec![scenario("behave well"); 80]].concat();
    scratch.write("race.json", json!(scenarios).to_string());
    for (out, jobs) in [("unbroken", "1"), ("raced", "4")] {
        let args = [&guest("endless-loop"), "--data", "race.json", "--fuel", "4e9", "--jobs", jobs];
        assert_eq!(scratch.run(out, &args)["statuses"], json!({"ok": 80, "out_of_fuel": 1}));
    }
    assert_same_as_unbroken(&scratch, "raced");
}

#[test]
fn eight_queries_out_of_fuel_stop_the_run_until_it_is_told_to_keep_going() {
    let scratch = Scratch::new();
    let query = json!({"text": "misbehave", "gold": {"answer": "1"}});
    let scenario =
        json!({"events": [{"known_at": "2024-01-01", "text": "hello"}], "queries": [query]});
    scratch.write("loops.json", json!(vec![scenario; 20]).to_string());
    let adapter = guest("endless-loop");
    let args = ["run", &adapter, "--data", "loops.json", "--fuel", "1e6", "--jobs", "1", "--json"];

    scratch.host([&args[..], &["--resume"]].concat()).is_bad_input(&["is unfinished", "--out"]);
    scratch.host(args).exits(3).ends_with_error(&["8 queries ran out of fuel", "--keep-going"]);
    let resumed = scratch.host([&args[..], &["--resume", "--keep-going"]].concat()).succeeds();
    assert!(resumed.stderr.contains("Resuming: 8 queries are done"), "{}", resumed.stderr);
    assert_eq!(resumed.json()["statuses"], json!({"out_of_fuel": 20}));
    assert_eq!(resumed.json()["metrics"]["macro_accuracy"], 0.0);
}
