use std::fs;

use longarc_runtime::HostFault;
use longarc_timeline::Status;

use super::*;
use crate::{is_resumable, is_unfinished};

const SCENARIOS: usize = 6;

/// Leaves two scenarios finished, and the third half done.
fn stopped_run() -> TestRun {
    let test = TestRun::new(SCENARIOS, Isolation::Fork, 1);
    let failing = Fake::predicting(|earlier, _, _| {
        anyhow::ensure!(earlier < 2 * QUERIES + 2, HostFault::new("a worker died"));
        Ok(Status::Ok)
    });
    let error = test.run(&failing).unwrap_err();
    assert!(is_resumable(&error) && format!("{error:#}").ends_with("a worker died"), "{error:#}");
    assert!(is_unfinished(&test.folder.path().join("run")));
    test
}

#[track_caller]
fn assert_finishes_by_asking(test: &TestRun, scenarios: usize) {
    let (fake, straight) = (Fake::new(), TestRun::new(SCENARIOS, Isolation::Replay, 2));
    let (resumed, straight) = (test.run(&fake).unwrap(), straight.run(&Fake::new()).unwrap());
    assert_eq!(fake.count(|it| &it.predict), scenarios * QUERIES);
    assert_eq!(resumed.record.scores_digest, straight.record.scores_digest);
    assert_eq!(answers(&resumed), answers(&straight));
}

#[test]
fn only_unfinished_scenarios_run_again() {
    let test = stopped_run();
    assert_finishes_by_asking(&test, SCENARIOS - 2);
    assert_finishes_by_asking(&test, 0);
}

#[test]
fn a_line_that_was_cut_short_runs_again() {
    let test = stopped_run();
    let path = test.folder.path().join("run/journal.jsonl");
    let journal = fs::read(&path).unwrap();
    fs::write(&path, &journal[..journal.len() - 1]).unwrap();
    assert_finishes_by_asking(&test, SCENARIOS - 1);
}

#[test]
fn other_settings_are_refused_and_lose_nothing() {
    let mut test = stopped_run();
    test.settings.seed = 7;
    let error = test.run(&Fake::new()).unwrap_err().to_string();
    assert!(error.contains("settings.seed was 0 and is now 7"), "{error}");
    test.settings.seed = 0;
    assert_finishes_by_asking(&test, SCENARIOS - 2);
}
