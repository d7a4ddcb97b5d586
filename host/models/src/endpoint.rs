//! The back end for OpenAI-compatible endpoints.

mod address;
mod dialect;
mod fault;
mod reply;

use std::hash::{BuildHasher, RandomState};
use std::io::Read;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use blake3::Hash;
use parking_lot::Mutex;
use serde_json::json;
use ureq::Agent;

use crate::Unavailable;
use crate::backend::{Backend, Embeddings, Rejection};
use crate::chat::Chat;
use crate::recording::Reply;
use crate::throttle::Throttle;
pub(crate) use address::Address;
use dialect::Dialect;
use fault::Fault;

const MAX_REPLY_BYTES: u64 = 64 << 20;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const MAX_BACKOFF: Duration = Duration::from_secs(8);
const MAX_RETRY_AFTER: Duration = Duration::from_secs(120);
/// How often a request may wait its turn, beyond the retries, while others are getting through.
const MAX_TURNS: u32 = 100;
const MAX_MESSAGE_CHARS: usize = 300;

/// One model at one address.
pub(crate) struct Endpoint {
    model: String,
    address: Address,
    agent: Agent,
    deadline: Duration,
    retries: u32,
    dialect: Mutex<Dialect>,
    successes: AtomicU64,
}

impl Endpoint {
    /// `deadline` is for one try of one request, from connecting to the last byte.
    pub fn new(
        model: &str,
        address: &Address,
        deadline: Duration,
        retries: u32,
        connections: usize,
    ) -> Self {
        let mut config = longarc_common::http::client()
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_global(Some(deadline))
            .max_idle_connections(connections)
            .max_idle_connections_per_host(connections);
        if address.is_loopback() {
            config = config.proxy(None);
        }
        Self {
            model: model.to_owned(),
            address: address.clone(),
            agent: config.build().into(),
            deadline,
            retries,
            dialect: Mutex::default(),
            successes: AtomicU64::new(0),
        }
    }

    fn retrying<T>(
        &self,
        throttle: &Throttle,
        attempt: impl Fn() -> Result<T, Fault>,
    ) -> Result<Result<T, Rejection>, Unavailable> {
        let (mut failures, mut turns) = (0, 0);
        let mut successes = self.successes.load(Relaxed);
        loop {
            let (reason, wait, rate_limited) = match attempt() {
                Ok(reply) => {
                    self.successes.fetch_add(1, Relaxed);
                    return Ok(Ok(reply));
                }
                Err(Fault::Fatal(reason)) => return Err(self.unavailable(&reason, "")),
                Err(Fault::BadRequest(error_body)) => {
                    let message = self.tidy(&error_body.to_string());
                    return match error_body.blame() {
                        Some(error) => Ok(Err(Rejection { error, message })),
                        None => Err(self.unavailable(&message, "")),
                    };
                }
                Err(Fault::Passing { reason, wait, rate_limited }) => (reason, wait, rate_limited),
            };
            let before = std::mem::replace(&mut successes, self.successes.load(Relaxed));
            if rate_limited && successes > before && turns < MAX_TURNS {
                turns += 1;
            } else if failures == self.retries {
                let ending = format!("; gave up after {failures} retries (--model-retries)");
                return Err(self.unavailable(&reason, &ending));
            } else {
                failures += 1;
            }
            let wait = wait.unwrap_or_else(|| backoff(failures + turns));
            if wait > MAX_RETRY_AFTER {
                let ending = format!(
                    "; it asks for a wait of {} s, and the limit is {} s",
                    wait.as_secs(),
                    MAX_RETRY_AFTER.as_secs()
                );
                return Err(self.unavailable(&reason, &ending));
            }
            throttle.pause(wait)?;
        }
    }

    fn post(&self, body: &str) -> Result<Vec<u8>, Fault> {
        let mut request = self.agent.post(self.address.url()).content_type("application/json");
        if let Some((name, value)) = self.address.key_header() {
            request = request.header(name, value);
        }
        let broken = |error| Fault::of_transport(error, self.deadline);
        let (head, body) = request.send(body).map_err(broken)?.into_parts();
        // The limit applies after decompression, which ureq's own does not.
        let mut bytes = Vec::new();
        let read = body.into_reader().take(MAX_REPLY_BYTES + 1).read_to_end(&mut bytes);
        if read.map_err(|error| broken(error.into()))? as u64 > MAX_REPLY_BYTES {
            let limit = MAX_REPLY_BYTES >> 20;
            return Err(Fault::Fatal(format!("the reply is over the limit of {limit} MiB")));
        }
        if head.status.is_success() {
            return Ok(bytes);
        }
        Err(Fault::of_response(head.status.as_u16(), &head.headers, &bytes, &self.address))
    }

    /// One short line without a key in it.
    fn tidy(&self, message: &str) -> String {
        let message = self.address.redact(message);
        let line = message.split_whitespace().collect::<Vec<_>>().join(" ");
        line.chars().take(MAX_MESSAGE_CHARS).collect()
    }

    fn unavailable(&self, reason: &str, ending: &str) -> Unavailable {
        let Self { model, address, .. } = self;
        Unavailable::new(format!("model {model:?} at {address}: {}{ending}", self.tidy(reason)))
    }
}

impl Backend for Endpoint {
    fn chat(&self, chat: &Chat, key: Hash, throttle: &Throttle) -> Result<Reply, Unavailable> {
        let answered = self.retrying(throttle, || {
            loop {
                let mut dialect = *self.dialect.lock();
                let (body, notes) = dialect.translate(chat)?;
                match self.post(&body) {
                    Ok(bytes) => {
                        break Ok(Reply { notes, ..reply::chat(&bytes, key, &self.address)? });
                    }
                    Err(Fault::BadRequest(error_body)) if dialect.learn(&error_body) => {
                        self.dialect.lock().learn(&error_body);
                    }
                    Err(fault) => break Err(fault),
                }
            }
        })?;
        Ok(answered.unwrap_or_else(Reply::from))
    }

    fn embed(
        &self,
        texts: &[&str],
        dimensions: Option<u32>,
        throttle: &Throttle,
    ) -> Result<Result<Embeddings, Rejection>, Unavailable> {
        let mut body = json!({ "model": self.model, "input": texts });
        if let Some(dimensions) = dimensions {
            body["dimensions"] = dimensions.into();
        }
        let body = body.to_string();
        self.retrying(throttle, || reply::embeddings(&self.post(&body)?, texts.len()))
    }
}

/// Doubles from try to try, less up to a quarter, so that requests that failed together part.
fn backoff(tries: u32) -> Duration {
    let factor = 2_u32.saturating_pow(tries.saturating_sub(1));
    let jitter = RandomState::new().hash_one(tries) as f64 / u64::MAX as f64;
    FIRST_BACKOFF.saturating_mul(factor).min(MAX_BACKOFF).mul_f64(1.0 - jitter / 4.0)
}
