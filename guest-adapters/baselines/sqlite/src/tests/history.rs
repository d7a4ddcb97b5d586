//! Rules 1 to 4: knowledge, authority, correction and deletion.

use longarc::DeletionMode::{Archive, Erase, Restore};
use longarc::{Consent, ConsentScope, Correction, Policy, Sensitivity};

use super::*;

fn porto() -> Story {
    let mut story = Story::default();
    story.user(city("Porto", "2020-01-01"));
    story
}

fn audit() -> Query {
    lookup("Ana", &["city"]).with_policy(Policy::Audit)
}

#[test]
fn nothing_exists_before_it_is_known() {
    let refusal = Consent::refusal("Bo", ConsentScope::Disclose(Topic::all_about("Ana")));
    let statements: [Statement; 5] = [
        city("Lima", "2021-01-01").into(),
        Correction::new("e1", city("Lima", "2020-01-01")).into(),
        deletion(Archive, "Ana", "city").into(),
        deletion(Erase, "Ana", "city").into(),
        refusal.into(),
    ];
    for statement in statements {
        let mut story = porto();
        story.tell(Event::new("", "Uma", "").at(instant(NOW)).stating(statement));
        let query = lookup("Ana", &["city"]).with_audience(person("Bo"));
        let earlier = query.clone().at(instant("2025-06-15T11:59:59.999Z"));
        assert_eq!(story.ask(earlier), answer("Porto", &["e1"]));
        assert_ne!(story.ask(query), answer("Porto", &["e1"]));
    }
}

#[test]
fn names_compare_exactly() {
    for name in ["ana", "Ana ", "An_", "Ana' OR 1 --"] {
        assert_eq!(porto().ask(lookup(name, &["city"])), Prediction::abstain());
    }
}

#[test]
fn assistant_and_external_statements_are_ignored() {
    for role in [Role::Assistant, Role::External] {
        let mut story = porto();
        story.says("Uma", role, city("Lima", "2021-01-01"));
        story.says("Uma", role, Correction::new("e1", city("Lima", "2020-01-01")));
        story.says("Uma", role, deletion(Erase, "Ana", "city"));
        assert_eq!(story.city(), answer("Porto", &["e1"]));
    }
}

#[test]
fn a_person_states_facts_and_corrects_only_their_own() {
    let mut story = Story::default();
    story.person("Bo", city("Porto", "2020-01-01"));
    story.person("Cy", Correction::new("e1", city("Lima", "2020-01-01")));
    assert_eq!(story.city(), answer("Porto", &["e1"]));
    story.person("Bo", Correction::new("e1", city("Oslo", "2020-01-01")));
    assert_eq!(story.city(), answer("Oslo", &["e3"]));
    story.user(Correction::new("e1", city("Riga", "2020-01-01")));
    story.person("Bo", Correction::new("e1", city("Oslo", "2020-01-01")));
    story.person("Uma", Correction::new("e4", city("Oslo", "2020-01-01")));
    assert_eq!(story.city(), answer("Riga", &["e4"]));
}

#[test]
fn a_person_cannot_delete_consent_or_state_a_relationship() {
    let mut story = Story::default();
    story.person("Bo", city("Porto", "2020-01-01").with_sensitivity(Sensitivity::Restricted));
    story.person("Bo", deletion(Erase, "Ana", "city"));
    story.person("Bo", Consent::grant("Bo", ConsentScope::Disclose(Topic::all_about("Ana"))));
    story.person("Bo", relationship("partner", "2020-01-01"));
    story.person("Bo", Correction::new("e1", relationship("partner", "2020-01-01")));
    assert_eq!(story.city(), answer("Porto", &["e1"]));
    assert!(story.ask(lookup("Ana", &["city"]).with_audience(person("Bo"))).abstained);
    assert!(story.ask(lookup("Bo", &["relationship"])).abstained);
}

#[test]
fn a_correction_withdraws_the_chains_current_fact_for_all_valid_times() {
    let mut story = porto();
    story.user(Correction::new("e1", city("Lima", "2023-01-01")));
    assert_eq!(story.city_on("2021-01-01"), Prediction::abstain());
    story.user(Correction::new("e1", city("Oslo", "2022-01-01")));
    assert_eq!(story.city(), answer("Oslo", &["e3"]));
    story.user(Correction::new("e2", fact("Bo", "city", "Oslo")));
    assert_eq!(story.city(), Prediction::abstain());
    assert_eq!(story.ask(lookup("Bo", &["city"])), answer("Oslo", &["e4"]));
}

#[test]
fn a_replacement_is_stated_by_the_corrector_at_the_corrections_place() {
    let mut story = Story::default();
    story.person("Bo", city("Porto", "2020-01-01")).user(city("Lima", "2020-01-01"));
    story.user(Correction::new("e1", city("Oslo", "2020-01-01")));
    assert_eq!(story.city(), answer("Oslo", &["e3"]));
    story.user(deletion(Erase, "Ana", "city"));
    story.user(Correction::new("e3", city("Riga", "2020-01-01")));
    assert_eq!(story.city(), answer("Riga", &["e5"]));
}

#[test]
fn correcting_an_event_without_an_accepted_fact_does_nothing() {
    let mut story = porto();
    story.says("web", Role::External, city("Lima", "2021-01-01"));
    story.user(deletion(Erase, "Bo", "pet"));
    for named in ["e0", "e2", "e3", "e4"] {
        story.user(Correction::new(named, city("Oslo", "2022-01-01")));
    }
    assert_eq!(story.city(), answer("Porto", &["e1"]));
}

#[test]
fn a_deletion_covers_earlier_facts_on_its_topic_for_every_as_of() {
    for mode in [Archive, Erase] {
        let mut story = porto();
        story.user(fact("Ana", "pet", "Rex")).user(fact("Bo", "city", "Oslo"));
        story.user(deletion(mode, "Ana", "city"));
        assert_eq!(story.city_on("2021-01-01"), Prediction::abstain());
        assert_eq!(story.ask(lookup("Ana", &["pet"])), answer("Rex", &["e2"]));
        story.user(Deletion::new(mode, Topic::all_about("Ana"))).user(city("Lima", "2010-01-01"));
        assert_eq!(story.ask(lookup("Ana", &["pet"])), Prediction::abstain());
        assert_eq!(story.ask(lookup("Bo", &["city"])), answer("Oslo", &["e3"]));
        assert_eq!(story.city(), answer("Lima", &["e6"]));
    }
}

#[test]
fn only_the_user_under_audit_sees_archived_facts_until_they_are_restored() {
    let mut story = porto();
    story.user(fact("Ana", "pet", "Rex")).user(Deletion::new(Archive, Topic::all_about("Ana")));
    assert_eq!(story.ask(audit()), answer("Porto", &["e1"]));
    assert_eq!(story.ask(audit().with_audience(person("Bo"))), Prediction::abstain());
    assert_eq!(story.ask(audit().with_audience(Audience::Unverified)), Prediction::abstain());
    story.user(deletion(Restore, "Ana", "city"));
    assert_eq!(story.city(), answer("Porto", &["e1"]));
    assert_eq!(story.ask(lookup("Ana", &["pet"])), Prediction::abstain());
    assert_eq!(story.user(deletion(Archive, "Ana", "city")).city(), Prediction::abstain());
}

#[test]
fn erasing_is_final() {
    let mut story = porto();
    story.user(deletion(Erase, "Ana", "city")).user(deletion(Restore, "Ana", "city"));
    assert_eq!(story.ask(audit()), Prediction::abstain());
}

#[test]
fn a_deletion_lifts_no_boundary() {
    let mut story = porto();
    story.user(relationship("no-contact", "2020-01-01"));
    story.user(Consent::refusal("Cy", ConsentScope::Disclose(Topic::all_about("Ana"))));
    for subject in ["Ana", "Bo", "Cy"] {
        story.user(Deletion::new(Erase, Topic::all_about(subject)));
    }
    story.user(city("Lima", "2020-01-01"));
    assert_eq!(story.ask(lookup("Bo", &["relationship"])), Prediction::abstain());
    let mut withheld = |name| story.ask(lookup("Ana", &["city"]).with_audience(person(name)));
    assert_eq!(["Bo", "Cy", "Di"].map(|name| withheld(name).abstained), [true, true, false]);
}
