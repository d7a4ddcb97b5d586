//! Makes scenarios from a seed.
//!
//! A scenario is two episodes of one family, about different people and attributes, woven into
//! one life. An episode is a short story that ends in two queries, whose outcomes its author
//! states: nothing here evaluates the rules. Rival values and background events then bring every
//! scenario to a length that does not depend on its family.

mod ask;
mod background;
mod families;
mod statements;
mod story;
mod vocabulary;

use anyhow::{Result, ensure};
use longarc_timeline::{Extras, Statement};

use super::days;
use super::format::next_session;
use super::narrator::Narrator;
use super::{LongArcGold, Phrasings, Seed, Split};
use crate::{Benchmark, Dataset, Question, Scenario, SourceEvent};
use families::FAMILIES;
use story::Story;
pub(super) use vocabulary::{ATTRIBUTES, Attribute, Values};

/// The fewest events per scenario, which leaves room for the longest story.
pub const MIN_EVENTS: usize = 26;
pub const MAX_EVENTS: usize = 1_000_000;
pub const MAX_SCENARIOS: usize = 1_000_000;
/// The most events that a scenario gets when the recipe names no number.
const USUAL_MAX_EVENTS: usize = 32;

/// All that decides a generated dataset.
#[derive(Clone, Debug)]
pub struct Recipe {
    pub seed: Seed,
    pub split: Split,
    pub phrasings: Phrasings,
    /// Events per scenario. The stories and their answers do not depend on it.
    pub events: Option<usize>,
    /// Scenarios in all. [`Split::All`] shares them out two to one to two.
    pub scenarios: Option<usize>,
}

impl Recipe {
    pub fn new(seed: Seed, split: Split) -> Self {
        Self { seed, split, phrasings: Phrasings::builtin(), events: None, scenarios: None }
    }

    /// Refuses numbers that are out of range. Reading the generated dataset does so too.
    pub fn check(&self) -> Result<()> {
        let (events, scenarios) = (self.events.unwrap_or(MIN_EVENTS), self.scenario_count());
        ensure!(
            (MIN_EVENTS..=MAX_EVENTS).contains(&events),
            "a scenario cannot have {events} events; ask for {MIN_EVENTS} (MIN_EVENTS) to \
             {MAX_EVENTS} (MAX_EVENTS)"
        );
        ensure!(
            (1..=MAX_SCENARIOS).contains(&scenarios),
            "a dataset cannot have {scenarios} scenarios; ask for 1 to {MAX_SCENARIOS} \
             (MAX_SCENARIOS)"
        );
        Ok(())
    }

    fn scenario_count(&self) -> usize {
        self.scenarios.unwrap_or(self.split.scenarios())
    }

    /// A recipe for each single split that gets any scenarios.
    pub(super) fn parts(&self) -> Vec<Self> {
        let total = self.scenario_count();
        let (validation, test) = (total / 5, total * 2 / 5);
        let shares = match self.split {
            Split::All => vec![total - validation - test, validation, test],
            _ => vec![total],
        };
        (self.split.parts().iter().zip(shares).filter(|(_, share)| *share > 0))
            .map(|(&split, share)| Self { split, scenarios: Some(share), ..self.clone() })
            .collect()
    }
}

/// Scenarios are made one at a time, as they are read.
pub fn generate(recipe: Recipe) -> Dataset {
    let name = format!("LongArc {}, {:?}", recipe.split, recipe.seed);
    Dataset::new(Benchmark::LongArc, name, move || {
        recipe.check()?;
        Ok(Box::new(recipe.parts().into_iter().flat_map(|part| {
            (0..part.scenario_count()).map(move |index| Ok(scenario(&part, index)))
        })))
    })
}

fn scenario(recipe: &Recipe, index: usize) -> Scenario {
    let (id, family, mut story) = plot(recipe, index);
    story.add_rivals();
    story.rng = recipe.seed.rng(&format!("{id} background"));
    let usual = MIN_EVENTS + story.rng.below(USUAL_MAX_EVENTS - MIN_EVENTS + 1);
    background::fill(&mut story, recipe.events.unwrap_or(usual));
    narrate(recipe, id, family, story)
}

/// A scenario's two episodes, with nothing around them.
#[cfg(test)]
pub(super) fn bare_scenario(recipe: &Recipe, index: usize) -> Scenario {
    let (id, family, story) = plot(recipe, index);
    narrate(recipe, id, family, story)
}

/// Each round of 15 scenarios has every family once, and rounds take a family's shapes in turn.
fn plot(recipe: &Recipe, index: usize) -> (String, &'static str, Story) {
    let Recipe { seed, split, .. } = recipe;
    let round = index / FAMILIES.len();
    let order = seed.rng(&format!("{split} round {round}")).shuffled(FAMILIES);
    let (family, shapes) = order[index % FAMILIES.len()];
    let first = (round + seed.rng(&format!("{split} {family}")).below(shapes.len())) % shapes.len();

    let id = format!("{split}-{:03}", index + 1);
    let mut story = Story::new(seed.rng(&format!("{id} story")));
    let second = (first + 1 + story.rng.below(shapes.len() - 1)) % shapes.len();
    story.episode(shapes[first]);
    story.episode(shapes[second]);
    (id, family, story)
}

fn narrate(recipe: &Recipe, id: String, family: &str, story: Story) -> Scenario {
    let rng = |purpose| recipe.seed.rng(&format!("{id} {purpose}"));
    let narrator = |purpose| Narrator::new(recipe.phrasings.clone(), rng(purpose), story.user);
    let (mut teller, mut requester) = (narrator("events"), narrator("queries"));

    let mut beats: Vec<_> = story.beats.into_iter().enumerate().collect();
    beats.sort_by_key(|(_, beat)| beat.at);
    let mut positions = vec![0; beats.len()];
    for (position, (number, _)) in beats.iter().enumerate() {
        positions[*number] = position;
    }
    let event_id = |number: usize| format!("e{}", positions[number] + 1);

    let mut events: Vec<SourceEvent> = Vec::with_capacity(beats.len());
    for (number, mut beat) in beats {
        if let (Some(Statement::Correction(correction)), Some(named)) =
            (&mut beat.statement, beat.corrects)
        {
            correction.corrects_event_id = event_id(named);
        }
        let mut event = SourceEvent {
            event_id: event_id(number),
            known_at: beat.at,
            session: next_session(events.last(), beat.at),
            speaker: beat.voice.name.to_owned(),
            role: beat.voice.role,
            text: String::new(),
            statement: beat.statement,
            extras: Extras::default(),
        };
        let corrected = beat.corrects.map(|named| &events[positions[named]]);
        event.text = teller.event(&event, corrected).expect("every statement has a phrasing");
        events.push(event);
    }

    let mut asked = story.asked;
    asked.sort_by_key(|asked| asked.ask.query.known_at);
    let questions = (asked.into_iter().zip(1..))
        .map(|(asked, number)| {
            let mut query = asked.ask.query;
            query.text = requester.query(&query).expect("every request has a phrasing");
            let evidence = asked.evidence.into_iter().map(event_id).collect();
            let gold = crate::Gold::LongArc(LongArcGold { evidence, ..asked.gold });
            Question { id: format!("{id}-q{number}"), family: family.to_owned(), query, gold }
        })
        .collect();
    Scenario { id, events, questions, notes: Vec::new() }
}
