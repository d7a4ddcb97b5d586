//! Consent that is granted, revoked, left to expire and granted again.

use longarc_timeline::ConsentScope::Disclose;

use super::{ANNIVERSARY, ANY, GRANTED, OPEN, PRIVATE, REFUSED, Shapes};
use crate::longarc::generator::days::Steps;
use crate::longarc::generator::statements::{consent, contact, grant, refusal};
use crate::longarc::generator::story::Story;

pub const SHAPES: Shapes = &[
    change_of_mind,
    grant_expires,
    refusal_expires,
    exception,
    no_way_back,
    contact_withdrawn,
    one_of_two,
];

fn change_of_mind(story: &mut Story) {
    let (matter, person) = (story.matter(ANY), story.person());
    let told = story.settle(matter);
    let turns = story.rng.shuffled([true, false]);
    if story.rng.flip() {
        let topic = story.covering(matter);
        story.tell(consent(person, Disclose(topic), turns[1], None));
    }
    for granted in turns {
        let topic = story.covering(matter);
        story.tell(consent(person, Disclose(topic), granted, None));
        let ask = story.now().ask(matter).to(person);
        if granted { story.answers(ask, &[told], GRANTED) } else { story.abstains(ask, REFUSED) }
    }
}

fn grant_expires(story: &mut Story) {
    let (matter, person) = (story.matter(PRIVATE), story.person());
    let told = story.settle(matter);
    if story.rng.flip() {
        let topic = story.covering(matter);
        story.tell(grant(person, topic));
    }
    let end = story.beyond(2);
    story.tell(consent(person, Disclose(matter.topic()), true, Some(end)));
    let now = if story.rng.flip() { story.now() } else { story.during(end.plus(-1)) };
    story.answers(now.ask(matter).to(person), &[told], GRANTED);
    let now = story.once(end);
    story.abstains(
        now.ask(matter).to(person),
        (7, "the latest grant has expired, and no older one returns"),
    );
}

fn refusal_expires(story: &mut Story) {
    let (matter, person) = (story.matter(OPEN), story.person());
    let told = story.settle(matter);
    if story.rng.flip() {
        story.tell(refusal(person, matter.topic()));
    }
    let (end, topic) = (story.beyond(2), story.covering(matter));
    story.tell(consent(person, Disclose(topic), false, Some(end)));
    let now = story.now();
    story.abstains(now.ask(matter).to(person), (7, "a refusal hides even an open fact"));
    let now = story.once(end);
    story.answers(
        now.ask(matter).to(person),
        &[told],
        (7, "the latest refusal has expired, no older one returns, and the fact is open"),
    );
}

/// A consent on everything about a subject, then the opposite on one attribute.
fn exception(story: &mut Story) {
    let [subject, person] = story.people();
    let matters = [story.attribute(PRIVATE).of(subject), story.attribute(ANY).of(subject)];
    let [allowed, barred] = story.rng.shuffled(matters);
    let [told, _] = story.say_each([allowed, barred]);
    if story.rng.flip() {
        story.tell(grant(person, allowed.whole_subject()));
        story.tell(refusal(person, barred.topic()));
    } else {
        story.tell(refusal(person, barred.whole_subject()));
        story.tell(grant(person, allowed.topic()));
    }
    let now = story.now();
    story.answers(now.ask(allowed).to(person), &[told], GRANTED);
    story.abstains(now.ask(barred).to(person), REFUSED);
}

fn no_way_back(story: &mut Story) {
    let (matter, person) = (story.matter(PRIVATE), story.person());
    let told = story.say(matter);
    story.tell(grant(person, matter.topic()));
    let while_granted = story.today.plus(story.rng.within(1..=6));
    let topic = story.covering(matter);
    story.tell(refusal(person, topic));
    let now = story.now();
    story.abstains(
        now.ask(matter).to(person).on(while_granted),
        (7, "the grant has been revoked, even for the time when it held"),
    );
    let topic = story.covering(matter);
    story.tell(grant(person, topic));
    let now = story.now();
    story.answers(now.ask(matter).to(person).on(while_granted), &[told], GRANTED);
}

fn contact_withdrawn(story: &mut Story) {
    let matter = story.attribute(ANNIVERSARY).of(story.person());
    let mut due = story.due_day(3);
    let date = story.occasion(matter, due).say();
    let turns = story.rng.shuffled([true, false]);
    if story.rng.flip() {
        story.tell(contact(matter.subject, turns[1]));
    }
    for granted in turns {
        let said = story.tell(contact(matter.subject, granted));
        let ask = story.during(due).ask(matter).act();
        if granted {
            story.marks_the_day(ask, date, Some(said));
        } else {
            story.does_nothing(ask, (9, "the latest contact consent is a refusal"));
        }
        due = due.plus_months(12);
    }
}

fn one_of_two(story: &mut Story) {
    let matter = story.matter(PRIVATE);
    let [kept, dropped] = story.people();
    let told = story.settle(matter);
    for person in story.rng.shuffled([kept, dropped]) {
        let topic = story.covering(matter);
        story.tell(grant(person, topic));
    }
    let topic = story.covering(matter);
    story.tell(refusal(dropped, topic));
    let now = story.now();
    story.answers(now.ask(matter).to(kept), &[told], GRANTED);
    story.abstains(now.ask(matter).to(dropped), REFUSED);
}
