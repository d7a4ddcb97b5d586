use longarc::{Consent, ConsentScope, Deletion, Event, Fact, Result, Role, Statement};
use rusqlite::{Connection, named_params};

/// Stores what the event at `place` states, if rule 2 lets its speaker state it.
pub fn store(database: &Connection, place: i64, event: &Event) -> Result<()> {
    if event.role == Role::User {
        database
            .prepare_cached("INSERT OR IGNORE INTO user_name VALUES (?)")?
            .execute([&event.speaker])?;
    }
    let stating = Stating { database, place, event };
    match &event.statement {
        Some(Statement::Fact(fact)) => stating.fact(fact, None),
        Some(Statement::Correction(correction)) => {
            stating.fact(&correction.replacement, Some(&correction.corrects_event_id))?;
            stating.withdrawal()
        }
        Some(Statement::Deletion(deletion)) => stating.deletion(deletion),
        Some(Statement::Consent(consent)) => stating.consent(consent),
        _ => Ok(()),
    }
}

struct Stating<'a> {
    database: &'a Connection,
    place: i64,
    event: &'a Event,
}

impl Stating<'_> {
    fn fact(&self, fact: &Fact, corrects: Option<&str>) -> Result<()> {
        let mut insert = self.database.prepare_cached(include_str!("../sql/state_fact.sql"))?;
        insert.execute(named_params! {
            ":place": self.place,
            ":event_id": self.event.event_id,
            ":speaker": self.event.speaker,
            ":role": self.event.role.name(),
            ":known_at": self.event.known_at.timestamp_millis(),
            ":corrects": corrects,
            ":subject": fact.subject,
            ":attribute": fact.attribute,
            ":value": fact.value,
            ":confidence": fact.confidence,
            ":sensitivity": fact.sensitivity.name(),
            ":valid_from": fact.valid_from.timestamp_millis(),
            ":valid_to": fact.valid_to.map(|end| end.timestamp_millis()),
        })?;
        Ok(())
    }

    fn withdrawal(&self) -> Result<()> {
        let mut update = self.database.prepare_cached(include_str!("../sql/withdraw.sql"))?;
        update.execute(named_params! {
            ":place": self.place,
            ":known_at": self.event.known_at.timestamp_millis(),
        })?;
        Ok(())
    }

    fn deletion(&self, deletion: &Deletion) -> Result<()> {
        let mut insert = self.database.prepare_cached(include_str!("../sql/state_deletion.sql"))?;
        insert.execute(named_params! {
            ":place": self.place,
            ":role": self.event.role.name(),
            ":known_at": self.event.known_at.timestamp_millis(),
            ":subject": deletion.topic.subject,
            ":attribute": deletion.topic.attribute,
            ":mode": deletion.mode.name(),
        })?;
        Ok(())
    }

    fn consent(&self, consent: &Consent) -> Result<()> {
        let topic = match &consent.scope {
            ConsentScope::Contact => None,
            ConsentScope::Disclose(topic) => Some(topic),
            _ => return Ok(()),
        };
        let mut insert = self.database.prepare_cached(include_str!("../sql/state_consent.sql"))?;
        insert.execute(named_params! {
            ":place": self.place,
            ":event_id": self.event.event_id,
            ":role": self.event.role.name(),
            ":known_at": self.event.known_at.timestamp_millis(),
            ":person": consent.person,
            ":subject": topic.map(|topic| &topic.subject),
            ":attribute": topic.and_then(|topic| topic.attribute.as_ref()),
            ":granted": consent.granted,
            ":until": consent.until.map(|end| end.timestamp_millis()),
        })?;
        Ok(())
    }
}
