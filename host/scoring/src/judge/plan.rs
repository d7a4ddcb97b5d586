//! What to ask about one answer, and how the marks add up.

use anyhow::Result;
use longarc_suites::public::{BEAM_EVENT_ORDERING, Gold};

use super::check::{Check, Verdict};
use super::prompts::Prompts;
use crate::public::event_ordering;

/// Each line of an ordering costs a call. Those past this many match no event.
const MAX_JUDGED_LINES: usize = 100;

pub(super) struct Plan {
    pub checks: Vec<Check>,
    rule: Rule,
}

enum Rule {
    /// Wrong without asking.
    Unanswered { why: Option<&'static str>, is_beam: bool },
    /// One check.
    Whole,
    /// A check for each item, and then each again without the question, as released.
    Rubric { items: Vec<String> },
    /// A check for each line that is not blank.
    Ordering { events: Vec<String>, lines: Vec<String> },
}

pub(super) struct Grade {
    pub score: f64,
    pub as_released: Option<f64>,
    /// None where the scorer has already said why.
    pub why: Option<String>,
}

impl Plan {
    /// `response` is None where the adapter failed.
    pub fn new(
        prompts: &Prompts,
        question: &str,
        gold: &Gold,
        response: Option<&str>,
    ) -> Result<Self> {
        let is_beam = matches!(gold, Gold::Beam { .. });
        let unanswered = |why| Self { checks: Vec::new(), rule: Rule::Unanswered { why, is_beam } };
        let Some(response) = response else { return Ok(unanswered(None)) };
        Ok(match gold {
            Gold::Beam { ability, rubric, .. } if ability == BEAM_EVENT_ORDERING => {
                let lines: Vec<String> = response.split('\n').map(str::to_owned).collect();
                let judged = lines.iter().filter(|line| !is_blank(line)).take(MAX_JUDGED_LINES);
                let checks = judged.map(|line| Prompts::events(rubric, line)).collect();
                Self { checks, rule: Rule::Ordering { events: rubric.clone(), lines } }
            }
            _ if is_blank(response) => unanswered(Some("wrong: the answer is empty")),
            Gold::Beam { rubric, .. } => {
                let checks = [Some(question), None].into_iter().flat_map(|question| {
                    rubric.iter().map(move |item| prompts.item(gold, question, item, response))
                });
                let rule = Rule::Rubric { items: rubric.clone() };
                Self { checks: checks.collect::<Result<_>>()?, rule }
            }
            _ => Self { checks: vec![prompts.whole(gold, question, response)?], rule: Rule::Whole },
        })
    }

    /// `verdicts` has one for each check.
    pub fn grade(&self, verdicts: &[Verdict]) -> Grade {
        match &self.rule {
            Rule::Unanswered { why, is_beam } => {
                Grade { score: 0.0, as_released: is_beam.then_some(0.0), why: why.map(Into::into) }
            }
            Rule::Whole => {
                let Verdict { marks, reason } = &verdicts[0];
                let word = if marks[0] == 1.0 { "right" } else { "wrong" };
                let why = if reason.is_empty() { word.into() } else { format!("{word}: {reason}") };
                Grade { score: marks[0], as_released: None, why: Some(why) }
            }
            Rule::Rubric { items } => grade_rubric(items, verdicts),
            Rule::Ordering { events, lines } => grade_ordering(events, lines, verdicts),
        }
    }
}

fn is_blank(text: &str) -> bool {
    text.trim().is_empty()
}

fn grade_rubric(items: &[String], verdicts: &[Verdict]) -> Grade {
    let (informed, blind) = verdicts.split_at(items.len());
    let points: f64 = informed.iter().map(|verdict| verdict.marks[0]).sum();
    // The released scorer turns each mark into an integer, so a half counts as nothing.
    let released: f64 = blind.iter().map(|verdict| verdict.marks[0].trunc()).sum();
    let mut why = format!("{points} of {} rubric items met", items.len());
    for (item, Verdict { marks, reason }) in items.iter().zip(informed) {
        if marks[0] < 1.0 {
            why += &format!("; {} for {item:?} ({reason})", marks[0]);
        }
    }
    let count = items.len() as f64;
    Grade { score: points / count, as_released: Some(released / count), why: Some(why) }
}

/// Each line becomes the first unused event that it describes.
fn grade_ordering(events: &[String], lines: &[String], verdicts: &[Verdict]) -> Grade {
    let (mut verdicts, mut found) = (verdicts.iter(), Vec::new());
    let aligned = lines.iter().map(|line| {
        let verdict = if is_blank(line) { None } else { verdicts.next() };
        let event = verdict.and_then(|verdict| {
            (0..events.len()).find(|event| verdict.marks[*event] == 1.0 && !found.contains(event))
        });
        found.extend(event);
        event.map_or(line, |event| &events[event]).clone()
    });
    let mut aligned: Vec<String> = aligned.collect();
    // The released scorer takes a blank line for one more event.
    let as_released = Some(event_ordering(events, &aligned).tau_norm);
    aligned.retain(|line| !is_blank(line));
    let order: Vec<usize> = found.iter().map(|event| event + 1).collect();
    let why = format!("{} of {} events found, in the order {order:?}", order.len(), events.len());
    Grade { score: event_ordering(events, &aligned).tau_norm, as_released, why: Some(why) }
}
