//! Elapsed time, leap years and offsets. Each shape picks the answer, then dates the question.

use longarc_timeline::{CalendarUnit, Request};

use super::{ANNIVERSARY, APPOINTMENT, LINK, Shapes};
use crate::longarc::generator::ask::{Ask, Why};
use crate::longarc::generator::days::{Day, Steps, day, is_leap};
use crate::longarc::generator::statements::Told;
use crate::longarc::generator::story::{Matter, Story};
use crate::longarc::generator::vocabulary::UTC_OFFSET;

pub const SHAPES: Shapes = &[
    days_since,
    month_ends,
    whole_years,
    next_anniversary,
    first_anniversary,
    local_time,
    somebody_elses_date,
];

const COUNTED: Why = (10, "only whole units count, and a day that a month lacks falls on its last");
const NEXT: Why = (
    10,
    "the next anniversary is on or after as-of, and 29 February falls on 28 February in common years",
);

/// Asks on `as_of`, or beforehand about it. Days must come in order.
fn ask_about(story: &mut Story, matter: Matter, as_of: Day, beforehand: bool) -> Ask {
    if beforehand { story.now().ask(matter).on(as_of) } else { story.during(as_of).ask(matter) }
}

/// A date some years back, often 29 February, and the number of years to an anniversary to come.
fn old_date(story: &mut Story) -> (Day, i64) {
    let year = story.rng.within(1996..=2011);
    let date = if story.rng.one_in(3) {
        day((year..).find(|&year| is_leap(year)).unwrap_or(year), 2, 29)
    } else {
        day(year, 1, 1).plus(story.rng.within(0..=364))
    };
    (date, story.beyond(6).year_number() + 1 - date.year_number())
}

fn days_since(story: &mut Story) {
    let matter = story.matter(APPOINTMENT);
    let mut latest: Option<Told> = None;
    for _ in 0..2 {
        let (as_of, days) = (story.beyond(2), story.rng.within(160..=900));
        let draft = match latest {
            Some(wrong) => story.correct(wrong),
            None => story.report(matter),
        };
        let told = draft.value(as_of.plus(-days)).say();
        latest = Some(told);
        let beforehand = story.rng.one_in(3);
        let ask = ask_about(story, matter, as_of, beforehand).elapsed(CalendarUnit::Days);
        story.works_out(
            ask,
            days,
            &[told],
            (10, "whole days are counted from the date that holds"),
        );
    }
}

/// Asks on the eve of the day on which `count` units are complete, and on or soon after that day.
fn either_side(
    story: &mut Story,
    evidence: &[Told],
    unit: CalendarUnit,
    count: i64,
    complete: Day,
) {
    let (beforehand, later) = (story.rng.flip(), story.rng.pick(&[0, 0, 0, 9, 26]));
    for (as_of, answer) in [(complete.plus(-1), count - 1), (complete.plus(later), count)] {
        let ask = ask_about(story, evidence[0].matter, as_of, beforehand);
        let ask = evidence[1..].iter().fold(ask, |ask, step| ask.then(step.matter.attribute));
        story.works_out(ask.elapsed(unit), answer, evidence, COUNTED);
    }
}

fn month_ends(story: &mut Story) {
    let (matter, year) = (story.matter(APPOINTMENT), story.today.year_number());
    let month = story.rng.pick(&[1, 3, 5, 7, 8, 10, 12]);
    let date = day(year - story.rng.within(1..=3), month, story.rng.pick(&[29, 30, 31, 31]));
    let told = story.report(matter).value(date).say();
    let short_month = story.rng.pick(&[2, 2, 2, 4, 6, 9, 11]);
    let years = story.beyond(2).year_number() + 1 - date.year_number();
    let months = 12 * years + short_month - i64::from(month);
    either_side(story, &[told], CalendarUnit::Months, months, date.plus_months(months));
}

fn whole_years(story: &mut Story) {
    let (matter, (date, years)) = (story.matter(ANNIVERSARY), old_date(story));
    let told = if story.rng.flip() {
        story.report(matter).value(date).say()
    } else {
        let wrong = story.say(matter);
        story.correct(wrong).value(date).say()
    };
    either_side(story, &[told], CalendarUnit::Years, years, date.plus_months(12 * years));
}

fn next_anniversary(story: &mut Story) {
    let (matter, (date, years)) = (story.matter(ANNIVERSARY), old_date(story));
    let told = story.report(matter).value(date).say();
    let [this, following] = [years, years + 1].map(|years| date.plus_months(12 * years));
    let (before, after) = (story.rng.pick(&[0, 0, 1, 40]), story.rng.pick(&[1, 1, 100]));
    let beforehand = story.rng.flip();
    for (as_of, answer) in [(this.plus(-before), this), (this.plus(after), following)] {
        let ask = ask_about(story, matter, as_of, beforehand).request(Request::NextAnniversary);
        story.works_out(ask, answer, &[told], NEXT);
    }
}

fn first_anniversary(story: &mut Story) {
    let matter = story.matter(APPOINTMENT);
    let far = story.rng.pick(&[2, 16]);
    let date = story.beyond(far);
    let (told, now) = (story.report(matter).value(date).say(), story.now());
    let ask = now.ask(matter).request(Request::NextAnniversary);
    story.works_out(ask.clone(), date, &[told], (10, "the date itself is the first anniversary"));
    let after = date.plus(story.rng.within(1..=300));
    story.works_out(ask.on(after), date.plus_months(12), &[told], NEXT);
}

fn local_time(story: &mut Story) {
    let matter = UTC_OFFSET.of(story.anyone());
    let home = story.settle(matter);
    let back = story.beyond(2);
    let away = story.report(matter).until(back).say();
    let now = story.now();
    let new_month = day(back.year_number() + 1, story.rng.pick(&[1, 3, 3]), 1);
    let edge = new_month.at_minute(15 * story.rng.within(-16..=16));
    for (as_of, told) in [(now.0, away), (edge, home)] {
        let offset: chrono::FixedOffset = story.value(told).parse().expect("offsets are listed");
        let answer = as_of.to_utc().with_timezone(&offset).format("%Y-%m-%dT%H:%M");
        let ask = now.ask(matter).on(as_of).request(Request::LocalTime);
        story.works_out(
            ask,
            answer,
            &[told],
            (10, "the offset that holds at as-of is added to it"),
        );
    }
}

fn somebody_elses_date(story: &mut Story) {
    let (link, attribute) = (story.matter(LINK), story.attribute(ANNIVERSARY));
    let ([former, present], (date, years)) = (story.people(), old_date(story));
    story.report(link).value(former).say();
    let [step, told, _] = story.in_any_order(|story, index| match index {
        0 => story.report(link).value(present).say(),
        1 => story.report(attribute.of(present)).value(date).say(),
        _ => story.say(attribute.of(former)),
    });
    let extra = story.rng.within(0..=11);
    let (unit, count, months) = story.rng.pick(&[
        (CalendarUnit::Years, years, 12 * years),
        (CalendarUnit::Months, 12 * years + extra, 12 * years + extra),
    ]);
    either_side(story, &[step, told], unit, count, date.plus_months(months));
}
