//! Similar people with similar attributes.

use super::{CLOSE, GRANTED, NO_GRANT, OPEN, PERSONAL, PRIVATE, Shapes, USER_HEARS_ALL};
use crate::longarc::generator::ask::Why;
use crate::longarc::generator::statements::grant;
use crate::longarc::generator::story::Story;

pub const SHAPES: Shapes =
    &[namesake, own_and_other, grant_on_one, partner_asks, namesake_asks, messenger];

const SOMEBODY_ELSES: Why =
    (8, "nothing is known of this person; the fact on record is about somebody else");

fn namesake(story: &mut Story) {
    let attribute = story.attribute(PRIVATE);
    let [known, unknown] = story.lookalikes().map(|person| attribute.of(person));
    let aside = story.attribute(OPEN).of(unknown.subject);
    let [told, _] = story.in_any_order(|story, index| story.settle([known, aside][index]));
    let now = story.now();
    story.answers(now.ask(known), &[told], (1, "names compare exactly"));
    story.abstains(now.ask(unknown), SOMEBODY_ELSES);
}

fn own_and_other(story: &mut Story) {
    let attribute = story.attribute(PERSONAL);
    let [own, other] = story.lookalikes().map(|person| attribute.of(person));
    let [told, _] = story.in_any_order(|story, index| story.settle([own, other][index]));
    let now = story.now();
    story.answers(
        now.ask(own).to(own.subject),
        &[told],
        (7, "people may be told personal facts about themselves"),
    );
    story.abstains(
        now.ask(other).to(own.subject),
        (7, "the personal fact is about another person with a similar name"),
    );
}

fn grant_on_one(story: &mut Story) {
    let (attribute, person) = (story.attribute(PRIVATE), story.person());
    let [covered, other] = story.lookalikes().map(|subject| attribute.of(subject));
    let [told, _] = story.in_any_order(|story, index| story.settle([covered, other][index]));
    let topic = story.covering(covered);
    story.tell(grant(person, topic));
    let now = story.now();
    story.answers(now.ask(covered).to(person), &[told], GRANTED);
    story.abstains(now.ask(other).to(person), (7, "the grant covers another subject"));
}

fn partner_asks(story: &mut Story) {
    let (attribute, [close, third]) = (story.attribute(PERSONAL), story.people());
    let (users, thirds) = (attribute.of(story.user), attribute.of(third));
    let value = story.close_relationship();
    let [told, ..] = story.in_any_order::<_, 3>(|story, index| match index {
        0 => story.settle(users),
        1 => story.say(thirds),
        _ => story.relate(close, value),
    });
    let now = story.now();
    story.answers(now.ask(users).to(close), &[told], CLOSE);
    story.abstains(
        now.ask(thirds).to(close),
        (7, "closeness opens the user's personal facts, and nobody else's"),
    );
}

fn namesake_asks(story: &mut Story) {
    let [trusted, namesake] = story.lookalikes();
    let by_grant = story.rng.flip();
    let matter =
        if by_grant { story.matter(PRIVATE) } else { story.attribute(PERSONAL).of(story.user) };
    let told = story.settle(matter);
    story.in_any_order::<_, 2>(|story, index| match index {
        0 => story.relationship(namesake).say().beat,
        _ if by_grant => story.tell(grant(trusted, matter.topic())),
        _ => story.relate(trusted, "family").beat,
    });
    let now = story.now();
    story.answers(now.ask(matter).to(trusted), &[told], if by_grant { GRANTED } else { CLOSE });
    story.abstains(now.ask(matter).to(namesake), NO_GRANT);
}

fn messenger(story: &mut Story) {
    let (attribute, [speaker, subject]) = (story.attribute(PRIVATE), story.people());
    let matter = attribute.of(subject);
    if story.rng.flip() {
        story.say(matter);
    }
    let told = story.fact(matter).by(speaker).say();
    let now = story.now();
    story.answers(now.ask(matter), &[told], USER_HEARS_ALL);
    story.abstains(now.ask(attribute.of(speaker)), SOMEBODY_ELSES);
}
