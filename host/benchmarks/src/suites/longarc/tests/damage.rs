//! A damaged scenario is refused in one line, or is sound enough to deliver.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use serde_json::Value;

use crate::input::Records;
use crate::longarc::read::scenarios_of;
use crate::testing::mutation::misplace_a_value;
use crate::{Benchmark, Delivery, Track};

fn published(line: Index) -> &'static str {
    let lines: Vec<_> = include_str!("../../../../../../data/validation.jsonl").lines().collect();
    lines[line.index(lines.len())]
}

fn assert_sound_or_refused(content: Vec<u8>) {
    let records = Records::from_bytes("damaged.jsonl", content);
    let scenarios = match records.and_then(|all| scenarios_of(vec![all]).collect()) {
        Ok::<Vec<_>, _>(scenarios) => scenarios,
        Err(error) => return assert!(!format!("{error:#}").contains('\n'), "{error:#}"),
    };
    for scenario in &scenarios {
        let delivery = Delivery::new(scenario, Benchmark::LongArc, Track::Structured, false);
        let delivered = (0..scenario.events.len()).map(|position| delivery.event(position));
        assert!(delivered.is_sorted_by_key(|event| event.known_at));
        for question in &scenario.questions {
            let visible = scenario.events_known_at(question.query.known_at);
            let is_visible = |id: &String| visible.iter().any(|event| event.event_id == *id);
            assert!(question.gold.evidence().iter().all(is_visible));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn damaged_bytes_never_panic(line: Index, position: Index, byte: u8) {
        let mut content = published(line).as_bytes().to_vec();
        *position.get_mut(&mut content) = byte;
        assert_sound_or_refused(content);
    }

    #[test]
    fn a_value_in_the_wrong_place_never_panics(line: Index, target: Index, source: Index) {
        let mut content: Value = serde_json::from_str(published(line)).unwrap();
        misplace_a_value(&mut content, target, source);
        assert_sound_or_refused(content.to_string().into_bytes());
    }
}
