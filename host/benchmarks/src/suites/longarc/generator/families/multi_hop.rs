//! Chains of facts, at a time that another fact may fix.

use super::{LINK, OPEN, Shapes};
use crate::longarc::generator::ask::Why;
use crate::longarc::generator::story::Story;

pub const SHAPES: Shapes = &[
    then_and_now,
    at_each_milestone,
    milestone_and_link,
    three_steps,
    first_time,
    milestone_redated,
];

const SAME_TIME: Why = (8, "every step of the path is read at the same time");
const AT_MILESTONE: Why = (5, "the path is read at the milestone's valid-from");

fn then_and_now(story: &mut Story) {
    let (link, attribute, [former, present]) =
        (story.matter(LINK), story.attribute(OPEN), story.people());
    let [first, second, third, fourth] = story.past_days();
    let [old_link, old, _, new_link, new] = story.in_any_order(|story, index| match index {
        0 => story.report(link).value(former).from(second).say(),
        1 => story.report(attribute.of(former)).from(first).say(),
        2 => story.report(attribute.of(former)).from(third).say(),
        3 => story.report(link).value(present).from(fourth).say(),
        _ => story.report(attribute.of(present)).from(first).say(),
    });
    let (day, now) = (story.between(second, third), story.now());
    story.answers(now.ask(link).then(attribute).on(day), &[old_link, old], SAME_TIME);
    story.answers(now.ask(link).then(attribute), &[new_link, new], SAME_TIME);
}

fn at_each_milestone(story: &mut Story) {
    let (matter, marker) = (story.matter(OPEN), story.matter(OPEN));
    let days = story.past_days::<5>();
    // Now and then the second change falls on the milestone's very day.
    let change = story.rng.pick(&[days[2], days[2], days[3]]);
    let facts = [
        (matter, days[0]),
        (marker, days[1]),
        (matter, change),
        (marker, days[3]),
        (matter, days[4]),
    ];
    let told: [_; 5] =
        story.in_any_order(|story, index| story.report(facts[index].0).from(facts[index].1).say());
    for index in story.rng.shuffled([1, 3]) {
        let ask = story.now().ask(matter).when(marker, &story.value(told[index]));
        story.answers(ask, &[told[index], told[index - 1]], AT_MILESTONE);
    }
}

fn milestone_and_link(story: &mut Story) {
    let (link, attribute, marker) = (story.matter(LINK), story.attribute(OPEN), story.matter(OPEN));
    let ([former, present], days) = (story.people(), story.past_days::<5>());
    let [old_link, old, milestone, _, new_link, new] =
        story.in_any_order(|story, index| match index {
            0 => story.report(link).value(former).from(days[0]).say(),
            1 => story.report(attribute.of(former)).from(days[1]).say(),
            2 => story.report(marker).from(days[2]).say(),
            3 => story.report(attribute.of(former)).from(days[3]).say(),
            4 => story.report(link).value(present).from(days[4]).say(),
            _ => story.report(attribute.of(present)).from(days[1]).say(),
        });
    let ask = story.now().ask(link).then(attribute);
    story.answers(
        ask.clone().when(marker, &story.value(milestone)),
        &[milestone, old_link, old],
        AT_MILESTONE,
    );
    story.answers(ask.when(link, present), &[new_link, new], AT_MILESTONE);
}

fn three_steps(story: &mut Story) {
    let (link, onward, attribute) =
        (story.matter(LINK), story.attribute(LINK), story.attribute(OPEN));
    let ([middle, former, present], [first, second, third]) = (story.people(), story.past_days());
    let [step, old_link, old, new_link, new] = story.in_any_order(|story, index| match index {
        0 => story.report(link).value(middle).from(first).say(),
        1 => story.report(onward.of(middle)).value(former).from(second).say(),
        2 => story.report(attribute.of(former)).from(first).say(),
        3 => story.report(onward.of(middle)).value(present).from(third).say(),
        _ => story.report(attribute.of(present)).from(second).say(),
    });
    let day = story.between(second, third);
    let ask = story.now().ask(link).then(onward).then(attribute);
    story.answers(ask.clone().on(day), &[step, old_link, old], SAME_TIME);
    story.answers(ask, &[step, new_link, new], SAME_TIME);
}

/// A value is taken twice, and news of the first time comes late.
fn first_time(story: &mut Story) {
    let (matter, marker) = (story.matter(OPEN), story.matter(OPEN));
    let (days, witness) = (story.past_days::<5>(), story.person());
    let [early, late] = story.recount(matter, [days[0], days[2]]);
    let again = story.report(marker).from(days[4]).say();
    let (value, now) = (story.value(again), story.now());
    story.answers(now.ask(matter).when(marker, &value), &[again, late], AT_MILESTONE);
    if story.rng.one_in(3) {
        let (high, low) = story.clear_lead();
        story.fact(marker).from(days[1]).by(witness).value(&value).sure(low).say();
        story.fact(marker).from(days[1]).sure(high).say();
        let now = story.now();
        story.answers(
            now.ask(matter).when(marker, &value),
            &[again, late],
            (5, "the earlier claim lost its dispute, so it is no milestone"),
        );
    } else {
        let first = story.report(marker).value(&value).from(days[1]).until(days[3]).say();
        let now = story.now();
        story.answers(
            now.ask(matter).when(marker, &value),
            &[first, early],
            (5, "a milestone is the earliest time at which its value holds"),
        );
    }
}

fn milestone_redated(story: &mut Story) {
    let (matter, marker) = (story.matter(OPEN), story.matter(OPEN));
    let days = story.past_days::<4>();
    let told = story.recount(matter, [days[0], days[2]]);
    let [(said, believed), (meant, actual)] =
        story.rng.shuffled([(days[1], told[0]), (days[3], told[1])]);
    let milestone = story.report(marker).from(said).say();
    let (value, now) = (story.value(milestone), story.now());
    story.answers(now.ask(matter).when(marker, &value), &[milestone, believed], AT_MILESTONE);
    let redated = story.correct(milestone).value(&value).from(meant).say();
    let now = story.now();
    story.answers(
        now.ask(matter).when(marker, &value),
        &[redated, actual],
        (3, "the correction moved the milestone"),
    );
}
