use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier};
use std::time::Duration;

use longarc_models::config::Price;
use longarc_models::recording;
use parking_lot::Mutex;
use proptest::prelude::*;
use proptest::test_runner::{Config as Trials, RngSeed};
use serde_json::json;

use super::*;

fn admitted(caller: &Caller, number: u64, count: usize) -> usize {
    let export = ExportCall { phase: Phase::Ingest, number };
    let replies = batch(caller, export, vec![request("hi"); count]).unwrap();
    let admitted = replies.iter().take_while(|reply| reply.is_ok()).count();
    assert!(replies[admitted..].iter().all(|reply| *reply == Err(ModelError::BudgetSpent)));
    admitted
}

#[test]
fn each_export_call_has_a_budget_of_its_own_whether_or_not_replies_are_recorded() {
    let endpoint = counting();
    let calls = Setup::new(&endpoint).with(|config| config.export_budget_calls = Some(3));
    let tokens = Setup::new(&endpoint).with(|config| config.export_budget_tokens = Some(250));
    for run in ["live", "recorded"] {
        let caller = calls.caller(run);
        let counts = [(0, 2), (0, 10_000), (0, 1), (1, 4)].map(|(n, c)| admitted(&caller, n, c));
        assert_eq!(counts, [2, 1, 0, 3]);
        assert_eq!(caller.usage(Phase::Configure).calls, 6);

        // A request is estimated at 15 tokens, and then billed at 110.
        let caller = tokens.caller(run);
        let counts = [(0, 2), (0, 5), (0, 1), (1, 20)].map(|(n, c)| admitted(&caller, n, c));
        assert_eq!(counts, [2, 2, 0, 16]);
    }
    assert_eq!(endpoint.count(), 6 + 20);
}

#[test]
fn the_runs_budget_holds_across_resumptions_and_recorded_replies_are_free() {
    let endpoint = counting();
    let mut setup = Setup::new(&endpoint).with(|config| config.run_budget_calls = Some(5));
    let eight = |setup: &Setup, run| batch(&setup.caller(run), PREDICT, vec![request("hi"); 8]);
    for _ in 0..2 {
        assert_unavailable(eight(&setup, "run"), "--run-budget-calls of 5");
        assert_eq!(endpoint.count(), 5);
    }
    setup.config.run_budget_calls = Some(8);
    let replies = eight(&setup, "run").unwrap();
    setup.config.run_budget_calls = Some(0);
    assert_eq!(eight(&setup, "another").unwrap(), replies);
    assert_eq!(endpoint.count(), 8);
}

#[test]
fn cost_comes_from_prices_and_can_be_capped() {
    let endpoint = counting();
    let setup = Setup::new(&endpoint).with(|config| {
        let price = Price { input: 2.5, output: 10.0 };
        config.prices = [("chat".into(), price), ("embed".into(), price)].into();
        config.run_budget_cost = Some(0.0007);
    });
    let caller = setup.caller("run");
    ask(&caller, "one");
    ask(&caller, "two");
    assert_unavailable(send(&caller, request("three")), "--run-budget-cost of 0.0007");
    assert_eq!(serde_json::to_value(caller.usage(Phase::Predict)).unwrap()["cost"], 0.0007);
}

#[test]
fn a_budget_with_room_to_spare_leaves_requests_side_by_side() {
    // The first reply shows how the model counts. The next eight wait for each other.
    let full = Barrier::new(8);
    let endpoint = Scripted::start(move |request| {
        if request.number > 0 {
            full.wait();
        }
        Response::text("fine")
    });
    let setup = Setup::new(&endpoint).with(|config| {
        (config.run_budget_tokens, config.model_timeout) = (Some(1_000_000), Some(20.0));
    });
    batch(&setup.caller("run"), PREDICT, vec![request("hi"); 9]).unwrap();
    assert_eq!(endpoint.peak(), 8);
}

/// How long the endpoint takes over a request, how much it writes, and whether it then fails.
fn behaviours() -> impl Strategy<Value = Vec<(u64, u64, bool)>> {
    let completion = prop_oneof![0..50_u64, 0..30_000_u64];
    prop::collection::vec((0..6_u64, completion, prop::bool::weighted(0.2)), 1..40)
}

proptest! {
    #![proptest_config(Trials {
        cases: 60, rng_seed: RngSeed::Fixed(16), failure_persistence: None, ..Trials::default()
    })]

    #[test]
    fn no_budget_is_passed_by_more_than_one_request(
        behaviours in behaviours(),
        (input, output) in (0.01..30.0, 0.0..100.0),
        in_flight in 1..64_usize,
        (unit, share) in (0..3_usize, 0.0..1.0),
    ) {
        let in_unit = move |prompt: u64, completion: u64| {
            let cost = (prompt as f64 * input + completion as f64 * output) / 1e6;
            [1.0, (prompt + completion) as f64, cost][unit]
        };
        let (bills, failures) = (Arc::new(Mutex::new(Vec::new())), AtomicUsize::new(0));
        let limit = share * 80.0 * in_unit(500, behaviours[0].1);
        let billed = bills.clone();
        let endpoint = Scripted::start(move |request| {
            let (delay, completion, fails) = behaviours[request.number % behaviours.len()];
            std::thread::sleep(Duration::from_millis(delay));
            if fails && failures.fetch_add(1, SeqCst) < 30 {
                billed.lock().push(in_unit(0, 0));
                return Response::error(503, json!({}));
            }
            let prompt = request.prompt().len() as u64 / 3;
            billed.lock().push(in_unit(prompt, completion));
            let usage = json!({ "prompt_tokens": prompt, "completion_tokens": completion });
            Response::new(200, json!({ "choices": [{ "message": { "content": "yes" } }], "usage": usage }))
        });
        let setup = Setup::new(&endpoint).with(|config| {
            config.prices = ["chat", "embed"].map(|name| (name.into(), Price { input, output })).into();
            (config.in_flight, config.model_retries) = (Some(in_flight), Some(100));
            match unit {
                0 => config.run_budget_calls = Some(limit as u64),
                1 => config.run_budget_tokens = Some(limit as u64),
                _ => config.run_budget_cost = Some(limit),
            }
        });
        let requests: Vec<_> = (0..60).map(|size| request(&"word ".repeat(10 * size))).collect();
        let resumptions = [0; 2].map(|_| batch(&setup.caller("run"), PREDICT, requests.clone()));

        let bills = bills.lock();
        let (total, largest) = (bills.iter().sum::<f64>(), bills.iter().copied().fold(0.0, f64::max));
        prop_assert!(total <= limit + largest + 1e-6, "{total} of {limit}");
        let least = if unit == 2 { limit - 1e-6 } else { limit.floor() };
        prop_assert!(resumptions[1].is_ok() || total >= least, "stopped early");
        let spending = recording::spending(&setup.path("run")).unwrap().unwrap();
        prop_assert_eq!(spending.calls, bills.len() as u64);
    }
}

#[test]
fn the_runs_tokens_are_estimated_where_none_are_reported() {
    let reply = json!({ "choices": [{ "message": { "content": "" } }] });
    let endpoint = Scripted::replying([Response::new(200, reply)]);
    let setup = Setup::new(&endpoint).with(|config| config.run_budget_tokens = Some(100));
    let caller = setup.caller("run");
    ask(&caller, &"word ".repeat(100));
    assert_unavailable(send(&caller, request("hi")), "--run-budget-tokens");
}
