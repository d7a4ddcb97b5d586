use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::json;

use super::site::{FORM, SMALL, Site, baseline, files_under, form, wait_for};
use crate::support::{Outcome, Scratch, guest};

#[test]
fn a_new_leaderboard_needs_no_set_up() {
    let mut site = Site::with_files(&[]);
    wait_for("the first step", || site.log().contains("admin token issue NAME").then_some(()));
    for (board, baselines) in
        [("structured", 5), ("text", 3), ("longarc-2-s", 3), ("longarc-2-m", 3)]
    {
        let ranking = site.ranking(1, board);
        let scored = ranking["entries"].as_array().unwrap().len() as u64;
        assert_eq!(scored + ranking["pending"].as_u64().unwrap(), baselines);
    }
    let season = site.get("api/v1/seasons/1").json(200);
    assert_eq!((&season["scenarios"], &season["seed"]), (&json!(120), &json!(null)));
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let mode = |name| fs::metadata(site.scratch.path(name)).unwrap().permissions().mode();
        assert_eq!(["board/leaderboard.sqlite", "board/seasons"].map(|it| mode(it) & 0o77), [0, 0]);
    }

    let second = site.scratch.host(["serve", "--dir", "board", "--listen", "127.0.0.1:0"]);
    second.is_bad_input(&["another server is using board"]);
    assert_eq!(site.stop(), Some(0));
    site.serve("board");
    assert_eq!(site.get("api/v1/seasons/1").json(200), season);
    site.get("api/v1/entries/15").refuses(404, "no entry 15");
    let limits = site.get("api/v1/leaderboard").json(200)["limits"].take();
    assert_eq!(limits["upload_bytes"], longarc_sandbox::MAX_COMPONENT_BYTES);
}

#[test]
fn mistakes_in_the_operators_files_are_named() {
    let scratch = Scratch::new();
    let serve = || scratch.host(["serve", "--dir", "board", "--listen", "127.0.0.1:0"]);
    scratch.host(["admin", "token", "list"]).is_bad_input(&["holds no leaderboard", "--dir"]);
    scratch.write("board/models.toml", "[models.default]\nname = 'm'");
    serve().is_bad_input(&["models.toml", "without limit", "run_budget_tokens"]);
    scratch
        .write("board/leaderboard.toml", "\u{feff}title = 'Ours'\r\nphrasings = 'gone.toml'\r\n");
    serve().is_bad_input(&["gone.toml"]);
    assert!(!scratch.path("board/leaderboard.sqlite").exists());
}

#[test]
fn only_a_valid_token_submits() {
    let site = Site::start(SMALL);
    let (token, component) = (site.token("ada"), fs::read(baseline("lww")).unwrap());
    let fields = [("component", &component[..])];
    site.upload(None, &fields).refuses(401, "a token is needed");
    site.upload(Some("longarc_wrong"), &fields).refuses(401, "not known");
    site.upload(None, &[fields[0], ("token", token.as_bytes())]).refuses(401, "a token is needed");
    let in_url = format!("api/v1/entries?token={token}");
    site.call("POST", &in_url, None, Some((FORM, &form(&fields)))).refuses(401, "token is needed");
    site.submit("longarc_wrong", &["lww"]).is_bad_input(&["not known"]);
    Outcome::of(
        site.scratch.command(["submit", "lww", "--to", &site.url]).env_remove("LONGARC_TOKEN"),
    )
    .is_bad_input(&["LONGARC_TOKEN", "--token-file"]);
    site.get("api/v1/entries/1").refuses(404, "no entry");

    site.upload(None, &[("token", token.as_bytes()), fields[0]]).json(201);
    site.scratch.write("token.txt", format!("\u{feff}{token}\r\n"));
    site.submit("", &["lww", "--token-file", "token.txt", "--no-wait"]).succeeds();

    site.admin(&["token", "revoke", "Ada"]).succeeds();
    site.upload(Some(&token), &fields).refuses(401, "revoked");
    site.call("DELETE", "api/v1/entries/1", Some(&token), None).refuses(401, "revoked");
    assert!(site.admin(&["token", "list", "--json"]).json()[0]["revoked_at"].is_string());
    site.admin(&["token", "issue", "LongArc-Host"]).is_bad_input(&["kept for the baselines"]);

    let secret = token.strip_prefix("longarc_").unwrap();
    for file in ["board/leaderboard.sqlite", "board/leaderboard.sqlite-wal", "server.log"] {
        let bytes = fs::read(site.scratch.path(file)).unwrap();
        assert!(!String::from_utf8_lossy(&bytes).contains(secret), "{file} holds the token");
    }
}

/// Starts a chunked upload that never ends, and returns the server's response.
fn unfinished_upload(site: &Site, token: &str, start: &[u8]) -> String {
    let mut stream = TcpStream::connect(site.url.strip_prefix("http://").unwrap()).unwrap();
    let head = format!(
        "POST /api/v1/entries HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer {token}\r\n\
         Content-Type: {FORM}\r\nTransfer-Encoding: chunked\r\n\r\n{:x}\r\n",
        start.len() + 1
    );
    stream.write_all(&[head.as_bytes(), start].concat()).unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).unwrap();
    response
}

#[test]
fn a_bad_upload_is_refused_and_leaves_nothing() {
    let site = Site::start(&format!("{SMALL}upload_mib = 1\nupload_seconds = 4"));
    let (token, component) = (site.token("ada"), fs::read(baseline("bm25")).unwrap());
    let send = |fields: &[(&str, &[u8])]| site.upload(Some(&token), fields);
    let with = |name, value: &str| send(&[(name, value.as_bytes()), ("component", &component)]);

    send(&[("component", &vec![0; 1 << 20])]).refuses(400, "not a WebAssembly component");
    send(&[("component", &vec![0; (1 << 20) + 1])]).refuses(413, "1 MiB (upload_mib)");
    send(&[("component", &vec![0; 20 << 20])]).refuses(413, "1 MiB (upload_mib)");
    send(&[("component", &component[..component.len() / 2])]).refuses(400, "cut short");
    send(&[("name", b"no file")]).refuses(400, "has no file");
    with("name", &"x".repeat(600 << 10)).refuses(413, "MAX_FORM_BYTES");
    with("name", &"x".repeat(61)).refuses(400, "MAX_NAME_CHARACTERS");
    with("name", "\u{1b}[2J").refuses(400, "U+001B");
    with("board", "text-model").refuses(400, "choose from structured, text");
    with("options", "top-k=1\r\ntop-k=2").refuses(400, "given twice");
    with("track", "text").refuses(400, "unknown");
    site.call("POST", "api/v1/entries", Some(&token), Some(("application/wasm", &component)))
        .refuses(400, "multipart/form-data");

    let endless = form(&[("component", &vec![0; 3 << 20])]);
    assert!(unfinished_upload(&site, &token, &endless[..2 << 20]).starts_with("HTTP/1.1 413"));
    assert!(unfinished_upload(&site, &token, &vec![b'x'; 1 << 20]).starts_with("HTTP/1.1 413"));
    let stalled = unfinished_upload(&site, &token, &endless[..1_000]);
    assert!(stalled.starts_with("HTTP/1.1 408") && stalled.contains("upload_seconds"), "{stalled}");

    let padding = [&[0, 0x80, 0x80, 0x40][..], &vec![0; 1 << 20]].concat();
    site.scratch.write("large.wasm", [component, padding].concat());
    site.submit(&token, &["large.wasm"]).is_bad_input(&["1 MiB (upload_mib)"]);

    for folder in ["board/uploads", "board/components"] {
        assert_eq!(files_under(&site.scratch.path(folder)).len(), 0, "{folder}");
    }
    let submitter = site.call("GET", "api/v1/submitter", Some(&token), None).json(200);
    assert_eq!(submitter, json!({ "name": "ada", "submissions_left": 5 }));
}

#[test]
fn the_same_bytes_are_one_entry_which_stays_its_owners() {
    let site = Site::start(&format!("{SMALL}submissions_per_day = 2"));
    let (ada, eve) = (site.token("ada"), site.token("eve"));
    let id = site.enqueue(&ada, &["recency", "--name", "mine"]);
    let home = format!("api/v1/entries/{id}");

    let again = site.submit(&eve, &["recency", "--name", "stolen", "--share-component"]).succeeds();
    assert!(again.stderr.contains("are entry 1 already"), "{again:?}");
    let sharing = Some(("application/json", &br#"{"share_component": true}"#[..]));
    site.call("PATCH", &home, Some(&eve), sharing).refuses(403, "another submitter's");
    site.call("DELETE", &home, Some(&eve), None).refuses(403, "another submitter's");
    let entry = site.scored(id);
    assert_eq!([&entry["name"], &entry["submitter"]], ["mine", "ada"]);
    for file in ["adapter.wasm", "runs/public/adapter.wasm", "runs/public/..%2F..%2Fadapter.wasm"] {
        assert!([403, 404].contains(&site.get(&format!("{home}/{file}")).status), "{file}");
    }
    site.call("PATCH", &home, Some(&ada), sharing).json(200);
    assert_eq!(
        site.get(&format!("{home}/adapter.wasm")).body,
        fs::read(baseline("recency")).unwrap()
    );

    assert!(site.get("").text().contains("<bdi>mine"));
    assert_eq!(site.call("DELETE", &home, Some(&ada), None).json(200)["files"], json!([]));
    assert!(!site.get("").text().contains("<bdi>mine"));
    site.get(&format!("{home}/runs/public/report.html")).refuses(404, "no such file");

    // Neither withdrawing nor a new token gives a submission back.
    let second = site.enqueue(&ada, &["recency"]);
    assert_ne!(second, id);
    site.admin(&["withdraw", &second.to_string()]).succeeds();
    site.submit(&site.token("ADA"), &["recency"]).is_bad_input(&["the limit is 2 in 24 hours"]);
    let other_options = site.enqueue(&eve, &["recency", "--option", "top-k=3"]);
    assert_ne!(site.enqueue(&eve, &["recency"]), other_options);
}

#[test]
fn a_memoriser_is_flagged_and_ranks_by_its_hidden_score() {
    // Splits of the full size, so that no seed brings the two entries close.
    let mut site = Site::start("audit = false\ntiers = []\nbaselines = ['lww']");
    let honest = site.scored(1);
    site.scratch.write("board/leaderboard.toml", "baselines = []\ntiers = []");
    site.serve("board");
    let outcome = site.submit(&site.token("ada"), &[&guest("memoriser")]).succeeds();
    for phrase in ["memoriser is ranked 2", "The audit found: baked-in answers"] {
        assert!(outcome.stdout.contains(phrase), "{outcome:?}");
    }

    let memoriser = site.entry(2);
    assert!(memoriser["public"]["accuracy"].as_f64() > honest["public"]["accuracy"].as_f64());
    assert_eq!([&memoriser["audit"]["baked_in_answers"], &honest["violation"]], [true, true]);
    assert!(site.get("entries/2").text().contains(r#"<span class="badge warn">memoriser</span>"#));
    assert!(site.get("entries/2/audit").text().contains("did not pass its audit"));
    assert!(site.get("entries/2/badge.svg").text().contains("flagged"));
}
