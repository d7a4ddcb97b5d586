use std::collections::BTreeSet;

use super::*;
use crate::longarc::Seed;
use crate::longarc2::PrivateBank;
use crate::longarc2::attributes::ATTRIBUTES;
use crate::longarc2::bank::{Bank, ERRANDS};

#[test]
fn dev_and_test_share_no_topic_value_name_or_frame_of_an_attribute() {
    let [dev, test] = [Split::Dev, Split::Test].map(|split| {
        let bank = Bank::of(split, None);
        assert!(bank.topics.len() >= 40);
        let listed =
            ATTRIBUTES.iter().filter(|it| it.is_listed()).map(|it| it.name).chain([ERRANDS]);
        let people = ["women", "men", "other_women", "other_men"].map(|key| bank.people(key));
        let names = listed.map(|key| bank.values(key)).chain(people).flatten().cloned();
        let frames = ATTRIBUTES.iter().flat_map(|it| {
            assert!(bank.frames(it.name, "state").len() >= 4);
            ["state", "ask"]
                .into_iter()
                .chain(it.changes().then_some("change"))
                .flat_map(|key| bank.frames(it.name, key))
        });
        BTreeSet::from_iter(
            names.chain(bank.topics.keys().cloned()).chain(frames.map(|it| format!("{it:?}"))),
        )
    });
    assert_eq!(&dev & &test, BTreeSet::new());
}

#[test]
fn a_private_bank_changes_the_words_and_no_answer() {
    let bank = PrivateBank::parse("[fact]\nstate = [\"Hark, {clause}.\"]\n").unwrap();
    let recipe =
        Recipe { histories: Some(1), ..Recipe::new(Seed::from_number(5), Split::Test, Tier::S) };
    let [public, private] = [None, Some(bank)].map(|bank| {
        Recipe { bank, ..recipe.clone() }.histories().next().unwrap().unwrap().scenario
    });
    let harks =
        |scenario: &crate::Scenario| scenario.events.iter().any(|it| it.text.contains("Hark, "));
    assert!(harks(&private) && !harks(&public));
    assert!(
        public
            .questions
            .iter()
            .map(|it| it.gold.summary())
            .eq(private.questions.iter().map(|it| it.gold.summary()))
    );
}

#[test]
fn a_faulty_bank_is_refused_with_the_key_and_the_fix() {
    let deep = format!("[talk]\nreply = ['{}']", "[".repeat(100_000));
    for (text, expected) in [
        ("", "it has no frames, values or topics"),
        ("format = 2", "format 2 is newer"),
        ("fact = 1", "`fact` must be a table"),
        ("[fact]\nstat = ['{clause}.']", "fact.stat: there is no such key"),
        ("[fact]\nstate = '{clause}.'", "fact.state: invalid type"),
        ("[fact]\nstate = []", "it is empty"),
        ("[fact]\nstate = ['Hello.']", "\"Hello.\": it must have {clause}"),
        ("[fact]\nstate = ['[{clause}|Hello].']", "it must have {clause}"),
        ("[fact]\nstate = ['{clause} {who}.']", "it cannot have {who}"),
        ("[fact]\nstate = ['[{clause}.']", "it lacks a `]`"),
        ("[city]\nstate = ['{who} <live> in {value}']", "a verb needs two forms"),
        (&deep, "nest more than 8 deep"),
        ("[values]\ncity = ['Rome']", "give at least 12"),
        (
            "[values]\ncity = ['A','B','C','D','E','F','G','H','I','J','K','L/a']",
            "\"a\" is there twice",
        ),
        ("[topics.tea]\nexchanges = [['{cup}?', 'Yes.']]", "not every case has `cup`"),
    ] {
        let message = format!("{:#}", PrivateBank::parse(text).unwrap_err());
        assert!(message.contains(expected), "{message}");
    }
}
