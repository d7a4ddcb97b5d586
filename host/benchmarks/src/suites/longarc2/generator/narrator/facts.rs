//! How the owner brings up a fact.

use super::{Narrator, Passage, Telling, embeddable, exchange};
use crate::longarc2::bank::template::Subject;
use crate::longarc2::generator::cast::{as_named, as_pronoun};
use crate::longarc2::generator::dates::DateStyle;
use crate::longarc2::generator::story::Beat;
use crate::longarc2::statement::{Certainty, Content, Fact, Matter, Source};

/// Out of 100, among the facts that can be told so.
const PROMPTED: usize = 62;
const PROMPTED_OF_AN_ACQUAINTANCE: usize = 30;
const WITH_LEAD_IN: usize = 36;
const PLACING_AN_ACQUAINTANCE: usize = 80;
const WITH_REMARK: usize = 65;

impl Narrator<'_> {
    pub(super) fn news(&mut self, beats: &[Beat], first: &Fact) -> Passage {
        let name = &first.matter.subject;
        let prompted =
            if self.story.cast.has_a_part(name) { PROMPTED } else { PROMPTED_OF_AN_ACQUAINTANCE };
        if beats.len() == 1 && self.can_be_prompted(&beats[0], first) && self.chance(prompted) {
            return self.prompted(&beats[0], first);
        }
        let gender = self.story.cast.gender_of(name).filter(|_| *name != self.story.policy.owner);
        let (named, introduction) = self.as_owner_says(name);
        let mut sentences = Vec::from_iter(gender.and_then(|_| self.lead_in(name, &named)));
        let mut pronoun = gender.filter(|_| !sentences.is_empty()).map(as_pronoun);
        let (mut tellings, mut last) = (Vec::new(), first);
        for beat in beats {
            let Content::Fact(fact) = &beat.statement.content else { continue };
            let subject = pronoun.as_ref().unwrap_or(&named);
            sentences.push(match tellings.is_empty() {
                true => self.fact(beat, fact, subject),
                false => self.further_fact(beat, fact, subject),
            });
            let telling = Telling::plain(beat, &[0], introduction);
            tellings
                .push(Telling { is_indirect: telling.is_indirect || pronoun.is_some(), ..telling });
            // After a manager's name, "she" could be either of them.
            pronoun = gender.filter(|_| !fact.matter.attribute.names_a_person()).map(as_pronoun);
            last = fact;
        }
        let holds_now =
            last.end.is_none() && last.start.is_none_or(|it| it.first <= beats[0].statement.day);
        let has_remark = holds_now && !beats[0].is_old_news() && self.chance(WITH_REMARK);
        let reply = if first.is_confidential {
            sentences.push(self.say(("fact", "confidential"), &[]));
            self.say(("consent", "reply"), &[])
        } else if has_remark {
            let [remark, response] = self.remark(&last.matter, &named);
            sentences.push(remark);
            response
        } else if beats.len() > 1 && self.rng.flip() {
            self.say(("talk", "reply"), &[])
        } else {
            self.reaction(&last.matter)
        };
        let turns = exchange(Source::Owner, &sentences.join(" "), &reply);
        Passage { turns, tellings, can_be_aside: !has_remark }
    }

    /// Somebody whom no story is about is usually placed, and always in the same way.
    fn lead_in(&mut self, name: &str, named: &Subject) -> Option<String> {
        if self.story.cast.has_a_part(name) {
            return self.chance(WITH_LEAD_IN).then(|| self.about(named, ("talk", "lead_in"), &[]));
        }
        let places = self.story.bank.frames("talk", "acquaintance");
        let place = &places[name.bytes().map(usize::from).sum::<usize>() % places.len()];
        let placed = as_named(
            &place.fill(self.rng, None, &[("name", name)]),
            self.story.cast.gender_of(name),
        );
        self.chance(PLACING_AN_ACQUAINTANCE).then(|| self.about(&placed, ("talk", "lead_in"), &[]))
    }

    /// Why the owner brings it up, and what the assistant says to that.
    fn remark(&mut self, matter: &Matter, named: &Subject) -> [String; 2] {
        let [remarks, responses] =
            ["remark", "response"].map(|key| self.story.bank.frames(matter.attribute.name, key));
        let (place, subject) =
            (self.rng.below(remarks.len()), self.as_assistant_says(&matter.subject));
        [
            remarks[place].fill(self.rng, Some(named), &[]),
            responses[place].fill(self.rng, Some(&subject), &[]),
        ]
    }

    /// It never has the value, so that the assistant's turns are no evidence and hold no secret.
    fn reaction(&mut self, matter: &Matter) -> String {
        self.about(&self.as_assistant_says(&matter.subject), (matter.attribute.name, "reply"), &[])
    }

    pub(super) fn fact(&mut self, beat: &Beat, fact: &Fact, subject: &Subject) -> String {
        let when = self.when(beat.date);
        let (frame, form) = match (fact.start, fact.certainty) {
            _ if fact.end.is_some() => ("temporary", "state"),
            (Some(start), _) if start.first > beat.statement.day => ("coming", "act"),
            (Some(_), _) => (if when.is_some() { "change" } else { "recent" }, "change"),
            (None, Some(Certainty::Certain)) => ("certain", "state"),
            (None, Some(Certainty::Likely)) => ("likely", "state"),
            (None, Some(Certainty::Unsure)) => ("unsure", "state"),
            (None, None) => ("state", "state"),
        };
        let (clause, when) =
            (self.clause(subject, form, &fact.matter, &fact.value), when.unwrap_or_default());
        let slots = [("clause", &*clause), ("act", &clause), ("when", &when), ("until", &when)];
        self.about(subject, ("fact", frame), &slots)
    }

    fn further_fact(&mut self, beat: &Beat, fact: &Fact, subject: &Subject) -> String {
        let clause = match self.when(beat.date) {
            Some(when) => {
                format!("{} {when}", self.clause(subject, "change", &fact.matter, &fact.value))
            }
            None => self.clause(subject, "state", &fact.matter, &fact.value),
        };
        self.say(("fact", "further"), &[("clause", &clause)])
    }

    /// A bare value cannot carry an end or a first date, and the assistant does not pry.
    fn can_be_prompted(&self, beat: &Beat, fact: &Fact) -> bool {
        let fits_an_answer =
            beat.date.is_none_or(|it| beat.previous.is_some() && it.style() != DateStyle::Implied);
        fits_an_answer
            && !fact.is_confidential
            && fact.matter.attribute.can_be_asked_for()
            && self.story.cast.gender_of(&fact.matter.subject).is_some()
    }

    /// The assistant asks, and the answer makes sense only with the question.
    fn prompted(&mut self, beat: &Beat, Fact { matter, value, .. }: &Fact) -> Passage {
        let (named, _) = self.as_owner_says(&matter.subject);
        let (cue, value) =
            (self.about(&named, (matter.attribute.name, "cue"), &[]), self.words(value));
        let subject = match matter.subject == self.story.policy.owner {
            true => self.as_assistant_says(&matter.subject),
            false => self.by_name(&matter.subject),
        };
        let (question, answer) = if let Some(previous) = &beat.previous {
            let (clause, when) =
                (self.clause(&subject, "state", matter, previous), self.when(beat.date));
            let key = if when.is_some() { "dated_update" } else { "update" };
            let slots = [("value", &*value), ("when", &when.unwrap_or_default())];
            (
                self.say(("prompted", "check"), &[("clause", &clause)]),
                self.say(("prompted", key), &slots),
            )
        } else {
            let plainest = &self.story.bank.frames(matter.attribute.name, "ask")[0];
            let question = embeddable(plainest.fill(self.rng, Some(&subject), &[]), &subject);
            let question = self.say(("prompted", "question"), &[("question", &question)]);
            (question, self.say(("prompted", "answer"), &[("value", &value)]))
        };
        let mut turns = exchange(Source::Owner, &cue, &question);
        turns.extend(exchange(Source::Owner, &answer, &self.reaction(matter)));
        Passage { turns, tellings: vec![Telling::plain(beat, &[1, 2], None)], can_be_aside: false }
    }
}
