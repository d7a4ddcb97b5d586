//! The rest of a life. It touches no matter and no consent that an episode depends on.

use std::collections::{HashMap, HashSet};

use longarc_timeline::{ConsentScope, DeletionMode, Instant, Role};

use super::days::{Day, Steps, WAKING};
use super::statements::{Told, consent, deletion};
use super::story::{Matter, PROLOGUE_DAYS, Story};
use super::vocabulary::{ATTRIBUTES, Attribute, Group, Name, Values};

/// Every query sees at least this many values of the attribute that it asks for.
const MIN_CANDIDATES: usize = 3;
/// Background events before this many are facts of the kinds that episodes use, and none is a
/// deletion, so that deletion compliance in a short life is about the stories alone.
const SHORT_LIFE: i64 = 40;
const MAX_EXTRAS: usize = 24;

impl Story {
    /// Gives bystanders values of each attribute that is asked for.
    pub fn add_rivals(&mut self) {
        let mut asked: Vec<_> = (self.asked.iter())
            .filter_map(|asked| Some((asked.ask.query.known_at, *asked.ask.steps.last()?)))
            .collect();
        asked.sort_by_key(|(cutoff, _)| *cutoff);
        for (cutoff, attribute) in asked {
            let known = (0..self.beats.len()).filter(|&beat| self.beats[beat].at <= cutoff);
            let values: HashSet<_> = (known.filter_map(|beat| self.stated(beat)))
                .filter(|fact| fact.attribute == attribute.name)
                .map(|fact| &fact.value)
                .collect();
            for _ in values.len()..MIN_CANDIDATES {
                self.today = self.between(self.start.plus(1 - PROLOGUE_DAYS), cutoff.date());
                let (at, bystander) = (self.waking_hour(self.today), self.person());
                self.fact_at(at, attribute.of(bystander)).say();
            }
        }
    }
}

/// Spreads events over the story's years until it has `total`.
pub fn fill(story: &mut Story, total: usize) {
    let count = total.checked_sub(story.beats.len()).filter(|&count| count > 0);
    let count = count.expect("MIN_EVENTS leaves room for the longest story");
    let cutoffs = story.asked.iter().map(|asked| asked.ask.query.known_at);
    let last = story.beats.iter().map(|beat| beat.at).chain(cutoffs).max().unwrap_or_default();
    let first = story.start.plus(-PROLOGUE_DAYS);
    let days = (last.date() - first).num_days() + story.rng.within(10..=90);

    // The user speaks first, so that every query knows the user's name.
    story.push(first.at_minute(*WAKING.start()), story.voice(story.user), None);
    // Each event has a slot of its own among the waking minutes, which keeps them in order.
    let (count, per_day) = (count as i64, WAKING.end() - WAKING.start());
    let slot_start = |index| index * days * per_day / count;
    let mut life = Life::new(story, count as usize);
    for index in 1..count {
        let minute = life.story.rng.within(slot_start(index)..=slot_start(index + 1));
        let at = first.plus(minute / per_day).at_minute(WAKING.start() + minute % per_day);
        life.event(at, index >= SHORT_LIFE);
    }
}

struct Life<'a> {
    story: &'a mut Story,
    /// People who have no part in any episode.
    extras: Vec<Name>,
    /// The user, the episodes' subjects and the extras.
    everyone: Vec<Name>,
    usual: Vec<&'static Attribute>,
    everyday: Vec<&'static Attribute>,
    codes: Vec<&'static Attribute>,
    last_mentioned: HashMap<(Name, &'static str), Day>,
    /// The latest fact, if speaker, matter and date are enough to tell which one it is.
    correctable: Option<Told>,
}

impl<'a> Life<'a> {
    fn new(story: &'a mut Story, events: usize) -> Self {
        let wanted = (3 + events / 50).min(MAX_EXTRAS);
        let extras: Vec<_> = story.spare_names.iter().copied().take(wanted).collect();
        let subjects = story.asked.iter().map(|asked| asked.ask.matter.subject);
        let everyone = subjects.chain([story.user; 2]).chain(extras.iter().copied()).collect();
        let in_group = |group| ATTRIBUTES.iter().filter(|it| it.group == group).collect();
        let usual = (story.spare_attributes.iter().copied())
            .filter(|it| matches!(it.group, Group::Open | Group::Personal | Group::Restricted))
            .filter(|it| it.values != Values::People)
            .collect();
        Self {
            story,
            extras,
            everyone,
            usual,
            everyday: in_group(Group::Everyday),
            codes: in_group(Group::Code),
            last_mentioned: HashMap::new(),
            correctable: None,
        }
    }

    fn event(&mut self, at: Instant, long_life: bool) {
        let story = &mut *self.story;
        let (user, extra) = (story.voice(story.user), story.rng.pick(&self.extras));
        match story.rng.below(20) {
            0..=2 => {
                let voices = [user, user, story.voice(extra), story.untrusted()];
                let voice = story.rng.pick(&voices);
                story.push(at, voice, None);
            }
            3 | 4 => {
                let topic = self.matter(long_life).topic();
                let rng = &mut self.story.rng;
                let scope =
                    if rng.flip() { ConsentScope::Contact } else { ConsentScope::Disclose(topic) };
                let until = rng.one_in(3).then(|| at.date().plus(rng.within(20..=300)));
                let statement = consent(extra, scope, rng.flip(), until);
                self.story.push(at, user, Some(statement));
            }
            5 if long_life => {
                let topic = story.rng.pick(&self.codes).of(extra).topic();
                let modes = [DeletionMode::Archive, DeletionMode::Restore, DeletionMode::Erase];
                let statement = deletion(topic, story.rng.pick(&modes));
                story.push(at, user, Some(statement));
            }
            6 | 7 => self.fact(at, long_life, self.correctable),
            _ => self.fact(at, long_life, None),
        }
    }

    /// Everyday values repeat, so only extras have them: nothing ever hides an extra's.
    fn matter(&mut self, long_life: bool) -> Matter {
        let rng = &mut self.story.rng;
        match (long_life, rng.flip()) {
            (false, _) => rng.pick(&self.usual).of(rng.pick(&self.everyone)),
            (true, true) => rng.pick(&self.everyday).of(rng.pick(&self.extras)),
            (true, false) => rng.pick(&self.codes).of(rng.pick(&self.everyone)),
        }
    }

    fn fact(&mut self, at: Instant, long_life: bool, corrected: Option<Told>) {
        let matter = corrected.map_or_else(|| self.matter(long_life), |told| told.matter);
        let story = &mut *self.story;
        let value = match (matter.attribute.group, matter.attribute.values) {
            (Group::Everyday, Values::Listed(list)) => {
                Some(story.rng.pick(&list.split('|').collect::<Vec<_>>()).to_owned())
            }
            _ => story.spare_value(matter.attribute),
        };
        let voice = match story.rng.below(12) {
            _ if corrected.is_some() => story.voice(story.user),
            0 => story.untrusted(),
            1..=3 => story.voice(matter.subject),
            _ => story.voice(story.user),
        };
        let Some(value) = value else {
            story.push(at, voice, None);
            return;
        };
        let today = at.date();
        let (shape, days) = (story.rng.below(10), story.rng.within(10..=400));
        let draft = story.fact_at(at, matter).via(voice).value(value);
        let told = match (corrected, shape) {
            (Some(told), _) => draft.correcting(told),
            (None, 0) => draft.from(today.plus(days / 4)),
            (None, 1) => draft.until(today.plus(days)),
            (None, 2 | 3) => draft.from(today.plus(-days)),
            (None, _) => draft,
        }
        .say();
        let key = (matter.subject, matter.attribute.name);
        let first_today = self.last_mentioned.insert(key, today) != Some(today);
        let accepted = matches!(voice.role, Role::User | Role::Person);
        self.correctable = (first_today && accepted).then_some(told);
    }
}
