//! The days of a history's story sessions, which are the same in every tier, and of its queries.

use chrono::Datelike;

use crate::longarc::SeededRng;
use crate::longarc::days::{Day, Steps, day};

pub const STORY_SESSIONS: usize = 18;
/// The story sessions after which queries are asked.
const CUTOFFS_AFTER: [usize; 6] = [10, 12, 14, 15, 16, STORY_SESSIONS - 1];
/// A distractor's date keeps this many days from any query's.
const CLEARANCE: i64 = 3;

#[derive(Clone)]
pub struct Calendar {
    pub sessions: [Day; STORY_SESSIONS],
    pub cutoffs: [Cutoff; CUTOFFS_AFTER.len()],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Cutoff {
    /// The last story session that it sees.
    pub session: usize,
    pub day: Day,
}

impl Calendar {
    pub fn draw(rng: &mut SeededRng) -> Self {
        let mut today = day(2019, 1, 1).plus(rng.within(0..=1500));
        let days: [Day; STORY_SESSIONS + 1] = std::array::from_fn(|_| {
            today = today.plus(rng.within(38..=62));
            today
        });
        let cutoffs = CUTOFFS_AFTER
            .map(|session| Cutoff { session, day: days[session + 1].plus(-rng.within(1..=12)) });
        Self { sessions: std::array::from_fn(|session| days[session]), cutoffs }
    }

    pub fn end(&self) -> Day {
        self.cutoffs[self.cutoffs.len() - 1].day
    }

    /// Whether a query is asked around that day of the year, in any year.
    pub fn is_near_a_cutoff(&self, day: Day) -> bool {
        self.cutoffs.iter().any(|cutoff| {
            let apart = i64::from(cutoff.day.ordinal().abs_diff(day.ordinal()));
            apart.min(365 - apart) <= CLEARANCE
        })
    }
}
