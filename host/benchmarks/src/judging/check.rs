//! One question to a judge, and the strict reading of its reply.

use std::sync::LazyLock;

use longarc_models::prompt::{final_object, message, without_thoughts};
use longarc_timeline::model::{ChatRequest, ReplyFormat};
use regex::Regex;
use serde_json::{Map, Value, json};

const MAX_REASON_CHARS: usize = 300;
/// The fields in which our prompts and the official ones ask for the verdict.
const VERDICT_FIELDS: [&str; 4] = ["verdict", "pass", "label", "score"];

/// A verdict that stands by itself: as the reply's first word, or as its last line.
static VERDICT_WORD: LazyLock<Regex> = LazyLock::new(|| {
    let word =
        r#"[*"]*(?:(?:final )?(?:verdict|label)\**:[* ]*)?(yes|no|correct|incorrect|wrong)[*"]*"#;
    let pattern = format!(r"(?i)\A{word}(?:[.,!;]| *[\n–—]| - |\z)|\n{word}[.!*]*\z");
    Regex::new(&pattern).expect("the pattern is valid")
});

#[derive(Clone, Copy, Debug)]
pub(crate) enum Scale {
    PassOrFail,
    /// 0, 0.5 or 1.
    Halves,
    /// A mark of 0 or 1 for each of so many events.
    Events(usize),
}

impl Scale {
    /// The reason comes first, so that the verdict follows from it.
    pub fn schema(self) -> String {
        let (field, schema) = match self {
            Self::PassOrFail => ("verdict", json!({ "type": "string", "enum": ["yes", "no"] })),
            Self::Halves => ("score", json!({ "type": "number", "enum": [0, 0.5, 1] })),
            Self::Events(count) => {
                let number = json!({ "type": "integer", "enum": Vec::from_iter(1..=count) });
                ("events", json!({ "type": "array", "items": number, "maxItems": count }))
            }
        };
        let reason = json!({ "type": "string", "maxLength": MAX_REASON_CHARS });
        let properties = format!(r#""properties":{{"reason":{reason},"{field}":{schema}}}"#);
        let required = format!(r#""required":["reason","{field}"]"#);
        format!(r#"{{"type":"object",{properties},{required},"additionalProperties":false}}"#)
    }
}

pub struct Check {
    pub request: ChatRequest,
    scale: Scale,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    pub marks: Vec<f64>,
    pub reason: String,
}

impl Check {
    /// With one of our prompts, which the endpoint is asked to hold to a schema.
    pub(crate) fn built_in(scale: Scale, system: &str, user: String) -> Self {
        let mut check = Self::foreign(scale, Some(system.trim_end()), user);
        check.request.format = ReplyFormat::JsonSchema(scale.schema());
        check
    }

    /// With someone else's prompt, which says for itself what the reply looks like.
    pub(crate) fn foreign(scale: Scale, system: Option<&str>, user: String) -> Self {
        let system = system.map(|system| message("system", system));
        let messages = system.into_iter().chain([message("user", user)]).collect();
        Self {
            request: ChatRequest { messages, temperature: Some(0.0), ..Default::default() },
            scale,
        }
    }

    pub fn parse(&self, reply: &str) -> Option<Verdict> {
        let object = final_object(reply).unwrap_or_else(|| in_words(without_thoughts(reply)));
        let marks = match self.scale {
            Scale::Events(count) => {
                let mut marks = vec![0.0; count];
                for number in object.get("events")?.as_array()? {
                    *marks.get_mut(usize::try_from(number.as_u64()?).ok()?.checked_sub(1)?)? = 1.0;
                }
                marks
            }
            scale => {
                let mut given = VERDICT_FIELDS.iter().filter_map(|&field| object.get(field));
                let first = mark(given.next()?)?;
                let allowed = first != 0.5 || matches!(scale, Scale::Halves);
                (allowed && given.all(|other| mark(other) == Some(first))).then(|| vec![first])?
            }
        };
        let reason = object.get("reason").and_then(Value::as_str).unwrap_or_default();
        Some(Verdict { marks, reason: reason.trim().chars().take(MAX_REASON_CHARS).collect() })
    }
}

/// The object that a reply in plain words stands for. It has two verdicts if the reply has.
fn in_words(reply: &str) -> Map<String, Value> {
    let word =
        |found: regex::Captures<'_>| found.iter().flatten().last().map(|it| it.as_str().into());
    let words = VERDICT_WORD.captures_iter(reply).filter_map(word);
    let mut object: Map<_, _> = VERDICT_FIELDS.map(str::to_owned).into_iter().zip(words).collect();
    if object.is_empty() || !reply.contains(char::is_whitespace) {
        object.entry("verdict").or_insert(reply.trim_matches(['*', '"', '.', '!']).into());
    } else {
        object.insert("reason".to_owned(), reply.into());
    }
    object
}

fn mark(value: &Value) -> Option<f64> {
    let mark = match value {
        Value::Bool(passed) => f64::from(*passed),
        Value::String(word) => match word.trim().to_lowercase().as_str() {
            "yes" | "true" | "correct" | "pass" => 1.0,
            "no" | "false" | "wrong" | "incorrect" | "fail" => 0.0,
            number => number.parse().ok()?,
        },
        _ => value.as_f64()?,
    };
    [0.0, 0.5, 1.0].into_iter().find(|&known| known == mark)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marks(scale: Scale, reply: &str) -> Option<Vec<f64>> {
        Check::foreign(scale, None, String::new()).parse(reply).map(|verdict| verdict.marks)
    }

    #[test]
    fn reads_plain_verdicts() {
        for (reply, mark) in [
            ("Yes.", 1.0),
            ("**no**\n", 0.0),
            ("Yes. The response contains the correct answer.", 1.0),
            ("**No** — it names the wrong cat, though it says yes.", 0.0),
            ("It gives the same day.\n\nVerdict: **CORRECT**", 1.0),
            ("It has the reference.\n</think>\n\nyes", 1.0),
            ("<think>yes?</think>\nNo", 0.0),
            (r#"{"pass": "false", "reason": "yes"}"#, 0.0),
            ("Same date.\n```json\n{\"label\": \"CORRECT\"}\n```", 1.0),
            (r#"It says {"verdict": "yes"}. {"verdict": "no"}"#, 0.0),
        ] {
            assert_eq!(marks(Scale::PassOrFail, reply), Some(vec![mark]), "{reply}");
        }
        assert_eq!(marks(Scale::Halves, r#"{"score": 0.5}"#), Some(vec![0.5]));
        assert_eq!(marks(Scale::Events(3), r#"{"events": [3, 1]}"#), Some(vec![1.0, 0.0, 1.0]));
    }

    #[test]
    fn anything_doubtful_is_no_verdict() {
        for reply in [
            "",
            "  ",
            "eyes",
            "yes and no",
            "No doubt it is right.",
            "Yes, it names a cat.\nWRONG",
            "The answer is not yes",
            r#"{"reason": "fine", "verdict": "ye"#,
            r#"{"reason": "yes"}"#,
            r#"{"verdict": "yes", "pass": false}"#,
            r#"{"verdict": null}"#,
            r#"{"score": 0.5}"#,
            r#"It says {"verdict": "yes"}, wrongly."#,
        ] {
            assert_eq!(marks(Scale::PassOrFail, reply), None, "{reply}");
        }
        assert_eq!(marks(Scale::Halves, r#"{"score": 0.7}"#), None);
        for reply in [r#"{"events": [0]}"#, r#"{"events": [4]}"#, "yes"] {
            assert_eq!(marks(Scale::Events(3), reply), None, "{reply}");
        }
    }
}
