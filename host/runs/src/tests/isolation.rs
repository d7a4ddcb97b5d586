use std::sync::Arc;

use longarc_benchmarks::Track;
use longarc_timeline::Status;
use parking_lot::Mutex;

use super::*;

#[test]
fn an_instance_gets_the_past_of_its_query_under_fresh_ids_and_nothing_else() {
    for isolation in [Isolation::Replay, Isolation::Fork] {
        let mut test = TestRun::new(30, isolation, 3);
        test.settings.track = Track::Text;
        let (mut lives, mut first_ids, mut withheld) = (Vec::new(), Vec::new(), 0);
        for scenario in test.dataset.scenarios().unwrap().map(Result::unwrap) {
            for question in &scenario.questions {
                let past =
                    scenario.events.iter().filter(|it| it.known_at <= question.query.known_at);
                let ids: String = (1..=past.clone().count()).map(|n| format!("e{n} ")).collect();
                lives.push(ids + "consolidate");
                first_ids.push(vec![scenario.events[0].event_id.clone()]);
                withheld += scenario.events.len() - past.count();
            }
        }
        assert!(withheld > 0);
        let run = test.run(&Fake::new()).unwrap();
        assert_eq!(answers(&run), lives, "{isolation:?}");
        let cited = run.predictions().unwrap().map(|it| it.unwrap().prediction.cited_event_ids);
        assert_eq!(cited.collect::<Vec<_>>(), first_ids);
    }
}

#[test]
fn the_structured_track_adds_statements_and_requests() {
    let test = TestRun::new(1, Isolation::Auto, 1);
    for life in answers(&test.run(&Fake::new()).unwrap()) {
        assert!(life.contains("+statement") && life.ends_with("consolidate request"), "{life}");
    }
}

#[test]
fn auto_forks_unless_the_runtime_cannot_or_replay_is_cheap() {
    let starts = |can_fork, starts_cheaply, events| {
        let (mut test, mut fake) = (TestRun::new(1, Isolation::Auto, 2), Fake::new());
        let mut scenario = test.dataset.scenarios().unwrap().next().unwrap().unwrap();
        scenario.events.resize(events, scenario.events.last().unwrap().clone());
        let only = move || Ok(Box::new(std::iter::once(Ok(scenario.clone()))) as _);
        test.dataset = Dataset::new(test.dataset.benchmark, "resized", only);
        (fake.info.can_fork, fake.info.starts_cheaply) = (can_fork, starts_cheaply);
        test.run(&fake).unwrap();
        assert_eq!(fake.count(|it| &it.start) + fake.count(|it| &it.fork), QUERIES);
        fake.count(|it| &it.start)
    };
    assert_eq!(starts(true, false, 32), 1);
    assert_eq!(starts(true, true, 33), 1);
    assert_eq!(starts(true, true, 32), QUERIES);
    assert_eq!(starts(false, false, 33), QUERIES);
}

#[test]
fn fork_is_refused_where_the_runtime_has_none() {
    let mut fake = Fake::new();
    fake.info.can_fork = false;
    let error = TestRun::new(1, Isolation::Fork, 1).run(&fake).unwrap_err();
    assert!(error.to_string().contains("--isolation replay"), "{error}");
}

fn shareable(mut fake: Fake) -> Fake {
    (fake.info.can_fork, fake.info.can_share) = (false, true);
    fake
}

#[test]
fn a_shared_instance_serves_a_scenario_and_never_holds_a_querys_future() {
    let events = |lives: Vec<String>| {
        let ids = |life: &str| life.split(' ').filter(|word| word.starts_with('e')).collect();
        lives.iter().map(|life| ids(life)).collect::<Vec<String>>()
    };
    let replayed = answers(&TestRun::new(30, Isolation::Replay, 2).run(&Fake::new()).unwrap());
    let fake = shareable(Fake::new());
    let shared = answers(&TestRun::new(30, Isolation::Auto, 2).run(&fake).unwrap());
    assert_eq!(events(shared), events(replayed));
    assert_eq!(fake.count(|it| &it.start), 30);
}

#[test]
fn a_shared_instance_gets_its_questions_in_an_order_that_the_seed_decides() {
    let order = |seed| {
        let asked = Arc::new(Mutex::new(Vec::new()));
        let noted = asked.clone();
        let fake = Fake::predicting(move |_, query, _| {
            noted.lock().push(query.text.clone());
            Ok(Status::Ok)
        });
        let mut test = TestRun::new(30, Isolation::Shared, 1);
        test.settings.seed = seed;
        test.run(&shareable(fake)).unwrap();
        asked.lock().clone()
    };
    assert_eq!(order(1), order(1));
    assert_ne!(order(1), order(2));
}

#[test]
fn a_shared_instance_is_replaced_after_a_trap_and_kept_after_an_error() {
    for (status, starts) in [(Status::Trap, 2), (Status::Error, 1)] {
        let first_fails = move |earlier| if earlier == 0 { status } else { Status::Ok };
        let fake = shareable(Fake::predicting(move |earlier, _, _| Ok(first_fails(earlier))));
        let run = TestRun::new(1, Isolation::Shared, 1).run(&fake).unwrap();
        assert_eq!((run.record.counts.failed, fake.count(|it| &it.start)), (1, starts));
    }
}

#[test]
fn sharing_is_refused_where_each_query_can_have_a_copy() {
    let error = TestRun::new(1, Isolation::Shared, 1).run(&Fake::new()).unwrap_err();
    assert!(error.to_string().contains("drop --isolation shared"), "{error}");
}
