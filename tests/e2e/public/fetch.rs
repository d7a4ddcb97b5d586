//! `dataset fetch`, against a mirror on loopback.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use super::sample;
use crate::support::{Outcome, Scratch, public_data};

enum Reply {
    Whole(Vec<u8>),
    /// Promises all of the body and sends half.
    BrokenOff(Vec<u8>),
    NotFound,
}

struct Mirror {
    url: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Mirror {
    fn start(reply: impl Fn(&str) -> Reply + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/mirror/", listener.local_addr().unwrap());
        let requests = Arc::<Mutex<Vec<String>>>::default();
        let seen = requests.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().map(Result::unwrap) {
                let lines = BufReader::new(&stream).lines().map(Result::unwrap);
                let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
                let path = head[0].split(' ').nth(1).unwrap().strip_prefix("/mirror/").unwrap();
                seen.lock().unwrap().push(path.to_owned());
                let (status, length, body) = match reply(path) {
                    Reply::Whole(body) => (200, body.len(), body),
                    Reply::BrokenOff(body) => (200, body.len(), body[..body.len() / 2].to_vec()),
                    Reply::NotFound => (404, 0, Vec::new()),
                };
                let head = format!(
                    "HTTP/1.1 {status} -\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n"
                );
                // The client may rightly hang up early.
                let _ = stream.write_all(&[head.into_bytes(), body].concat());
            }
        });
        Self { url, requests }
    }

    fn fetch(&self, scratch: &Scratch, name: &str) -> Outcome {
        let mut command = scratch.command(["dataset", "fetch", name, "--mirror", &self.url]);
        Outcome::of(command.env("NO_PROXY", "127.0.0.1").env("no_proxy", "127.0.0.1"))
    }

    fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

/// A 10M tier whose conversations are all one sample. No hash is pinned for that tier.
fn beam_file(path: &str) -> Reply {
    let (_, file) = path.strip_prefix("beam/chats/10M/").unwrap().split_once('/').unwrap();
    fs::read(format!("{}/{file}", sample("beam/10"))).map_or(Reply::NotFound, Reply::Whole)
}

#[test]
fn a_tier_appears_only_when_whole_and_a_second_attempt_goes_on_from_the_first() {
    let scratch = Scratch::new();
    let failing = Mirror::start(|path| match beam_file(path) {
        Reply::Whole(body) if path.ends_with("/4/chat.json") => Reply::BrokenOff(body),
        reply => reply,
    });
    failing.fetch(&scratch, "beam-10m").is_bad_input(&["10M/4/chat.json", "run the command again"]);
    assert!(!scratch.path("datasets/beam").exists());

    let mirror = Mirror::start(beam_file);
    let outcome = mirror.fetch(&scratch, "beam-10m").succeeds();
    assert_eq!(outcome.stdout, "datasets/beam/chats/10M\n");
    assert!(outcome.stderr.contains("licence: ") && outcome.stderr.contains("no hash is known"));
    assert!(!mirror.requests().contains(&"beam/chats/10M/3/chat.json".into()));
    assert_eq!(fs::read_dir(scratch.path("datasets")).unwrap().count(), 1);
    let run = scratch.run("run", &["recency", "--data", "datasets/beam"]);
    assert_eq!(run["counts"]["scenarios"], 10);

    let requests = mirror.requests().len();
    assert!(mirror.fetch(&scratch, "beam-10m").succeeds().stderr.contains("already here"));
    assert_eq!(mirror.requests().len(), requests);
}

#[test]
fn what_is_not_the_official_file_is_not_kept() {
    let page = || Reply::Whole(b"<html>Sign in</html>".into());
    for (name, mirror, expected) in [
        ("locomo", Mirror::start(move |_| page()), "not the official file"),
        ("locomo", Mirror::start(|_| Reply::Whole(vec![b' '; 4 << 20])), "not the official file"),
        ("locomo", Mirror::start(|_| Reply::NotFound), "404"),
        ("beam-1m", Mirror::start(move |_| page()), "web page"),
    ] {
        let scratch = Scratch::new();
        mirror.fetch(&scratch, name).is_bad_input(&["cannot download", expected]);
        assert_eq!(fs::read_dir(scratch.path("datasets")).map_or(0, Iterator::count), 0);
    }
}

#[test]
fn a_file_that_is_in_the_way_is_left_alone() {
    let scratch = Scratch::new();
    scratch.write("datasets/locomo/locomo10.json", "mine");
    let mirror = Mirror::start(|_| Reply::NotFound);
    mirror.fetch(&scratch, "locomo").is_bad_input(&["is in the way", "--out"]);
    assert_eq!(scratch.read("datasets/locomo/locomo10.json"), "mine");
}

#[test]
#[ignore = "needs LONGARC_DATA"]
fn the_official_files_equal_their_pinned_hashes() {
    let scratch = Scratch::new();
    let mirror = Mirror::start(|path| Reply::Whole(fs::read(public_data(path)).unwrap()));
    for (name, files, licence) in [
        ("locomo", 1, "CC BY-NC 4.0"),
        ("locomo-errata", 1, "CC BY-NC 4.0"),
        ("longmemeval-oracle", 1, "MIT"),
        ("beam-100k", 50, "CC BY-SA 4.0"),
        ("touchstone", 6, "MIT"),
    ] {
        let Outcome { stdout, stderr, .. } = mirror.fetch(&scratch, name).succeeds();
        assert!(stderr.contains(&format!("checked for {files} of {files} files")), "{stderr}");
        assert!(stderr.contains(licence), "{stderr}");
        assert!(scratch.path(stdout.trim()).exists());
    }
}
