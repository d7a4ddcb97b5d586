//! A prompt from `--judge-prompt`, with its slots as the official prompts spell them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use longarc_suites::Benchmark;
use longarc_suites::public::Gold;
use regex::{Captures, Regex};

use super::prompts::is_unanswerable;

const DEFAULT: &str = "default";
const ABSTENTION: &str = "abstention";
const LONGMEMEVAL_TYPES: [&str; 6] = [
    "single-session-user",
    "single-session-assistant",
    "single-session-preference",
    "multi-session",
    "temporal-reasoning",
    "knowledge-update",
];
/// In the order in which bare `{}` stand for them.
const SLOTS: [&str; 3] = ["question", "gold", "response"];

static SLOT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = concat!(
        r"(?<question>\{question\}|<question>)",
        r"|(?<gold>\{gold\}|\{gold_answer\}|\{answer\}|<rubric_item>)",
        r"|(?<response>\{response\}|\{generated_answer\}|<llm_response>)",
        r"|\{\}",
    );
    Regex::new(pattern).expect("the pattern is valid")
});

pub(super) struct Fields<'a> {
    /// None leaves the slot as it is, like BEAM's released scorer.
    pub question: Option<&'a str>,
    pub reference: &'a str,
    /// Already quoted.
    pub response: &'a str,
}

/// By the name in the `[for NAME]` line above each.
pub(super) struct Templates(BTreeMap<String, String>);

impl Templates {
    pub fn has_response_slot(text: &str) -> bool {
        slots(text).contains(&"response")
    }

    pub fn parse(text: &str, benchmark: Benchmark) -> Result<Self> {
        let mut known = vec![DEFAULT, ABSTENTION];
        known.extend(LONGMEMEVAL_TYPES.iter().filter(|_| benchmark == Benchmark::LongMemEval));
        let (mut templates, mut name) = (BTreeMap::<String, String>::new(), DEFAULT);
        for line in text.split_inclusive('\n') {
            match line.trim().strip_prefix("[for ").and_then(|rest| rest.strip_suffix(']')) {
                Some(heading) => {
                    ensure!(
                        known.contains(&heading),
                        "[for {heading}] names no kind of question; use {}",
                        known.join(", ")
                    );
                    let earlier = templates.insert(heading.to_owned(), String::new());
                    ensure!(
                        earlier.is_none_or(|text| text.trim().is_empty()),
                        "there are two prompts for {heading}; remove one"
                    );
                    name = heading;
                }
                None => templates.entry(name.to_owned()).or_default().push_str(line),
            }
        }
        ensure!(
            templates.get(DEFAULT).is_some_and(|text| !text.trim().is_empty()),
            "the judge's prompt needs a [for default] part, for the other questions"
        );
        for (name, template) in &mut templates {
            *template = template.trim().to_owned();
            let slots = slots(template);
            ensure!(
                slots.contains(&"response") && (slots.contains(&"gold") || name == ABSTENTION),
                "the judge's prompt for {name} lacks a slot; mark the places with {{question}}, \
                 {{gold}} and {{response}}"
            );
        }
        Ok(Self(templates))
    }

    /// In one pass, so that a slot's name inside an answer stays text.
    pub fn fill(&self, gold: &Gold, fields: &Fields<'_>) -> Result<String> {
        let kind = match gold {
            _ if is_unanswerable(gold) => ABSTENTION,
            Gold::LongMemEval { question_type, .. } => question_type.name(),
            _ => DEFAULT,
        };
        let template = self.0.get(kind).or(self.0.get(DEFAULT)).context("no default prompt")?;
        let mut slots = slots(template).into_iter();
        let filled = SLOT.replace_all(template, |found: &Captures<'_>| {
            let value = match slots.next() {
                Some("question") => fields.question,
                Some("gold") => Some(fields.reference),
                Some("response") => Some(fields.response),
                _ => None,
            };
            value.unwrap_or(&found[0]).to_owned()
        });
        Ok(filled.into_owned())
    }
}

/// What each match of `SLOT` stands for. Bare braces count only in a prompt without named slots.
fn slots(template: &str) -> Vec<&'static str> {
    let name = |found: Captures<'_>| SLOTS.into_iter().find(|&slot| found.name(slot).is_some());
    let named: Vec<_> = SLOT.captures_iter(template).map(name).collect();
    if named == [None; SLOTS.len()] {
        return SLOTS.to_vec();
    }
    named.into_iter().map(Option::unwrap_or_default).collect()
}

#[cfg(test)]
mod tests {
    use longarc_suites::public::LongMemEvalType;

    use super::*;

    fn fill(text: &str, question_type: LongMemEvalType, abstention: bool) -> String {
        let (answer, evidence, evidence_sessions) = Default::default();
        let gold =
            Gold::LongMemEval { question_type, abstention, answer, evidence, evidence_sessions };
        let fields = Fields { question: Some("Q"), reference: "G", response: "{gold}{}" };
        Templates::parse(text, Benchmark::LongMemEval).unwrap().fill(&gold, &fields).unwrap()
    }

    #[test]
    fn picks_the_part_and_fills_each_slot_once() {
        let text = "{} {} {}\n[for temporal-reasoning]\n<llm_response> <rubric_item> {}\n\n\
                    [for abstention]\n{question} {response}\n";
        assert_eq!(fill(text, LongMemEvalType::MultiSession, false), "Q G {gold}{}");
        assert_eq!(fill(text, LongMemEvalType::TemporalReasoning, false), "{gold}{} G {}");
        assert_eq!(fill(text, LongMemEvalType::TemporalReasoning, true), "Q {gold}{}");
    }

    #[test]
    fn refuses_a_prompt_that_cannot_work() {
        for (text, phrase) in [
            ("Is {gold} right?", "lacks a slot"),
            ("{} {}", "lacks a slot"),
            ("[for abstention]\n{response}", "[for default]"),
            ("{} {} {}\n[for temporal]\n{} {} {}", "names no kind"),
            ("{} {} {}\n[for default]\n{} {} {}", "two prompts"),
        ] {
            let error = Templates::parse(text, Benchmark::LongMemEval).err().unwrap();
            assert!(error.to_string().contains(phrase), "{error}");
        }
    }
}
