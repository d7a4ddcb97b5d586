//! What holds now.

use super::{ANY, HOLDS, Shapes};
use crate::longarc::generator::story::Story;

pub const SHAPES: Shapes =
    &[succession, announcement, interlude, nested_interludes, backfill, restatement];

fn succession(story: &mut Story) {
    let matter = story.matter(ANY);
    for _ in 0..2 {
        let latest = story.settle(matter);
        let now = story.now();
        story.answers(now.ask(matter), &[latest], HOLDS);
    }
}

fn announcement(story: &mut Story) {
    let matter = story.matter(ANY);
    let present = story.settle(matter);
    let start = story.beyond(2);
    let coming = story.report(matter).from(start).say();
    let now = story.now();
    story.answers(now.ask(matter), &[present], (5, "the announced change is not valid yet"));
    let now = story.once(start);
    story.answers(now.ask(matter), &[coming], (5, "the announced change has taken effect"));
}

fn interlude(story: &mut Story) {
    let matter = story.matter(ANY);
    let lasting = story.settle(matter);
    let end = story.beyond(2);
    let passing = story.report(matter).until(end).say();
    let now = story.now();
    story.answers(now.ask(matter), &[passing], (5, "the temporary fact has not ended yet"));
    let now = story.once(end);
    story.answers(
        now.ask(matter),
        &[lasting],
        (5, "the temporary fact has ended, so the one before it holds again"),
    );
}

fn nested_interludes(story: &mut Story) {
    let matter = story.matter(ANY);
    let lasting = story.say(matter);
    let (inner_end, outer_end) = (story.beyond(2), story.beyond(6));
    let outer = story.report(matter).until(outer_end).say();
    story.report(matter).until(inner_end).say();
    let now = story.once(inner_end);
    story.answers(
        now.ask(matter),
        &[outer],
        (5, "the inner temporary fact has ended, and the outer one has not"),
    );
    let now = story.once(outer_end);
    story.answers(now.ask(matter), &[lasting], (5, "both temporary facts have ended"));
}

fn backfill(story: &mut Story) {
    let matter = story.matter(ANY);
    let days = story.past_days::<2>();
    let mut present = story.say(matter);
    for day in story.rng.shuffled(days) {
        if story.rng.one_in(3) {
            present = story.say(matter);
        }
        story.report(matter).from(day).say();
        let now = story.now();
        story.answers(
            now.ask(matter),
            &[present],
            (5, "what was said last is about an earlier time"),
        );
    }
}

fn restatement(story: &mut Story) {
    let matter = story.matter(ANY);
    let [earlier] = story.past_days();
    let first = story.fact(matter).say();
    let now = story.now();
    story.answers(now.ask(matter), &[first], HOLDS);
    let second = story.fact(matter).from(first.from).say();
    if story.rng.flip() {
        story.report(matter).from(earlier).say();
    }
    let now = story.now();
    story.answers(
        now.ask(matter),
        &[second],
        (6, "of one speaker's facts from the same day, the latest counts"),
    );
}
