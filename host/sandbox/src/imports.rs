//! The imports that a component may have, and what it really gets for each.

use longarc_runtime::Import;

pub(crate) const WIT_PACKAGE: &str = "longarc:adapter";

pub(crate) fn describe_import(name: &str) -> Import {
    let (interface, version) = name.split_once('@').unwrap_or((name, ""));
    let track = if interface.starts_with(WIT_PACKAGE) { "1." } else { "0.2." };
    let granted = substitute(interface).filter(|_| is_on_track(version, track));
    let gets = granted.unwrap_or_else(|| remedy(interface));
    Import { name: name.to_owned(), allowed: granted.is_some(), gets }
}

/// A pre-release matches only itself.
pub(crate) fn is_on_track(version: &str, track: &str) -> bool {
    version.starts_with(track) && !version.contains('-')
}

fn substitute(interface: &str) -> Option<&'static str> {
    Some(match interface.split_once('/')? {
        (WIT_PACKAGE, "types") => "type definitions alone",
        (WIT_PACKAGE, "model") => "recorded replies from the run's models, or else not-granted",
        (WIT_PACKAGE, "openai") => {
            "the run's models in the form of OpenAI's API, and no other address"
        }
        (WIT_PACKAGE, "rerank") => "recorded scores from the run's rerankers, or else not-granted",
        (WIT_PACKAGE, "fuel") => "the fuel that the current call has used",
        ("wasi:clocks", "wall-clock") => "the known-at of the current event or query",
        ("wasi:clocks", "monotonic-clock") => "a counter; a sleep advances it and returns at once",
        ("wasi:random", "random" | "insecure" | "insecure-seed") => "bytes fixed by --seed",
        ("wasi:filesystem", "preopens" | "types") => "no folder, and so no file",
        ("wasi:sockets", "ip-name-lookup") => "a failure for every name",
        (
            "wasi:sockets",
            "network" | "instance-network" | "tcp" | "tcp-create-socket" | "udp"
            | "udp-create-socket",
        ) => "access-denied for every socket",
        ("wasi:cli", "environment") => "no variables, arguments or working folder",
        ("wasi:cli", "stdin") => "an empty stream",
        ("wasi:cli", "stdout" | "stderr") => "a log, whose tail is kept with the query",
        ("wasi:cli", "exit") => "a trap",
        (
            "wasi:cli",
            "terminal-input" | "terminal-output" | "terminal-stdin" | "terminal-stdout"
            | "terminal-stderr",
        ) => "no terminal",
        ("wasi:io", "error" | "poll" | "streams") => "waits that take no real time",
        _ => return None,
    })
}

fn remedy(interface: &str) -> &'static str {
    if interface.starts_with("wasi:http/") {
        "adapters have no network: call models through the `model` import, and build JavaScript \
         with the `http` and `fetch-event` features disabled"
    } else if interface.starts_with(WIT_PACKAGE) {
        "this host has version 1 of the WIT: rebuild against its wit/adapter.wit"
    } else if substitute(interface).is_some() {
        "this host has WASI 0.2 alone: rebuild for that version"
    } else {
        "only WASI 0.2 and longarc:adapter may be imported: remove the dependency that needs it"
    }
}
