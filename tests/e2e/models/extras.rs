//! `extra_body` and `headers` in the models file.

use super::providers::{conversation, sane};
use super::*;
use crate::support::{Outcome, Scratch};

fn run(scratch: &Scratch, endpoint: &Scripted, out: &str, fields: &str, secret: &str) -> Outcome {
    let model = |name: &str| format!("name = '{name}'\nurl = '{}'\n{fields}", endpoint.origin());
    let [chat, embedder, judge] = ["chat", "embed", "judge"].map(model);
    let file =
        format!("[models.default]\n{chat}\n[embedders.default]\n{embedder}\n[[judges]]\n{judge}");
    scratch.write("models.toml", file);
    scratch.write("d.json", conversation(3));
    let args =
        ["run", "rag", "--data", "d.json", "--models", "models.toml", "--limit", "1", "--out", out];
    Outcome::of(scratch.command(args).env("TENANT", secret))
}

fn fields(effort: &str, beta: &str, secret: &str) -> String {
    format!(
        "extra_body = {{ temperature = 1, thinking = {{ effort = '{effort}', api_key = '{secret}-1' }} }}\n\
         headers = {{ X-Beta = '{beta}', X-Api-Key = '{secret}-2', X-Tenant = {{ env = 'TENANT' }} }}"
    )
}

#[test]
fn they_are_sent_and_all_but_secrets_are_part_of_the_key() {
    let (scratch, endpoint) = (Scratch::new(), Scripted::start(sane));
    let paid = |out: &str, effort, beta, secret| {
        let before = endpoint.count();
        run(&scratch, &endpoint, &format!("runs/{out}"), &fields(effort, beta, secret), secret)
            .succeeds();
        endpoint.count() - before
    };
    assert_eq!(paid("first", "low", "a", "made-up-secret"), 4);
    for Request { body, headers, .. } in endpoint.requests() {
        assert_eq!(
            [&body["temperature"], &body["thinking"]["api_key"]],
            [&json!(1), &json!("made-up-secret-1")]
        );
        let sent = ["x-beta", "x-api-key", "x-tenant"].map(|name| headers[name].as_str());
        assert_eq!(sent, ["a", "made-up-secret-2", "made-up-secret"]);
    }
    assert_eq!(paid("secret", "low", "a", "made-up-other"), 0);
    assert_eq!(paid("body", "high", "a", "made-up-secret"), 4);
    assert_eq!(paid("header", "low", "b", "made-up-secret"), 4);
    for (path, content) in [files(&scratch.path("runs")), files(&scratch.path(".state"))].concat() {
        assert!(!String::from_utf8_lossy(&content).contains("made-up"), "{}", path.display());
    }

    drop(endpoint);
    scratch.host(["verify", "runs/first"]).succeeds();
    let explained = scratch.host(["explain", "runs/first", "c-q0", "--json"]).succeeds().json();
    let again = explained["command"].as_str().unwrap().replace("longarc-host run", r#""$@" run"#);
    Outcome::of(&mut scratch.in_shell(&again, &[])).succeeds();
}

#[test]
fn a_secret_that_is_echoed_is_not_shown() {
    let endpoint = Scripted::start(|it| {
        Response::new(404, format!("{:?} {}", it.headers["x-tenant"], it.body["thinking"]))
    });
    let outcome = run(
        &Scratch::new(),
        &endpoint,
        "out",
        &fields("low", "a", "made-up-secret"),
        "made-up-tenant",
    );
    assert!(outcome.stderr.contains("[key]") && !outcome.stderr.contains("made-up"), "{outcome:?}");
}

#[test]
fn what_cannot_work_is_refused_before_any_request() {
    let endpoint = Scripted::start(sane);
    for (fields, phrase) in [
        ("extra_body = { stream = true }", "cannot set `stream`"),
        ("headers = { 'a b' = 'c' }", "cannot set \"a b\""),
        (r#"headers = { a = "b\nc: d" }"#, "line break"),
        ("headers = { a = { env = 'NOT_SET' } }", "NOT_SET is not set"),
        ("headers = { a = 1 }", "a header is a string"),
    ] {
        run(&Scratch::new(), &endpoint, "out", fields, "").is_bad_input(&[phrase]);
    }
    assert_eq!(endpoint.count(), 0);
}
