//! Sending one request to one address, and sending it again while its fault may pass.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use ureq::Agent;

use super::Address;
use super::error_body::ErrorBody;
use super::fault::Fault;
use crate::budget::{Charge, RequestSize};
use crate::call::Call;
use crate::{EndpointConfig, Tokens, Unavailable};

const MAX_REPLY_BYTES: u64 = 64 << 20;
/// Few, since each is an open file, and a busy run uses a connection again at once.
const MAX_IDLE_CONNECTIONS: usize = 32;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const MAX_BACKOFF: Duration = Duration::from_secs(8);
const MAX_RETRY_AFTER: Duration = Duration::from_secs(120);
/// How often a request may wait its turn, beyond the retries, while others are getting through.
const MAX_TURNS: u32 = 100;
const MAX_MESSAGE_CHARS: usize = 300;

pub(super) struct Connection {
    pub model: String,
    pub address: Address,
    agent: Agent,
    deadline: Duration,
    retries: u32,
    successes: AtomicU64,
}

impl Connection {
    pub fn new(model: &str, address: &Address, config: &EndpointConfig) -> io::Result<Self> {
        let EndpointConfig { deadline, retries, .. } = *config;
        let mut agent = longarc_common::http::client(address.url())?
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_global(Some(deadline))
            .max_idle_connections(MAX_IDLE_CONNECTIONS)
            .max_idle_connections_per_host(MAX_IDLE_CONNECTIONS);
        if address.is_loopback() {
            agent = agent.proxy(None);
        }
        Ok(Self {
            model: model.to_owned(),
            address: address.clone(),
            agent: agent.build().into(),
            deadline,
            retries,
            successes: AtomicU64::new(0),
        })
    }

    /// What `read` makes of the reply, or the endpoint's reason for rejecting `body`.
    pub fn send<T>(
        &self,
        call: &mut Call<'_>,
        (body, size): (&str, RequestSize),
        read: impl Fn(&[u8]) -> Result<(T, Option<Tokens>), Fault>,
    ) -> Result<Result<T, Box<ErrorBody>>, Unavailable> {
        let attempt = || match self.post(body).and_then(|bytes| read(&bytes)) {
            Ok((reply, tokens)) => (Ok(reply), tokens.map_or(Charge::Unknown, Charge::Reported)),
            Err(fault @ Fault::Broken(_)) => (Err(fault), Charge::Unknown),
            Err(fault) => (Err(fault), Charge::Nothing),
        };
        let (mut failures, mut turns) = (0, 0);
        let mut successes = self.successes.load(Relaxed);
        loop {
            let (reason, wait, rate_limited) = match call.attempt(size, attempt)? {
                Ok(reply) => {
                    self.successes.fetch_add(1, Relaxed);
                    return Ok(Ok(reply));
                }
                Err(Fault::Fatal(reason)) => return Err(self.unavailable(&reason, "")),
                Err(Fault::Rejected(error_body)) => return Ok(Err(error_body)),
                Err(Fault::Broken(reason)) => (reason, None, false),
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
            call.pause(wait)?;
        }
    }

    fn post(&self, body: &str) -> Result<Vec<u8>, Fault> {
        let mut request = self.agent.post(self.address.url()).content_type("application/json");
        for (name, value) in self.address.headers() {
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
        let error_body = ErrorBody::parse(head.status.as_u16(), &bytes);
        Err(Fault::of_error(error_body, &head.headers, &self.address))
    }

    /// One short line without a key in it.
    pub fn tidy(&self, message: &str) -> String {
        let message = self.address.redact(message);
        let line = message.split_whitespace().collect::<Vec<_>>().join(" ");
        line.chars().take(MAX_MESSAGE_CHARS).collect()
    }

    pub fn unavailable(&self, reason: &str, ending: &str) -> Unavailable {
        let Self { model, address, .. } = self;
        Unavailable::new(format!("model {model:?} at {address}: {}{ending}", self.tidy(reason)))
    }
}

/// Doubles from try to try, less up to a quarter, so that requests that failed together part.
fn backoff(tries: u32) -> Duration {
    let factor = 2_u32.saturating_pow(tries.saturating_sub(1));
    let jitter = RandomState::new().hash_one(tries) as f64 / u64::MAX as f64;
    FIRST_BACKOFF.saturating_mul(factor).min(MAX_BACKOFF).mul_f64(1.0 - jitter / 4.0)
}
