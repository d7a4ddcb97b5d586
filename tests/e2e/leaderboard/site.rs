//! A running server, and a client for it.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use scripted_endpoint::Scripted;
use serde_json::Value;
use ureq::http::{HeaderMap, Request};

use super::description;
use crate::support::{Outcome, Scratch, repository};

/// The smallest splits, and neither audits nor baselines to wait for.
pub const SMALL: &str = "scenarios = 15\naudit = false\nbaselines = []\ntiers = []\n";
/// Likewise, with boards of LongArc 2.
pub const SMALL_TIER: &str =
    "scenarios = 15\naudit = false\nbaselines = []\ntiers = ['s']\nhistories = 2\n";
pub const FORM: &str = "multipart/form-data; boundary=test-boundary";
const TIMEOUT: Duration = Duration::from_secs(600);

pub struct Site {
    pub scratch: Scratch,
    pub url: String,
    /// The operations that have been seen to succeed.
    pub exercised: RefCell<BTreeSet<String>>,
    pub description: Value,
    server: Option<Child>,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Reply {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    #[track_caller]
    pub fn json(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text());
        serde_json::from_slice(&self.body).unwrap()
    }

    #[track_caller]
    pub fn refuses(&self, status: u16, phrase: &str) {
        let message = self.json(status)["error"]["message"].to_string();
        assert!(message.contains(phrase), "{phrase:?} is not in: {message}");
    }
}

pub fn baseline(name: &str) -> String {
    repository().join(format!("guest-adapters/baselines/built/{name}.wasm")).display().to_string()
}

pub fn form(fields: &[(&str, &[u8])]) -> Vec<u8> {
    let mut body = Vec::new();
    for (name, value) in fields {
        let file = if *name == "component" { "; filename=\"upload.wasm\"" } else { "" };
        let head = format!("Content-Disposition: form-data; name=\"{name}\"{file}");
        body.extend(
            [b"--test-boundary\r\n", head.as_bytes(), b"\r\n\r\n", value, b"\r\n"].concat(),
        );
    }
    [&body, &b"--test-boundary--\r\n"[..]].concat()
}

pub fn models_file(endpoint: &Scripted, calls: u32) -> String {
    format!(
        "run_budget_calls = {calls}\nmodel_retries = 0\n\
         [models.default]\nname = 'scripted'\nurl = '{}/v1'\n",
        endpoint.origin()
    )
}

pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let children = fs::read_dir(folder).unwrap().map(|child| child.unwrap().path());
    children.flat_map(|it| if it.is_dir() { files_under(&it) } else { vec![it] }).collect()
}

#[track_caller]
pub fn wait_for<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(started.elapsed() < TIMEOUT, "gave up waiting for {what}");
        sleep(Duration::from_millis(40));
    }
}

impl Site {
    pub fn start(settings: &str) -> Self {
        Self::with_files(&[("leaderboard.toml", settings)])
    }

    pub fn with_files(files: &[(&str, &str)]) -> Self {
        let scratch = Scratch::new();
        files.iter().for_each(|(name, text)| scratch.write(&format!("board/{name}"), text));
        let (url, exercised, description, server) = Default::default();
        let mut site = Self { scratch, url, exercised, description, server };
        site.serve("board");
        site.description = site.get("api/v1/openapi.json").json(200);
        site
    }

    /// Kills the server, if one is running, and starts one on `folder`.
    pub fn serve(&mut self, folder: &str) {
        self.serve_through(None, folder);
    }

    /// `launcher` is a command that becomes the server, whose process id this returns.
    pub fn serve_through(&mut self, launcher: Option<&str>, folder: &str) -> u32 {
        self.kill();
        let log = File::options().create(true).append(true).open(self.scratch.path("server.log"));
        let args = ["serve", "--dir", folder, "--listen", "127.0.0.1:0"];
        let mut command = match launcher {
            None => self.scratch.command(args),
            Some(launcher) => self.scratch.in_shell(&format!("exec {launcher} \"$@\""), &args),
        };
        // What a killed server leaves behind then goes with the scratch folder.
        command.env("TMPDIR", self.scratch.path(""));
        let command = command.stdout(Stdio::piped()).stderr(log.unwrap());
        let stdout = self.server.insert(command.spawn().unwrap()).stdout.take().unwrap();
        let line = BufReader::new(stdout).lines().next();
        let line = line.unwrap_or_else(|| panic!("the server ended: {}", self.log())).unwrap();
        self.url = line.strip_prefix("Listening on ").unwrap().to_owned();
        self.server.as_ref().unwrap().id()
    }

    pub fn kill(&mut self) {
        if let Some(mut server) = self.server.take() {
            server.kill().unwrap();
            server.wait().unwrap();
        }
    }

    /// Sends SIGTERM, and returns the exit code.
    pub fn stop(&mut self) -> Option<i32> {
        let mut server = self.server.take().unwrap();
        let mut kill = std::process::Command::new("sh");
        Outcome::of(kill.args(["-c", &format!("kill {}", server.id())])).succeeds();
        server.wait().unwrap().code()
    }

    pub fn log(&self) -> String {
        self.scratch.read("server.log")
    }

    pub fn admin(&self, args: &[&str]) -> Outcome {
        self.scratch.host([&["admin"], args, &["--dir", "board"]].concat())
    }

    pub fn token(&self, name: &str) -> String {
        self.admin(&["token", "issue", name]).succeeds().stdout.trim().to_owned()
    }

    /// Runs the `submit` command.
    pub fn submit(&self, token: &str, args: &[&str]) -> Outcome {
        let mut command = self.scratch.command([&["submit", "--to", &self.url], args].concat());
        Outcome::of(command.env("LONGARC_TOKEN", token))
    }

    pub fn enqueue(&self, token: &str, args: &[&str]) -> u64 {
        let outcome = self.submit(token, &[args, &["--no-wait", "--json"]].concat());
        outcome.succeeds().json()["id"].as_u64().unwrap()
    }

    pub fn entry(&self, id: u64) -> Value {
        self.get(&format!("api/v1/entries/{id}")).json(200)
    }

    pub fn finished(&self, id: u64) -> Value {
        wait_for("an entry to finish", || {
            Some(self.entry(id)).filter(|it| it["progress"].is_null())
        })
    }

    #[track_caller]
    pub fn scored(&self, id: u64) -> Value {
        let entry = self.finished(id);
        assert_eq!(entry["state"], "scored", "{entry}\n{}", self.log());
        entry
    }

    pub fn ranking(&self, season: u32, board: &str) -> Value {
        self.get(&format!("api/v1/seasons/{season}/boards/{board}")).json(200)
    }

    pub fn get(&self, address: &str) -> Reply {
        self.call("GET", address, None, None)
    }

    /// Saves the `wanted` files of an entry or a season.
    pub fn download(&self, owner: &Value, wanted: impl Fn(&str) -> bool, folder: &str) {
        let files = owner["files"].as_array().unwrap().iter().map(|file| file.as_str().unwrap());
        for file in files.filter(|file| wanted(file)) {
            let reply = self.get(file);
            assert_eq!(reply.status, 200, "{file}");
            self.scratch
                .write(&format!("{folder}/{}", file.rsplit('/').next().unwrap()), reply.body);
        }
    }

    pub fn upload(&self, token: Option<&str>, fields: &[(&str, &[u8])]) -> Reply {
        self.call("POST", "api/v1/entries", token, Some((FORM, &form(fields))))
    }

    /// `body` comes with its media type.
    pub fn call(
        &self,
        method: &str,
        address: &str,
        token: Option<&str>,
        body: Option<(&str, &[u8])>,
    ) -> Reply {
        let mut request = Request::builder().method(method).uri(format!("{}/{address}", self.url));
        if let Some(token) = token {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
        let agent = ureq::Agent::from(config.max_redirects(0).build());
        let response = match body {
            Some((kind, body)) => {
                agent.run(request.header("Content-Type", kind).body(body).unwrap())
            }
            None => agent.run(request.body(()).unwrap()),
        };
        let (head, mut body) = response.unwrap().into_parts();
        let body = body.with_config().limit(u64::MAX).read_to_vec().unwrap();
        let reply = Reply { status: head.status.as_u16(), headers: head.headers, body };
        if address.starts_with("api/") && !self.description.is_null() {
            let operation = description::check(&self.description, method, address, &reply);
            self.exercised.borrow_mut().extend(operation.filter(|_| reply.status < 300));
        }
        reply
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.kill();
    }
}
