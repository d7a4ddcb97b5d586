//! Answers that no single turn holds: sums of days, paths, collections and the order of events.

use super::{Shapes, open, open_and_changing};
use crate::longarc::days::Steps;
use crate::longarc2::attributes::{Attribute, WORK};
use crate::longarc2::generator::dates::{DateStyle, Dated};
use crate::longarc2::generator::story::{BeatId, Story, plain_fact};
use crate::longarc2::generator::values::written;
use crate::longarc2::statement::{Content, Matter, Outcome, Request, Value};

pub const ARITHMETIC: Shapes = &[days_since, date_of, days_until];
pub const MULTI_HOP: Shapes = &[link_changes, at_milestones];
pub const COLLECTION: Shapes = &[collection];
pub const ORDER: Shapes = &[predecessors, first_and_last];

/// A change whose day is given as "yesterday" or so many days ago.
fn recent_change(story: &mut Story, session: usize, matter: &Matter) -> Option<BeatId> {
    let said = story.day(session);
    let day = said.plus(-story.rng.within(1..=10));
    let date = Dated::styled(day, said, DateStyle::Relative, &mut story.rng)?;
    story.dated_change(session, matter, date)
}

fn days_since(story: &mut Story) -> Option<()> {
    let (matter, (early, late)) = (story.matter(open_and_changing)?, story.two_cutoffs()?);
    let [a] = story.sessions(early.session - 3..=early.session)?;
    let change = recent_change(story, a, &matter)?;
    for cutoff in [early, late] {
        let days = Outcome::Count((cutoff.day - story.start(change).first).num_days());
        let query = cutoff.ask(Request::DaysSince(story.milestone(change)));
        story.expect(query, days, &[change], "The day follows from the date of the turn.");
    }
    Some(())
}

fn date_of(story: &mut Story) -> Option<()> {
    let (matter, cutoff) = (story.matter(open_and_changing)?, story.cutoff());
    for session in story.before::<2>(cutoff)? {
        let change = recent_change(story, session, &matter)?;
        let query = cutoff.ask(Request::DateOf(story.milestone(change)));
        let date = Outcome::Date(story.start(change).first);
        story.expect(query, date, &[change], "The day follows from the date of the turn.");
    }
    Some(())
}

fn days_until(story: &mut Story) -> Option<()> {
    let (errand, (early, late)) = (story.new_errand()?, story.two_cutoffs()?);
    let day = Some(late.day.plus(story.rng.within(5..=40)));
    let day = day.filter(|&day| !story.calendar.is_near_a_cutoff(day))?;
    let [a] = story.sessions(early.session - 1..=early.session)?;
    let booking = super::acting::book(story, a, &errand, day);
    for cutoff in [early, late] {
        let days = Outcome::Count((day - cutoff.day).num_days());
        let query = cutoff.ask(Request::DaysUntil(errand.clone()));
        story.expect(query, days, &[booking], "The owner gave the appointment's date.");
    }
    Some(())
}

fn link_changes(story: &mut Story) -> Option<()> {
    let (link, (early, late)) = (story.matter(Attribute::names_a_person)?, story.two_cutoffs()?);
    let attribute = story.attribute(|it| open(it) && !it.names_a_person() && it.group != WORK);
    let ([a], [b]) = (story.before(early)?, story.between(early, late)?);
    let first = story.first_value(a, &link)?;
    let second = story.replace(b, first)?;
    for (holder, cutoff) in [(first, early), (second, late)] {
        let name = written(&story.milestone(holder).1);
        story.unmentioned.push(name.clone());
        let matter = story.matter_of(name, attribute)?;
        let [session] = story.sessions(story.beats[holder].session..=cutoff.session)?;
        let fact = story.first_value(session, &matter)?;
        let why = "This is the value of whoever has that place when the question is asked.";
        story.answers(cutoff.ask(Request::Linked(link.clone(), attribute)), &[fact, holder], why);
    }
    Some(())
}

fn at_milestones(story: &mut Story) -> Option<()> {
    let (matter, cutoff) = (story.matter(Attribute::changes)?, story.cutoff());
    let [other] = story.matters(|it| open_and_changing(it) && it != matter.attribute)?;
    let [a, b] = story.before(cutoff)?;
    let first = story.first_value(a, &matter)?;
    let second = story.replace(b, first)?;
    let turn = story.start(second);
    let periods =
        [(vec![first, second], story.day(a), turn.first), (vec![second], turn.last, cutoff.day)];
    for (mut evidence, from, to) in periods {
        let [told] = story.before(cutoff)?;
        let days = from.plus(7)..=to.plus(-7).min(story.day(told));
        let milestone = story.change_within(told, &other, days)?;
        evidence.push(milestone);
        let query = cutoff.ask(Request::AtMilestone(matter.clone(), story.milestone(milestone)));
        story.answers(query, &evidence, "This value held when the other thing happened.");
    }
    Some(())
}

fn collection(story: &mut Story) -> Option<()> {
    let (matter, (early, late)) = (story.matter(|it| !it.has_one_value())?, story.two_cutoffs()?);
    let (sessions, [later, last]) = (story.before::<5>(early)?, story.between(early, late)?);
    let (size, is_counted) = (2 + story.rng.below(3), story.rng.flip());
    let added = sessions[..size].iter().map(|&session| story.state(session, &matter));
    let mut items = added.collect::<Option<Vec<_>>>()?;
    if story.rng.flip() {
        let (_, again) = story.milestone(items[0]);
        story.say(sessions[size], Content::Fact(plain_fact(&matter, again)));
    }
    let expect =
        |story: &mut Story, query: &dyn Fn(Request) -> _, items: &[BeatId], removal: &[BeatId]| {
            let mut values = Vec::from_iter(items.iter().map(|&item| story.milestone(item).1));
            values.sort();
            let (request, outcome) = match is_counted {
                true => (Request::Count(matter.clone()), Outcome::Count(values.len() as i64)),
                false => (Request::Items(matter.clone()), Outcome::Items(values)),
            };
            let why = "These were all mentioned, and have not gone since. Each counts once.";
            story.expect(query(request), outcome, &[items, removal].concat(), why);
        };
    expect(story, &|request| early.ask(request), &items, &[]);
    let mut removal = Vec::new();
    if matter.attribute.can_shrink() && size > 2 && story.rng.flip() {
        let item = items.remove(story.rng.below(size));
        let (_, gone) = story.milestone(item);
        removal.push(story.say(later, Content::Removal(matter.clone(), gone)));
    } else {
        for session in [later, last].into_iter().take(1 + story.rng.below(2)) {
            items.push(story.state(session, &matter)?);
        }
    }
    expect(story, &|request| late.ask(request), &items, &removal);
    Some(())
}

/// Changes in the order in which they happened, which is not the order in which they are told.
fn shuffled_changes(
    story: &mut Story,
    matters: [&Matter; 3],
    sessions: [usize; 3],
) -> Option<Vec<BeatId>> {
    let (end, sessions) = (story.day(sessions[0]), story.rng.shuffled(sessions));
    let changes = (0..3).map(|place| {
        let from = end.plus(-130 * (3 - place as i64));
        story.change_within(sessions[place], matters[place], from..=from.plus(120))
    });
    changes.collect()
}

fn predecessors(story: &mut Story) -> Option<()> {
    let (matter, cutoff) = (story.matter(open_and_changing)?, story.cutoff());
    let sessions = story.before(cutoff)?;
    for pair in shuffled_changes(story, [&matter; 3], sessions)?.windows(2) {
        let query = cutoff.ask(Request::Before(story.milestone(pair[1])));
        story.answers(query, pair, "By their dates, this value came just before that one.");
    }
    Some(())
}

fn first_and_last(story: &mut Story) -> Option<()> {
    let mut matter = || story.matters(open_and_changing).map(|[matter]| matter);
    let (matters, cutoff) = ([matter()?, matter()?, matter()?], story.cutoff());
    let sessions = story.before(cutoff)?;
    let changes = shuffled_changes(story, matters.each_ref(), sessions)?;
    let milestones = Vec::from_iter(changes.iter().map(|&change| story.milestone(change)));
    let milestones = story.rng.shuffled(milestones);
    for (wants_first, matter) in [(true, &matters[0]), (false, &matters[2])] {
        let query = cutoff.ask(Request::Order { milestones: milestones.clone(), wants_first });
        let person = Outcome::Value(Value::Named(matter.subject.clone()));
        story.expect(query, person, &changes, "The dates give the order, however they were told.");
    }
    Some(())
}
