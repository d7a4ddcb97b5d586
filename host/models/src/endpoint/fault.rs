//! What a failed request means: try again, stop the run, or tell the adapter.

use std::fmt;
use std::io::ErrorKind;
use std::time::Duration;

use chrono::{DateTime, Utc};
use longarc_timeline::model::ModelError;
use serde_json::Value;
use ureq::http::HeaderMap;

use super::Address;

const QUOTA_KINDS: &[&str] = &[
    "insufficient_quota",
    "credit_balance_exhausted",
    "organization_spend_limit_exceeded",
    "project_spend_limit_exceeded",
    "organization_usage_limit_exceeded",
];
const TOO_LONG_KINDS: &[&str] = &[
    "context_length_exceeded",
    "exceed_context_size_error",
    "max_tokens_per_request",
    "string_above_max_length",
];
const TOO_LONG_PHRASES: &[&str] = &[
    "maximum context length",
    "maximum input length",
    "exceeds the available context size",
    "exceeds the context length",
    "too large to process",
    "prompt is too long",
];
const REFUSED_KINDS: &[&str] = &["content_filter", "content_policy_violation", "invalid_prompt"];
const REFUSED_PHRASES: &[&str] = &["content management policy", "content exists risk"];
/// The parts of a request that an adapter chooses, and the words in which endpoints name them.
const ADAPTERS_PARTS: &[(&str, &[&str])] = &[
    ("schema", &["response_format", "schema", "grammar"]),
    ("tools", &["tools", "tool_choice", "tool_call"]),
    ("max-tokens", &["max_tokens", "max_completion_tokens"]),
    ("temperature", &["temperature"]),
    ("extras", &["top_p", "stop", "seed", "reasoning_effort", "dimensions"]),
    ("messages", &["messages", "role", "roles"]),
    ("texts", &["input"]),
];

pub(super) enum Fault {
    /// It may go away by itself.
    Passing {
        reason: String,
        wait: Option<Duration>,
        rate_limited: bool,
    },
    /// The operator has to do something.
    Fatal(String),
    BadRequest(Box<ErrorBody>),
}

impl Fault {
    pub fn passing(reason: impl Into<String>) -> Self {
        Self::Passing { reason: reason.into(), wait: None, rate_limited: false }
    }

    pub fn of_transport(error: ureq::Error, deadline: Duration) -> Self {
        use ureq::Error::{BadUri, Http, InvalidProxyUrl, Io, Rustls, Timeout, Tls};
        match error {
            Timeout(_) => Self::passing(format!(
                "no whole reply within {} s (--model-timeout)",
                deadline.as_secs_f64()
            )),
            // rustls reports a bad certificate as invalid data.
            Io(error) if error.kind() == ErrorKind::InvalidData => Self::Fatal(error.to_string()),
            Io(error) => Self::passing(error.to_string()),
            BadUri(_) | Http(_) | InvalidProxyUrl | Rustls(_) | Tls(_) => {
                Self::Fatal(error.to_string())
            }
            _ => Self::passing(error.to_string()),
        }
    }

    pub fn of_response(status: u16, headers: &HeaderMap, body: &[u8], address: &Address) -> Self {
        let header = |name| headers.get(name).and_then(|value| value.to_str().ok());
        let error_body = Box::new(ErrorBody::parse(status, body));
        let passing = match header("x-should-retry") {
            Some("true") => true,
            Some("false") => false,
            _ => matches!(status, 408 | 409 | 429 | 500 | 502..),
        };
        match status {
            300..400 => Self::Fatal(format!(
                "HTTP {status}, a redirect, which is not followed; give the final URL"
            )),
            _ if status == 402 || error_body.is(QUOTA_KINDS) => {
                Self::Fatal(format!("the account's quota or credit is spent ({error_body})"))
            }
            // Its message tends to quote a part of the key.
            401 => Self::Fatal(format!("HTTP 401; {}", address.key_advice())),
            404 | 405 => Self::Fatal(format!(
                "check the model's name and the URL, which mostly ends in /v1 ({error_body})"
            )),
            // llama.cpp answers an input that is too long to embed with 500.
            500 if error_body.is_too_long() => Self::BadRequest(error_body),
            _ if passing => Self::Passing {
                reason: error_body.to_string(),
                wait: retry_after(header("retry-after-ms"), header("retry-after"), Utc::now()),
                rate_limited: status == 429,
            },
            400 | 413 | 422 => Self::BadRequest(error_body),
            _ => Self::Fatal(error_body.to_string()),
        }
    }
}

fn retry_after(millis: Option<&str>, after: Option<&str>, now: DateTime<Utc>) -> Option<Duration> {
    let number = |text: Option<&str>, per_second: f64| {
        Duration::try_from_secs_f64(text?.trim().parse::<f64>().ok()? / per_second).ok()
    };
    let date = || (DateTime::parse_from_rfc2822(after?).ok()?.to_utc() - now).to_std().ok();
    number(millis, 1000.0).or_else(|| number(after, 1.0)).or_else(date)
}

/// An error's body, in any of the shapes that servers give it.
pub(super) struct ErrorBody {
    status: u16,
    /// Its `type` and its `code`, which servers use in each other's place.
    kinds: [String; 2],
    pub param: String,
    pub message: String,
}

impl ErrorBody {
    pub fn parse(status: u16, body: &[u8]) -> Self {
        let json: Value = serde_json::from_slice(body).unwrap_or_default();
        let json = json.get(0).unwrap_or(&json);
        let error = json.get("error").unwrap_or(json);
        let field = |name: &str| error[name].as_str().unwrap_or_default().to_owned();
        let message = match error["message"].as_str().or(error.as_str()) {
            Some(message) => message.to_owned(),
            None if json.is_null() => String::from_utf8_lossy(body).into_owned(),
            // Written anew, so that no escape hides a key from redaction.
            None => json.to_string(),
        };
        Self { status, kinds: [field("type"), field("code")], param: field("param"), message }
    }

    pub fn is(&self, kinds: &[&str]) -> bool {
        self.kinds.iter().any(|kind| kinds.contains(&kind.as_str()))
    }

    fn says(&self, phrases: &[&str]) -> bool {
        let message = self.message.to_lowercase();
        phrases.iter().any(|phrase| message.contains(phrase))
    }

    fn is_too_long(&self) -> bool {
        self.status == 413 || self.is(TOO_LONG_KINDS) || self.says(TOO_LONG_PHRASES)
    }

    /// The error for the adapter, if the fault is clearly the request's. Any other, such as an
    /// unknown model, is the operator's and must not turn into a wrong answer. The endpoint's own
    /// words could tell the time, so the adapter never gets them.
    pub fn blame(&self) -> Option<ModelError> {
        if self.is_too_long() {
            return Some(ModelError::TooLong);
        }
        if self.is(REFUSED_KINDS) || self.says(REFUSED_PHRASES) {
            return Some(ModelError::Refused);
        }
        let about = if self.param.is_empty() { &self.message } else { &self.param }.to_lowercase();
        let words: Vec<&str> = about.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        let (part, _) =
            ADAPTERS_PARTS.iter().find(|(_, names)| names.iter().any(|n| words.contains(n)))?;
        Some(ModelError::Invalid(format!("the endpoint rejected the request's {part}")))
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
    use super::*;

    #[test]
    fn reads_every_form_of_retry_after() {
        let now = "2025-03-01T12:00:00Z".parse().unwrap();
        let millis = |ms, after| retry_after(ms, after, now).map(|wait| wait.as_millis());
        assert_eq!(millis(Some("250"), Some("9")), Some(250));
        assert_eq!(millis(Some("soon"), Some("1.5")), Some(1500));
        assert_eq!(millis(None, Some("Sat, 01 Mar 2025 12:00:07 GMT")), Some(7000));
        for useless in ["Sat, 01 Mar 2025 11:00:00 GMT", "-1", "NaN", "inf", ""] {
            assert_eq!(millis(None, Some(useless)), None, "{useless}");
        }
    }
}
