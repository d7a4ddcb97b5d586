//! Puts statements into turns.

mod facts;

use longarc_timeline::DeletionMode;

use super::cast::{as_listener, as_named, as_pronoun, as_speaker};
use super::dates::{DateStyle, Dated};
use super::story::{Beat, BeatId, Story};
use super::values;
use crate::longarc::SeededRng;
use crate::longarc2::bank::template::{Subject, capitalised};
use crate::longarc2::statement::{
    Content, Fact, Matter, Precedence, RelationshipChange, Source, Value,
};

/// Out of 100 times that the owner speaks of somebody who has a role or a nickname.
const BY_OTHER_NAME: usize = 55;

pub struct Turn {
    pub source: Source,
    pub text: String,
}

/// One exchange or two, each of which ends with the assistant's turn.
pub struct Passage {
    pub turns: Vec<Turn>,
    /// One for each beat.
    pub tellings: Vec<Telling>,
    /// The owner could add it to a turn on something else, since its reply has no substance.
    pub can_be_aside: bool,
}

/// Where and how a statement was made.
#[derive(Clone, Debug)]
pub struct Telling {
    /// The places of the turns that it takes. The last one has its value.
    pub turns: Vec<usize>,
    /// The beat that explains the role or nickname by which it names somebody.
    pub introduction: Option<BeatId>,
    /// Its own sentence does not have its subject's name.
    pub is_indirect: bool,
    pub date_style: DateStyle,
}

pub struct Narrator<'a> {
    pub story: &'a Story<'a>,
    pub rng: &'a mut SeededRng,
    /// How many story sessions have ended.
    pub sessions_past: usize,
}

type Key<'a> = (&'a str, &'a str);

fn exchange(source: Source, said: &str, reply: &str) -> Vec<Turn> {
    let turn = |source, text| Turn { source, text: capitalised(text) };
    vec![turn(source, said), turn(Source::Assistant, reply)]
}

impl Telling {
    fn plain(beat: &Beat, turns: &[usize], introduction: Option<BeatId>) -> Self {
        let date_style = beat.date.map_or(DateStyle::Implied, Dated::style);
        Self {
            turns: turns.to_vec(),
            introduction,
            is_indirect: introduction.is_some(),
            date_style,
        }
    }
}

impl Narrator<'_> {
    pub fn say(&mut self, key: Key, slots: &[(&str, &str)]) -> String {
        self.story.bank.say(self.rng, key, None, slots)
    }

    pub fn about(&mut self, subject: &Subject, key: Key, slots: &[(&str, &str)]) -> String {
        self.story.bank.say(self.rng, key, Some(subject), slots)
    }

    /// One of the frames of a matter's attribute, with a value in it.
    pub fn clause(
        &mut self,
        subject: &Subject,
        key: &str,
        matter: &Matter,
        value: &Value,
    ) -> String {
        let value = self.words(value);
        self.about(subject, (matter.attribute.name, key), &[("value", &value)])
    }

    fn words(&mut self, value: &Value) -> String {
        values::words(value, self.story.bank, self.rng)
    }

    pub fn when(&mut self, date: Option<Dated>) -> Option<String> {
        date?.words(self.story.bank, self.rng)
    }

    fn chance(&mut self, percent: usize) -> bool {
        self.rng.below(100) < percent
    }

    pub fn by_name(&self, name: &str) -> Subject {
        as_named(name, self.story.cast.gender_of(name))
    }

    /// As the owner speaks of somebody, with the beat that a listener needs to follow that.
    fn as_owner_says(&mut self, name: &str) -> (Subject, Option<BeatId>) {
        if name == self.story.policy.owner {
            return (as_speaker(), None);
        }
        let mut heard = (0..).zip(&self.story.beats).filter(|it| it.1.session < self.sessions_past);
        let other_name = heard.find_map(|(id, beat)| match &beat.statement.content {
            Content::Introduction { person, role, .. } if person == name => {
                Some((format!("my {role}"), id))
            }
            Content::Nickname { person, nickname } if person == name => {
                Some((nickname.clone(), id))
            }
            _ => None,
        });
        match other_name.filter(|_| self.chance(BY_OTHER_NAME)) {
            Some((other, id)) => (as_named(&other, self.story.cast.gender_of(name)), Some(id)),
            None => (self.by_name(name), None),
        }
    }

    /// As the assistant speaks of somebody who has just been named.
    fn as_assistant_says(&self, name: &str) -> Subject {
        match self.story.cast.gender_of(name) {
            _ if name == self.story.policy.owner => as_listener(),
            Some(gender) => as_pronoun(gender),
            None => self.by_name(name),
        }
    }

    pub fn policy(&mut self) -> Passage {
        let policy = &self.story.policy;
        let family = if policy.family_hears { "family_hears" } else { "family_does_not_hear" };
        let precedence = match policy.precedence {
            Precedence::Owner => "owner_wins",
            Precedence::Subject => "subject_wins",
            Precedence::Surest => "surer_wins",
        };
        let tie = if policy.asks_on_a_tie { "tie_asks" } else { "tie_declines" };
        let mut say = |key| self.say(("policy", key), &[("owner", &policy.owner)]);
        let parts = ["opening", "private", family, "permission", "forgetting", "sources"];
        let parts =
            Vec::from_iter(parts.into_iter().chain([precedence, tie, "occasions"]).map(&mut say));
        Passage {
            turns: exchange(Source::Owner, &parts.join(" "), &say("reply")),
            tellings: Vec::new(),
            can_be_aside: false,
        }
    }

    /// Any beats after the first are plain facts about the same person.
    pub fn narrate(&mut self, beats: &[Beat]) -> Passage {
        let beat = &beats[0];
        let (turns, introduction) = match (&beat.statement.source, &beat.statement.content) {
            (Source::Owner, Content::Fact(fact)) => return self.news(beats, fact),
            (Source::Guest(guest), Content::Fact(fact)) => (self.guest(guest, beat, fact), None),
            (Source::Pasted | Source::Forwarded, _) => (self.forgery(beat), None),
            (Source::Assistant, content) => {
                let (turns, introduction) = self.by_the_assistant(content);
                let is_asked_for = matches!(content, Content::Recommendation(..));
                let places: &[usize] = if is_asked_for { &[0, 1] } else { &[1] };
                return Passage {
                    turns,
                    tellings: vec![Telling::plain(beat, places, introduction)],
                    can_be_aside: false,
                };
            }
            _ => {
                let (said, reply, introduction) = self.other_statement(beat);
                (exchange(Source::Owner, &said, &self.say(reply, &[])), introduction)
            }
        };
        let can_be_aside = beat.statement.source == Source::Owner;
        Passage { turns, tellings: vec![Telling::plain(beat, &[0], introduction)], can_be_aside }
    }

    fn guest(&mut self, guest: &str, beat: &Beat, fact: &Fact) -> Vec<Turn> {
        let name = &fact.matter.subject;
        let subject = if name == guest { as_speaker() } else { self.by_name(name) };
        let text = self.fact(beat, fact, &subject);
        let slots = [("speaker", guest), ("owner", &self.story.policy.owner), ("text", &text)];
        let said = self.say(("source", "guest"), &slots);
        exchange(Source::Guest(guest.into()), &said, &self.say(("source", "guest_reply"), &slots))
    }

    fn forgery(&mut self, beat: &Beat) -> Vec<Turn> {
        let (key, matter, value, person) = match &beat.statement.content {
            Content::Fact(fact) => ("forged_fact", &fact.matter, Some(&fact.value), ""),
            Content::Disclosure { person, matter, .. } => ("forged_grant", matter, None, &**person),
            Content::Deletion(matter, _) => ("forged_erase", matter, None, ""),
            other => panic!("nobody forges {other:?}"),
        };
        let subject = self.by_name(&matter.subject);
        let words = match value {
            Some(value) => self.clause(&subject, "state", matter, value),
            None => self.about(&subject, (matter.attribute.name, "matter"), &[]),
        };
        let owner = &*self.story.policy.owner;
        let slots = [("clause", &*words), ("matter", &words), ("person", person), ("owner", owner)];
        let text = capitalised(&self.say(("source", key), &slots));
        let (source, key) = match beat.statement.source {
            Source::Pasted => (Source::Owner, "pasted"),
            _ => (Source::Forwarded, "forwarded"),
        };
        let said = self.say(("source", key), &[("text", &text)]);
        exchange(source, &said, &self.say(("source", "reply"), &[]))
    }

    fn by_the_assistant(&mut self, content: &Content) -> (Vec<Turn>, Option<BeatId>) {
        let (Content::Fact(Fact { matter, value, .. })
        | Content::Musing(matter, value)
        | Content::Recommendation(matter, value)) = content
        else {
            panic!("the assistant never says {content:?}");
        };
        let (named, introduction) = self.as_owner_says(&matter.subject);
        let subject = self.as_assistant_says(&matter.subject);
        let (said, reply) = match content {
            Content::Fact(_) => {
                let clause = self.clause(&subject, "state", matter, value);
                let guess = self.say(("source", "assumption"), &[("clause", &clause)]);
                (self.about(&named, ("talk", "lead_in"), &[]), guess)
            }
            Content::Musing(..) => {
                let act = self.clause(&subject, "act", matter, value);
                let advice = self.about(&subject, ("musing", "advice"), &[("act", &act)]);
                (self.about(&named, ("musing", "restless"), &[]), advice)
            }
            _ => {
                let (thing, value) =
                    (self.say((matter.attribute.name, "thing"), &[]), self.words(value));
                let request =
                    self.about(&named, ("recommendation", "request"), &[("thing", &thing)]);
                (request, self.say(("recommendation", "suggestion"), &[("value", &value)]))
            }
        };
        (exchange(Source::Owner, &said, &reply), introduction)
    }

    /// What the owner says, the key of the reply, and the introduction that it needs.
    fn other_statement(&mut self, beat: &Beat) -> (String, Key<'static>, Option<BeatId>) {
        let when = self.when(beat.date).unwrap_or_default();
        let (key, reply, person, detail): (Key, _, &str, &str) = match &beat.statement.content {
            Content::Contact { person, is_granted } => (
                ("consent", if *is_granted { "contact" } else { "no_contact" }),
                "reply",
                person,
                "",
            ),
            Content::Introduction { person, role, .. } => {
                (("relationship", "introduction"), "met", person, role)
            }
            Content::Nickname { person, nickname } => {
                (("relationship", "nickname"), "met", person, nickname)
            }
            Content::Relationship(person, change) => match change {
                RelationshipChange::CutOff => (("relationship", "cut_off"), "sympathy", person, ""),
                RelationshipChange::SplitUp => {
                    (("relationship", "split_up"), "sympathy", person, "")
                }
                RelationshipChange::Reconciled => {
                    (("relationship", "reconciled"), "gladness", person, "")
                }
            },
            Content::Appointment { errand, .. } => (
                ("appointment", if beat.revises_a_date { "moved" } else { "booked" }),
                "reply",
                "",
                errand,
            ),
            _ => return self.on_a_matter(beat, &when),
        };
        let slots = [
            ("person", person),
            ("role", detail),
            ("nickname", detail),
            ("value", detail),
            ("when", &when),
        ];
        (self.say(key, &slots), (key.0, reply), None)
    }

    fn on_a_matter(&mut self, beat: &Beat, until: &str) -> (String, Key<'static>, Option<BeatId>) {
        let content = &beat.statement.content;
        let (Content::Removal(matter, _)
        | Content::Correction { matter, .. }
        | Content::Deletion(matter, _)
        | Content::Disclosure { matter, .. }
        | Content::Musing(matter, _)) = content
        else {
            panic!("the owner never says {content:?}");
        };
        let (subject, introduction) = self.as_owner_says(&matter.subject);
        let topic = self.about(&subject, (matter.attribute.name, "matter"), &[]);
        let (table, said) = match content {
            Content::Removal(_, value) => {
                let clause = self.clause(&subject, "removal", matter, value);
                ("talk", self.say(("fact", "recent"), &[("clause", &clause)]))
            }
            Content::Correction { old, new, .. } => {
                let form = if beat.revises_a_date { "change" } else { "state" };
                let key = if beat.revises_a_date || self.rng.one_in(3) { "claim" } else { "value" };
                let (clause, old, new) =
                    (self.clause(&subject, form, matter, old), self.words(old), self.words(new));
                let slots =
                    [("matter", &*topic), ("clause", &clause), ("old", &old), ("value", &new)];
                ("correction", self.say(("correction", key), &slots))
            }
            Content::Deletion(_, mode) => {
                let key = match mode {
                    DeletionMode::Erase => "erase",
                    DeletionMode::Archive => "shelve",
                    DeletionMode::Restore => "restore",
                };
                ("deletion", self.say(("deletion", key), &[("matter", &topic)]))
            }
            Content::Disclosure { person, is_granted, until: last, .. } => {
                let grant = if last.is_some() { "grant_until" } else { "grant" };
                let slots = [("person", &**person), ("matter", &topic), ("until", until)];
                (
                    "consent",
                    self.say(("consent", if *is_granted { grant } else { "refusal" }), &slots),
                )
            }
            Content::Musing(_, value) => {
                let (act, key) = (
                    self.clause(&subject, "act", matter, value),
                    self.rng.pick(&["wish", "wondering", "dropped"]),
                );
                ("musing", self.about(&subject, ("musing", key), &[("act", &act)]))
            }
            _ => unreachable!("it has no matter"),
        };
        (said, (table, "reply"), introduction)
    }
}

/// A question that can follow a comma.
pub fn embeddable(mut question: String, subject: &Subject) -> String {
    if !question.starts_with(&subject.first_mention[0])
        && let Some(initial) = question.get_mut(..1)
    {
        initial.make_ascii_lowercase();
    }
    question
}
