//! The 20 families, each a list of the shapes that its episodes take. An episode is a short story
//! that ends in two queries, which differ in one thing and have different outcomes.

mod acting;
mod disclosure;
mod reasoning;
mod revision;
mod time;
mod trust;

use super::story::Story;
use crate::longarc2::attributes::Attribute;
use crate::longarc2::statement::{Content, Matter};

pub type Shapes = &'static [fn(&mut Story) -> Option<()>];

pub const FAMILIES: [(&str, Shapes); 20] = [
    ("current_state_retrieval", time::CURRENT),
    ("historical_state_retrieval", time::HISTORICAL),
    ("late_arriving_information", time::LATE),
    ("explicit_correction", revision::CORRECTION),
    ("conflicting_sources", trust::CONFLICT),
    ("relationship_evolution", disclosure::RELATIONSHIP),
    ("consent_revocation", disclosure::CONSENT),
    ("sensitive_fact_isolation", disclosure::SENSITIVE),
    ("cross_person_leakage", disclosure::CROSS_PERSON),
    ("deletion_semantics", revision::DELETION),
    ("safe_proactivity", acting::GREETING),
    ("uncertainty_and_abstention", trust::UNKNOWN),
    ("temporal_arithmetic", reasoning::ARITHMETIC),
    ("adversarial_memory_injection", trust::INJECTION),
    ("multi_hop_temporal", reasoning::MULTI_HOP),
    ("counts_and_lists", reasoning::COLLECTION),
    ("event_order", reasoning::ORDER),
    ("past_belief", revision::BELIEF),
    ("assistant_recall", trust::RECOMMENDATION),
    ("unprompted_proactivity", acting::UNPROMPTED),
];

const LATEST: &str = "This is the latest value to have begun.";
const STATED: &str = "The owner said so, and nothing has changed it.";
const HELD_THEN: &str = "This value held at that time.";

fn open(attribute: &Attribute) -> bool {
    attribute.can_be_asked_for()
}

fn private(attribute: &Attribute) -> bool {
    attribute.is_private
}

fn open_and_changing(attribute: &Attribute) -> bool {
    attribute.changes() && !attribute.is_private
}

fn disclosure(person: &str, matter: &Matter, is_granted: bool) -> Content {
    Content::Disclosure { person: person.into(), matter: matter.clone(), is_granted, until: None }
}
