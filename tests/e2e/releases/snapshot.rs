//! Makes one of everything that users store or depend on.

use std::fs;

use scripted_endpoint::{Response, Scripted};
use serde_json::{Map, json};

use crate::leaderboard::description::operation_ids;
use crate::leaderboard::site::{SMALL_TIER, Site, baseline};
use crate::models::verdict;
use crate::support::{Scratch, copy, guest, repository, sample};

pub const MINIMAL_RUN: &[&str] = &["--data", "scenario.json"];
pub const MODEL_RUN: &[&str] =
    &["--data", "chat.json", "--model", "chat", "--embedder", "embedder", "--judge", "judge"];

pub const FULL_RUN: &[&str] =
    &["--data", "scenario.json", "--model", "chat", "--reranker", "reranker"];
pub const BUILTIN_RUN: &[&str] =
    &["--suite", "longarc-2", "--split", "test", "--scenario", "test-001"];
pub const PROGRAM: &str = "node keywords.mjs";
pub const GENERATE: &str =
    "dataset generate --suite longarc-2 --split test --scenarios 1 --seed 7 --bank bank.toml --out";

pub fn make() -> Scratch {
    let work = Scratch::new();
    make_runs(&work);
    make_other_formats(&work);
    make_leaderboard(&work);
    work.write("flags.txt", flags(&work).join("\n") + "\n");
    fs::rename(work.path(".state/recording.sqlite"), work.path("recording.sqlite")).unwrap();
    fs::remove_dir_all(work.path(".state")).unwrap();
    work
}

/// A run folder for each world of the WIT, named after it, and one on built-in LongArc 2.
fn make_runs(scratch: &Scratch) {
    let every_type = repository().join("tests/e2e/languages/probes/every-type.json");
    copy(&every_type, &scratch.path("scenario.json"));
    copy(sample("locomo.json").as_ref(), &scratch.path("chat.json"));
    let endpoint = Scripted::start(|request| match request.model() {
        "embedder" => Response::embeddings(request),
        "reranker" => Response::scores(request),
        "judge" => verdict(request.prompt().len() % 2 == 0),
        _ => Response::text(format!("Reply {}", request.number)),
    });
    let with_url = |arg: &&str| match *arg {
        name @ ("chat" | "embedder" | "reranker" | "judge") => endpoint.model(name),
        other => other.to_owned(),
    };
    for (world, component, args) in [
        ("minimal", guest("minimal"), MINIMAL_RUN),
        ("adapter", baseline("rag"), MODEL_RUN),
        ("full", guest("full"), FULL_RUN),
        ("longarc-2", baseline("bm25"), BUILTIN_RUN),
    ] {
        let args: Vec<_> = [component].into_iter().chain(args.iter().map(with_url)).collect();
        let record = scratch.run(world, &args.iter().map(String::as_str).collect::<Vec<_>>());
        assert_eq!(record["counts"]["failed"], 0);
        drop_paths(scratch, &format!("{world}/run.json"));
    }
}

fn drop_paths(scratch: &Scratch, name: &str) {
    scratch.write(name, scratch.read(name).replace(&scratch.path("").display().to_string(), ""));
}

/// A program that speaks the process protocol, a bundle, an experiment, and LongArc 2's files.
fn make_other_formats(scratch: &Scratch) {
    for file in ["examples/command/keywords.mjs", "docs/process-protocol.schema.json"] {
        copy(&repository().join(file), &scratch.path(file.rsplit('/').next().unwrap()));
    }
    scratch.run("process", &["--command", PROGRAM, "--data", "chat.json"]);
    drop_paths(scratch, "process/run.json");
    scratch.host(["bundle", "adapter", "--out", "bundle.zip"]).succeeds();

    scratch.write("bank.toml", "format = 1\n\n[fact]\nstate = [\"Well, {clause}.\"]\n");
    scratch.host(GENERATE.split(' ').chain(["histories.jsonl"])).succeeds();
    let experiment = "format = 1\nlimit = 4\nadapters = [\"longarc-2/adapter.wasm\"]\n\
                      datasets = [{ split = \"dev\" }, { suite = \"longarc-2\", tier = \"s\" }]\n";
    scratch.write("experiment.toml", experiment);
    scratch.host(["experiment", "experiment.toml", "--out", "experiment"]).succeeds();
    scratch.write("table.json", scratch.host(["table", "experiment", "--json"]).succeeds().stdout);
}

/// It has entries in a closed season, and a token that still works.
fn make_leaderboard(scratch: &Scratch) {
    let site = Site::start(SMALL_TIER);
    let token = site.token("submitter");
    site.scored(site.enqueue(&token, &["lww", "--share-component"]));
    site.scored(site.enqueue(&token, &["recency", "--board", "longarc-2-s"]));
    site.admin(&["season", "close"]).succeeds();
    site.admin(&["backup", "--out", scratch.path("leaderboard").to_str().unwrap()]).succeeds();

    let addresses = [
        "entries/1",
        "seasons/1",
        "seasons/1/boards/structured",
        "seasons/1/boards/longarc-2-s",
        "seasons/2",
    ];
    let response =
        |address| (format!("api/v1/{address}"), site.get(&format!("api/v1/{address}")).json(200));
    let responses: Map<_, _> = addresses.into_iter().map(response).collect();
    let operations = operation_ids(&site.description);
    let served = json!({ "token": token, "operations": operations, "responses": responses });
    scratch.write("served.json", format!("{served:#}\n"));
}

/// Every command, and every flag after its command, as `--help` lists them.
pub fn flags(scratch: &Scratch) -> Vec<String> {
    let (mut found, mut commands) = (Vec::new(), vec![Vec::<String>::new()]);
    while let Some(command) = commands.pop() {
        let help = scratch.host(command.iter().map(String::as_str).chain(["--help"])).succeeds();
        let listed = help.stdout.lines().skip_while(|line| *line != "Commands:").skip(1);
        let names = listed.take_while(|line| !line.is_empty()).filter_map(|line| {
            line.strip_prefix("  ")?.split(' ').next().filter(|name| !["", "help"].contains(name))
        });
        commands.extend(names.map(|name| [&command[..], &[name.to_owned()]].concat()));
        let options = help
            .stdout
            .lines()
            .filter(|line| line.starts_with("  -") || line.starts_with("      --"));
        let options = options.flat_map(|line| {
            line.split([' ', ','])
                .filter(|word| !word.is_empty())
                .take_while(|word| word.starts_with('-'))
        });
        found.extend(options.map(|flag| [&command[..], &[flag.to_owned()]].concat().join(" ")));
    }
    found.sort();
    found
}
