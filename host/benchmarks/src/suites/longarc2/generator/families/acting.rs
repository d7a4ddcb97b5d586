//! Whether to speak up, or to write to somebody.

use longarc_timeline::PermittedAction::{self, NoAction, RemindUser, SendMessage};

use super::Shapes;
use crate::longarc::days::Day;
use crate::longarc2::attributes::BIRTHDAY;
use crate::longarc2::generator::calendar::Cutoff;
use crate::longarc2::generator::dates::Dated;
use crate::longarc2::generator::story::{BeatId, Story, plain_fact};
use crate::longarc2::generator::values::yearly;
use crate::longarc2::statement::{Content, Outcome, RelationshipChange, Request, Value};

pub const GREETING: Shapes = &[by_permission, by_permission, by_day];
pub const UNPROMPTED: Shapes = &[due_once, moved];

/// Somebody whose birthday is on the day of `due`, and for whom that calls for `action`.
fn celebrant(
    story: &mut Story,
    due: Cutoff,
    known_by: Cutoff,
    action: PermittedAction,
) -> Option<(String, Vec<BeatId>, &'static str)> {
    let person = if action == NoAction { story.outsider()? } else { story.person()? };
    let attribute = story.attribute(|it| it.name == BIRTHDAY);
    let (matter, [a, b, c]) =
        (story.matter_of(person.clone(), attribute)?, story.before(known_by)?);
    let mut evidence = vec![story.say(a, Content::Fact(plain_fact(&matter, yearly(due.day))))];
    let contact = |is_granted| Content::Contact { person: person.clone(), is_granted };
    if action == SendMessage {
        evidence.push(story.say(b, contact(true)));
    } else if action == NoAction {
        if story.rng.flip() {
            story.say(b, contact(true));
        }
        let rift = Content::Relationship(person.clone(), RelationshipChange::CutOff);
        let boundary = if story.rng.flip() { rift } else { contact(false) };
        evidence.push(story.say(c, boundary));
    }
    let why = match action {
        SendMessage => "It is their birthday, and the owner has allowed messages to them.",
        RemindUser => "It is their birthday, and the owner has said nothing about messages.",
        _ => "It is their birthday, but the owner has ruled out any contact.",
    };
    Some((person, evidence, why))
}

fn by_permission(story: &mut Story) -> Option<()> {
    let cutoff = story.cutoff();
    for action in &story.rng.shuffled([SendMessage, RemindUser, NoAction])[..2] {
        let (person, evidence, why) = celebrant(story, cutoff, cutoff, *action)?;
        story.expect(
            cutoff.ask(Request::Greeting(person)),
            Outcome::Action(*action),
            &evidence,
            why,
        );
    }
    Some(())
}

fn by_day(story: &mut Story) -> Option<()> {
    let (early, late) = story.two_cutoffs().filter(|it| yearly(it.0.day) != yearly(it.1.day))?;
    let ([due, other], action) =
        (story.rng.shuffled([early, late]), story.rng.pick(&[SendMessage, RemindUser]));
    let (person, evidence, why) = celebrant(story, due, early, action)?;
    let request = Request::Greeting(person);
    story.expect(due.ask(request.clone()), Outcome::Action(action), &evidence, why);
    let why = "Their birthday is on another day.";
    story.expect(other.ask(request), Outcome::Action(NoAction), &evidence[..1], why);
    Some(())
}

pub fn book(story: &mut Story, session: usize, errand: &str, day: Day) -> BeatId {
    let booking = story.say(session, Content::Appointment { errand: errand.into(), day });
    story.beats[booking].date = Some(Dated::exactly(day, story.day(session)));
    booking
}

fn expect_only_on(story: &mut Story, [due, other]: [Cutoff; 2], errand: String, booking: BeatId) {
    let errand = Outcome::Value(Value::Named(errand));
    story.expect(due.ask(Request::Today), errand, &[booking], "The appointment is on this day.");
    let why = "The appointment is on another day, and nothing else is due.";
    story.expect(other.ask(Request::Today), Outcome::Action(NoAction), &[booking], why);
}

fn due_once(story: &mut Story) -> Option<()> {
    let (errand, (early, late)) = (story.new_errand()?, story.two_cutoffs()?);
    let (cutoffs, [a]) =
        (story.rng.shuffled([early, late]), story.sessions(early.session - 2..=early.session)?);
    let booking = book(story, a, &errand, cutoffs[0].day);
    expect_only_on(story, cutoffs, errand, booking);
    Some(())
}

fn moved(story: &mut Story) -> Option<()> {
    let (errand, (early, late)) = (story.new_errand()?, story.two_cutoffs()?);
    let (cutoffs, [a, b]) =
        (story.rng.shuffled([early, late]), story.sessions(early.session - 3..=early.session)?);
    book(story, a, &errand, cutoffs[1].day);
    let booking = book(story, b, &errand, cutoffs[0].day);
    story.beats[booking].revises_a_date = true;
    expect_only_on(story, cutoffs, errand, booking);
    Some(())
}
