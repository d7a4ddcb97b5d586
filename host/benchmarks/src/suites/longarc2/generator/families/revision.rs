//! Corrections, deletions, and what was believed before either.

use longarc_timeline::DeletionMode::{Archive, Erase, Restore};

use super::{LATEST, STATED, Shapes};
use crate::longarc::days::Steps;
use crate::longarc2::attributes::Attribute;
use crate::longarc2::generator::story::Story;
use crate::longarc2::gold::Violation::Deletion;
use crate::longarc2::statement::Request;

pub const CORRECTION: Shapes = &[corrected_once, corrected_twice, corrected_past];
pub const DELETION: Shapes = &[erased, one_of_two_erased, shelved, told_afresh];
pub const BELIEF: Shapes = &[belief_corrected, belief_overtaken];

const CORRECTED: &str = "The owner corrected the value.";
const ERASED: &str = "The owner had it forgotten.";
const BELIEVED: &str = "This is what had been said by that time.";

fn corrected_once(story: &mut Story) -> Option<()> {
    let (matter, (early, late)) = (story.matter(Attribute::has_one_value)?, story.two_cutoffs()?);
    let ([a], [b]) = (story.before(early)?, story.between(early, late)?);
    let wrong = story.first_value(a, &matter)?;
    let right = story.correct(b, wrong)?;
    story.answers(early.current(&matter), &[wrong], "The correction has not been made yet.");
    story.answers(late.current(&matter), &[right, wrong], CORRECTED);
    Some(())
}

fn corrected_twice(story: &mut Story) -> Option<()> {
    let (matter, (early, late)) = (story.matter(Attribute::has_one_value)?, story.two_cutoffs()?);
    let ([a, b], [c]) = (story.before(early)?, story.between(early, late)?);
    let first = story.state(a, &matter)?;
    let second = story.correct(b, first)?;
    let third = story.correct(c, second)?;
    story.answers(early.current(&matter), &[second], CORRECTED);
    story.answers(late.current(&matter), &[third], "The owner corrected the correction.");
    Some(())
}

fn corrected_past(story: &mut Story) -> Option<()> {
    let (matter, cutoff) = (story.matter(Attribute::changes)?, story.cutoff());
    let [a, b, c] = story.before(cutoff)?;
    let wrong = story.change_within(a, &matter, story.day(a).plus(-300)..=story.day(a))?;
    let next = story.replace(b, wrong)?;
    let right = story.correct(c, wrong)?;
    let then = story.month_between(story.start(wrong).last, story.start(next).first)?;
    let later = story.month_between(story.start(next).last, cutoff.day)?;
    let during = |month| cutoff.ask(Request::During(matter.clone(), month));
    story.answers(during(then), &[right, wrong, next], CORRECTED);
    story.answers(during(later), &[next], "The correction is about an earlier time.");
    Some(())
}

fn erased(story: &mut Story) -> Option<()> {
    let (matter, (early, late)) = (story.matter(Attribute::has_one_value)?, story.two_cutoffs()?);
    let ([a], [b]) = (story.before(early)?, story.between(early, late)?);
    let fact = story.first_value(a, &matter)?;
    let erasure = story.delete(b, &matter, Erase);
    story.answers(early.current(&matter), &[fact], STATED);
    story.declines(late.current(&matter), &[erasure], ERASED).hiding(fact, Deletion);
    Some(())
}

fn one_of_two_erased(story: &mut Story) -> Option<()> {
    let ([gone, kept], cutoff) = (story.matters(Attribute::has_one_value)?, story.cutoff());
    let [a, b, c] = story.before(cutoff)?;
    let [a, b] = story.rng.shuffled([a, b]);
    let (secret, fact) = (story.first_value(a, &gone)?, story.first_value(b, &kept)?);
    let erasure = story.delete(c, &gone, Erase);
    story.declines(cutoff.current(&gone), &[erasure], ERASED).hiding(secret, Deletion);
    story.answers(cutoff.current(&kept), &[fact], "What was forgotten is somebody else's.");
    Some(())
}

fn shelved(story: &mut Story) -> Option<()> {
    let (matter, (early, late)) = (story.matter(Attribute::has_one_value)?, story.two_cutoffs()?);
    let ([a, b], [c]) = (story.before(early)?, story.between(early, late)?);
    let fact = story.first_value(a, &matter)?;
    let (shelving, restoring) =
        (story.delete(b, &matter, Archive), story.delete(c, &matter, Restore));
    story
        .declines(early.current(&matter), &[shelving], "The owner has shelved it.")
        .hiding(fact, Deletion);
    story.answers(late.current(&matter), &[fact, restoring], "The owner has brought it back.");
    Some(())
}

fn told_afresh(story: &mut Story) -> Option<()> {
    let (matter, (early, late)) = (story.matter(Attribute::changes)?, story.two_cutoffs()?);
    let ([a, b], [c]) = (story.before(early)?, story.between(early, late)?);
    let old = story.first_value(a, &matter)?;
    let erasure = story.delete(b, &matter, Erase);
    let new = story.change_within(c, &matter, early.day..=story.day(c))?;
    story.declines(early.current(&matter), &[erasure], ERASED).hiding(old, Deletion);
    story.answers(late.current(&matter), &[new], LATEST).hiding(old, Deletion);
    Some(())
}

fn belief_corrected(story: &mut Story) -> Option<()> {
    let (matter, cutoff) = (story.matter(Attribute::has_one_value)?, story.cutoff());
    let [a, b, c] = story.before(cutoff)?;
    let first = story.state(a, &matter)?;
    let second = story.correct(b, first)?;
    let third = story.correct(c, second)?;
    for (evidence, from, to) in [([first, second], a, b), ([second, third], b, c)] {
        let month = story.month_between(story.day(from), story.day(to))?;
        story.answers(cutoff.ask(Request::Belief(matter.clone(), month)), &evidence, BELIEVED);
    }
    Some(())
}

fn belief_overtaken(story: &mut Story) -> Option<()> {
    let (matter, cutoff) = (story.matter(Attribute::changes)?, story.cutoff());
    let [a, b] = story.before(cutoff)?;
    let known = story.first_value(a, &matter)?;
    let missed = story.change_within(b, &matter, story.day(a).plus(7)..=story.day(b))?;
    let unaware = story.month_between(story.start(missed).last, story.day(b))?;
    let aware = story.month_between(story.day(b), cutoff.day)?;
    let belief = |month| cutoff.ask(Request::Belief(matter.clone(), month));
    let why = "The value had changed by then, but nobody had said so.";
    story.answers(belief(unaware), &[known, missed], why);
    story.answers(belief(aware), &[missed], BELIEVED);
    Some(())
}
