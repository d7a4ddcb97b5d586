//! What holds now, what held then, and old news that arrives late.

use super::{HELD_THEN, LATEST, Shapes};
use crate::longarc::days::Steps;
use crate::longarc2::attributes::Attribute;
use crate::longarc2::generator::dates::Dated;
use crate::longarc2::generator::story::Story;
use crate::longarc2::statement::{Content, Fact, Request};

pub const CURRENT: Shapes = &[succession, announcement, interlude, old_news_last];
pub const HISTORICAL: Shapes = &[told_in_order, told_out_of_order];
pub const LATE: Shapes = &[late_change, late_gap];

const NOT_HEARD_YET: &str = "The news that would change this has not arrived yet.";
const HEARD_LATE: &str = "The news came late, but the value held at that time.";

fn succession(story: &mut Story) -> Option<()> {
    let (matter, (early, late)) = (story.matter(Attribute::changes)?, story.two_cutoffs()?);
    let ([a, b], [c]) = (story.before(early)?, story.between(early, late)?);
    let first = story.first_value(a, &matter)?;
    let second = story.replace(b, first)?;
    let third = story.replace(c, second)?;
    story.answers(early.current(&matter), &[second], LATEST);
    story.answers(late.current(&matter), &[third], LATEST);
    Some(())
}

fn announcement(story: &mut Story) -> Option<()> {
    let (matter, (early, late)) = (story.matter(Attribute::can_be_chosen)?, story.two_cutoffs()?);
    let [a] = story.sessions(1..=early.session - 1)?;
    let present = story.first_value(a, &matter)?;
    let coming =
        story.change_within(early.session, &matter, early.day.plus(7)..=late.day.plus(-7))?;
    story.answers(
        early.current(&matter),
        &[present, coming],
        "The announced change is still to come.",
    );
    story.answers(late.current(&matter), &[coming], "The announced change has taken effect.");
    Some(())
}

fn interlude(story: &mut Story) -> Option<()> {
    let (matter, (early, late)) = (story.matter(|it| it.can_be_temporary)?, story.two_cutoffs()?);
    let [a] = story.sessions(1..=early.session - 1)?;
    let lasting = story.first_value(a, &matter)?;
    let until = Dated::until_end_of_month(early.day.plus(3));
    let fact = Fact { end: Some(until.span.last), ..story.new_fact(&matter)? };
    let passing = story.say(early.session, Content::Fact(fact));
    story.beats[passing].date = Some(until);
    story.answers(early.current(&matter), &[passing], "The temporary value has not ended yet.");
    let why = "The temporary value has ended, so the one before it holds again.";
    story.answers(late.current(&matter), &[lasting, passing], why);
    Some(())
}

fn old_news_last(story: &mut Story) -> Option<()> {
    let (matter, (early, late)) = (story.matter(Attribute::changes)?, story.two_cutoffs()?);
    let ([a, b], [c]) = (story.before(early)?, story.between(early, late)?);
    let said = story.day(a);
    let present = story.change_within(a, &matter, said.plus(-200)..=said)?;
    let old = story.change_within(b, &matter, said.plus(-1500)..=said.plus(-300))?;
    let next = story.replace(c, present)?;
    story.answers(
        early.current(&matter),
        &[present, old],
        "What was said last is about an earlier time.",
    );
    story.answers(late.current(&matter), &[next], LATEST);
    Some(())
}

fn told_in_order(story: &mut Story) -> Option<()> {
    let (matter, cutoff) = (story.matter(Attribute::changes)?, story.cutoff());
    let [a, b, c] = story.before(cutoff)?;
    let first = story.change_within(a, &matter, story.day(a).plus(-300)..=story.day(a))?;
    let second = story.replace(b, first)?;
    let third = story.replace(c, second)?;
    for [held, next] in [[first, second], [second, third]] {
        let month = story.month_between(story.start(held).last, story.start(next).first)?;
        story.answers(cutoff.ask(Request::During(matter.clone(), month)), &[held, next], HELD_THEN);
    }
    Some(())
}

fn told_out_of_order(story: &mut Story) -> Option<()> {
    let (matter, cutoff) = (story.matter(Attribute::changes)?, story.cutoff());
    let sessions: [_; 3] = story.before(cutoff)?;
    let (end, mut changes) = (story.day(sessions[0]), Vec::new());
    for (session, years_back) in story.rng.shuffled(sessions).into_iter().zip([3, 2, 1]) {
        let from = end.plus(-400 * years_back);
        changes.push(story.change_within(session, &matter, from..=from.plus(399))?);
    }
    for pair in changes.windows(2) {
        let month = story.month_between(story.start(pair[0]).last, story.start(pair[1]).first)?;
        story.answers(cutoff.ask(Request::During(matter.clone(), month)), pair, HELD_THEN);
    }
    Some(())
}

fn late_change(story: &mut Story) -> Option<()> {
    let (matter, (early, late)) = (story.matter(Attribute::changes)?, story.two_cutoffs()?);
    let ([a], [b]) = (story.before(early)?, story.between(early, late)?);
    let known = story.first_value(a, &matter)?;
    let missed = story.change_within(b, &matter, story.day(a).plus(7)..=early.day)?;
    let request =
        Request::During(matter, story.month_between(story.start(missed).last, early.day)?);
    story.answers(early.ask(request.clone()), &[known], NOT_HEARD_YET);
    story.answers(late.ask(request), &[missed], HEARD_LATE);
    Some(())
}

fn late_gap(story: &mut Story) -> Option<()> {
    let (matter, (early, late)) = (story.matter(Attribute::changes)?, story.two_cutoffs()?);
    let ([a, b], [c]) = (story.before(early)?, story.between(early, late)?);
    let first = story.first_value(a, &matter)?;
    let last = story.replace(b, first)?;
    // Nobody may say that the last value followed the first directly.
    story.beats[last].previous = None;
    let end = story.start(last).first;
    let missed = story.change_within(c, &matter, story.day(a).plus(7)..=end)?;
    let request = Request::During(matter, story.month_between(story.start(missed).last, end)?);
    story.answers(early.ask(request.clone()), &[first, last], NOT_HEARD_YET);
    story.answers(late.ask(request), &[missed, last], HEARD_LATE);
    Some(())
}
