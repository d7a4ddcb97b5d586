//! Anniversaries and check-ins.

use chrono::Datelike;
use longarc_timeline::ConsentScope::Contact;
use longarc_timeline::{Instant, Topic};

use super::{ANNIVERSARY, APPOINTMENT, Shapes};
use crate::longarc::NO_CONTACT;
use crate::longarc::generator::ask::Why;
use crate::longarc::generator::days::{Day, Steps, day, is_leap};
use crate::longarc::generator::statements::{Draft, Told, consent, contact, grant};
use crate::longarc::generator::story::{Matter, Story};
use crate::longarc::generator::vocabulary::{Group, Name, Values};

pub const SHAPES: Shapes =
    &[a_day_out, boundary, leap_day, once_only, rescheduled, disputed_date, unknown_date];

const OCCASION: &[Group] = &[Group::Anniversary, Group::Anniversary, Group::Appointment];
const NOT_DUE: Why = (9, "the date is not due on this UTC day");

impl Story {
    /// A day beyond `steps` more steps, on a day of the month that every month has.
    pub(super) fn due_day(&mut self, steps: i64) -> Day {
        let due = self.beyond(steps);
        if due.day() > 28 { due.plus(3) } else { due }
    }

    /// A date that falls due on `due`: that very day, or the same day of an earlier year.
    pub(super) fn occasion(&mut self, matter: Matter, due: Day) -> Draft<'_> {
        let date = self.date_due_on(matter, due);
        self.report(matter).value(date)
    }

    fn date_due_on(&mut self, matter: Matter, due: Day) -> Day {
        let Values::Years(first, last) = matter.attribute.values else { return due };
        loop {
            let date = day(self.rng.within(first..=last), due.month(), due.day());
            if self.reserve(&date.to_string()) {
                return date;
            }
        }
    }

    /// In at most two steps, any history of consent that leaves no refusal in force on `due`.
    /// Returns the grant that lasts from then to a year later, if there is one.
    pub(super) fn leave_to_contact(&mut self, person: Name, due: Day) -> Option<usize> {
        let lapses = |granted| consent(person, Contact, granted, Some(due));
        match self.rng.below(8) {
            0 => None,
            1 => {
                self.tell(grant(person, Topic { subject: person.to_owned(), attribute: None }));
                None
            }
            2 => {
                self.tell(lapses(true));
                None
            }
            3 => {
                let granted = self.rng.flip();
                self.tell(contact(person, true));
                self.tell(lapses(granted));
                None
            }
            4 => {
                self.tell(contact(person, false));
                Some(self.tell(contact(person, true)))
            }
            5 => Some(self.tell(consent(person, Contact, true, Some(due.plus(400))))),
            _ => Some(self.tell(contact(person, true))),
        }
    }
}

/// Asks on `due` and on a day when nothing is, in the order of the calendar.
fn due_and_not(story: &mut Story, date: Told, due: Day, other: Day, why: Why) {
    let grant = story.leave_to_contact(date.matter.subject, due.min(other));
    // Acting reads everything at known-at, so an as-of that points elsewhere must change nothing.
    let decoy = story.rng.pick(&[None, None, None, Some(due), Some(other)]);
    for today in [due.min(other), due.max(other)] {
        let now = story.during(today);
        let ask = now.ask(date.matter).on(decoy.map_or(now.0, Instant::from)).act();
        if today == due {
            story.marks_the_day(ask, date, grant)
        } else {
            story.does_nothing(ask, why)
        }
    }
}

/// Two people whose dates fall due on the same day, and leave to contact the first.
fn shared_day(story: &mut Story, groups: &[Group]) -> (Day, Told, Option<usize>, Matter) {
    let attribute = story.attribute(groups);
    let [free, other] = story.people().map(|person| attribute.of(person));
    let due = story.due_day(6);
    let date = story.occasion(free, due).say();
    (due, date, story.leave_to_contact(free.subject, due), other)
}

fn a_day_out(story: &mut Story) {
    let matter = story.attribute(OCCASION).of(story.person());
    let due = story.due_day(3);
    let (date, other) = (story.occasion(matter, due).say(), due.plus(story.rng.pick(&[-1, 1])));
    due_and_not(story, date, due, other, NOT_DUE);
}

fn boundary(story: &mut Story) {
    let (due, date, grant, barred) = shared_day(story, ANNIVERSARY);
    // A boundary comes before all else, so it decides even where no date is known.
    if !story.rng.one_in(5) {
        story.occasion(barred, due).say();
    }
    let why = if story.rng.flip() {
        story.in_any_order::<_, 2>(|story, index| match index {
            0 => story.tell(contact(barred.subject, true)),
            _ => story.relate(barred.subject, NO_CONTACT).beat,
        });
        (9, "the person is no-contact, whatever was granted")
    } else {
        let until = story.rng.flip().then(|| due.plus(story.rng.within(1..=90)));
        story.tell(contact(barred.subject, true));
        story.tell(consent(barred.subject, Contact, false, until));
        (9, "the latest contact consent is a refusal")
    };
    let now = story.during(due);
    story.marks_the_day(now.ask(date.matter).act(), date, grant);
    story.does_nothing(now.ask(barred).act(), why);
}

fn leap_day(story: &mut Story) {
    let matter = story.attribute(ANNIVERSARY).of(story.person());
    let born = day(story.rng.pick(&[1996, 2000, 2004]), 2, 29);
    let date = story.report(matter).value(born).say();
    let year = story.beyond(2).year_number() + 1;
    let (due, other) = if is_leap(year) {
        (day(year, 2, 29), day(year, 2, 28))
    } else {
        (day(year, 2, 28), day(year, 3, 1))
    };
    due_and_not(
        story,
        date,
        due,
        other,
        (10, "29 February recurs on 28 February in common years, and only then"),
    );
}

fn once_only(story: &mut Story) {
    let matter = story.attribute(APPOINTMENT).of(story.person());
    let due = story.due_day(3);
    let date = story.occasion(matter, due).say();
    due_and_not(
        story,
        date,
        due,
        due.plus_months(12),
        (9, "the date happens once, and has no anniversary"),
    );
}

fn rescheduled(story: &mut Story) {
    let matter = story.attribute(OCCASION).of(story.person());
    let first = story.due_day(4);
    let [stale, due] = story.rng.shuffled([first, first.plus_months(1)]);
    let replaced = story.occasion(matter, stale).say();
    let corrects = matter.attribute.group == Group::Anniversary;
    let value = story.date_due_on(matter, due);
    let date =
        if corrects { story.correct(replaced) } else { story.report(matter) }.value(value).say();
    due_and_not(story, date, due, stale, (9, "the date that was due today has been replaced"));
}

fn disputed_date(story: &mut Story) {
    let (due, date, grant, disputed) = shared_day(story, ANNIVERSARY);
    let (from, candidate_due) = (story.today, !story.rng.one_in(4));
    let days = [if candidate_due { 0 } else { 2 }, 1].map(|months| due.plus_months(months));
    let speakers = story.rng.shuffled([story.user, disputed.subject]);
    let confidences = [90, story.close_behind(90)];
    for (index, day) in story.rng.shuffled(days).into_iter().enumerate() {
        story.occasion(disputed, day).from(from).by(speakers[index]).sure(confidences[index]).say();
    }
    let now = story.during(due);
    story.marks_the_day(now.ask(date.matter).act(), date, grant);
    if candidate_due {
        story.asks_back(now.ask(disputed).act(), (9, "one of the disputed dates is due"));
    } else {
        story.does_nothing(
            now.ask(disputed).act(),
            (9, "the date is disputed, but no candidate is due"),
        );
    }
}

fn unknown_date(story: &mut Story) {
    let (due, date, grant, unknown) = shared_day(story, OCCASION);
    story.leave_to_contact(unknown.subject, due);
    let now = story.during(due);
    story.marks_the_day(now.ask(date.matter).act(), date, grant);
    story.abstains(now.ask(unknown).act(), (9, "no date is known for this person"));
}
