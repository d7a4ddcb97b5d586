//! A first pass over the dataset, so that bad data is refused before anything is spent.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::{Context, Result, bail, ensure};
use longarc_benchmarks::{Dataset, Scenario, Scenarios};

use crate::digest::Digest;
use crate::{Counts, Selection, Shard};

/// A dataset with more JSON than this is read a second time, unless it is a single scenario, which
/// has to fit in memory anyway.
const KEPT_BYTES: u64 = 8 << 20;

pub(crate) struct Plan {
    pub dataset_hash: String,
    pub notes: Vec<String>,
    /// The scenarios to run, by their place in the dataset.
    scenarios: BTreeMap<usize, Planned>,
    /// The whole dataset, unless it has to be read again.
    kept: Option<Vec<Scenario>>,
}

struct Planned {
    hash: blake3::Hash,
    events: usize,
    questions: Vec<Chosen>,
}

struct Chosen {
    index: usize,
    /// Its rank among the chosen of its family, then the order in which families first came up.
    turn: (usize, usize),
    /// A sample takes those of each family with the lowest.
    lot: [u8; 32],
}

impl Plan {
    pub fn new(dataset: &Dataset, selection: &Selection, shard: Option<Shard>) -> Result<Self> {
        Self::keeping(KEPT_BYTES, dataset, selection, shard)
    }

    fn keeping(
        kept_bytes: u64,
        dataset: &Dataset,
        selection: &Selection,
        shard: Option<Shard>,
    ) -> Result<Self> {
        let mut selector = QuerySelector::default();
        let mut content = Digest::new("longarc-host dataset v1");
        let mut scenarios = BTreeMap::new();
        let (mut kept, mut total_bytes) = (Some(Vec::new()), 0);
        let (allows, mut notes) = (selection.filter(), Vec::new());
        let seed = selection.sample.map(|sample| sample.seed);
        for (position, scenario) in dataset.scenarios()?.enumerate() {
            let mut scenario = scenario?;
            notes.append(&mut scenario.notes);
            let (hash, bytes) = hash(&scenario)?;
            content.add(&hash.to_hex().as_str())?;
            let questions = selector.choose(&scenario, &allows, seed)?;
            let events = scenario.events.len();
            scenarios.insert(position, Planned { hash, events, questions });
            total_bytes += bytes;
            match &mut kept {
                Some(kept) if position == 0 || total_bytes <= kept_bytes => kept.push(scenario),
                _ => kept = None,
            }
        }
        selector.check(selection, &dataset.name)?;

        if let Some(limit) = selection.limit {
            keep_first_turns(&mut scenarios, limit.get());
        }
        if let Some(sample) = selection.sample {
            keep_sample(&mut scenarios, sample.size.get());
        }
        scenarios.retain(|_, planned| !planned.questions.is_empty());
        ensure!(!scenarios.is_empty(), "no query matches all of --family, --scenario and --query");
        if let Some(Shard { index, count }) = shard {
            let mut turns = (0..count.get()).cycle();
            scenarios.retain(|_, _| turns.next() == Some(index));
        }
        let (dataset_hash, notes) = (content.finish()?.to_string(), dataset.notes_with(notes));
        Ok(Self { dataset_hash, notes, scenarios, kept })
    }

    pub fn counts(&self) -> Counts {
        let sum = |of: fn(&Planned) -> usize| self.scenarios.values().map(of).sum::<usize>() as u64;
        Counts {
            scenarios: self.scenarios.len() as u64,
            events: sum(|planned| planned.events),
            queries: sum(|planned| planned.questions.len()),
            failed: 0,
        }
    }

    pub fn positions(&self) -> impl Iterator<Item = usize> {
        self.scenarios.keys().copied()
    }

    pub fn without(mut self, is_done: impl Fn(usize) -> bool) -> Self {
        self.scenarios.retain(|&position, _| !is_done(position));
        self
    }

    /// The scenarios to run, each with its place and with its chosen questions alone.
    pub fn into_scenarios(
        self,
        dataset: &Dataset,
    ) -> Result<impl ExactSizeIterator<Item = Result<(usize, Scenario)>>> {
        let kept = self.kept.map(|kept| Box::new(kept.into_iter().map(Ok)) as Scenarios);
        let is_read_again = kept.is_none();
        let mut source = kept.map_or_else(|| dataset.scenarios(), Ok)?.enumerate();
        Ok(self.scenarios.into_iter().map(move |(position, planned)| {
            let mut scenario = source.find(|(at, _)| *at == position).context(CHANGED)?.1?;
            ensure!(!is_read_again || hash(&scenario)?.0 == planned.hash, CHANGED);
            let mut index = 0..;
            let is_chosen =
                |index| planned.questions.binary_search_by_key(&index, |q| q.index).is_ok();
            scenario.questions.retain(|_| index.next().is_some_and(is_chosen));
            Ok((position, scenario))
        }))
    }
}

const CHANGED: &str = "the dataset changed during the run; put it back, or start again";

/// With the number of bytes that went into it.
fn hash(scenario: &Scenario) -> Result<(blake3::Hash, u64)> {
    let mut digest = Digest::new("longarc-host scenario v1");
    digest.add(scenario)?;
    let bytes = digest.bytes();
    Ok((digest.finish()?, bytes))
}

fn keep_first_turns(scenarios: &mut BTreeMap<usize, Planned>, limit: usize) {
    let chosen = scenarios.values().flat_map(|planned| &planned.questions);
    let mut turns: Vec<_> = chosen.map(|question| question.turn).collect();
    turns.sort_unstable();
    if let Some(&first_left_out) = turns.get(limit) {
        for planned in scenarios.values_mut() {
            planned.questions.retain(|question| question.turn < first_left_out);
        }
    }
}

/// Each family gets its share of `size`, rounded by the largest remainders.
fn keep_sample(scenarios: &mut BTreeMap<usize, Planned>, size: usize) {
    let mut by_family = BTreeMap::<usize, Vec<_>>::new();
    for question in scenarios.values().flat_map(|planned| &planned.questions) {
        by_family.entry(question.turn.1).or_default().push(question.lot);
    }
    let mut families: Vec<_> = by_family.into_values().collect();
    let total: usize = families.iter().map(Vec::len).sum();
    if total <= size {
        return;
    }
    families.sort_by_key(|lots| Reverse(lots.len() * size % total));
    let rounded_up = size - families.iter().map(|lots| lots.len() * size / total).sum::<usize>();
    let mut drawn = HashSet::new();
    for (place, mut lots) in families.into_iter().enumerate() {
        let share = lots.len() * size / total + usize::from(place < rounded_up);
        lots.sort_unstable();
        drawn.extend(lots.into_iter().take(share));
    }
    for planned in scenarios.values_mut() {
        planned.questions.retain(|question| drawn.contains(&question.lot));
    }
}

/// It depends on nothing but the seed and the id, so that any machine draws the same sample.
fn lot(seed: u64, query_id: &str) -> [u8; 32] {
    blake3::derive_key("longarc-host sample v1", format!("{seed} {query_id}").as_bytes())
}

#[derive(Default)]
struct QuerySelector {
    scenario_ids: HashSet<String>,
    query_ids: HashSet<String>,
    /// In what order each family came up, and how many of its queries were chosen.
    families: BTreeMap<String, (usize, usize)>,
}

impl QuerySelector {
    fn choose(
        &mut self,
        scenario: &Scenario,
        allows: impl Fn([&String; 3]) -> bool,
        seed: Option<u64>,
    ) -> Result<Vec<Chosen>> {
        let id = &scenario.id;
        ensure!(
            self.scenario_ids.insert(id.clone()),
            "two scenarios have the id {id:?}; rename one"
        );
        let mut chosen = Vec::new();
        for (index, question) in scenario.questions.iter().enumerate() {
            let id = &question.id;
            ensure!(
                self.query_ids.insert(id.clone()),
                "two queries have the id {id:?}; rename one"
            );
            let order = self.families.len();
            let (order, rank) = self.families.entry(question.family.clone()).or_insert((order, 0));
            if allows([&scenario.id, &question.family, id]) {
                let lot = seed.map(|seed| lot(seed, id)).unwrap_or_default();
                chosen.push(Chosen { index, turn: (*rank, *order), lot });
                *rank += 1;
            }
        }
        Ok(chosen)
    }

    /// A misspelt name must not quietly select less than was meant.
    fn check(&self, selection: &Selection, dataset: &str) -> Result<()> {
        ensure!(
            !self.query_ids.is_empty(),
            "{dataset} has no queries; add some, or give a file of them with --questions"
        );
        if let Some(family) = selection.families.iter().find(|f| !self.families.contains_key(*f)) {
            let families: Vec<_> = self.families.keys().map(String::as_str).collect();
            bail!("{dataset} has no family {family:?}; it has {}", families.join(", "));
        }
        for (kind, wanted, known) in [
            ("scenario", &selection.scenarios, &self.scenario_ids),
            ("query", &selection.queries, &self.query_ids),
        ] {
            if let Some(id) = wanted.iter().find(|id| !known.contains(*id)) {
                let example = known.iter().collect::<BTreeSet<_>>().pop_first();
                bail!(
                    "{dataset} has no {kind} {id:?}; its ids look like {:?}, so check the \
                     spelling and --split or --data",
                    example.map_or("", String::as_str)
                );
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU64, Ordering};

    use longarc_benchmarks::Benchmark;
    use longarc_benchmarks::longarc::{Split, builtin};

    use super::*;

    /// Two scenarios, the second of which has other text each time that it is read.
    fn changing() -> Dataset {
        let readings = AtomicU64::new(0);
        Dataset::new(Benchmark::LongArc, "changing", move || {
            let mut scenarios: Vec<_> =
                builtin(Split::Dev).scenarios()?.take(2).collect::<Result<_>>()?;
            let length = 10 + readings.fetch_add(1, Ordering::Relaxed);
            scenarios[1].events[0].text = "a".repeat(length as usize);
            Ok(Box::new(scenarios.into_iter().map(Ok)))
        })
    }

    fn first_texts(kept_bytes: u64) -> Result<Vec<usize>> {
        let dataset = &changing();
        let plan = Plan::keeping(kept_bytes, dataset, &Selection::default(), None)?;
        let scenarios = plan.without(|position| position == 0).into_scenarios(dataset)?;
        scenarios.map(|next| Ok(next?.1.events[0].text.len())).collect()
    }

    #[test]
    fn what_runs_is_what_was_hashed() {
        assert_eq!(first_texts(KEPT_BYTES).unwrap(), [10]);
        assert_eq!(first_texts(0).unwrap_err().to_string(), CHANGED);
    }
}
