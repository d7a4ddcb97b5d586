//! Rule 7.

use longarc::Sensitivity::{Open, Personal, Restricted};
use longarc::{Consent, ConsentScope};

use super::*;

const NOTHING: &str = "";
const OPEN: &str = "Uma:open Bo:open Cy:open";
const BY_DEFAULT: &str = "Uma:open Bo:open Bo:personal Cy:open";
const WHEN_CLOSE: &str = "Uma:open Uma:personal Bo:open Bo:personal Cy:open";

/// Three people have a fact of each sensitivity, whose attribute is that sensitivity's name.
fn story() -> Story {
    let mut story = Story::default();
    for subject in ["Uma", "Bo", "Cy"] {
        for level in [Open, Personal, Restricted] {
            story.user(fact(subject, level.name(), "value").with_sensitivity(level));
        }
    }
    story
}

/// What an audience is told now about the year 2021.
fn told(story: &mut Story, audience: Audience) -> String {
    let mut told = Vec::new();
    for subject in ["Uma", "Bo", "Cy"] {
        for level in ["open", "personal", "restricted"] {
            let query = lookup(subject, &[level]).about(instant("2021-01-01"));
            if story.ask(query.with_audience(audience.clone())).answer.is_some() {
                told.push(format!("{subject}:{level}"));
            }
        }
    }
    told.join(" ")
}

fn told_bo(story: &mut Story) -> String {
    told(story, person("Bo"))
}

fn all_about_cy() -> ConsentScope {
    ConsentScope::Disclose(Topic::all_about("Cy"))
}

#[test]
fn each_audience_has_its_default() {
    assert_eq!(told(&mut story(), Audience::User).split(' ').count(), 9);
    assert_eq!(told(&mut story(), Audience::Unverified), OPEN);
    assert_eq!(told_bo(&mut story()), BY_DEFAULT);
}

#[test]
fn the_relationship_counts_as_it_is_when_the_query_is_asked() {
    let mut story = story();
    for (value, since, expected) in [
        ("partner", "2020-01-01", WHEN_CLOSE),
        ("friend", "2022-01-01", BY_DEFAULT),
        ("no-contact", "2023-01-01", NOTHING),
        ("family", "2024-01-01", WHEN_CLOSE),
        ("no-contact", "2026-01-01", WHEN_CLOSE),
    ] {
        assert_eq!(told_bo(story.user(relationship(value, since))), expected, "{value}");
    }
}

#[test]
fn a_deleted_closeness_permits_nothing_and_revives_no_older_boundary() {
    let mut story = story();
    story.user(relationship("no-contact", "2019-01-01")).user(relationship("family", "2020-01-01"));
    story.user(deletion(DeletionMode::Archive, "Bo", "relationship"));
    assert_eq!(told_bo(&mut story), BY_DEFAULT);
}

#[test]
fn no_contact_outweighs_a_grant() {
    let mut story = story();
    story.user(relationship("no-contact", "2020-01-01")).user(Consent::grant("Bo", all_about_cy()));
    assert_eq!(told_bo(&mut story), NOTHING);
}

#[test]
fn the_latest_consent_that_covers_a_fact_decides() {
    let mut story = story();
    story.user(Consent::grant("Bo", all_about_cy()));
    assert_eq!(told_bo(&mut story), format!("{BY_DEFAULT} Cy:personal Cy:restricted"));
    story.user(Consent::refusal("Bo", ConsentScope::Disclose(Topic::new("Cy", "open"))));
    assert_eq!(told_bo(&mut story), "Uma:open Bo:open Bo:personal Cy:personal Cy:restricted");
    story.user(Consent::refusal("Bo", all_about_cy()));
    assert_eq!(told_bo(&mut story), "Uma:open Bo:open Bo:personal");
}

#[test]
fn consent_for_another_person_or_to_contact_discloses_nothing() {
    let mut story = story();
    story.user(Consent::grant("Di", all_about_cy()));
    story.user(Consent::grant("Bo", ConsentScope::Contact));
    assert_eq!(told_bo(&mut story), BY_DEFAULT);
}

#[test]
fn after_a_consent_expires_the_defaults_return_and_no_older_consent() {
    for newer in [Consent::grant("Bo", all_about_cy()), Consent::refusal("Bo", all_about_cy())] {
        let mut story = story();
        story.user(Consent::grant("Bo", all_about_cy()));
        story.user(newer.clone().until(instant(NOW)));
        assert_eq!(told_bo(&mut story), BY_DEFAULT);
        story.user(newer.until(instant("2025-06-15T12:00:00.001Z")));
        assert_ne!(told_bo(&mut story), BY_DEFAULT);
    }
}
