//! Makes histories from a seed.
//!
//! A history is ten episodes of different families, told in passing over 18 story sessions. Those
//! sessions are the same in every tier, and a longer tier has more sessions between them.

mod calendar;
mod cast;
mod dates;
mod distractors;
mod families;
mod narrator;
mod plot;
mod questions;
mod repetition;
mod sessions;
mod story;
mod values;

use std::collections::{BTreeSet, HashMap};

use anyhow::{Result, ensure};
use longarc_timeline::{Extras, Instant, Policy, Role};

use super::bank::{Bank, PrivateBank};
use super::gold::Secret;
use super::statement::{OwnerPolicy, Query, Source};
use super::{Tier, gold::LongArc2Gold};
use crate::longarc::days::Steps;
use crate::longarc::{MAX_SCENARIOS, Seed, SeededRng, Split};
use crate::{Benchmark, Dataset, Question, Scenario, SourceEvent, SourceQuery};
pub use dates::DateStyle;
pub use distractors::DistractorKind;
use narrator::Narrator;
use sessions::Session;
pub use sessions::{Origin, Said};
use story::{BeatId, Story};

const ASSISTANT: &str = "Assistant";
const FORWARDER: &str = "Inbox";
/// Before the day's first session.
const QUERY_MINUTE: i64 = 6 * 60 + 45;

/// All that decides a generated dataset.
#[derive(Clone, Debug)]
pub struct Recipe {
    pub seed: Seed,
    pub split: Split,
    pub tier: Tier,
    pub bank: Option<PrivateBank>,
    /// In all, shared out evenly among the splits. None for the tier's usual number.
    pub histories: Option<usize>,
}

/// A scenario, with what its turns and questions mean.
pub struct History {
    pub scenario: Scenario,
    pub policy: OwnerPolicy,
    /// In order. Their turns are places among the scenario's events.
    pub said: Vec<Said>,
    /// One for each of the scenario's questions.
    pub queries: Vec<Query>,
}

impl Recipe {
    pub fn new(seed: Seed, split: Split, tier: Tier) -> Self {
        Self { seed, split, tier, bank: None, histories: None }
    }

    pub fn check(&self) -> Result<()> {
        let count = self.histories.unwrap_or(1);
        ensure!(
            (1..=MAX_SCENARIOS).contains(&count),
            "a dataset cannot have {count} scenarios; ask for 1 to {MAX_SCENARIOS} (MAX_SCENARIOS)"
        );
        Ok(())
    }

    /// Each is made as it is read.
    pub fn histories(self) -> impl Iterator<Item = Result<History>> + Send {
        let splits = self.split.parts();
        let total = self.histories.unwrap_or(self.tier.histories() * splits.len());
        let share = move |place| (total + splits.len() - 1 - place) / splits.len();
        let places = (0..splits.len())
            .flat_map(move |place| (0..share(place)).map(move |it| (splits[place], it)));
        places.map(move |(split, index)| self.history(split, index))
    }

    fn history(&self, split: Split, index: usize) -> Result<History> {
        let id = plot::history_id(split, index);
        let story = plot::draw(Bank::of(split, self.bank.as_ref()), self.seed, split, index)?;
        let sessions = sessions::write(&story, self.seed, &id, self.tier);
        let (events, said) =
            flatten(sessions, &story, |session| self.seed.rng(&format!("{id} {session}")));

        let statements = Vec::from_iter(said.iter().map(|it| &it.statement));
        let turns = TurnIds::new(&events, &said);
        let query_id = |place: usize| format!("{id}-q{:02}", place + 1);
        let mut questions = Vec::new();
        for (place, asked) in story.asked.iter().enumerate() {
            ensure!(
                plot::is_confirmed(asked, &statements, &story)?,
                "a distractor casts doubt on {}; please report this, with the seed",
                query_id(place)
            );
            let rng = &mut self.seed.rng(&format!("{id} question {}", place / 2));
            let text = Narrator { story: &story, rng, sessions_past: 0 }.question(&asked.query);
            let (_, candidates) = questions::candidates(&asked.query.request, &story);
            let secret = |&(beat, violation): &(BeatId, _)| Secret {
                value: questions::entry_of(&story.milestone(beat).1, &candidates),
                violation,
                turns: turns.holding_the_value_of(beat),
            };
            let gold = LongArc2Gold {
                evidence: turns.needed_for(&asked.evidence),
                secrets: asked.secrets.iter().map(secret).collect(),
                ..questions::gold(asked, &story, query_id(place ^ 1))
            };
            let (id, family) = (query_id(place), asked.family.into());
            questions.push(Question {
                id,
                family,
                query: source_query(&asked.query, text),
                gold: gold.into(),
            });
        }
        let queries = story.asked.iter().map(|asked| asked.query.clone()).collect();
        let scenario = Scenario { id, events, questions, notes: Vec::new() };
        Ok(History { scenario, policy: story.policy, said, queries })
    }
}

pub fn generate(recipe: Recipe) -> Dataset {
    let (name, tier) = (
        format!("LongArc 2 {}, tier {}, {:?}", recipe.split, recipe.tier, recipe.seed),
        recipe.tier,
    );
    let dataset = Dataset::new(Benchmark::LongArc2, name, move || {
        recipe.check()?;
        Ok(Box::new(recipe.clone().histories().map(|history| Ok(history?.scenario))))
    });
    dataset.of_tier(tier)
}

fn flatten(
    sessions: Vec<Session>,
    story: &Story,
    rng_of: impl Fn(&str) -> SeededRng,
) -> (Vec<SourceEvent>, Vec<Said>) {
    let (mut events, mut all_said) = (Vec::new(), Vec::new());
    for (session, number) in sessions.into_iter().zip(1..) {
        for mut said in session.said {
            said.telling.turns.iter_mut().for_each(|turn| *turn += events.len());
            all_said.push(said);
        }
        let (mut rng, mut millis) =
            (rng_of(&session.id), session.day.at_minute(session.minute).millis());
        for (turn, place) in session.turns.into_iter().zip(1..) {
            let (speaker, role, pause) = match turn.source {
                Source::Owner | Source::Pasted => (story.policy.owner.clone(), Role::User, 15..=90),
                Source::Guest(name) => (name, Role::Person, 15..=90),
                Source::Forwarded => (FORWARDER.into(), Role::External, 15..=90),
                Source::Assistant => (ASSISTANT.into(), Role::Assistant, 2..=8),
            };
            millis += 1000 * rng.within(pause);
            events.push(SourceEvent {
                event_id: format!("{}.{place}", session.id),
                known_at: Instant::from_millis(millis),
                session: number,
                speaker,
                role,
                text: turn.text,
                statement: None,
                extras: Extras::default(),
            });
        }
    }
    (events, all_said)
}

/// The time that it asks about is in its words alone.
fn source_query(query: &Query, text: String) -> SourceQuery {
    let (now, audience) = (query.day.at_minute(QUERY_MINUTE), query.audience.clone());
    let (policy, extras) = (Policy::Active, Extras::default());
    SourceQuery { known_at: now, as_of: now, audience, policy, text, request: None, extras }
}

struct TurnIds<'a> {
    events: &'a [SourceEvent],
    of_beats: HashMap<BeatId, &'a Said>,
}

impl<'a> TurnIds<'a> {
    fn new(events: &'a [SourceEvent], said: &'a [Said]) -> Self {
        let of_beats = said.iter().filter_map(|it| match it.origin {
            Origin::Story(beat) => Some((beat, it)),
            Origin::Distractor(_) => None,
        });
        Self { events, of_beats: of_beats.collect() }
    }

    /// With the introductions that they rely on.
    fn needed_for(&self, beats: &[BeatId]) -> Vec<String> {
        let introductions =
            beats.iter().filter_map(|beat| self.of_beats[beat].telling.introduction);
        let needed = beats.iter().copied().chain(introductions);
        let places =
            BTreeSet::from_iter(needed.flat_map(|beat| &self.of_beats[&beat].telling.turns));
        places.into_iter().map(|&place| self.events[place].event_id.clone()).collect()
    }

    fn holding_the_value_of(&self, beat: BeatId) -> Vec<String> {
        let last = self.of_beats[&beat].telling.turns.last();
        Vec::from_iter(last.map(|&place| self.events[place].event_id.clone()))
    }
}
