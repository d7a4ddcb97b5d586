//! Speakers who disagree.

use super::{ANY, Shapes, UNRESOLVED};
use crate::longarc::generator::ask::Why;
use crate::longarc::generator::days::Day;
use crate::longarc::generator::story::{Matter, Story};
use crate::longarc::generator::vocabulary::Name;

pub const SHAPES: Shapes =
    &[lead_lost, coming_round, outnumbered, third_voice, overtaken, second_thoughts];

const LEADS: Why = (6, "this value's confidence leads every other value's by 20 or more");

/// A matter, the day from which it is disputed, and three speakers. The user may be any of them.
fn cast(story: &mut Story) -> (Matter, Day, [Name; 3]) {
    let matter = story.matter(ANY);
    let [before, from] = story.past_days();
    if story.rng.one_in(3) {
        story.report(matter).from(before).say();
    }
    let speakers = [story.user, story.person(), story.person()];
    (matter, from, story.rng.shuffled(speakers))
}

fn lead_lost(story: &mut Story) {
    let (matter, from, [leader, rival, _]) = cast(story);
    let (high, low) = story.clear_lead();
    let [winner, loser] = story.dispute(matter, from, [(leader, high), (rival, low)]);
    let now = story.now();
    story.answers(now.ask(matter), &[winner], LEADS);
    let raised = story.close_behind(high);
    story.fact(matter).from(from).by(rival).value_of(loser).sure(raised).say();
    let now = story.now();
    story.asks_back(now.ask(matter), UNRESOLVED);
}

fn coming_round(story: &mut Story) {
    let (matter, from, [first, second, _]) = cast(story);
    let (high, _) = story.clear_lead();
    let close = story.close_behind(high);
    let confidences = story.rng.shuffled([high, close]);
    let [kept, _] =
        story.dispute(matter, from, [(first, confidences[0]), (second, confidences[1])]);
    let now = story.now();
    story.asks_back(now.ask(matter), UNRESOLVED);
    let agreed = story.fact(matter).from(from).by(second).value_of(kept).say();
    let now = story.now();
    story.answers(
        now.ask(matter),
        &[kept, agreed],
        (6, "each speaker's latest counts, and those agree"),
    );
}

fn outnumbered(story: &mut Story) {
    let (matter, from, [leader, rival, seconder]) = cast(story);
    let (high, low) = story.clear_lead();
    let [winner, loser] = story.dispute(matter, from, [(leader, high), (rival, low)]);
    let now = story.now();
    story.answers(now.ask(matter), &[winner], LEADS);
    let lower = low - 5 * story.rng.within(0..=2);
    story.fact(matter).from(from).by(seconder).value_of(loser).sure(lower).say();
    let now = story.now();
    story.answers(
        now.ask(matter),
        &[winner],
        (6, "the confidences of speakers who agree do not add up"),
    );
}

fn third_voice(story: &mut Story) {
    let (matter, from, [leader, distant, near]) = cast(story);
    let (high, low) = story.clear_lead();
    let close = story.close_behind(high);
    let [winner, _, doubted] =
        story.dispute(matter, from, [(leader, high), (distant, low), (near, close)]);
    let now = story.now();
    story.asks_back(now.ask(matter), UNRESOLVED);
    story.correct(doubted).by(near).value_of(doubted).sure(low).say();
    let now = story.now();
    story.answers(now.ask(matter), &[winner], LEADS);
}

fn overtaken(story: &mut Story) {
    let (matter, from, [leader, rival, newcomer]) = cast(story);
    let (high, low) = story.clear_lead();
    let [winner, _] = story.dispute(matter, from, [(leader, high), (rival, low)]);
    let newer = story.fact(matter).by(newcomer).sure(low).say();
    let (day, now) = (story.between(from, newer.from), story.now());
    story.answers(now.ask(matter).on(day), &[winner], LEADS);
    story.answers(
        now.ask(matter),
        &[newer],
        (5, "a fact that starts later holds, however low its confidence"),
    );
}

fn second_thoughts(story: &mut Story) {
    let (matter, from, [leader, rival, _]) = cast(story);
    let (high, low) = story.clear_lead();
    let [winner, loser] = story.dispute(matter, from, [(leader, high), (rival, low)]);
    let now = story.now();
    story.answers(now.ask(matter), &[winner], LEADS);
    let doubt = low - story.rng.pick(&[20, 25]);
    story.fact(matter).from(from).by(leader).value_of(winner).sure(doubt).say();
    let now = story.now();
    story.answers(
        now.ask(matter),
        &[loser],
        (6, "only each speaker's latest counts, so the other value now leads by 20"),
    );
}
