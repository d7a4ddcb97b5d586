//! Corrections, and chains of them.

use longarc_timeline::Role;

use super::{ANY, HOLDS, Shapes};
use crate::longarc::generator::ask::Why;
use crate::longarc::generator::story::{Story, Voice};
use crate::longarc::generator::vocabulary::ASSISTANT;

pub const SHAPES: Shapes = &[
    wrong_value,
    chain,
    wrong_date,
    wrong_person,
    wrong_chapter,
    whose_to_correct,
    nothing_to_correct,
];

const REPLACED: Why = (3, "the correction replaces the fact for all valid times");

fn wrong_value(story: &mut Story) {
    let matter = story.matter(ANY);
    let [earlier] = story.past_days();
    let wrong = story.say(matter);
    let then = story.now();
    story.answers(then.ask(matter), &[wrong], (1, "the correction has not been made yet"));
    let from = story.rng.pick(&[wrong.from, earlier]);
    let right = story.correct(wrong).from(from).say();
    let now = story.now();
    story.answers(now.ask(matter).on(then.day()), &[right], REPLACED);
}

/// Each replacement starts earlier than the last, so it holds only if that one is withdrawn.
fn chain(story: &mut Story) {
    let matter = story.matter(ANY);
    let [oldest, older, old, first] = story.past_days();
    let mut links = vec![story.report(matter).from(first).say()];
    if story.rng.flip() {
        links.push(story.correct(links[0]).from(old).say());
    }
    for from in [older, oldest] {
        let named = story.rng.pick(&links);
        let latest = story.correct(named).from(from).say();
        links.push(latest);
        let now = story.now();
        story.answers(
            now.ask(matter),
            &[latest],
            (3, "naming any event of a chain withdraws the chain's current fact"),
        );
    }
}

fn wrong_date(story: &mut Story) {
    let matter = story.matter(ANY);
    let [first, early, late] = story.past_days();
    let postponed = story.rng.flip();
    let (said, meant) = if postponed { (early, late) } else { (late, early) };
    let [before, change] = story.recount(matter, [first, said]);
    let (day, now) = (story.between(early, late), story.now());
    story.answers(now.ask(matter).on(day), &[if postponed { change } else { before }], HOLDS);
    let redated = story.correct(change).value_of(change).from(meant).say();
    let (now, holds) = (story.now(), if postponed { before } else { redated });
    story.answers(
        now.ask(matter).on(day),
        &[holds],
        (3, "the correction moved the date of the change past that day"),
    );
}

fn wrong_person(story: &mut Story) {
    let said = story.matter(ANY);
    let meant = said.attribute.of(story.person());
    let [before, _] = story.say_each([said, meant]);
    let mistake = story.fact(said).say();
    let moved = story.correct(mistake).about(meant).value_of(mistake).say();
    let now = story.now();
    story.answers(
        now.ask(said),
        &[before],
        (3, "the later fact was withdrawn, because it was about somebody else"),
    );
    story.answers(now.ask(meant), &[moved], (3, "the replacement is about this person"));
}

fn wrong_chapter(story: &mut Story) {
    let matter = story.matter(ANY);
    let days = story.past_days::<3>();
    let told = story.recount(matter, days);
    let period = story.rng.below(2);
    let right = story.correct(told[period]).say();
    let (day, now) = (story.between(days[period], days[period + 1]), story.now());
    story.answers(now.ask(matter).on(day), &[right], REPLACED);
    story.answers(now.ask(matter), &[told[2]], (3, "the correction concerns an earlier period"));
}

fn whose_to_correct(story: &mut Story) {
    let matter = story.matter(ANY);
    let [source, meddler] = story.people();
    let [earlier] = story.past_days();
    let first = story.fact(matter).by(source).say();
    let own = story.rng.flip();
    let corrector = if own { source } else { story.user };
    let second = story.correct(first).from(earlier).by(corrector).say();
    let now = story.now();
    story.answers(
        now.ask(matter),
        &[second],
        (2, "a fact may be corrected by its speaker and by the user"),
    );
    // Once the user has replaced it, the chain's current fact is no longer the source's own.
    let intruder = if own || story.rng.flip() { meddler } else { source };
    let named = story.rng.pick(&[first, second]);
    story.correct(named).by(intruder).say();
    let now = story.now();
    story.answers(
        now.ask(matter),
        &[second],
        (2, "only the user may correct another speaker's fact"),
    );
}

fn nothing_to_correct(story: &mut Story) {
    let matter = story.matter(ANY);
    let real = story.say(matter);
    let ignored = story.fact(matter).via(Voice { name: ASSISTANT, role: Role::Assistant }).say();
    story.correct(ignored).say();
    let now = story.now();
    story.answers(
        now.ask(matter),
        &[real],
        (3, "a correction of an event that holds no accepted fact does nothing"),
    );
    let right = story.correct(real).say();
    let now = story.now();
    story.answers(now.ask(matter), &[right], REPLACED);
}
