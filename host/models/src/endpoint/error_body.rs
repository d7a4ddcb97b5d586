//! Reading an endpoint's complaint, in any of the shapes and wordings that servers give it.
//!
//! What is not recognised here still costs only its own request, since the endpoint is then tried
//! with plainer ones.

use std::fmt;
use std::sync::LazyLock;
use std::time::Duration;

use longarc_timeline::model::ModelError;
use regex::Regex;
use serde_json::Value;

/// Some servers go on to quote the request, whose words say nothing of the error.
const READ_CHARS: usize = 500;
const QUOTA_KINDS: &[&str] = &[
    "insufficient_quota",
    "credit_balance_exhausted",
    "organization_spend_limit_exceeded",
    "project_spend_limit_exceeded",
    "organization_usage_limit_exceeded",
];
/// The parts of a request that an adapter chooses, and the words in which endpoints name them.
const PARTS: &[(Part, &[&str])] = &[
    (Part::ReasoningState, &["reasoning_content", "reasoning_details", "extra_content"]),
    (Part::Schema, &["response_format", "json_schema", "json_object", "schema", "grammar"]),
    (Part::Tools, &["tools", "tool_choice", "tool_call"]),
    (Part::MaxTokens, &["max_tokens", "max_completion_tokens"]),
    (Part::Temperature, &["temperature"]),
    (Part::Extras, &["top_p", "stop", "seed", "reasoning_effort", "dimensions"]),
    (Part::Messages, &["messages", "role", "roles"]),
    (Part::Texts, &["input"]),
];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Part {
    ReasoningState,
    Schema,
    Tools,
    MaxTokens,
    Temperature,
    Extras,
    Messages,
    Texts,
}

impl Part {
    /// The endpoint's own words could tell the time, so the adapter never gets them.
    pub fn error(self) -> ModelError {
        let name = match self {
            Self::Schema => "schema",
            Self::Tools => "tools",
            Self::MaxTokens => "max-tokens",
            Self::Temperature => "temperature",
            Self::Extras => "extras",
            Self::ReasoningState | Self::Messages => "messages",
            Self::Texts => "texts",
        };
        ModelError::Invalid(format!("the endpoint rejected the request's {name}"))
    }
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

static RATE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\b(rate.?limit|throttl|too many requests|per.?(sec|min|hour|day)|[tr]p[md]\b)")
});
static TIME: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(time.?out|timed|took|deadline)"));
static TOO_BIG: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\btoo (long|large|big|many (\w+ )?tokens)\b"));
static EXCESS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(exceed|overflow|max(imum)?\b|beyond|fit\b|at most|(longer|more|greater|less|fewer) than)",
    )
});
static LENGTH: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(tokens|token (count|limit)|length|context|ctx|characters)\b"));
static LIMIT_AND_REQUEST: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"limit:? (\d+).*?requested:? ~?(\d+)"));
static FILTER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"\b(content.?(filter|polic|management)|usage polic|moderation|flagged|safety\b|guardrail",
        r"|(prohibited|inappropriate|sensitive|unsafe|harmful|disallowed) (content|material|word)",
        r"|content exists risk|data inspection|invalid prompt$)",
    ))
});
static WAIT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?:retry|again|wait|back|reset)[^\d.]{0,24}(?:(\d+)m ?)?",
        r"(\d+(?:\.\d+)?) ?(ms|milli|s\b|sec|m\b|min|h\b|hour)",
    ))
});

pub(super) struct ErrorBody {
    pub status: u16,
    /// Its `type`, `code` and `status`, which servers use in each other's place.
    kinds: [String; 3],
    param: String,
    message: String,
    /// The start of the message, in lower case.
    words: String,
    json: Value,
}

impl ErrorBody {
    pub fn parse(status: u16, body: &[u8]) -> Self {
        match serde_json::from_slice(body) {
            Ok(json) => Self::of_json(status, json),
            Err(_) => Self::of_json(status, String::from_utf8_lossy(body).into()),
        }
    }

    pub fn of_json(status: u16, json: Value) -> Self {
        let outer = json.get(0).unwrap_or(&json);
        let error = outer.get("error").unwrap_or(outer);
        let field = |name: &str| error[name].as_str().unwrap_or_default().to_lowercase();
        // Written anew, so that no escape hides a key from redaction.
        let whole = || outer.to_string();
        let mut message =
            error["message"].as_str().or(error.as_str()).map_or_else(whole, Into::into);
        // A router puts the provider's own words here.
        if let Some(raw) = error["metadata"]["raw"].as_str() {
            message = format!("{message}: {raw}");
        }
        let own_status = error["code"].as_u64().and_then(|code| u16::try_from(code).ok());
        Self {
            status: own_status
                .filter(|it| status == 200 && (400..600).contains(it))
                .unwrap_or(status),
            kinds: ["type", "code", "status"].map(field),
            param: field("param"),
            words: message.chars().take(READ_CHARS).collect::<String>().to_lowercase(),
            message,
            json,
        }
    }

    fn says(&self, test: impl Fn(&str) -> bool) -> bool {
        test(&self.words) || self.kinds.iter().any(|kind| test(&kind.replace('_', " ")))
    }

    pub fn is_out_of_credit(&self) -> bool {
        self.status == 402 || self.kinds.iter().any(|kind| QUOTA_KINDS.contains(&kind.as_str()))
    }

    pub fn is_about_rate(&self) -> bool {
        self.status == 429 || self.says(|text| RATE.is_match(text))
    }

    fn is_too_long(&self) -> bool {
        if self.is_about_rate() {
            // No wait helps a request that is larger than a whole minute's allowance.
            let is_over =
                |found: regex::Captures<'_>| found[2].parse::<u64>().ok() > found[1].parse().ok();
            return LIMIT_AND_REQUEST.captures(&self.words).is_some_and(is_over)
                || ["too large", "too long", "too big"].iter().any(|it| self.words.contains(it));
        }
        let is_about_output = self.names(Part::MaxTokens)
            && !["context", "prompt", "input"].iter().any(|word| self.words.contains(word));
        let is_excess =
            |text: &str| TOO_BIG.is_match(text) || EXCESS.is_match(text) && LENGTH.is_match(text);
        self.status == 413
            || self.says(is_excess) && !is_about_output && !TIME.is_match(&self.words)
    }

    /// The error for the adapter, if it is clear that no other form of the request would do better.
    pub fn verdict(&self) -> Option<ModelError> {
        if self.is_too_long() {
            return Some(ModelError::TooLong);
        }
        let is_filtered = self.says(|text| FILTER.is_match(text)) && !self.is_about_rate();
        is_filtered.then_some(ModelError::Refused)
    }

    pub fn names(&self, part: Part) -> bool {
        let about = if self.param.is_empty() { &self.words } else { &self.param };
        let mut words = about.split(|c: char| !c.is_alphanumeric() && c != '_');
        words.any(|word| PARTS.iter().any(|(it, names)| *it == part && names.contains(&word)))
    }

    /// The error for the adapter, once it is known that the endpoint takes other requests.
    pub fn blame(&self) -> ModelError {
        let named = PARTS.iter().find(|(part, _)| self.names(*part));
        let unnamed = || ModelError::Invalid("the endpoint rejected the request".to_owned());
        named.map_or_else(unnamed, |(part, _)| part.error())
    }

    /// The longest wait that a field or the message asks for.
    pub fn wait(&self) -> Option<Duration> {
        let mut sentences = vec![self.words.clone()];
        retry_fields(&self.json, &mut sentences);
        let seconds = |found: regex::Captures<'_>| {
            let minutes = found.get(1).map_or(Ok(0.0), |it| it.as_str().parse::<f64>()).ok()?;
            let unit = match &found[3] {
                "ms" | "milli" => 0.001,
                "m" | "min" => 60.0,
                "h" | "hour" => 3600.0,
                _ => 1.0,
            };
            Duration::try_from_secs_f64(60.0 * minutes + unit * found[2].parse::<f64>().ok()?).ok()
        };
        let waits = sentences.iter().flat_map(|text| WAIT.captures_iter(text)).filter_map(seconds);
        // A wait that was rounded down to nothing would use up the retries at once.
        waits.max().filter(|wait| !wait.is_zero())
    }
}

/// Each field such as `retryDelay` or `retry_after_ms`, as the sentence that it stands for.
fn retry_fields(json: &Value, sentences: &mut Vec<String>) {
    json.as_array().into_iter().flatten().for_each(|item| retry_fields(item, sentences));
    for (name, value) in json.as_object().into_iter().flatten() {
        let name = name.to_lowercase();
        let unit = if name.ends_with("ms") { "ms" } else { "s" };
        match value {
            Value::Array(_) | Value::Object(_) => retry_fields(value, sentences),
            _ if !name.contains("retry") && !name.contains("wait") => {}
            Value::String(text) => sentences.push(format!("wait {text} {unit}")),
            number => sentences.push(format!("wait {number} {unit}")),
        }
    }
}

impl fmt::Display for ErrorBody {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "HTTP {}", self.status)?;
        if !self.message.trim().is_empty() {
            write!(formatter, ": {}", self.message)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn saying(status: u16, message: &str) -> ErrorBody {
        ErrorBody::of_json(status, json!({ "error": { "message": message } }))
    }

    #[test]
    fn what_only_sounds_like_a_long_prompt_or_a_filter_is_neither() {
        for (status, message) in [
            (500, "context deadline exceeded"),
            (504, "The request took too long"),
            (429, "Rate limit reached on tokens per min: Limit 30000, Used 29500, Requested 900."),
            (429, "This request would exceed your limit of 50,000 input tokens per minute."),
            (429, "Too many tokens, please wait before trying again."),
            (400, "max_tokens is too large: 9999. This model supports at most 4096 tokens."),
            (400, "Unknown name \"safety_settings\": Cannot find field."),
            (400, "at most 100 requests can be in one batch"),
        ] {
            assert_eq!(saying(status, message).verdict(), None, "{message}");
        }
    }

    #[test]
    fn reads_a_wait_from_the_message_or_from_a_field() {
        let millis = |body: ErrorBody| body.wait().map(|wait| wait.as_millis());
        for (message, wait) in [
            ("Please try again in 20ms.", Some(20)),
            ("Please try again in 1m2.5s. Need more tokens?", Some(62_500)),
            ("Please retry after 7 seconds.", Some(7_000)),
            ("Busy. Come back in 2 minutes", Some(120_000)),
            ("Please retry in 0.0s.", None),
            ("Limit of 3 requests in 60s", None),
        ] {
            assert_eq!(millis(saying(429, message)), wait, "{message}");
        }
        for (fields, wait) in [
            (json!([{ "error": { "details": [{ "retryDelay": "55s" }] } }]), 55_000),
            (json!({ "retry_after": 1.5 }), 1_500),
            (json!({ "error": { "retry_after_ms": "250" } }), 250),
        ] {
            assert_eq!(millis(ErrorBody::of_json(429, fields)), Some(wait));
        }
    }
}
