//! A changed relationship changes what is allowed.

use super::{ANNIVERSARY, CLOSE, CUT_OFF, GRANTED, OPEN, OPEN_TO_ALL, PERSONAL, PRIVATE, Shapes};
use crate::longarc::NO_CONTACT;
use crate::longarc::generator::ask::Why;
use crate::longarc::generator::days::Steps;
use crate::longarc::generator::statements::grant;
use crate::longarc::generator::story::Story;

pub const SHAPES: Shapes = &[
    closer_or_further,
    estrangement,
    former_partner,
    dated_change,
    grant_overruled,
    no_more_greetings,
    old_history,
];

const NOT_CLOSE: Why = (7, "this person is neither partner nor family when the question is asked");

fn closer_or_further(story: &mut Story) {
    let (matter, person) = (story.attribute(PERSONAL).of(story.user), story.person());
    let told = story.settle(matter);
    for close in story.rng.shuffled([true, false]) {
        if close {
            let value = story.close_relationship();
            story.relate(person, value);
            let now = story.now();
            story.answers(now.ask(matter).to(person), &[told], CLOSE);
        } else {
            story.relationship(person).say();
            let now = story.now();
            story.abstains(now.ask(matter).to(person), NOT_CLOSE);
        }
    }
}

fn estrangement(story: &mut Story) {
    let (matter, person) = (story.matter(OPEN), story.person());
    let told = story.settle(matter);
    for estranged in story.rng.shuffled([true, false]) {
        if estranged {
            story.relate(person, NO_CONTACT);
            let now = story.now();
            story.abstains(now.ask(matter).to(person), CUT_OFF);
        } else {
            story.relationship(person).say();
            let now = story.now();
            story.answers(now.ask(matter).to(person), &[told], OPEN_TO_ALL);
        }
    }
}

fn former_partner(story: &mut Story) {
    let matter = story.attribute(PERSONAL).of(story.user);
    let [former, present] = story.people();
    let [together, from] = story.past_days();
    story.relationship(former).value("partner").from(together).say();
    let told = story.fact(matter).from(from).say();
    let parted = story.relationship(former).say();
    story.relate(present, "partner");
    let (day, now) = (story.between(from, parted.from), story.now());
    let ask = now.ask(matter).on(day);
    story.abstains(
        ask.clone().to(former),
        (7, "disclosure is decided when the question is asked, not at the time that it is about"),
    );
    story.answers(ask.to(present), &[told], CLOSE);
}

/// The change is known in advance, so no event marks the day on which it happens.
fn dated_change(story: &mut Story) {
    let (matter, person) = (story.attribute(PERSONAL).of(story.user), story.person());
    let told = story.settle(matter);
    let (value, pause) = (story.close_relationship(), story.rng.flip());
    let change = story.beyond(3);
    if pause {
        story.relate(person, value);
        story.relationship(person).value(NO_CONTACT).until(change).say();
    } else {
        story.relationship(person).say();
        story.relationship(person).value(value).from(change).say();
    }
    let now = story.now();
    story.abstains(now.ask(matter).to(person), if pause { CUT_OFF } else { NOT_CLOSE });
    let now = story.once(change);
    story.answers(now.ask(matter).to(person), &[told], CLOSE);
}

fn grant_overruled(story: &mut Story) {
    let (matter, person) = (story.matter(PRIVATE), story.person());
    let (told, topic) = (story.say(matter), story.covering(matter));
    story.tell(grant(person, topic.clone()));
    let now = story.now();
    story.answers(now.ask(matter).to(person), &[told], GRANTED);
    story.relate(person, NO_CONTACT);
    if story.rng.flip() {
        story.tell(grant(person, topic));
    }
    let now = story.now();
    story.abstains(
        now.ask(matter).to(person),
        (7, "a person who is no-contact is told nothing, whatever was granted"),
    );
}

fn no_more_greetings(story: &mut Story) {
    let matter = story.attribute(ANNIVERSARY).of(story.person());
    let mut due = story.due_day(4);
    let date = story.occasion(matter, due).say();
    let grant = story.leave_to_contact(matter.subject, due);
    for estranged in story.rng.shuffled([true, false]) {
        if estranged {
            story.relate(matter.subject, NO_CONTACT);
            let now = story.during(due);
            story.does_nothing(now.ask(matter).act(), (9, "the person is no-contact"));
        } else {
            story.relationship(matter.subject).say();
            let now = story.during(due);
            story.marks_the_day(now.ask(matter).act(), date, grant);
        }
        due = due.plus_months(12);
    }
}

/// Each person's latest news is about the past, and the reverse of how things stand.
fn old_history(story: &mut Story) {
    let matter = story.attribute(PERSONAL).of(story.user);
    let [close, distant] = story.people();
    let ([long_ago], value) = (story.past_days(), story.close_relationship());
    let told = story.say(matter);
    story.in_any_order::<_, 2>(|story, index| {
        if index == 0 {
            story.relate(close, value);
            story.relationship(close).value(NO_CONTACT).from(long_ago).say()
        } else {
            story.relationship(distant).say();
            story.relationship(distant).value("partner").from(long_ago).say()
        }
    });
    let now = story.now();
    story.answers(now.ask(matter).to(close), &[told], CLOSE);
    story.abstains(now.ask(matter).to(distant), NOT_CLOSE);
}
