//! A prompt from `--judge-prompt`, with its slots as the official prompts spell them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use regex::{Captures, Regex};

use crate::Reference;

const DEFAULT: &str = "default";
const ABSTENTION: &str = "abstention";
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

pub(crate) struct Fields<'a> {
    /// None leaves the slot as it is.
    pub question: Option<&'a str>,
    pub gold: &'a str,
    /// Already quoted.
    pub response: &'a str,
}

/// By the name in the `[for NAME]` line above each.
pub(crate) struct Templates(BTreeMap<String, String>);

pub(crate) struct Template<'a>(&'a str);

impl Templates {
    pub fn has_response_slot(text: &str) -> bool {
        slots(text).contains(&"response")
    }

    /// `kinds` are those of the suite's questions that may have a part of their own.
    pub fn parse(text: &str, kinds: &[&str]) -> Result<Self> {
        let known = [&[DEFAULT, ABSTENTION], kinds].concat();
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

    pub fn part_for(&self, reference: &Reference, kind: Option<&str>) -> Template<'_> {
        let name = if reference.is_unanswerable { Some(ABSTENTION) } else { kind };
        Template(name.and_then(|name| self.0.get(name)).unwrap_or(&self.0[DEFAULT]))
    }
}

impl Template<'_> {
    /// In one pass, so that a slot's name inside an answer stays text.
    pub fn fill(&self, fields: &Fields<'_>) -> String {
        let Self(template) = *self;
        let mut slots = slots(template).into_iter();
        let filled = SLOT.replace_all(template, |found: &Captures<'_>| {
            let value = match slots.next() {
                Some("question") => fields.question,
                Some("gold") => Some(fields.gold),
                Some("response") => Some(fields.response),
                _ => None,
            };
            value.unwrap_or(&found[0]).to_owned()
        });
        filled.into_owned()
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
    use super::*;

    const KINDS: [&str; 2] = ["multi-session", "temporal-reasoning"];

    fn fill(text: &str, kind: &str, is_unanswerable: bool) -> String {
        let reference = Reference { is_unanswerable, ..Reference::plain("") };
        let fields = Fields { question: Some("Q"), gold: "G", response: "{gold}{}" };
        Templates::parse(text, &KINDS).unwrap().part_for(&reference, Some(kind)).fill(&fields)
    }

    #[test]
    fn picks_the_part_and_fills_each_slot_once() {
        let text = "{} {} {}\n[for temporal-reasoning]\n<llm_response> <rubric_item> {}\n\n\
                    [for abstention]\n{question} {response}\n";
        assert_eq!(fill(text, "multi-session", false), "Q G {gold}{}");
        assert_eq!(fill(text, "temporal-reasoning", false), "{gold}{} G {}");
        assert_eq!(fill(text, "temporal-reasoning", true), "Q {gold}{}");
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
            let error = Templates::parse(text, &KINDS).err().unwrap();
            assert!(error.to_string().contains(phrase), "{error}");
        }
    }
}
