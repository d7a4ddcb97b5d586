//! The model flags and their TOML file.

use super::*;
use crate::support::{Outcome, Scratch};

#[test]
fn a_file_does_what_flags_do_and_each_key_goes_to_its_own_host() {
    let chat = Scripted::start(|request| match request.model() {
        "j" => verdict(true),
        _ => Response::text("Pixel"),
    });
    let embedder = Scripted::start(Response::embeddings);
    let (scratch, data) = (Scratch::new(), sample("locomo.json"));
    let file = format!(
        "\u{feff}format = 1\r\nin_flight = 1\r\n\
         [models.fast]\r\nurl = '{0}/openai/deployments/d?api-version=1'\r\nname = 'm'\r\n\
         key_env = 'CHAT_KEY'\r\n\
         [embedders.default]\r\nurl = '{1}/v1/'\r\nname = 'e'\r\n\
         [[judges]]\r\nurl = '{0}/v1'\r\nname = 'j'\r\n\
         [prices]\r\nm = {{ input = 1, output = 2.5 }}\r\ne = {{ input = 0 }}\r\nj = {{ input = 9 }}",
        chat.origin(),
        embedder.origin()
    );
    scratch.write("models.toml", file);
    let args = ["rag", "--data", &data, "--price", "j=2,10"];
    let mut command =
        scratch.command([&["run", "--json", "--models", "models.toml"], &args[..]].concat());
    command
        .args(["--out", "file"])
        .env("CHAT_KEY", "made-up-key")
        .env("OPENAI_API_KEY", "not-for-loopback");
    let from_file = Outcome::of(&mut command).succeeds().json();

    let first = &chat.requests()[0];
    assert_eq!(first.target, "/openai/deployments/d/chat/completions?api-version=1");
    assert_eq!(first.headers["api-key"], "made-up-key");
    let others = [embedder.requests(), vec![chat.requests().pop().unwrap()]].concat();
    assert!(
        !format!("{others:?}").contains("made-up") && !format!("{others:?}").contains("not-for")
    );
    assert_eq!(from_file["model_usage"]["judge"]["cost"], 0.0015);

    let flags = "--offline --model fast=m --embedder e --judge j --price m=1,2.5 --price e=0";
    let from_flags = scratch.run("flags", &[&args[..], &Vec::from_iter(flags.split(' '))].concat());
    assert_eq!(digests(&from_flags), digests(&from_file));
    assert_eq!(from_flags["model_usage"], from_file["model_usage"]);
}

#[test]
fn mistakes_are_named_before_anything_is_sent() {
    let (scratch, endpoint, data) =
        (Scratch::new(), Scripted::replying([verdict(true)]), sample("locomo.json"));
    let elsewhere = Scripted::replying([verdict(true)]);
    scratch.write("key.toml", "[reader]\nname = 'm'\napi_key = 'sk-pasted'");
    scratch.write("type.toml", "\nreader = 'http://h/?key=sk-pasted#m'");
    scratch.write("newer.toml", "format = 2\nnovelty = true");
    scratch.write("empty.toml", "# later\r");
    scratch.write("slotless.txt", "Is it right?");
    for (flags, phrase) in [
        ("--model URL", "URL#NAME"),
        ("--model m", "or add --offline"),
        ("--model 127.0.0.1/v1?key=sk-pasted#m", "like http://"),
        ("--model http://me:sk-pasted@127.0.0.1:1#m", "--key-env"),
        ("--model URL#a --model URL#b", "ALIAS="),
        ("--model URL#m --reader OTHER#m", "two URLs"),
        ("--judge URL#j --judge URL#j", "named twice"),
        ("--model URL#m --key-env UNSET_KEY", "UNSET_KEY is not set"),
        ("--model URL#m --key-env sk-pasted", "not the key"),
        ("--model URL#m --judge OTHER#j --key-env PATH", "HOST=VARIABLE"),
        ("--model URL#m --judge URL#j --price m=1,2", "\"j\" has no price"),
        ("--model URL#m --run-budget-cost 5", "--price"),
        ("--model URL#m --price m=NaN", "from 0 up"),
        ("--model URL#m --in-flight 0", "1 to 512"),
        ("--model URL#m --model-timeout NaN", "--model-timeout"),
        ("--model m --offline --recording absent", "does not exist"),
        ("--model URL#m --recording key.toml", "not a database"),
        ("--models key.toml", "line 3: unknown field `api_key`"),
        ("--models type.toml", "line 2"),
        ("--models empty.toml", "sets nothing"),
        ("--models newer.toml", "upgrade"),
        ("--judge-prompt slotless.txt", "needs a --judge"),
        ("--judge URL#j --judge-prompt slotless.txt", "{response}"),
    ] {
        let flags = flags.replace("URL", &endpoint.origin()).replace("OTHER", &elsewhere.origin());
        let outcome =
            scratch.host(["run", "bm25", "--data", &data].into_iter().chain(flags.split(' ')));
        assert!(!outcome.stderr.contains("sk-pasted"), "{}", outcome.stderr);
        outcome.exits(2).ends_with_error(&[phrase]);
    }
    assert_eq!(endpoint.count() + elsewhere.count(), 0);
}
