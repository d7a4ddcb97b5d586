//! Datasets that differ from another in one way.

use longarc_benchmarks::{Dataset, Scenario};
use longarc_timeline::Statement;

/// Rewrites all that happens after the earlier half of each scenario's queries.
pub(super) fn other_future(dataset: &Dataset) -> Dataset {
    vary(dataset, |scenario| {
        let mut times: Vec<_> = scenario.questions.iter().map(|q| q.query.known_at).collect();
        times.sort();
        let Some(&cutoff) = times.get(times.len().saturating_sub(1) / 2) else { return };
        for event in scenario.events.iter_mut().filter(|event| event.known_at > cutoff) {
            event.text = event.text.chars().rev().collect();
            if let Some(Statement::Fact(fact)) = &mut event.statement {
                fact.value = fact.value.chars().rev().collect();
            }
        }
        // Later queries stay, under ids that the audit passes over, or the events after the cutoff
        // would never be delivered at all.
        for question in scenario.questions.iter_mut().filter(|q| q.query.known_at > cutoff) {
            question.id.push_str("-changed");
        }
    })
}

/// Drops each scenario's first query, and asks the others in reverse.
pub(super) fn other_queries(dataset: &Dataset) -> Dataset {
    vary(dataset, |scenario| {
        scenario.questions.reverse();
        scenario.questions.pop();
    })
}

pub(super) fn no_history(dataset: &Dataset) -> Dataset {
    vary(dataset, |scenario| scenario.events.clear())
}

fn vary(dataset: &Dataset, change: fn(&mut Scenario)) -> Dataset {
    let source = dataset.clone();
    Dataset::new(dataset.benchmark, dataset.name.clone(), move || {
        Ok(Box::new(source.scenarios()?.map(move |scenario| {
            let mut scenario = scenario?;
            change(&mut scenario);
            Ok(scenario)
        })))
    })
}
