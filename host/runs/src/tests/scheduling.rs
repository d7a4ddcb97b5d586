use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread;
use std::time::{Duration, Instant};

use longarc_models::config::Model;
use longarc_models::{Config, prompt};
use longarc_timeline::Status;
use longarc_timeline::model::{ChatRequest, ExportCall, ModelRequest, Phase};
use scripted_endpoint::{Response, Scripted};

use super::*;
use crate::is_resumable;

/// Gives up in the end, so that a scheduler which never gets there fails the test and does not hang.
fn wait_until(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() && start.elapsed() < Duration::from_secs(20) {
        thread::sleep(Duration::from_millis(1));
    }
}

#[test]
fn as_many_instances_compute_at_once_as_there_are_jobs() {
    for (scenarios, isolation) in
        [(12, Isolation::Fork), (12, Isolation::Replay), (1, Isolation::Fork)]
    {
        let (computing, peak) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
        let seen = peak.clone();
        let fake = Fake::predicting(move |_, _, _| {
            seen.fetch_max(computing.fetch_add(1, SeqCst) + 1, SeqCst);
            wait_until(|| seen.load(SeqCst) >= 3);
            computing.fetch_sub(1, SeqCst);
            Ok(Status::Ok)
        });
        let mut test = TestRun::new(scenarios, isolation, 3);
        test.dataset = all_asked_at_the_end(test.dataset);
        test.run(&fake).unwrap();
        assert_eq!(peak.load(SeqCst), 3, "{scenarios} scenarios, {isolation:?}");
    }
}

fn all_asked_at_the_end(dataset: Dataset) -> Dataset {
    Dataset::new(dataset.benchmark, dataset.name.clone(), move || {
        Ok(Box::new(dataset.scenarios()?.map(|scenario| {
            let mut scenario = scenario?;
            let end = scenario.events.last().unwrap().known_at;
            scenario.questions.iter_mut().for_each(|question| question.query.known_at = end);
            Ok(scenario)
        })))
    })
}

#[test]
fn an_instance_that_waits_for_a_model_lets_another_compute() {
    let arrived = AtomicUsize::new(0);
    let endpoint = Scripted::start(move |_| {
        arrived.fetch_add(1, SeqCst);
        wait_until(|| arrived.load(SeqCst) >= 4);
        Response::text("Hello.")
    });
    let mut test = TestRun::new(8, Isolation::Fork, 1);
    let config = Config {
        models: [("default".into(), Model::parse(&endpoint.model("chat")).unwrap())].into(),
        recordings: vec![test.folder.path().join("replies.sqlite")],
        in_flight: Some(4),
        ..Config::default()
    };
    let resolved = config.resolve().unwrap();
    (test.settings.models, test.execution.endpoints) = (resolved.settings, resolved.endpoints);
    let fake = Fake::predicting(|earlier, _, models| {
        let messages = vec![prompt::message("user", earlier.to_string())];
        let request = ModelRequest::Chat(vec![ChatRequest { messages, ..Default::default() }]);
        models.serve(ExportCall { phase: Phase::Predict, number: 0 }, request)?;
        Ok(Status::Ok)
    });
    let run = test.run(&fake).unwrap();
    assert_eq!((endpoint.peak(), run.record.spent.model_usage.query.calls), (4, 32));
}

#[test]
fn results_keep_the_datasets_order_however_late_a_scenario_finishes() {
    let answered = Arc::new(AtomicUsize::new(0));
    let fake = Fake::predicting(move |earlier, _, _| {
        wait_until(|| earlier > 0 || answered.load(SeqCst) >= 59 * QUERIES);
        answered.fetch_add(1, SeqCst);
        Ok(Status::Ok)
    });
    let (late, in_turn) =
        (TestRun::new(60, Isolation::Fork, 2), TestRun::new(60, Isolation::Fork, 1));
    let (late, in_turn) = (late.run(&fake).unwrap(), in_turn.run(&Fake::new()).unwrap());
    assert_eq!(late.record.scores_digest, in_turn.record.scores_digest);
    let positions = late.scenarios().unwrap().map(|it| it.unwrap().scenario.position);
    assert_eq!(positions.collect::<Vec<_>>(), Vec::from_iter(0..60));
}

#[test]
fn an_adapters_failure_costs_only_its_query() {
    let fake = Fake::predicting(|earlier, _, _| Ok([Status::Trap, Status::Ok][earlier % 2]));
    let test = TestRun::new(5, Isolation::Auto, 2);
    let record = test.run(&fake).unwrap().record;
    assert_eq!((record.counts.queries, record.statuses["trap"]), (20, 10));
}

#[test]
fn a_run_that_keeps_running_out_of_fuel_stops_unless_it_is_to_keep_going() {
    let fake = Fake::predicting(|_, _, _| Ok(Status::OutOfFuel));
    let mut test = TestRun::new(5, Isolation::Fork, 1);
    let error = test.run(&fake).unwrap_err();
    assert!(is_resumable(&error) && error.to_string().contains("--keep-going"), "{error}");
    assert!(error.to_string().contains("The first was dev-001-q"), "{error}");
    assert_eq!(fake.count(|it| &it.predict), 8);
    test.execution.keep_going = true;
    assert_eq!(test.run(&fake).unwrap().record.counts.failed, 20);
}

#[test]
fn a_bad_selection_is_refused_before_the_program_is_loaded() {
    let (mut test, fake) = (TestRun::new(2, Isolation::Auto, 1), Fake::new());
    test.settings.selection.families = vec!["none".into()];
    assert!(test.run(&fake).unwrap_err().to_string().contains("has no family"));
    assert_eq!(fake.count(|it| &it.load), 0);
}
