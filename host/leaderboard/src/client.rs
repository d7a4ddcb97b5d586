//! The submitter's side of the API.

use std::io::Read;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use longarc_runtime::HostFault;
use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::http::Response;
use ureq::unversioned::multipart::{Form, Part};
use ureq::{Agent, Body, SendBody};
use url::{Host, Url};

use crate::public_view::API;
use crate::{EntryDetail, submission};

const TIMEOUT: Duration = Duration::from_secs(60);
/// How long a server may be away, as for a restart, before the wait is given up.
const MAX_ABSENCE: Duration = Duration::from_secs(120);
const FIRST_POLL: Duration = Duration::from_millis(200);
const SLOWEST_POLL: Duration = Duration::from_secs(2);
const MAX_REPLY_BYTES: u64 = 4 << 20;

pub struct Client {
    agent: Agent,
    /// Ends in a slash.
    root: String,
    authorization: String,
}

pub struct Upload<'a> {
    pub component: &'a [u8],
    pub board: &'a str,
    pub name: &'a str,
    pub options: &'a [(String, String)],
    pub share_component: bool,
}

impl Client {
    /// Errors never repeat `address`, in which someone may have put a secret.
    pub fn new(address: &str, token: &str, allow_http: bool) -> Result<Self> {
        let url = Url::parse(address).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
        let url = url.context("cannot read --to; write it like https://leaderboard.example")?;
        ensure!(
            url.username().is_empty() && url.password().is_none() && url.query().is_none(),
            "--to takes the leaderboard's plain address; a token goes in LONGARC_TOKEN or a file"
        );
        let is_loopback = match url.host() {
            Some(Host::Domain(name)) => name == "localhost",
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            None => false,
        };
        ensure!(
            url.scheme() == "https" || is_loopback || allow_http,
            "your token would travel unencrypted; use https://, or add --allow-http"
        );
        let token = token.trim();
        ensure!(
            !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic()),
            "the token must be one word, as the operator gave it to you"
        );
        let config = longarc_common::http::client(url.as_str())?;
        let config = if is_loopback { config.proxy(None) } else { config };
        let config = config
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_connect(Some(TIMEOUT))
            .timeout_recv_response(Some(TIMEOUT))
            .timeout_recv_body(Some(TIMEOUT));
        Ok(Self {
            agent: config.build().into(),
            root: format!(
                "{}{}/",
                url.origin().ascii_serialization(),
                url.path().trim_end_matches('/')
            ),
            authorization: format!("Bearer {token}"),
        })
    }

    pub fn page_of(&self, entry: u32) -> String {
        format!("{}entries/{entry}", self.root)
    }

    /// Returns the entry, and whether it is new. `on_sent` hears of the bytes as they go.
    pub fn submit(
        &self,
        upload: &Upload<'_>,
        on_sent: impl FnMut(usize),
    ) -> Result<(EntryDetail, bool)> {
        // Asking first spares an upload that would be refused, and shows the token only to a
        // leaderboard.
        let overview: Value = self.parse(self.agent.get(self.address("leaderboard")).call())?;
        let limit =
            |name| overview["limits"][name].as_u64().with_context(|| self.not_a_leaderboard());
        let (max_bytes, max_seconds) = (limit("upload_bytes")?, limit("upload_seconds")?);
        ensure!(upload.component.len() as u64 <= max_bytes, submission::too_large(max_bytes));
        let asking = self.agent.get(self.address("submitter"));
        self.parse::<Value>(asking.header("Authorization", &self.authorization).call())?;

        let fields = upload.fields();
        let form = fields.iter().fold(Form::new(), |form, (name, value)| form.text(name, value));
        let form = form.part("component", Part::bytes(upload.component).file_name("adapter.wasm"));
        let content_type = format!("multipart/form-data; boundary={}", form.boundary());
        let length = form.content_length().context("the form has no length")?;
        let mut body = Counted(form, on_sent);

        let request = self.agent.post(self.address("entries")).config();
        let response = (request.timeout_send_body(Some(Duration::from_secs(max_seconds))).build())
            .header("Authorization", &self.authorization)
            .header("Content-Type", content_type)
            .header("Content-Length", length)
            .send(SendBody::from_reader(&mut body));
        let is_new = response.as_ref().is_ok_and(|response| response.status() == 201);
        Ok((self.parse(response)?, is_new))
    }

    /// Follows an entry until it is neither queued nor running.
    pub fn wait(
        &self,
        mut detail: EntryDetail,
        mut on_news: impl FnMut(&EntryDetail),
    ) -> Result<EntryDetail> {
        let address = self.address(&format!("entries/{}", detail.entry.id));
        let (mut pause, mut last_heard) = (FIRST_POLL, Instant::now());
        while detail.entry.state.is_pending() {
            on_news(&detail);
            thread::sleep(pause);
            pause = pause.mul_f64(1.1).min(SLOWEST_POLL);
            match self.parse(self.agent.get(&address).call()) {
                Ok(news) => (detail, last_heard) = (news, Instant::now()),
                Err(error) if error.is::<HostFault>() && last_heard.elapsed() < MAX_ABSENCE => {}
                Err(error) => {
                    return Err(error.context(format!("entry {} is still queued", detail.entry.id)));
                }
            }
        }
        Ok(detail)
    }

    fn address(&self, path: &str) -> String {
        format!("{}{API}/{path}", self.root)
    }

    fn not_a_leaderboard(&self) -> String {
        format!("{} does not answer as a leaderboard does; check --to", self.root)
    }

    /// Submitting again is always safe, so trouble on the way counts as resumable.
    fn parse<T: DeserializeOwned>(
        &self,
        response: Result<Response<Body>, ureq::Error>,
    ) -> Result<T> {
        let away = |cause: String| {
            anyhow!(HostFault::new(format!(
                "cannot reach {} ({cause}); check --to, or try again",
                self.root
            )))
        };
        let mut response = response.map_err(|error| away(error.to_string()))?;
        let status = response.status();
        if status.is_server_error() {
            return Err(away(status.to_string()));
        }
        ensure!(
            !status.is_redirection(),
            "{} redirects elsewhere; give --to the final address",
            self.root
        );
        let body = response.body_mut().with_config().limit(MAX_REPLY_BYTES).read_to_vec();
        let body = body.map_err(|error| away(error.to_string()))?;
        if status.is_success() {
            return serde_json::from_slice(&body).map_err(|_| anyhow!(self.not_a_leaderboard()));
        }
        let failure: Value = serde_json::from_slice(&body).unwrap_or_default();
        match failure["error"]["message"].as_str() {
            Some(message) => bail!("{}", message.replace('\n', " ")),
            None if status == 413 => {
                bail!("a proxy before the leaderboard refuses a file this large; tell the operator")
            }
            None => bail!("{} (it said {status})", self.not_a_leaderboard()),
        }
    }
}

impl Upload<'_> {
    fn fields(&self) -> Vec<(&'static str, String)> {
        let options = self.options.iter().map(|(key, value)| ("option", format!("{key}={value}")));
        let share = ("share_component", self.share_component.to_string());
        [("board", self.board.into()), ("name", self.name.into()), share]
            .into_iter()
            .chain(options)
            .collect()
    }
}

struct Counted<R, F>(R, F);

impl<R: Read, F: FnMut(usize)> Read for Counted<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.0.read(buffer).inspect(|&count| (self.1)(count))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Making a client sends nothing.
    #[test]
    fn a_token_goes_over_plain_http_only_to_loopback() {
        let is_allowed = |address, allow_http| Client::new(address, "token", allow_http).is_ok();
        for safe in
            ["http://127.0.0.1:1", "http://localhost/x", "http://[::1]", "https://a.example"]
        {
            assert!(is_allowed(safe, false), "{safe}");
        }
        for exposed in ["http://a.example", "http://127.0.0.1.example", "http://localhost.example"]
        {
            assert!(!is_allowed(exposed, false) && is_allowed(exposed, true), "{exposed}");
        }
        for never in ["https://me:secret@a.example", "https://a.example/?token=x", "a.example:80"] {
            assert!(!is_allowed(never, true), "{never}");
        }
    }
}
