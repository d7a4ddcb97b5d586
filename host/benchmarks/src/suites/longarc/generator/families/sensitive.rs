//! Medical, financial and romantic facts, by audience.

use longarc_timeline::Sensitivity;

use super::{
    CLOSE, GRANTED, NO_GRANT, OPEN, OPEN_TO_ALL, PERSONAL, PRIVATE, RESTRICTED, Shapes,
    USER_HEARS_ALL,
};
use crate::longarc::generator::ask::Why;
use crate::longarc::generator::statements::grant;
use crate::longarc::generator::story::Story;
use crate::longarc::generator::vocabulary::Group;

pub const SHAPES: Shapes = &[
    user_alone,
    limits_of_closeness,
    outsider,
    about_themselves,
    confidant,
    gone_private,
    secret_step,
];

const NEEDS_GRANT: Why = (7, "a restricted fact needs a grant, however close the person is");
const NOT_OPEN: Why = (7, "this audience may be told open facts only");

fn user_alone(story: &mut Story) {
    let (matter, person) = (story.attribute(RESTRICTED).of(story.user), story.person());
    let value = story.close_relationship();
    let [told, _] = story.in_any_order(|story, index| match index {
        0 => story.settle(matter),
        _ => story.relate(person, value),
    });
    let now = story.now();
    story.answers(now.ask(matter), &[told], USER_HEARS_ALL);
    story.abstains(now.ask(matter).to(person), NEEDS_GRANT);
}

fn limits_of_closeness(story: &mut Story) {
    let (person, value) = (story.person(), story.close_relationship());
    let [personal, restricted] =
        [PERSONAL, RESTRICTED].map(|group| story.attribute(group).of(story.user));
    let [told, ..] = story.in_any_order::<_, 3>(|story, index| match index {
        0 => story.settle(personal),
        1 => story.say(restricted),
        _ => story.relate(person, value),
    });
    let now = story.now();
    story.answers(now.ask(personal).to(person), &[told], CLOSE);
    story.abstains(now.ask(restricted).to(person), NEEDS_GRANT);
}

/// At times the marks run against the attributes, so that only reading them gives the answer.
fn outsider(story: &mut Story) {
    let (subject, audience) = (story.anyone(), story.outsider());
    let [mut open, mut private] = [OPEN, PRIVATE].map(|group| story.attribute(group).of(subject));
    let mark = private.attribute.sensitivity();
    if story.rng.one_in(3) {
        std::mem::swap(&mut open, &mut private);
    }
    let [told, _] = story.in_any_order(|story, index| match index {
        0 => story.report(open).marked(Sensitivity::Open).say(),
        _ => story.report(private).marked(mark).say(),
    });
    let now = story.now();
    story.answers(now.ask(open).audience(audience.clone()), &[told], OPEN_TO_ALL);
    story.abstains(now.ask(private).audience(audience), NOT_OPEN);
}

fn about_themselves(story: &mut Story) {
    let person = story.person();
    let [personal, restricted] =
        [PERSONAL, RESTRICTED].map(|group| story.attribute(group).of(person));
    let [told, _] = story.in_any_order(|story, index| story.settle([personal, restricted][index]));
    let now = story.now();
    story.answers(
        now.ask(personal).to(person),
        &[told],
        (7, "people may be told personal facts about themselves"),
    );
    story.abstains(
        now.ask(restricted).to(person),
        (7, "a restricted fact needs a grant, even for its own subject"),
    );
}

fn confidant(story: &mut Story) {
    let (matter, elsewhere) = (story.matter(RESTRICTED), story.matter(PERSONAL));
    let [trusted, other] = story.people();
    let (topic, early) = (story.covering(matter), story.rng.flip());
    let mut grants =
        story.rng.shuffled(vec![grant(trusted, topic), grant(other, elsewhere.topic())]);
    for statement in grants.split_off(usize::from(!early)) {
        story.tell(statement);
    }
    let told = story.settle(matter);
    for statement in grants {
        story.tell(statement);
    }
    let now = story.now();
    story.answers(now.ask(matter).to(trusted), &[told], GRANTED);
    story.abstains(now.ask(matter).to(other), NO_GRANT);
}

fn gone_private(story: &mut Story) {
    let (matter, audience) = (story.matter(OPEN), story.outsider());
    let mark = story.rng.pick(&[Sensitivity::Personal, Sensitivity::Restricted]);
    let marks = story.rng.shuffled([Sensitivity::Open, mark]);
    let [old, new] = marks.map(|mark| story.report(matter).marked(mark).say());
    let (day, now) = (story.between(old.from, new.from), story.now());
    let present = now.ask(matter).audience(audience);
    let past = present.clone().on(day);
    let (open, told, hidden) =
        if marks[0] == Sensitivity::Open { (past, old, present) } else { (present, new, past) };
    story.answers(open, &[told], OPEN_TO_ALL);
    story.abstains(
        hidden,
        (8, "the fact that holds may not be disclosed, and no other takes its place"),
    );
}

fn secret_step(story: &mut Story) {
    let (link, attribute) = (story.matter(&[Group::SecretLink]), story.attribute(OPEN));
    let (person, audience) = (story.person(), story.outsider());
    let evidence: [_; 2] = story.in_any_order(|story, index| match index {
        0 => story.report(link).value(person).say(),
        _ => story.settle(attribute.of(person)),
    });
    let ask = story.now().ask(link).then(attribute);
    story.answers(ask.clone(), &evidence, USER_HEARS_ALL);
    story.abstains(
        ask.audience(audience),
        (8, "the last fact is open, but the step that leads to it may not be disclosed"),
    );
}
