//! What a failed request means: try again, stop the run, or look for the request's own fault.

use std::io::ErrorKind;
use std::time::Duration;

use chrono::{DateTime, Utc};
use ureq::http::HeaderMap;

use super::Address;
use super::error_body::ErrorBody;

pub(super) enum Fault {
    /// It may go away by itself, and nothing was done that could be billed.
    Passing { reason: String, wait: Option<Duration>, rate_limited: bool },
    /// No whole reply came. Another try may do better, but this one may have been billed.
    Broken(String),
    /// The operator has to do something.
    Fatal(String),
    /// The same request would be turned down again.
    Rejected(Box<ErrorBody>),
}

impl Fault {
    pub fn of_transport(error: ureq::Error, deadline: Duration) -> Self {
        use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
        use ureq::Error::{BadUri, Http, InvalidProxyUrl, Io, Rustls, Timeout, Tls};
        let passing = |reason| Self::Passing { reason, wait: None, rate_limited: false };
        match error {
            Timeout(_) => Self::Broken(format!(
                "no whole reply within {} s (--model-timeout)",
                deadline.as_secs_f64()
            )),
            Io(error) => match error.kind() {
                // rustls reports a bad certificate as invalid data.
                ErrorKind::InvalidData => Self::Fatal(format!(
                    "{error}; to trust a private authority, name its file in SSL_CERT_FILE"
                )),
                BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof => {
                    Self::Broken(error.to_string())
                }
                _ => passing(error.to_string()),
            },
            BadUri(_) | Http(_) | InvalidProxyUrl | Rustls(_) | Tls(_) => {
                Self::Fatal(error.to_string())
            }
            _ => passing(error.to_string()),
        }
    }

    pub fn of_error(error_body: ErrorBody, headers: &HeaderMap, address: &Address) -> Self {
        let header = |name| headers.get(name).and_then(|value| value.to_str().ok());
        let status = error_body.status;
        let passing = match header("x-should-retry") {
            Some("true") => true,
            Some("false") => false,
            _ => error_body.is_about_rate() || matches!(status, 200 | 408 | 409 | 500 | 502..),
        };
        match status {
            300..400 => Self::Fatal(format!(
                "HTTP {status}, a redirect, which is not followed; give the final URL"
            )),
            _ if error_body.is_out_of_credit() => {
                Self::Fatal(format!("the account's quota or credit is spent ({error_body})"))
            }
            // Its message tends to quote a part of the key.
            401 => Self::Fatal(format!("HTTP 401; {}", address.key_advice())),
            _ if error_body.verdict().is_some() => Self::Rejected(Box::new(error_body)),
            404 | 405 => Self::Fatal(format!(
                "check the model's name and the URL, which mostly ends in /v1 ({error_body})"
            )),
            _ if passing => Self::Passing {
                reason: error_body.to_string(),
                wait: retry_after(header("retry-after-ms"), header("retry-after"), Utc::now())
                    .or_else(|| error_body.wait()),
                rate_limited: error_body.is_about_rate(),
            },
            400..500 if status != 429 => Self::Rejected(Box::new(error_body)),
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
