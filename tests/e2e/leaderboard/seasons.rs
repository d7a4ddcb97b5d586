use std::collections::BTreeSet;
use std::fs;

use scripted_endpoint::{Response, Scripted};
use serde_json::{Value, json};

use super::description::operation_ids;
use super::site::{SMALL, SMALL_TIER, Site, files_under, models_file, wait_for};
use crate::support::{guest, repository};

/// Both are in the private phrasings alone. The trigger is public, as an option.
const CANARY: &str = "Zqcanary";
const TRIGGER: &str = "Zqtrigger";

fn private_phrasings() -> String {
    let public = fs::read_to_string(repository().join("data/phrasings.toml")).unwrap();
    let (before, rest) = public.split_once("\nsmall_talk = [").unwrap();
    let after = rest.split_once("\n]").unwrap().1;
    format!("{before}\nsmall_talk = [\"{CANARY} {TRIGGER}.\"]{after}")
}

/// Every response that the links lead to, or that one could guess at, by address.
fn everything_served(site: &Site) -> Vec<(String, String)> {
    let run_files = [
        "run.json",
        "predictions.jsonl",
        "scores.jsonl",
        "scenarios.jsonl",
        "recording.sqlite",
        "report.html",
        "bundle.zip",
    ];
    let mut waiting = Vec::from(
        [
            "",
            "api/v1/leaderboard",
            "api/v1/seasons/1",
            "api/v1/seasons/1/hidden.jsonl",
            "api/v1/seasons/1/phrasings.toml",
            "api/v1/entries",
        ]
        .map(String::from),
    );
    for id in [1, 2] {
        waiting.extend([format!("entries/{id}"), format!("api/v1/entries/{id}")]);
        let run = format!("api/v1/entries/{id}/runs");
        waiting.extend(run_files.map(|file| format!("{run}/hidden/{file}")));
        waiting.extend(run_files.map(|file| format!("{run}/public/..%2Fhidden%2F{file}")));
        waiting.push(format!("{run}/public/..%2Fhidden-error.txt"));
    }
    let (mut seen, mut served) = (BTreeSet::new(), Vec::new());
    while let Some(address) = waiting.pop() {
        if !seen.insert(address.clone()) {
            continue;
        }
        let reply = site.get(&address);
        let text = reply.text();
        if !address.starts_with("api/") {
            assert_eq!(reply.status, 200, "{address}: {text}\n{}", site.log());
            let unescaped = text.replace("&#x2f;", "/");
            let links = unescaped.split("href=\"").skip(1).filter(|link| link.starts_with('.'));
            let links = links.map(|link| link.split(['"', '#']).next().unwrap());
            waiting.extend(links.map(|link| link.trim_start_matches(['.', '/']).to_owned()));
        }
        served.push((address, format!("{:?}\n{text}", reply.headers)));
    }
    served
}

#[test]
fn the_hidden_split_stays_in_the_server_until_anyone_can_verify_it() {
    let endpoint = Scripted::start(|request| Response::text(request.prompt()));
    let site = Site::with_files(&[
        ("leaderboard.toml", &format!("{SMALL_TIER}phrasings = 'private.toml'")),
        ("private.toml", &private_phrasings()),
        ("models.toml", &models_file(&endpoint, 100)),
    ]);
    let (token, telltale) = (site.token("eve"), guest("telltale"));
    let published = site.get("api/v1/seasons/1").json(200);

    let failing = [&telltale, "--with-model", "--option", &format!("overspend-on={TRIGGER}")];
    let failing = site.submit(&token, &failing).exits(1);
    assert_eq!(failing.stdout, "telltale failed: it failed on the hidden split\n");
    // It runs after a hidden run, so a shared recording would carry that run's words into its own.
    let id = site.enqueue(&token, &[&telltale, "--with-model"]);
    let mut in_hidden_stage = BTreeSet::new();
    wait_for("the entry", || {
        let entry = site.entry(id);
        if entry["progress"]["stage"] == "hidden" {
            in_hidden_stage.insert(entry.to_string());
        }
        entry["progress"].is_null().then_some(())
    });
    assert!(in_hidden_stage.len() <= 1, "the hidden run showed progress");
    let hidden = &site.scored(id)["hidden"];
    let figures = hidden.to_string();
    assert!(hidden.as_object().unwrap().len() == 3 && !figures.contains('.'), "{figures}");

    site.scratch.host(["export", "--dir", "board", "--out", "open"]).succeeds();
    let mut outputs = everything_served(&site);
    for file in files_under(&site.scratch.path("open")) {
        let text = String::from_utf8_lossy(&fs::read(&file).unwrap()).into_owned();
        outputs.push((file.display().to_string(), text));
    }
    outputs.extend([("the log".into(), site.log()), ("submit".into(), failing.stderr)]);
    assert!(outputs.iter().any(|(address, _)| address.ends_with("public/recording.sqlite")));
    assert!(!site.scratch.path(".state").exists(), "the per-user recording was used");

    let unfinished = site.enqueue(&token, &[&telltale, "--option", "spin-on=e"]);
    assert!(site.admin(&["season", "close"]).succeeds().stdout.contains("moved to it: 1"));
    assert_eq!(site.entry(unfinished)["season"], 2);
    site.call("DELETE", &format!("api/v1/entries/{unfinished}"), Some(&token), None).json(200);
    let season = site.get("api/v1/seasons/1").json(200);
    let seed = season["seed"].as_str().unwrap();
    assert_eq!(site.get("api/v1/seasons/2").json(200)["seed"], json!(null));
    site.get("api/v1/seasons/2/hidden.jsonl").refuses(403, "until season 2 closes");

    // The season's end does not overrule an owner.
    site.get("api/v1/entries/2/adapter.wasm").refuses(403, "has not shared");
    let sharing = Some(("application/json", &br#"{"share_component": true}"#[..]));
    let entry = site.call("PATCH", "api/v1/entries/2", Some(&token), sharing).json(200);
    site.download(&season, |_| true, "season");
    site.download(&entry, |file| !file.contains("/public/"), "hidden");
    site.download(&entry, |file| !file.contains("/hidden/"), "public");

    let run = site.scratch.read_json("hidden/run.json");
    let predictions = site.scratch.read_lines("hidden/predictions.jsonl");
    for field in ["answer", "log", "error"] {
        let tells = |line: &Value| line[field].as_str().is_some_and(|it| it.contains(CANARY));
        assert!(
            predictions.iter().any(tells),
            "the adapter never tried to tell through its {field}"
        );
    }
    let fuel = run["fuel"]["ingest"].to_string();
    for secret in [CANARY, seed, run["digest"].as_str().unwrap(), &fuel] {
        let told = outputs.iter().find(|(_, text)| text.contains(secret));
        assert_eq!(told.map(|(address, _)| address), None, "{secret} left the server");
    }
    let home = site.scratch.path("").display().to_string();
    assert!(
        !outputs.iter().any(|(_, text)| text.contains(&home)) && run["dataset"]["path"].is_null()
    );

    let generate =
        ["dataset", "generate", "--split", "test", "--scenarios", "15", "--secret-seed", seed];
    let rest = ["--phrasings", "season/phrasings.toml", "--out", "hidden.jsonl"];
    let generated = site.scratch.host([&generate[..], &rest].concat()).succeeds();
    for hash in ["seed_hash", "data_hash"] {
        assert!(generated.stdout.contains(published[hash].as_str().unwrap()), "{generated:?}");
    }
    assert_eq!(site.scratch.read("hidden.jsonl"), site.scratch.read("season/hidden.jsonl"));
    let calls = endpoint.requests().len();
    site.scratch.host(["verify", "hidden", "--data", "hidden.jsonl"]).succeeds();
    site.scratch.host(["verify", "public"]).succeeds();
    site.scratch.host(["verify", "hidden", "--data", "board/seasons/2/hidden.jsonl"]).exits(1);
    assert_eq!(endpoint.requests().len(), calls);

    site.scratch.host(["export", "--dir", "board", "--out", "closed"]).succeeds();
    for (copy, original) in [
        ("entries/2/runs/hidden/run.json", "hidden/run.json"),
        ("seasons/1/hidden.jsonl", "hidden.jsonl"),
    ] {
        assert_eq!(
            site.scratch.read(&format!("closed/api/v1/{copy}")),
            site.scratch.read(original)
        );
    }

    // By now nearly every operation of the API has been seen to succeed.
    site.call("GET", "api/v1/submitter", Some(&token), None).json(200);
    site.upload(Some(&token), &[("component", &fs::read(telltale).unwrap())]).json(201);
    let mut exercised = site.exercised.take();
    // Audits are off here.
    exercised.insert("getAudit".into());
    assert_eq!(exercised, operation_ids(&site.description));
}

#[test]
fn a_new_season_gets_the_baselines_again() {
    let site = Site::start(&SMALL.replace("baselines = []", "baselines = ['lww']"));
    let first = site.scored(1);
    site.admin(&["season", "close"]).succeeds();
    wait_for("the baseline", || (site.get("api/v1/entries/2").status == 200).then_some(()));
    let second = site.entry(2);
    assert_eq!(
        (&second["season"], &second["component_hash"]),
        (&json!(2), &first["component_hash"])
    );
    assert_eq!(site.ranking(1, "structured")["entries"][0]["hidden"], first["hidden"]);
    let seasons = site.admin(&["season", "list", "--json"]).json();
    assert_ne!(seasons[0]["seed_hash"], seasons[1]["seed_hash"]);
}

#[test]
fn a_closed_ranking_keeps_a_withdrawn_entrys_row_here_and_in_the_export() {
    let site = Site::start(SMALL);
    let token = site.token("ada");
    for name in ["sqlite", "recency"] {
        site.scored(site.enqueue(&token, &[name, "--name", &format!("our-{name}")]));
    }
    site.admin(&["season", "close"]).succeeds();
    let before = site.ranking(1, "structured");
    site.call("DELETE", "api/v1/entries/1", Some(&token), None).json(200);
    let after = site.ranking(1, "structured");
    assert_eq!(after["entries"], json!([before["entries"][1]]));
    assert_eq!([&after["withdrawn"][0]["rank"], &after["entries"][0]["rank"]], [1, 2]);

    site.scratch.host(["export", "--dir", "board", "--out", "site"]).succeeds();
    for (address, phrases) in [
        (
            "seasons/1/boards/structured",
            &["Its rankings are final", "</a> after the season closed"][..],
        ),
        ("seasons/1", &["its rankings are final"]),
        ("entries/1", &["Its rankings are final", "It had place 1"]),
        ("entries/2", &["in place 2 of 2"]),
    ] {
        for page in [site.get(address).text(), site.scratch.read(&format!("site/{address}.html"))] {
            assert!(
                phrases.iter().all(|it| page.contains(it)) && !page.contains("our-sqlite"),
                "{page}"
            );
        }
    }
    assert!(
        site.scratch
            .read("site/leaderboard.csv")
            .lines()
            .nth(1)
            .unwrap()
            .ends_with(",1,false,withdrawn")
    );
    assert!(!site.get("seasons/2/boards/structured").text().contains("are final"));
}
