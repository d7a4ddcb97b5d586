use longarc_models::config::Price;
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
fn the_runs_tokens_are_estimated_where_none_are_reported() {
    let reply = json!({ "choices": [{ "message": { "content": "" } }] });
    let endpoint = Scripted::replying([Response::new(200, reply)]);
    let setup = Setup::new(&endpoint).with(|config| config.run_budget_tokens = Some(100));
    let caller = setup.caller("run");
    ask(&caller, &"word ".repeat(100));
    assert_unavailable(send(&caller, request("hi")), "--run-budget-tokens");
}
