//! Old facts that are learned late, asked about before and after they arrive.

use longarc_timeline::Instant;

use super::{ANY, HOLDS, Shapes};
use crate::longarc::generator::ask::{Moment, Why};
use crate::longarc::generator::days::{MINUTE, Steps};
use crate::longarc::generator::story::Story;

pub const SHAPES: Shapes =
    &[missing_chapter, first_news, stale_present, late_interlude, on_the_minute, old_news];

const NOT_YET: Why = (1, "the fact that would change this has not been learned yet");
const ARRIVED: Why = (5, "the fact was learned late, but it was valid on that day");

fn missing_chapter(story: &mut Story) {
    let matter = story.matter(ANY);
    let [first, middle, last] = story.past_days();
    let [old, _] = story.recount(matter, [first, last]);
    let (day, now) = (story.between(middle, last), story.now());
    story.answers(now.ask(matter).on(day), &[old], NOT_YET);
    let late = story.report(matter).from(middle).say();
    let now = story.now();
    story.answers(now.ask(matter).on(day), &[late], ARRIVED);
}

fn first_news(story: &mut Story) {
    let matter = story.matter(ANY);
    let [earliest, first, last] = story.past_days();
    story.report(matter).from(last).say();
    let (day, now) = (story.between(first, last), story.now());
    story.abstains(now.ask(matter).on(day), (1, "nothing about that day has been learned yet"));
    let late = story.report(matter).from(first).say();
    if story.rng.flip() {
        story.report(matter).from(earliest).say();
    }
    let now = story.now();
    story.answers(now.ask(matter).on(day), &[late], ARRIVED);
}

fn stale_present(story: &mut Story) {
    let matter = story.matter(ANY);
    let believed = story.settle(matter);
    let then = story.now();
    story.answers(then.ask(matter), &[believed], NOT_YET);
    let changed = story.between(believed.from.plus(1), then.day());
    let late = story.report(matter).from(changed).say();
    if story.rng.flip() {
        story.say(matter);
    }
    let now = story.now();
    story.answers(now.ask(matter).on(then.day()), &[late], ARRIVED);
}

fn late_interlude(story: &mut Story) {
    let matter = story.matter(ANY);
    let [first, start, end] = story.past_days();
    let lasting = story.report(matter).from(first).say();
    if story.rng.flip() {
        story.say(matter);
    }
    let covered = !story.rng.one_in(3);
    let (day, now) = (if covered { story.between(start, end) } else { end }, story.now());
    story.answers(now.ask(matter).on(day), &[lasting], HOLDS);
    let late = story.report(matter).from(start).until(end).say();
    let ask = story.now().ask(matter).on(day);
    if covered {
        story.answers(ask, &[late], ARRIVED);
    } else {
        story.answers(
            ask,
            &[lasting],
            (5, "the late fact no longer held on the day that it ended"),
        );
    }
}

fn on_the_minute(story: &mut Story) {
    let matter = story.matter(ANY);
    let [first, second, last] = story.past_days();
    let [old, _] = story.recount(matter, [first, last]);
    let late = story.report(matter).from(second).say();
    let (arrival, day) = (story.beats[late.beat].at, story.between(second, last));
    let just_before = Moment(Instant::from_millis(arrival.millis() - MINUTE));
    story.answers(just_before.ask(matter).on(day), &[old], NOT_YET);
    story.answers(
        Moment(arrival).ask(matter).on(day),
        &[late],
        (1, "an event is known from the very moment of its arrival"),
    );
}

fn old_news(story: &mut Story) {
    let matter = story.matter(ANY);
    let [first, second] = story.past_days();
    let present = story.say(matter);
    let early = story.report(matter).from(first).say();
    let (day, now) = (story.between(second, present.from), story.now());
    story.answers(now.ask(matter).on(day), &[early], NOT_YET);
    story.report(matter).from(second).say();
    let now = story.now();
    story.answers(
        now.ask(matter),
        &[present],
        (5, "the late facts were already superseded when they arrived"),
    );
}
