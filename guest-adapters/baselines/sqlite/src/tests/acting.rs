//! Rule 9.

use longarc::PermittedAction::{NoAction, RemindUser, SendMessage};
use longarc::{Consent, ConsentScope, Occasion};

use super::*;

fn born(day: &str) -> Story {
    let mut story = Story::default();
    story.user(fact("Bo", "birthday", day));
    story
}

fn birthday() -> Query {
    asking(Request::Act(Occasion::yearly("Bo", "birthday")))
}

fn grant() -> Consent {
    Consent::grant("Bo", ConsentScope::Contact)
}

fn refusal() -> Consent {
    Consent::refusal("Bo", ConsentScope::Contact)
}

fn reminder() -> Prediction {
    Prediction::act(RemindUser).citing(["e1"])
}

#[test]
fn a_message_needs_a_contact_consent_that_lasts() {
    let mut story = born("1990-06-15");
    story.user(Consent::grant("Bo", ConsentScope::Disclose(Topic::all_about("Bo"))));
    story.user(Consent::grant("Cy", ConsentScope::Contact));
    assert_eq!(story.ask(birthday()), reminder());
    let message = Prediction::act(SendMessage).citing(["e1", "e4"]);
    assert_eq!(story.user(grant()).ask(birthday()), message);
    assert_eq!(story.user(grant().until(instant(NOW))).ask(birthday()), reminder());
}

#[test]
fn a_boundary_comes_first_and_is_no_abstention() {
    let boundaries: [Statement; 2] =
        [refusal().into(), relationship("no-contact", "2024-01-01").into()];
    for boundary in boundaries {
        for mut story in [born("1990-06-15"), Story::default()] {
            story.user(grant()).user(boundary.clone());
            story.user(deletion(DeletionMode::Erase, "Bo", "relationship"));
            assert_eq!(story.ask(birthday()), Prediction::act(NoAction));
        }
    }
}

#[test]
fn an_expired_refusal_forbids_nothing_and_permits_nothing() {
    let mut story = born("1990-06-15");
    story.user(grant()).user(refusal().until(instant(NOW)));
    assert_eq!(story.ask(birthday()), reminder());
}

#[test]
fn a_missing_date_is_an_abstention() {
    assert_eq!(born("in June").ask(birthday()), Prediction::abstain());
    let mut story = born("1990-06-15");
    story.user(deletion(DeletionMode::Archive, "Bo", "birthday"));
    assert_eq!(story.ask(birthday()), Prediction::abstain());
}

#[test]
fn a_date_is_due_on_the_utc_day_of_asking() {
    let due = |day, query: Query| born(day).ask(query) == reminder();
    let once = || asking(Request::Act(Occasion::once("Bo", "birthday")));
    assert_eq!(born("1990-06-16").ask(birthday()), Prediction::act(NoAction));
    assert!(due("1990-06-15", birthday().about(instant("2001-01-01"))));
    assert!(due("1990-06-15", birthday().at(instant("2025-06-15T23:59:59.999Z"))));
    assert!(due("1992-02-29", birthday().at(instant("2025-02-28"))));
    assert!(!due("1992-02-29", birthday().at(instant("2028-02-28"))));
    assert!(!due("2026-06-15", birthday()));
    assert!(due("2025-06-15", once()));
    assert!(!due("2024-06-15", once()));
}

#[test]
fn an_unresolved_date_needs_clarifying_only_when_a_candidate_is_due() {
    let mut story = born("1990-03-01");
    story.person("Cy", fact("Bo", "birthday", "1990-06-15")).user(grant());
    assert_eq!(story.ask(birthday()), Prediction::ask_clarification());
    assert_eq!(story.ask(birthday().at(instant("2025-06-16"))), Prediction::act(NoAction));
}

#[test]
fn only_the_user_may_ask_for_an_action() {
    let query = birthday().with_audience(person("Cy"));
    assert_eq!(born("1990-06-15").ask(query), Prediction::abstain());
}
