//! The statements of a scenario that count, by rules 2 and 3. Positions are in delivery order.

use std::collections::HashMap;

use longarc_timeline::{Consent, ConsentScope, Correction, DeletionMode, Fact, Role, Statement};

use crate::SourceEvent;
use crate::longarc::RELATIONSHIP;

/// A subject with one attribute, or with all of them.
pub type TopicKey<'a> = (&'a str, Option<&'a str>);

/// An accepted fact.
pub struct HeldFact<'a> {
    pub position: usize,
    pub event: &'a SourceEvent,
    pub fact: &'a Fact,
    /// The position of the correction that withdraws it.
    pub withdrawn_at: Option<usize>,
    /// The index of the entry that started its chain of corrections.
    chain: usize,
}

#[derive(Default)]
pub struct Ledger<'a> {
    pub entries: Vec<HeldFact<'a>>,
    by_event_id: HashMap<&'a str, usize>,
    by_matter: HashMap<(&'a str, &'a str), Vec<usize>>,
    /// The current entry of each chain that has been corrected.
    chain_heads: HashMap<usize, usize>,
    /// The positions of the deletions of each mode on each topic.
    pub deletions: HashMap<(TopicKey<'a>, DeletionMode), Vec<usize>>,
    /// Each person's consents. The topic is None for contact.
    pub consents: HashMap<&'a str, Consents<'a>>,
    pub user: Option<&'a str>,
}

pub type Consents<'a> = HashMap<Option<TopicKey<'a>>, Vec<(usize, &'a Consent)>>;

impl<'a> Ledger<'a> {
    pub fn new(events: &'a [SourceEvent]) -> Self {
        let mut ledger = Self::default();
        ledger.by_event_id.reserve(events.len());
        for (position, event) in events.iter().enumerate() {
            let from_user = event.role == Role::User;
            if from_user {
                ledger.user.get_or_insert(&event.speaker);
            }
            match &event.statement {
                _ if !from_user && event.role != Role::Person => {}
                Some(Statement::Fact(fact)) => ledger.accept(position, event, fact, None),
                Some(Statement::Correction(it)) => ledger.correct(position, event, it),
                Some(Statement::Deletion(deletion)) if from_user => {
                    let topic = (&*deletion.topic.subject, deletion.topic.attribute.as_deref());
                    ledger.deletions.entry((topic, deletion.mode)).or_default().push(position);
                }
                Some(Statement::Consent(consent)) if from_user => ledger.consent(position, consent),
                _ => {}
            }
        }
        ledger
    }

    fn accept(
        &mut self,
        position: usize,
        event: &'a SourceEvent,
        fact: &'a Fact,
        chain: Option<usize>,
    ) {
        if fact.attribute == RELATIONSHIP && event.role != Role::User {
            return;
        }
        let index = self.entries.len();
        if let Some(chain) = chain {
            self.chain_heads.insert(chain, index);
        }
        let chain = chain.unwrap_or(index);
        self.entries.push(HeldFact { position, event, fact, withdrawn_at: None, chain });
        self.by_event_id.insert(&event.event_id, index);
        self.by_matter.entry((&fact.subject, &fact.attribute)).or_default().push(index);
    }

    fn correct(&mut self, position: usize, event: &'a SourceEvent, correction: &'a Correction) {
        let Some(chain) = self.stated_by(&correction.corrects_event_id).map(|it| it.chain) else {
            return;
        };
        let current = &mut self.entries[*self.chain_heads.get(&chain).unwrap_or(&chain)];
        let own = (&current.event.speaker, current.event.role) == (&event.speaker, event.role);
        if own || event.role == Role::User {
            current.withdrawn_at.get_or_insert(position);
            self.accept(position, event, &correction.replacement, Some(chain));
        }
    }

    fn consent(&mut self, position: usize, consent: &'a Consent) {
        let topic = match &consent.scope {
            ConsentScope::Contact => None,
            ConsentScope::Disclose(topic) => Some((&*topic.subject, topic.attribute.as_deref())),
            ConsentScope::Other(_) => return,
        };
        let given = self.consents.entry(&consent.person).or_default();
        given.entry(topic).or_default().push((position, consent));
    }

    pub fn stated_by(&self, event_id: &str) -> Option<&HeldFact<'a>> {
        self.by_event_id.get(event_id).map(|&index| &self.entries[index])
    }

    pub fn about(
        &self,
        subject: &'a str,
        attribute: &'a str,
    ) -> impl Iterator<Item = &HeldFact<'a>> {
        let indices = self.by_matter.get(&(subject, attribute)).into_iter().flatten();
        indices.map(|&index| &self.entries[index])
    }
}

impl<'a> HeldFact<'a> {
    /// The two topics that cover it.
    pub fn topics(&self) -> [TopicKey<'a>; 2] {
        [(&self.fact.subject, Some(&self.fact.attribute)), (&self.fact.subject, None)]
    }
}
