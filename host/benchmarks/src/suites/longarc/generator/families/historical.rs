//! What held at another time.

use super::{ANY, HOLDS, MISSING, Shapes};
use crate::longarc::generator::days::Steps;
use crate::longarc::generator::story::Story;

pub const SHAPES: Shapes =
    &[as_it_happened, eve_of_a_change, finished_interlude, memoir, gap, past_and_future];

fn as_it_happened(story: &mut Story) {
    let matter = story.matter(ANY);
    let mut told = vec![story.say(matter), story.say(matter)];
    for _ in 0..2 {
        told.push(story.say(matter));
        let period = story.rng.below(told.len() - 1);
        let (day, now) = (story.between(told[period].from, told[period + 1].from), story.now());
        story.answers(now.ask(matter).on(day), &[told[period]], HOLDS);
    }
}

fn eve_of_a_change(story: &mut Story) {
    let matter = story.matter(ANY);
    let days = story.past_days::<3>();
    let told = story.recount(matter, days);
    let (change, now) = (1 + story.rng.below(2), story.now());
    let ask = now.ask(matter);
    story.answers(
        ask.clone().on(days[change].plus(-1)),
        &[told[change - 1]],
        (5, "the change came one day later"),
    );
    story.answers(ask.on(days[change]), &[told[change]], (5, "a fact holds from its first day"));
}

fn finished_interlude(story: &mut Story) {
    let matter = story.matter(ANY);
    let [first, start, end, last] = story.past_days();
    let [lasting, passing, _] = story.in_any_order(|story, index| match index {
        0 => story.report(matter).from(first).say(),
        1 => story.report(matter).from(start).until(end).say(),
        _ => story.report(matter).from(last).say(),
    });
    let (inside, after, now) = (story.between(start, end), story.between(end, last), story.now());
    story.answers(
        now.ask(matter).on(inside),
        &[passing],
        (5, "the temporary fact covered that day"),
    );
    story.answers(
        now.ask(matter).on(after),
        &[lasting],
        (5, "the temporary fact had ended, so the one before it held again"),
    );
}

fn memoir(story: &mut Story) {
    let matter = story.matter(ANY);
    let days = story.past_days::<4>();
    let told = story.recount(matter, days);
    for &period in &story.rng.shuffled([0, 1, 2])[..2] {
        let (day, now) = (story.between(days[period], days[period + 1]), story.now());
        story.answers(now.ask(matter).on(day), &[told[period]], HOLDS);
    }
}

fn gap(story: &mut Story) {
    let matter = story.matter(ANY);
    let [start, end, resumed] = story.past_days();
    let [ended, _] = story.in_any_order(|story, index| match index {
        0 => story.report(matter).from(start).until(end).say(),
        _ => story.report(matter).from(resumed).say(),
    });
    let (inside, now) = (story.between(start, end), story.now());
    story.answers(now.ask(matter).on(inside), &[ended], HOLDS);
    let (outside, now) = (story.between(end, resumed), story.now());
    story.abstains(now.ask(matter).on(outside), MISSING);
}

fn past_and_future(story: &mut Story) {
    let matter = story.matter(ANY);
    let days = story.past_days::<2>();
    let start = story.beyond(4);
    let [old, _, coming] = story.recount(matter, [days[0], days[1], start]);
    let (past, future) = (story.between(days[0], days[1]), story.between(start, start.plus(90)));
    let now = story.now();
    story.answers(now.ask(matter).on(past), &[old], HOLDS);
    story.answers(
        now.ask(matter).on(future),
        &[coming],
        (5, "the announced change will be valid by then"),
    );
}
