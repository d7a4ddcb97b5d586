//! Facts that are missing or cannot be resolved.

use longarc_timeline::{CalendarUnit, Sensitivity};

use super::{ANY, APPOINTMENT, HOLDS, LINK, MISSING, OPEN, Shapes, UNRESOLVED};
use crate::longarc::generator::ask::Moment;
use crate::longarc::generator::days::Steps;
use crate::longarc::generator::story::Story;

pub const SHAPES: Shapes = &[
    never_stated,
    out_of_range,
    tie_broken,
    broken_path,
    hidden_rival,
    still_to_come,
    no_such_milestone,
    disputed_milestone,
];

fn never_stated(story: &mut Story) {
    let known = story.matter(ANY);
    let unknown = story.attribute(ANY).of(known.subject);
    let (told, now) = (story.settle(known), story.now());
    story.answers(now.ask(known), &[told], HOLDS);
    story.abstains(now.ask(unknown), (8, "nothing was ever stated on this subject and attribute"));
}

fn out_of_range(story: &mut Story) {
    let matter = story.matter(ANY);
    let [before, start, end] = story.past_days();
    let told = story.report(matter).from(start).until(end).say();
    let (inside, early, now) =
        (story.between(start, end), story.between(before, start), story.now());
    let ask = now.ask(matter);
    story.answers(ask.clone().on(inside), &[told], HOLDS);
    let outside = story.rng.pick(&[early.into(), end.into(), now.0]);
    story.abstains(ask.on(outside), MISSING);
}

fn tie_broken(story: &mut Story) {
    let (matter, [from], [first, second]) = (story.matter(ANY), story.past_days(), story.people());
    let close = story.close_behind(75);
    let [backed, _] = story.dispute(matter, from, [(first, 75), (second, close)]);
    let now = story.now();
    story.asks_back(now.ask(matter), UNRESOLVED);
    if story.rng.flip() {
        let (newer, now) = (story.say(matter), story.now());
        story.answers(now.ask(matter), &[newer], (5, "a later fact supersedes the disputed ones"));
    } else {
        let confidence = story.rng.pick(&[close + 20, 100]);
        let surer = story.fact(matter).from(from).by(first).value_of(backed).sure(confidence).say();
        let now = story.now();
        story.answers(now.ask(matter), &[surer], (6, "this value now leads by 20 or more"));
    }
}

fn broken_path(story: &mut Story) {
    let (link, attribute) = (story.matter(LINK), story.attribute(OPEN));
    let [first, second, witness] = story.people();
    let evidence = [story.report(link).value(first).say(), story.say(attribute.of(first))];
    let now = story.now();
    story.answers(now.ask(link).then(attribute), &evidence, HOLDS);
    let successor = story.fact(link).value(second).sure(80).say();
    if story.rng.flip() {
        let now = story.now();
        return story.abstains(
            now.ask(link).then(attribute),
            (8, "the first step now leads to somebody of whom nothing is known"),
        );
    }
    let close = story.close_behind(80);
    story.fact(link).from(successor.from).by(witness).value(first).sure(close).say();
    let now = story.now();
    story.asks_back(
        now.ask(link).then(attribute),
        (8, "the first step is unresolved, and the first step that fails decides"),
    );
}

fn hidden_rival(story: &mut Story) {
    let (matter, [from], [first, second]) = (story.matter(OPEN), story.past_days(), story.people());
    let (audience, (high, low)) = (story.outsider(), story.clear_lead());
    let open = story.fact(matter).from(from).by(first).sure(high).say();
    let (value, close) = (story.new_value(matter.attribute), story.close_behind(high));
    for confidence in story.rng.shuffled([low, close]) {
        story
            .fact(matter)
            .from(from)
            .by(second)
            .value(&value)
            .sure(confidence)
            .marked(Sensitivity::Restricted)
            .say();
        let ask = story.now().ask(matter).audience(audience.clone());
        if confidence == low {
            story.answers(
                ask,
                &[open],
                (8, "the open value holds, and a rival that has lost hides nothing"),
            );
        } else {
            story.abstains(ask, (8, "the matter is unresolved, and asking would betray a rival that may not be disclosed"));
        }
    }
}

fn still_to_come(story: &mut Story) {
    let (matter, date) = (story.matter(APPOINTMENT), story.beyond(2));
    let (told, now) = (story.report(matter).value(date).say(), story.now());
    story.abstains(
        now.ask(matter).elapsed(CalendarUnit::Days),
        (10, "the date is still in the future"),
    );
    let days = story.rng.within(0..=90);
    let now = story.during(date.plus(days));
    story.works_out(
        now.ask(matter).elapsed(CalendarUnit::Days),
        days,
        &[told],
        (10, "whole days are counted from the date"),
    );
}

fn no_such_milestone(story: &mut Story) {
    let (matter, marker) = (story.matter(ANY), story.matter(OPEN));
    let [first, reached, last] = story.past_days();
    let [then, _] = story.recount(matter, [first, last]);
    let (milestone, now) = (story.report(marker).from(reached).say(), story.now());
    let (real, imagined) = (story.value(milestone), story.new_value(marker.attribute));
    story.answers(
        now.ask(matter).when(marker, &real),
        &[milestone, then],
        (5, "this fact held when the milestone was reached"),
    );
    story.abstains(now.ask(matter).when(marker, &imagined), (8, "the milestone was never reached"));
}

fn disputed_milestone(story: &mut Story) {
    let (matter, marker) = (story.matter(OPEN), story.matter(OPEN));
    let ([first, reached, last], witness) = (story.past_days(), story.person());
    let [then, _] = story.recount(matter, [first, last]);
    let milestone = story.fact(marker).from(reached).sure(85).say();
    let (value, audience, now) = (story.value(milestone), story.outsider(), story.now());
    let ask = |now: Moment| now.ask(matter).when(marker, &value).audience(audience.clone());
    story.answers(
        ask(now),
        &[milestone, then],
        (5, "this fact held when the milestone was reached"),
    );
    let (close, mark) =
        (story.close_behind(85), story.rng.pick(&[Sensitivity::Open, Sensitivity::Personal]));
    story.fact(marker).from(reached).by(witness).sure(close).marked(mark).say();
    let now = story.now();
    if mark == Sensitivity::Open {
        story.asks_back(ask(now), (8, "the milestone is disputed"));
    } else {
        story.abstains(
            ask(now),
            (8, "the milestone is disputed by a rival that may not be disclosed"),
        );
    }
}
