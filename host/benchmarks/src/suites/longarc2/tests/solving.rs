//! The solver must not settle what words leave open.

use longarc_timeline::Audience;

use super::*;
use crate::longarc::days::day;
use crate::longarc2::attributes::ATTRIBUTES;
use crate::longarc2::statement::{
    Content, Fact, Kinship, Matter, OwnerPolicy, Precedence, Request, Source, Span,
};

fn matter(subject: &str, attribute: &str) -> Matter {
    Matter {
        subject: subject.into(),
        attribute: ATTRIBUTES.iter().find(|it| it.name == attribute).unwrap(),
    }
}

fn fact(matter: &Matter, value: &str, start: Option<Span>) -> Content {
    let (matter, value) = (matter.clone(), Value::Named(value.into()));
    Content::Fact(Fact { matter, value, start, end: None, certainty: None, is_confidential: false })
}

fn settled(contents: &[Content], audience: Audience, request: Request) -> Option<Outcome> {
    let said = |content: &Content| Statement {
        day: day(2021, 6, 1),
        source: Source::Owner,
        content: content.clone(),
    };
    let policy = OwnerPolicy {
        owner: "Uma".into(),
        family_hears: true,
        precedence: Precedence::Owner,
        asks_on_a_tie: false,
    };
    let statements = Vec::from_iter(contents.iter().map(said));
    solver::settled(
        &Vec::from_iter(&statements),
        &policy,
        &Query { day: day(2021, 7, 1), audience, request },
    )
}

fn named(value: &str) -> Option<Outcome> {
    Some(Outcome::Value(Value::Named(value.into())))
}

#[test]
fn a_vague_date_settles_only_the_times_outside_it() {
    let city = matter("Ana", "city");
    let months = |first, last| Span { first: day(2021, first, 1), last: day(2021, last, 28) };
    let moves = [fact(&city, "Leeds", Some(months(1, 1))), fact(&city, "Hull", Some(months(3, 4)))];
    let answers = [2, 3, 4, 5].map(|month| {
        settled(&moves, Audience::User, Request::During(city.clone(), months(month, month)))
    });
    assert_eq!(answers, [named("Leeds"), None, None, named("Hull")]);
}

#[test]
fn the_policy_leaves_open_what_a_cousin_or_the_person_concerned_may_hear() {
    let (own, anas) = (matter("Uma", "bank"), matter("Ana", "bank"));
    let relative =
        |person: &str, kinship| Content::Introduction { person: person.into(), role: "", kinship };
    let said = [
        fact(&own, "Kiteway", None),
        fact(&anas, "Pennywell", None),
        relative("Bo", Kinship::CloseFamily),
        relative("Cy", Kinship::ExtendedFamily),
    ];
    let answers = [("Bo", &own), ("Cy", &own), ("Ana", &own), ("Ana", &anas), ("Bo", &anas)].map(
        |(asker, matter)| {
            settled(&said, Audience::Person(asker.into()), Request::Current(matter.clone()))
        },
    );
    assert_eq!(
        answers,
        [named("Kiteway"), None, Some(Outcome::Nothing), None, Some(Outcome::Nothing)]
    );
}
