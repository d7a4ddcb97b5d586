use std::collections::BTreeSet;
use std::sync::Barrier;
use std::thread;
use std::time::Duration;

use longarc_models::NotRecorded;

use super::*;

#[test]
fn a_retry_gets_a_new_reply_and_a_fork_carries_on_counting() {
    let endpoint = counting();
    let setup = Setup::new(&endpoint);
    let gateway = setup.gateway("run");
    let parent = gateway.caller("s");
    assert_eq!(ask(&parent, "hi"), "reply 0");
    let (first, second) = (parent.clone(), parent.clone());
    assert_eq!([ask(&first, "hi"), ask(&first, "hi")], ["reply 1", "reply 2"]);
    assert_eq!([ask(&second, "hi"), ask(&parent, "hi")], ["reply 1", "reply 1"]);
    assert_eq!(ask(&gateway.caller("another"), "hi"), "reply 0");
    assert_eq!([&first, &second].map(|fork| fork.usage(Phase::Predict).calls), [3, 2]);
    assert_eq!(first.exchanges(Phase::Predict)[..2], second.exchanges(Phase::Predict));

    let votes = batch(&parent, PREDICT, vec![request("vote"); 3]).unwrap();
    assert_eq!(votes.into_iter().map(|vote| vote.unwrap().text).collect::<BTreeSet<_>>().len(), 3);
}

#[test]
fn the_key_has_the_name_and_the_repeat_but_not_the_url() {
    let (old, new) = (counting(), Scripted::replying([Response::text("new")]));
    let setup = Setup::new(&old);
    ask(&setup.caller("first"), "hi");
    let mut setup = setup.at(&new);
    assert_eq!(ask(&setup.caller("moved"), "hi"), "reply 0");

    let mut resolved = setup.config.resolve().unwrap();
    resolved.settings.repeat = 1;
    let repeated = Gateway::open(&resolved.settings, &resolved.endpoints, &setup.path("repeated"));
    assert_eq!(ask(&repeated.unwrap().caller("s"), "hi"), "new");

    setup.config.models.get_mut("default").unwrap().name = "renamed".into();
    setup.config.offline = true;
    let error = send(&setup.caller("offline"), request("hi")).unwrap_err();
    assert_eq!(error.downcast_ref(), Some(&NotRecorded { model: "renamed".into() }));
    assert_eq!(new.count(), 1);
}

#[test]
fn equal_keys_that_race_share_one_call() {
    let endpoint = Scripted::start(|request| {
        thread::sleep(Duration::from_millis(100));
        match request.model() {
            "embed" => Response::embeddings(request),
            _ => Response::text(request.number.to_string()),
        }
    });
    let setup = Setup::new(&endpoint);
    let gateway = setup.gateway("run");
    let replies = gateway.parallel_map(&Vec::from_iter(0..12), |scenario: &u32| {
        let caller = gateway.caller(&scenario.to_string());
        let reply = ask(&caller, "hi");
        embed(&caller, if scenario.is_multiple_of(2) { &["a", "b"] } else { &["b", "a"] })?
            .unwrap();
        Ok(reply)
    });
    assert_eq!(replies.unwrap(), ["0"; 12]);
    assert_eq!(endpoint.count(), 2);
}

#[test]
fn runs_that_race_for_a_key_both_use_the_reply_that_was_stored_first() {
    let both_asking = Barrier::new(2);
    let endpoint = Scripted::start(move |request| {
        both_asking.wait();
        Response::text(request.number.to_string())
    });
    let setup = &Setup::new(&endpoint);
    let [first, second] = thread::scope(|scope| {
        let runs = ["a", "b"].map(|run| scope.spawn(move || ask(&setup.caller(run), "hi")));
        runs.map(|run| run.join().unwrap())
    });
    assert_eq!(first, second);
}

#[test]
fn the_limit_is_reached_and_never_passed() {
    // The first six wait for each other, so the test ends only if all six are under way at once.
    let full = Barrier::new(6);
    let endpoint = Scripted::start(move |request| {
        if request.number < 6 {
            full.wait();
        }
        thread::sleep(Duration::from_millis(10));
        Response::text(request.prompt())
    });
    let setup = Setup::new(&endpoint).with(|config| {
        (config.in_flight, config.model_timeout, config.model_retries) =
            (Some(6), Some(20.0), Some(0));
    });
    let gateway = setup.gateway("run");
    thread::scope(|scope| {
        for scenario in ["a", "b", "c"] {
            let caller = gateway.caller(scenario);
            scope.spawn(move || {
                let texts: Vec<String> = (0..30).map(|n| format!("{scenario}{n}")).collect();
                let replies = batch(&caller, PREDICT, texts.iter().map(|t| request(t)).collect());
                assert!(replies.unwrap().into_iter().map(|r| r.unwrap().text.unwrap()).eq(texts));
            });
        }
    });
    assert_eq!((endpoint.peak(), endpoint.count()), (6, 90));
}
