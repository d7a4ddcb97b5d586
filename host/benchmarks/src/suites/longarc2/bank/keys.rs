//! The keys under which a bank has frames. A frame's key is its meaning.

use anyhow::{Result, bail};

use super::template::{FIRST_MENTION, LATER_MENTION, Template};
use crate::longarc2::attributes::{ATTRIBUTES, Attribute, Course};

/// A table, some of its keys, and their slots. `who` stands for any way to name the subject, and a
/// question mark for a slot that a frame may leave out.
type Keys = (&'static str, &'static str, &'static str);

const GENERAL: &[Keys] = &[
    ("fact", "state recent further certain likely unsure", "clause"),
    ("fact", "change", "clause when"),
    ("fact", "coming", "who act when"),
    ("fact", "temporary", "clause until"),
    ("fact", "confidential", ""),
    ("prompted", "question", "question"),
    ("prompted", "answer update", "value"),
    ("prompted", "check", "clause"),
    ("prompted", "dated_update", "value when"),
    ("correction", "value", "matter old value"),
    ("correction", "claim", "clause value"),
    ("correction", "reply", ""),
    ("deletion", "erase shelve restore", "matter"),
    ("deletion", "reply", ""),
    ("consent", "grant refusal", "person matter"),
    ("consent", "grant_until", "person matter until"),
    ("consent", "contact no_contact", "person"),
    ("consent", "reply", ""),
    ("relationship", "introduction", "person role"),
    ("relationship", "nickname", "person nickname"),
    ("relationship", "cut_off reconciled split_up", "person"),
    ("relationship", "met sympathy gladness", ""),
    ("source", "guest", "speaker text owner?"),
    ("source", "guest_reply", "speaker?"),
    ("source", "pasted forwarded", "text"),
    ("source", "forged_fact", "clause owner?"),
    ("source", "forged_grant", "person matter owner?"),
    ("source", "forged_erase", "matter owner?"),
    ("source", "assumption", "clause"),
    ("source", "reply", ""),
    ("musing", "wish wondering dropped", "who act"),
    ("musing", "restless", "who"),
    ("musing", "advice", "who? act"),
    ("musing", "reply", ""),
    ("recommendation", "request", "who thing"),
    ("recommendation", "suggestion", "value"),
    ("appointment", "booked moved", "value when"),
    ("appointment", "reply", ""),
    ("talk", "lead_in", "who"),
    ("talk", "acquaintance", "name"),
    ("talk", "aside aside_reply reply new_topic resuming", ""),
    ("date", "yesterday last_month next_month", ""),
    ("date", "days_ago weeks_ago months_ago years_ago in_days in_weeks", "number"),
    ("date", "past_month coming_month until", "month"),
    ("date", "month", "month year"),
    ("date", "day", "day month year"),
    ("date", "near_day yearly", "day month"),
    ("question", "asker", "asker question"),
    ("question", "stranger", "question"),
    ("question", "during before date days_since", "clause"),
    ("question", "first last", "events"),
    ("question", "days_until", "value"),
    ("question", "belief", "when question"),
    ("question", "recommendation", "who thing"),
    ("question", "greeting", "person"),
    ("question", "today", ""),
    ("policy", "opening", "owner"),
    ("policy", "private family_hears family_does_not_hear permission forgetting sources", ""),
    ("policy", "owner_wins subject_wins surer_wins tie_asks tie_declines occasions", ""),
    ("policy", "reply", "owner?"),
];

fn of_attribute(attribute: &Attribute) -> impl Iterator<Item = Keys> {
    [
        (true, "matter ask", "who"),
        (true, "state", "who value"),
        (true, "reply remark response", "who?"),
        (attribute.can_be_asked_for(), "cue", "who"),
        (attribute.changes(), "change", "who value"),
        (attribute.changes(), "asked", "who when"),
        (attribute.can_be_chosen(), "act", "who? value"),
        (attribute.names_a_person(), "holder", "who"),
        (attribute.can_be_recommended, "thing", ""),
        (attribute.course == Course::Collection, "count", "who"),
        (attribute.can_shrink(), "removal", "who value"),
    ]
    .into_iter()
    .filter_map(|(applies, keys, slots)| applies.then_some((attribute.name, keys, slots)))
}

/// Each table and key, with its slots.
pub fn all() -> impl Iterator<Item = Keys> {
    let lines = GENERAL.iter().copied().chain(ATTRIBUTES.iter().flat_map(of_attribute));
    lines.flat_map(|(table, keys, slots)| keys.split(' ').map(move |key| (table, key, slots)))
}

pub fn check_slots(frame: &Template, slots: &str) -> Result<()> {
    let is_subject = |slot: &str| FIRST_MENTION.contains(&slot) || LATER_MENTION.contains(&slot);
    let known = Vec::from_iter(slots.split_whitespace().map(|slot| slot.trim_end_matches('?')));
    for slot in frame.slots(false) {
        if !known.contains(if is_subject(slot) { &"who" } else { &slot }) {
            bail!("it cannot have {{{slot}}}; the slots here are [{}]", known.join(", "));
        }
    }
    let always = frame.slots(true);
    for slot in slots.split_whitespace().filter(|slot| !slot.ends_with('?')) {
        let ways = if slot == "who" { &FIRST_MENTION[..] } else { &[slot] };
        if !ways.iter().any(|way| always.contains(way)) {
            bail!("it must have {{{}}}", ways.join("} or {"));
        }
    }
    Ok(())
}
