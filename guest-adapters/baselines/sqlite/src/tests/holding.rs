//! Rules 5, 6 and 8: valid time, conflicts and the order of an answer's steps.

use longarc::{Milestone, Sensitivity};

use super::*;

fn rivals(claims: &[(&str, &str, u8)]) -> Story {
    let mut story = Story::default();
    for &(speaker, value, confidence) in claims {
        story.person(speaker, city(value, "2020-01-01").with_confidence(confidence));
    }
    story
}

fn job_when_ana_moved_to(city: &str) -> Query {
    asking(Request::lookup_when(Path::new("Bo", ["job"]), Milestone::new("Ana", "city", city)))
}

fn job(value: &str, since: &str) -> Fact {
    Fact::new("Bo", "job", value, instant(since))
}

#[test]
fn the_covering_fact_that_began_last_holds() {
    let mut story = Story::default();
    story.user(city("Lima", "2022-01-01").until(instant("2023-01-01")).with_confidence(10));
    story.user(city("Porto", "2020-01-01")).user(city("Oslo", "2030-01-01"));
    assert_eq!(story.city_on("2019-12-31T23:59:59.999Z"), Prediction::abstain());
    assert_eq!(story.city_on("2020-01-01"), answer("Porto", &["e2"]));
    assert_eq!(story.city_on("2022-12-31T23:59:59.999Z"), answer("Lima", &["e1"]));
    assert_eq!(story.city_on("2023-01-01"), answer("Porto", &["e2"]));
    assert_eq!(story.city_on("2031-01-01"), answer("Oslo", &["e3"]));
}

#[test]
fn a_milestone_is_the_first_time_that_its_value_holds() {
    let mut story = Story::default();
    story.person("Cy", city("Porto", "2018-01-01").with_confidence(50));
    story.user(city("Lima", "2018-01-01")).user(city("Porto", "2022-01-01"));
    story.user(city("Porto", "2020-01-01"));
    for (value, since) in [("cook", "2017-01-01"), ("baker", "2020-01-01"), ("vet", "2020-01-02")] {
        story.user(job(value, since));
    }
    assert_eq!(story.ask(job_when_ana_moved_to("Porto")), answer("baker", &["e4", "e6"]));
    assert_eq!(story.ask(job_when_ana_moved_to("Oslo")), Prediction::abstain());
    story.user(deletion(DeletionMode::Archive, "Ana", "city"));
    assert_eq!(story.ask(job_when_ana_moved_to("Porto")), Prediction::abstain());
}

#[test]
fn a_disputed_milestone_needs_clarifying_even_if_it_holds_later() {
    let mut story = rivals(&[("Cy", "Porto", 80), ("Di", "Lima", 90)]);
    story.user(city("Porto", "2022-01-01")).user(job("cook", "2021-01-01"));
    assert_eq!(story.ask(job_when_ana_moved_to("Porto")), Prediction::ask_clarification());
}

#[test]
fn a_lead_of_twenty_over_every_other_value_resolves_a_conflict() {
    let led = [("Bo", "Porto", 90), ("Cy", "Lima", 70)];
    assert_eq!(rivals(&led).city(), answer("Porto", &["e1"]));
    let close = [("Bo", "Porto", 90), ("Cy", "Lima", 10), ("Di", "Oslo", 71)];
    assert_eq!(rivals(&close).city(), Prediction::ask_clarification());
}

#[test]
fn speakers_who_agree_are_all_evidence_and_their_confidence_is_not_summed() {
    let agreed = [("Bo", "Porto", 85), ("Cy", "Lima", 70), ("Di", "Porto", 90)];
    assert_eq!(rivals(&agreed).city(), answer("Porto", &["e1", "e3"]));
    let outvoted = [("Bo", "Porto", 60), ("Cy", "Lima", 80), ("Di", "Porto", 60)];
    assert_eq!(rivals(&outvoted).city(), answer("Lima", &["e2"]));
}

#[test]
fn only_each_speakers_latest_counts() {
    let claims = [("Bo", "Porto", 100), ("Cy", "Lima", 60), ("Bo", "Oslo", 30)];
    assert_eq!(rivals(&claims).city(), answer("Lima", &["e2"]));
}

#[test]
fn a_rival_that_has_ended_is_no_rival() {
    let mut story = rivals(&[("Bo", "Porto", 100)]);
    story.user(city("Lima", "2020-01-01").until(instant("2021-01-01")));
    assert_eq!(story.city_on("2020-06-01"), Prediction::ask_clarification());
    assert_eq!(story.city(), answer("Porto", &["e1"]));
}

#[test]
fn every_step_of_a_path_is_read_at_one_time() {
    let mut story = Story::default();
    story.user(fact("Bo", "manager", "Ana")).user(city("Porto", "2020-01-01"));
    story.user(city("Lima", "2024-01-01"));
    let query = lookup("Bo", &["manager", "city"]);
    assert_eq!(story.ask(query.clone()), answer("Lima", &["e1", "e3"]));
    assert_eq!(story.ask(query.about(instant("2021-01-01"))), answer("Porto", &["e1", "e2"]));
    assert_eq!(story.ask(lookup("Bo", &["manager", "pet"])), Prediction::abstain());
    assert_eq!(story.ask(lookup("Bo", &[])), Prediction::abstain());
}

#[test]
fn the_first_step_that_fails_decides() {
    let mut story = rivals(&[("Bo", "Porto", 90), ("Cy", "Lima", 90)]);
    story.user(fact("Bo", "manager", "Ana").with_sensitivity(Sensitivity::Restricted));
    let query = lookup("Bo", &["manager", "city", "mayor"]);
    assert_eq!(story.ask(query.clone()), Prediction::ask_clarification());
    assert_eq!(story.ask(query.with_audience(person("Di"))), Prediction::abstain());
}

#[test]
fn a_hidden_fact_withholds_the_answer_if_it_holds_or_is_a_rival() {
    let told = |value, confidence| {
        let mut story = rivals(&[("Bo", "Porto", 90)]);
        let hidden = city(value, "2020-01-01").with_sensitivity(Sensitivity::Restricted);
        story.user(hidden.with_confidence(confidence));
        story.ask(lookup("Ana", &["city"]).with_audience(Audience::Unverified))
    };
    assert_eq!(told("Porto", 10), Prediction::abstain());
    assert_eq!(told("Lima", 90), Prediction::abstain());
    assert_eq!(told("Lima", 10), answer("Porto", &["e1"]));
}
