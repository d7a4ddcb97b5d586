use std::collections::HashMap;

use longarc_timeline::{Consent, ConsentScope, Correction, Fact, Instant, Role, Statement, Topic};

use super::{Checked, Fault, not_blank, only_one, require};
use crate::longarc::format::{
    ConsentEntry, CorrectionEntry, EventEntry, FactEntry, StatementEntry, next_session,
};
use crate::longarc::narrator::{Narrator, stated_fact};
use crate::{SourceEvent, UNDELIVERED};

/// A scenario's events in delivery order.
pub struct History {
    pub user: String,
    pub events: Vec<SourceEvent>,
    pub positions: HashMap<String, usize>,
}

pub fn resolve(entries: Vec<EventEntry>, user: Option<String>) -> Checked<History> {
    let first_speaker = |role| {
        entries.iter().find(|entry| entry.role == role).and_then(|entry| entry.speaker.clone())
    };
    let user = (user.or_else(|| first_speaker(Some(Role::User))).or_else(|| first_speaker(None)))
        .unwrap_or_else(|| "user".to_owned());
    not_blank(&user, "user")?;

    let mut dated = Vec::with_capacity(entries.len());
    let mut known_at = None;
    for (index, entry) in entries.into_iter().enumerate() {
        known_at = entry.known_at.or(known_at);
        let missing = || Fault::new("events[0]", "the first event needs a `known_at`; add one");
        dated.push((known_at.ok_or_else(missing)?, index, entry));
    }
    dated.sort_by_key(|(known_at, ..)| *known_at);

    let (events, positions) =
        (Vec::with_capacity(dated.len()), HashMap::with_capacity(dated.len()));
    let mut history = History { user, events, positions };
    for (position, (_, index, entry)) in dated.iter().enumerate() {
        let id = event_id(entry, *index);
        history.enrol(id, position).map_err(|fault| fault.inside(&format!("events[{index}]")))?;
    }
    for (known_at, index, entry) in dated {
        let event = history.event(event_id(&entry, index), known_at, entry);
        history.events.push(event.map_err(|fault| fault.inside(&format!("events[{index}]")))?);
    }
    Ok(history)
}

fn event_id(entry: &EventEntry, index: usize) -> String {
    entry.event_id.as_ref().map_or_else(|| format!("e{}", index + 1), |id| id.0.clone())
}

impl History {
    fn enrol(&mut self, id: String, position: usize) -> Checked<()> {
        not_blank(&id, "event_id")?;
        let problem = if id.starts_with(UNDELIVERED) {
            format!("ids that start with {UNDELIVERED:?} are reserved; rename it")
        } else if self.positions.insert(id.clone(), position).is_some() {
            format!("another event has the id {id:?}; rename one")
        } else {
            return Ok(());
        };
        Err(Fault::new("event_id", problem))
    }

    pub fn position(&self, id: &str, path: &str) -> Checked<usize> {
        let unknown = || format!("no event has the id {id:?}; use an `event_id` of this scenario");
        self.positions.get(id).copied().ok_or_else(|| Fault::new(path, unknown()))
    }

    fn event(
        &self,
        event_id: String,
        known_at: Instant,
        entry: EventEntry,
    ) -> Checked<SourceEvent> {
        let (speaker, role) = self.voice(entry.speaker, entry.role)?;
        let session = entry.session.unwrap_or_else(|| next_session(self.events.last(), known_at));
        let statement = (entry.statement.map(|entry| self.statement(entry, &speaker, known_at)))
            .transpose()
            .map_err(|fault| fault.inside("statement"))?;
        let extras = entry.extras.unwrap_or_default();
        let text = String::new();
        let mut event =
            SourceEvent { event_id, known_at, session, speaker, role, text, statement, extras };
        event.text = match (entry.text, &event.statement) {
            (Some(text), _) => text,
            (None, None | Some(Statement::Other(_))) => return Err(needs_text()),
            (None, Some(statement)) => {
                let corrected = match statement {
                    Statement::Correction(correction) => (self.positions)
                        .get(&correction.corrects_event_id)
                        .map(|&position| &self.events[position]),
                    _ => None,
                };
                Narrator::plain(&self.user).event(&event, corrected).ok_or_else(needs_text)?
            }
        };
        Ok(event)
    }

    fn voice(&self, speaker: Option<String>, role: Option<Role>) -> Checked<(String, Role)> {
        let speaker = match (speaker, role) {
            (Some(speaker), _) => speaker,
            (None, None | Some(Role::User)) => self.user.clone(),
            (None, Some(Role::Assistant)) => "assistant".to_owned(),
            (None, Some(Role::External)) => "external".to_owned(),
            (None, Some(Role::Person)) => {
                return Err(Fault::new("role", "a person needs a name; add a `speaker`"));
            }
        };
        not_blank(&speaker, "speaker")?;
        let role = role.unwrap_or(if speaker == self.user { Role::User } else { Role::Person });
        if role == Role::User && speaker != self.user {
            let problem = format!(
                "the user is {:?}, and a scenario has only one; use that name or the role `person`",
                self.user
            );
            return Err(Fault::new("speaker", problem));
        }
        Ok((speaker, role))
    }

    fn statement(&self, entry: StatementEntry, speaker: &str, now: Instant) -> Checked<Statement> {
        let StatementEntry { fact: plain, correction, deletion, consent: given, other } = entry;
        let plain = plain.map(|entry| fact(*entry, None, speaker, now).map(Statement::Fact));
        let correction = correction.map(|entry| self.correction(*entry, speaker, now));
        let deletion = deletion.map(|it| topic(&it.topic).map(|()| Statement::Deletion(*it)));
        let choices = [
            plain.map(|result| ("fact", result)),
            correction.map(|result| ("correction", result)),
            deletion.map(|result| ("deletion.topic", result)),
            given.map(|entry| ("consent", consent(*entry, now))),
            other.map(|extras| ("other", Ok(Statement::Other(extras)))),
        ];
        let (key, result) = only_one(choices, "fact, correction, deletion, consent and other")?;
        result.map_err(|fault| fault.inside(key))
    }

    fn correction(&self, entry: CorrectionEntry, by: &str, now: Instant) -> Checked<Statement> {
        let id = entry.corrects_event_id.0;
        let Some(named) = self.events.get(self.position(&id, "corrects_event_id")?) else {
            let problem = format!("{id:?} does not come before this event; name an earlier one");
            return Err(Fault::new("corrects_event_id", problem));
        };
        let replacement = fact(entry.replacement, stated_fact(named), by, now)
            .map_err(|fault| fault.inside("replacement"))?;
        Ok(Statement::Correction(Correction { corrects_event_id: id, replacement }))
    }
}

fn needs_text() -> Fault {
    Fault::new("", "there is nothing to make this event's text from; add a `text`")
}

fn fact(entry: FactEntry, original: Option<&Fact>, speaker: &str, now: Instant) -> Checked<Fact> {
    let missing = |key| Fault::new("", format!("this fact has no `{key}`; add one"));
    let confidence = entry.confidence.as_ref().map(confidence).transpose()?;
    let fact = Fact {
        subject: (entry.subject)
            .unwrap_or_else(|| original.map_or(speaker, |it| &it.subject).to_owned()),
        attribute: (entry.attribute.or_else(|| original.map(|it| it.attribute.clone())))
            .ok_or_else(|| missing("attribute"))?,
        value: (entry.value.map(|value| value.0).or_else(|| original.map(|it| it.value.clone())))
            .ok_or_else(|| missing("value"))?,
        valid_from: entry.valid_from.or(original.map(|it| it.valid_from)).unwrap_or(now),
        valid_to: entry.valid_to.unwrap_or(original.and_then(|it| it.valid_to)),
        confidence: confidence.or(original.map(|it| it.confidence)).unwrap_or(100),
        sensitivity: entry.sensitivity.or(original.map(|it| it.sensitivity)).unwrap_or_default(),
    };
    not_blank(&fact.subject, "subject")?;
    not_blank(&fact.attribute, "attribute")?;
    not_blank(&fact.value, "value")?;
    if fact.valid_to.is_some_and(|end| end <= fact.valid_from) {
        let start = fact.valid_from;
        let problem =
            format!("the fact never holds; `valid_to` is exclusive, so put it after {start}");
        return Err(Fault::new("valid_to", problem));
    }
    Ok(fact)
}

/// Data-frame libraries write 80 as 80.0, which is fine. 0.8 is on another scale, and is not.
fn confidence(number: &serde_json::Number) -> Checked<u8> {
    let whole = number.as_f64().filter(|it| it.fract() == 0.0 && (0.0..=100.0).contains(it));
    let problem = || format!("{number} is not a confidence; use a whole number from 0 to 100");
    whole.map(|it| it as u8).ok_or_else(|| Fault::new("confidence", problem()))
}

fn topic(topic: &Topic) -> Checked<()> {
    not_blank(&topic.subject, "subject")?;
    topic.attribute.as_ref().map_or(Ok(()), |attribute| not_blank(attribute, "attribute"))
}

fn consent(entry: ConsentEntry, now: Instant) -> Checked<Statement> {
    let ConsentEntry { person, scope, granted, until } = entry;
    not_blank(&person, "person")?;
    if let ConsentScope::Disclose(covered) = &scope {
        topic(covered).map_err(|fault| fault.inside("scope.disclose"))?;
    }
    let lasts = until.is_none_or(|end| end > now);
    require(lasts, "until", "the consent never holds; put `until` after the event's `known_at`")?;
    Ok(Statement::Consent(Consent { person, scope, granted, until }))
}
