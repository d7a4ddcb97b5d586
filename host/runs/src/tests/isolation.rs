use longarc_benchmarks::Track;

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
