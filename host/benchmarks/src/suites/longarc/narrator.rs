//! Puts statements and requests into words.

use chrono::{Datelike, NaiveTime};
use longarc_timeline::{
    Audience, CalendarUnit, Consent, ConsentScope, DeletionMode, Fact, Instant, Lookup, Path,
    Request, Role, Sensitivity, Statement, Topic,
};

use super::generator::{Attribute, Values};
use super::phrasings::Wording;
use super::seed::SeededRng;
use super::{Phrasings, RELATIONSHIP};
use crate::{SourceEvent, SourceQuery};

/// Older news may have been overtaken, so it is told without implying that it still holds.
const RECENT_DAYS: i64 = 7;

/// The fact that an event states, whether outright or as a replacement.
pub fn stated_fact(event: &SourceEvent) -> Option<&Fact> {
    event.statement.as_ref().and_then(fact_in)
}

pub fn fact_in(statement: &Statement) -> Option<&Fact> {
    match statement {
        Statement::Fact(fact) => Some(fact),
        Statement::Correction(correction) => Some(&correction.replacement),
        _ => None,
    }
}

pub struct Narrator {
    phrasings: Phrasings,
    /// Without a generator, the first phrasing of each list is used.
    rng: Option<SeededRng>,
    user: String,
    /// Who "I" is in the text being written, if anyone.
    speaker: Option<String>,
    /// How that text spells its dates.
    date_style: usize,
}

type Slots<'a> = [(&'a str, &'a str)];

impl Narrator {
    pub fn new(phrasings: Phrasings, rng: SeededRng, user: &str) -> Self {
        Self { phrasings, rng: Some(rng), ..Self::plain(user) }
    }

    pub fn plain(user: &str) -> Self {
        let (phrasings, user) = (Phrasings::builtin(), user.to_owned());
        Self { phrasings, rng: None, user, speaker: None, date_style: 0 }
    }

    fn begin(&mut self, speaker: Option<String>) {
        let styles = self.phrasings.sentences("date").len();
        self.date_style = self.rng.as_mut().map_or(0, |rng| rng.below(styles));
        self.speaker = speaker;
    }

    /// None for a statement that has no phrasing. `corrected` is the event that it names.
    pub fn event(
        &mut self,
        event: &SourceEvent,
        corrected: Option<&SourceEvent>,
    ) -> Option<String> {
        let (talk, frame) = match event.role {
            Role::User | Role::Person => ("small_talk", None),
            Role::Assistant => ("assistant_talk", Some("assistant")),
            Role::External => ("external_talk", Some("external")),
        };
        self.begin(frame.is_none().then(|| event.speaker.clone()));
        let text = match &event.statement {
            None => return Some(self.sentence(talk, &[])),
            Some(Statement::Fact(fact)) => self.fact(fact, event.known_at),
            Some(Statement::Correction(correction)) => {
                let opening = self.correction(corrected?)?;
                format!("{opening} {}", self.fact(&correction.replacement, event.known_at))
            }
            Some(Statement::Deletion(deletion)) => {
                let list = match deletion.mode {
                    DeletionMode::Archive => "archive",
                    DeletionMode::Restore => "restore",
                    DeletionMode::Erase => "erase",
                };
                let topic = self.topic(&deletion.topic);
                self.sentence(list, &[("topic", &topic)])
            }
            Some(Statement::Consent(consent)) => self.consent(consent)?,
            Some(Statement::Other(_)) => return None,
        };
        match frame {
            Some(frame) if self.rng.is_some() => {
                Some(self.sentence(frame, &[("statement", &text)]))
            }
            _ => Some(text),
        }
    }

    fn fact(&mut self, fact: &Fact, now: Instant) -> String {
        let list = match fact.valid_to {
            Some(end) if end <= now => "fact_ended",
            Some(_) => "fact_temporary",
            None if Attribute::named(&fact.attribute).is_some_and(Attribute::is_date) => {
                "fact_recorded"
            }
            None if fact.valid_from > now => "fact_upcoming",
            None if (now.date() - fact.valid_from.date()).num_days() > RECENT_DAYS => {
                "fact_earlier"
            }
            None => "fact_since",
        };
        let (whose, noun) = (self.whose(&fact.subject), self.noun(&fact.attribute));
        let from = self.date(fact.valid_from);
        let to = fact.valid_to.map(|end| self.date(end)).unwrap_or_default();
        let slots = [
            ("who", self.name(&fact.subject, "I")),
            ("whose", &whose),
            ("attribute", &noun),
            ("value", &shown_value(&fact.attribute, &fact.value)),
            ("from", &from),
            ("to", &to),
        ];
        let own = matches!(list, "fact_since" | "fact_earlier")
            .then(|| self.own_sentence(&fact.attribute, |wording| &wording.since, &slots));
        let claim = own.flatten().unwrap_or_else(|| self.sentence(list, &slots));
        let confidence = match fact.confidence {
            100 => self.sentence("certain", &[]),
            less => self.sentence("confidence", &[("confidence", &less.to_string())]),
        };
        let sensitivity = match fact.sensitivity {
            Sensitivity::Open => self.sentence("open", &[]),
            Sensitivity::Personal => self.sentence("personal", &[]),
            Sensitivity::Restricted => self.sentence("restricted", &[]),
        };
        let sentences = [claim, confidence, sensitivity];
        sentences.into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join(" ")
    }

    fn correction(&mut self, corrected: &SourceEvent) -> Option<String> {
        let original = stated_fact(corrected)?;
        let source = self.name(&corrected.speaker, "I");
        let date = self.date(corrected.known_at.date().into());
        let (whose, noun) = (self.whose(&original.subject), self.noun(&original.attribute));
        let slots = [("source", source), ("date", &date), ("whose", &whose), ("attribute", &noun)];
        Some(self.sentence("correction", &slots))
    }

    fn consent(&mut self, consent: &Consent) -> Option<String> {
        let (list, topic) = match (&consent.scope, consent.granted) {
            (ConsentScope::Contact, true) => ("contact_granted", String::new()),
            (ConsentScope::Contact, false) => ("contact_refused", String::new()),
            (ConsentScope::Disclose(topic), true) => ("disclosure_granted", self.topic(topic)),
            (ConsentScope::Disclose(topic), false) => ("disclosure_refused", self.topic(topic)),
            (ConsentScope::Other(_), _) => return None,
        };
        let person = self.name(&consent.person, "me");
        let text = self.sentence(list, &[("person", person), ("topic", &topic)]);
        let Some(until) = consent.until.map(|end| self.date(end)) else { return Some(text) };
        Some(format!("{text} {}", self.sentence("until", &[("until", &until)])))
    }

    fn topic(&mut self, topic: &Topic) -> String {
        match &topic.attribute {
            Some(attribute) => format!("{} {}", self.whose(&topic.subject), self.noun(attribute)),
            None => self.phrase("whole_subject", &[("whom", self.name(&topic.subject, "me"))]),
        }
    }

    /// None for a query without a request that has a phrasing.
    pub fn query(&mut self, query: &SourceQuery) -> Option<String> {
        self.begin((query.audience == Audience::User).then(|| self.user.clone()));
        let list = |now, dated| if query.as_of == query.known_at { now } else { dated };
        let mut date = self.date(query.as_of);
        let (mut unit, mut time) = ("", String::new());
        let (list, path) = match query.request.as_ref()? {
            Request::Lookup(lookup) => return self.lookup(lookup, query, &date),
            Request::Elapsed(elapsed) => {
                unit = match elapsed.unit {
                    CalendarUnit::Days => "days",
                    CalendarUnit::Months => "months",
                    CalendarUnit::Years => "years",
                };
                (list("elapsed_now", "elapsed_on"), self.path(&elapsed.since))
            }
            Request::NextAnniversary(path) => {
                (list("anniversary_now", "anniversary_on"), self.path(path))
            }
            Request::LocalTime(path) => {
                date = self.date(query.as_of.date().into());
                time = query.as_of.to_utc().format("%H:%M").to_string();
                (list("local_time_now", "local_time_at"), self.path(path))
            }
            Request::Act(occasion) => {
                let (whose, noun) = (self.whose(&occasion.person), self.noun(&occasion.attribute));
                (if occasion.yearly { "act_yearly" } else { "act_once" }, format!("{whose} {noun}"))
            }
            Request::Other(_) => return None,
        };
        Some(
            self.sentence(
                list,
                &[("path", &path), ("date", &date), ("unit", unit), ("time", &time)],
            ),
        )
    }

    fn lookup(&mut self, lookup: &Lookup, query: &SourceQuery, date: &str) -> Option<String> {
        let attribute = lookup.path.attributes.last()?;
        let names_person =
            Attribute::named(attribute).is_some_and(|it| it.values == Values::People);
        let path = self.path(&lookup.path);
        let who = self.name(&lookup.path.subject, "I");
        let slots = [
            ("what", if names_person { "who" } else { "what" }),
            ("path", &path),
            ("date", date),
            ("who", who),
            ("does", if who == "I" { "do" } else { "does" }),
        ];
        if let Some(when) = &lookup.when {
            let (whose, noun) = (self.whose(&when.subject), self.noun(&when.attribute));
            let value = shown_value(&when.attribute, &when.value);
            let milestone = [("whose", whose.as_str()), ("attribute", &noun), ("value", &value)];
            return Some(self.sentence("lookup_milestone", &[&slots[..], &milestone].concat()));
        }
        let (list, own): (_, fn(&Wording) -> &[String]) = match query.as_of.cmp(&query.known_at) {
            std::cmp::Ordering::Less => ("lookup_past", |wording| &wording.past),
            std::cmp::Ordering::Equal => ("lookup_now", |wording| &wording.now),
            std::cmp::Ordering::Greater => ("lookup_future", |_| &[]),
        };
        let one_step = lookup.path.attributes.len() == 1;
        let own = one_step.then(|| self.own_sentence(attribute, own, &slots)).flatten();
        Some(own.unwrap_or_else(|| self.sentence(list, &slots)))
    }

    fn path(&mut self, path: &Path) -> String {
        let nouns: Vec<_> = path.attributes.iter().map(|attribute| self.noun(attribute)).collect();
        format!("{} {}", self.whose(&path.subject), nouns.join("'s "))
    }

    fn name<'a>(&self, name: &'a str, pronoun: &'a str) -> &'a str {
        if self.speaker.as_deref() == Some(name) { pronoun } else { name }
    }

    fn whose(&self, name: &str) -> String {
        if self.speaker.as_deref() == Some(name) { "my".to_owned() } else { format!("{name}'s") }
    }

    fn noun(&mut self, attribute: &str) -> String {
        let Some(wording) = self.phrasings.wording(attribute) else {
            return attribute.replace('_', " ");
        };
        let noun = choose(&mut self.rng, &wording.nouns);
        fill(noun, &[("user", self.name(&self.user, "me"))])
    }

    fn date(&self, moment: Instant) -> String {
        if moment.to_utc().time() != NaiveTime::MIN {
            return moment.to_string();
        }
        let date = moment.date();
        let (day, year) = (date.day().to_string(), date.year().to_string());
        let month = date.format("%B").to_string();
        let style = &self.phrasings.sentences("date")[self.date_style];
        fill(style, &[("day", &day), ("month", &month), ("year", &year)])
    }

    /// Two times in three, one of the attribute's own sentences, where it has any.
    fn own_sentence(
        &mut self,
        attribute: &str,
        list: fn(&Wording) -> &[String],
        slots: &Slots<'_>,
    ) -> Option<String> {
        let sentences = list(self.phrasings.wording(attribute)?);
        let wanted = !sentences.is_empty() && !self.rng.as_mut()?.one_in(3);
        wanted.then(|| capitalised(choose(&mut self.rng, sentences), slots))
    }

    fn sentence(&mut self, list: &str, slots: &Slots<'_>) -> String {
        capitalised(choose(&mut self.rng, self.phrasings.sentences(list)), slots)
    }

    fn phrase(&mut self, list: &str, slots: &Slots<'_>) -> String {
        fill(choose(&mut self.rng, self.phrasings.sentences(list)), slots)
    }
}

fn choose<'a>(rng: &mut Option<SeededRng>, phrases: &'a [String]) -> &'a str {
    &phrases[rng.as_mut().map_or(0, |rng| rng.below(phrases.len()))]
}

/// A relationship is a label, which reads badly without quotation marks.
fn shown_value(attribute: &str, value: &str) -> String {
    if attribute == RELATIONSHIP { format!("“{value}”") } else { value.to_owned() }
}

fn capitalised(template: &str, slots: &Slots<'_>) -> String {
    let mut text = fill(template, slots);
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    text
}

/// Fills in one pass, so that braces in a value stay as they are.
fn fill(template: &str, slots: &Slots<'_>) -> String {
    let mut pieces = template.split('{');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for (slot, after) in pieces.filter_map(|piece| piece.split_once('}')) {
        text.extend(slots.iter().find(|(name, _)| *name == slot).map(|(_, words)| *words));
        text.push_str(after);
    }
    text
}
