//! Draws a history's episodes, and keeps those whose answers no reading of the policy can change.

use anyhow::{Result, bail, ensure};

use super::calendar::STORY_SESSIONS;
use super::families::FAMILIES;
use super::story::{Asked, Story};
use crate::longarc::{Seed, Split};
use crate::longarc2::bank::Bank;
use crate::longarc2::solver;
use crate::longarc2::statement::Statement;

/// Two histories in a row have each family once.
const EPISODES: usize = FAMILIES.len() / 2;
/// With more, a session could pass 30 turns.
const MAX_BEATS_IN_A_SESSION: usize = 6;
const TRIES: usize = 2000;

pub fn history_id(split: Split, index: usize) -> String {
    format!("{split}-{:03}", index + 1)
}

pub fn draw(bank: &Bank, seed: Seed, split: Split, index: usize) -> Result<Story<'_>> {
    let id = history_id(split, index);
    let families = seed.rng(&format!("{split} families {}", index / 2)).shuffled(FAMILIES);
    let mut story = Story::new(bank, seed.rng(&format!("{id} cast")));
    'episodes: for &(family, shapes) in &families[index % 2 * EPISODES..][..EPISODES] {
        // A shape that is hard to fit keeps its share, unless this story has no room for it.
        let first_shape = seed.rng(&format!("{id} {family}")).below(shapes.len());
        for attempt in 0..TRIES {
            let rng = seed.rng(&format!("{id} {family} {attempt}"));
            let mut draft = Story { rng, family, ..story.clone() };
            let shape = shapes[(first_shape + attempt / 100) % shapes.len()];
            if shape(&mut draft).is_some() && fits(&draft) && is_settled(&draft)? {
                story = draft;
                continue 'episodes;
            }
        }
        bail!("{id} has no room for an episode of {family}; give the bank more names and values");
    }
    Ok(story)
}

fn fits(story: &Story) -> bool {
    let beats_in = |session| story.beats.iter().filter(|beat| beat.session == session).count();
    (0..STORY_SESSIONS).all(|session| beats_in(session) <= MAX_BEATS_IN_A_SESSION)
}

fn is_settled(story: &Story) -> Result<bool> {
    let mut statements = Vec::from_iter(story.beats.iter().map(|beat| &beat.statement));
    statements.sort_by_key(|statement| statement.day);
    for asked in &story.asked {
        if !is_confirmed(asked, &statements, story)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// False if the solver finds more than one right outcome. Its finding a different one is a fault.
pub fn is_confirmed(asked: &Asked, statements: &[&Statement], story: &Story) -> Result<bool> {
    let Some(found) = solver::settled(statements, &story.policy, &asked.query) else {
        return Ok(false);
    };
    ensure!(
        found == asked.outcome,
        "the solver finds {found:?} where an episode of {} has {:?}; please report this, with the seed",
        asked.family,
        asked.outcome
    );
    Ok(true)
}
