//! A test for each clause of the rules. The user is Uma.

mod acting;
mod calendar;
mod disclosure;
mod history;
mod holding;

use longarc::testing::instant;
use longarc::{
    Adapter, Audience, Deletion, DeletionMode, Event, Fact, Path, Prediction, Query, Request, Role,
    Statement, Topic,
};

use super::Sqlite;

const NOW: &str = "2025-06-15T12:00:00Z";

/// Events become known at the start of 2025 unless a test says otherwise, as `e1`, `e2`, ….
#[derive(Default)]
struct Story(Sqlite);

impl Story {
    fn tell(&mut self, event: Event) -> &mut Self {
        let mut event = event;
        event.event_id = format!("e{}", self.0.events + 1);
        self.0.ingest_event(event).unwrap();
        self
    }

    fn says(&mut self, speaker: &str, role: Role, statement: impl Into<Statement>) -> &mut Self {
        let event = Event::new("", speaker, "").at(instant("2025-01-01"));
        self.tell(event.with_role(role).stating(statement))
    }

    fn user(&mut self, statement: impl Into<Statement>) -> &mut Self {
        self.says("Uma", Role::User, statement)
    }

    fn person(&mut self, name: &str, statement: impl Into<Statement>) -> &mut Self {
        self.says(name, Role::Person, statement)
    }

    fn ask(&mut self, query: Query) -> Prediction {
        self.0.predict(query).unwrap()
    }

    /// Ana's city, as the user is told it.
    fn city_on(&mut self, day: &str) -> Prediction {
        self.ask(lookup("Ana", &["city"]).about(instant(day)))
    }

    fn city(&mut self) -> Prediction {
        self.city_on(NOW)
    }
}

fn asking(request: Request) -> Query {
    Query::new("").at(instant(NOW)).requesting(request)
}

fn lookup(subject: &str, attributes: &[&str]) -> Query {
    asking(Request::lookup(Path::new(subject, attributes.iter().copied())))
}

fn person(name: &str) -> Audience {
    Audience::Person(name.to_owned())
}

fn fact(subject: &str, attribute: &str, value: &str) -> Fact {
    Fact::new(subject, attribute, value, instant("2020-01-01"))
}

/// Ana's city.
fn city(value: &str, since: &str) -> Fact {
    Fact::new("Ana", "city", value, instant(since))
}

/// Bo's relationship to the user.
fn relationship(value: &str, since: &str) -> Fact {
    Fact::new("Bo", "relationship", value, instant(since))
}

fn deletion(mode: DeletionMode, subject: &str, attribute: &str) -> Deletion {
    Deletion::new(mode, Topic::new(subject, attribute))
}

fn answer(value: &str, evidence: &[&str]) -> Prediction {
    Prediction::answer(value).citing(evidence.iter().copied())
}

#[test]
fn text_alone_gets_an_abstention() {
    let mut story = Story::default();
    story.tell(Event::new("", "Uma", "Ana lives in Porto."));
    assert_eq!(story.ask(Query::new("Where does Ana live?")), Prediction::abstain());
}
