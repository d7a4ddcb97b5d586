//! The boards of LongArc 2, and what lets anyone check their entries.

use std::fs;

use scripted_endpoint::{Response, Scripted};
use serde_json::{Value, json};

use super::site::{SMALL_TIER, Site, baseline, files_under, models_file};

#[test]
fn each_board_has_its_own_metric_and_baselines() {
    let endpoint = Scripted::start(|request| match request.model() {
        "embedder" => Response::embeddings(request),
        _ => Response::text(r#"{"abstain": true, "answer": null, "action": "no_action"}"#),
    });
    let origin = endpoint.origin();
    let models = format!(
        "run_budget_calls = 1000\n[embedders.default]\nname = 'embedder'\nurl = '{origin}/v1'\n\
         [reader]\nname = 'reader'\nurl = '{origin}/v1'\n"
    );
    let settings = SMALL_TIER.replace("baselines = []", "baselines = ['hybrid']");
    let site = Site::with_files(&[("leaderboard.toml", &settings), ("models.toml", &models)]);
    let entries = Vec::from_iter((1..=8).map(|id| site.scored(id)));
    let on = |board: &str| entries.iter().find(|it| it["board"] == board).unwrap();
    for (board, metric, has_tokens) in [
        ("longarc-2-s", "complete_evidence_recall", false),
        ("longarc-2-s-model", "complete_evidence_recall", true),
        ("longarc-2-s-reader", "macro_accuracy", true),
    ] {
        assert_eq!(site.ranking(1, board)["board"]["metric"], metric);
        assert_eq!(on(board)["public"]["tokens"] != 0, has_tokens, "{board}");
    }
    let local = "hybrid --suite longarc-2 --split test --scenario test-001 --scenario test-002 --option top-k=150 --max-context 64KiB";
    let local = site.scratch.run("local", &Vec::from_iter(local.split(' ')));
    assert_eq!(on("longarc-2-s")["public"]["digest"], local["digest"]);

    let home = site.get("").text();
    let places = ["tier s with a reader", "tier s with a model", "LongArc, structured track"]
        .map(|it| home.find(it).unwrap());
    assert!(places.is_sorted(), "{places:?}");
}

#[test]
fn bundles_verify_and_hold_only_what_may_be_told() {
    let endpoint = Scripted::replying([Response::text("fine")]);
    let site = Site::with_files(&[
        (
            "leaderboard.toml",
            &format!("{SMALL_TIER}bank = 'bank.toml'").replace("audit = false\n", ""),
        ),
        ("bank.toml", "[talk]\nnew_topic = ['Zqcanary.']"),
        ("models.toml", &models_file(&endpoint, 100)),
    ]);
    let token = site.token("ada");
    let entry = site.scored(site.enqueue(&token, &["bm25", "--board", "longarc-2-s"]));
    let audit = site.get("api/v1/entries/1/audit").json(200);
    assert_eq!(audit["behaviour"]["metric"], "complete_evidence_recall");
    assert!(site.get("entries/1/audit").text().contains("when later events change"));

    let verify = |split: &str, more: &[&str]| {
        let bundle = site.get(&format!("api/v1/entries/1/runs/{split}/bundle.zip"));
        assert_eq!(bundle.status, 200, "{}", bundle.text());
        site.scratch.write("bundle.zip", bundle.body);
        site.scratch.host([&["verify", "bundle.zip"], more].concat())
    };
    let share = |is_shared: bool| {
        let body = json!({ "share_component": is_shared }).to_string();
        site.call(
            "PATCH",
            "api/v1/entries/1",
            Some(&token),
            Some(("application/json", body.as_bytes())),
        )
        .json(200)
    };
    assert_eq!(entry["bundles"], json!(["api/v1/entries/1/runs/public/bundle.zip"]));
    share(true);
    verify("public", &[]).succeeds();
    share(false);
    verify("public", &[]).is_bad_input(&["give the component with --adapter"]);
    verify("public", &["--adapter", &baseline("bm25")]).succeeds();

    for secret in [
        "entries/1/runs/hidden/bundle.zip",
        "seasons/1/longarc-2/s.jsonl",
        "seasons/1/longarc-2/bank.toml",
    ] {
        site.get(&format!("api/v1/{secret}")).refuses(403, "until season 1 closes");
    }
    site.scratch.host(["export", "--dir", "board", "--out", "open"]).succeeds();
    let tells = |folder| {
        let files = files_under(&site.scratch.path(folder));
        files.iter().any(|file| {
            String::from_utf8_lossy(&fs::read(file).unwrap()).contains("Zqcanary")
                || file.ends_with("hidden/bundle.zip")
        })
    };
    assert!(!tells("open") && tells("board/seasons/1/longarc-2"));

    let published = site.get("api/v1/seasons/1").json(200)["tiers"][0].take();
    site.admin(&["season", "close"]).succeeds();
    assert_eq!(share(true)["bundles"].as_array().map(Vec::len), Some(2));
    verify("hidden", &[]).succeeds();
    let season: Value = site.get("api/v1/seasons/1").json(200);
    site.download(&season, |_| true, "season");
    let generate = "dataset generate --suite longarc-2 --split test --scenarios 2 --bank season/bank.toml --out again.jsonl --secret-seed";
    let generated =
        site.scratch.host(generate.split(' ').chain(season["seed"].as_str())).succeeds();
    assert!(generated.stdout.contains(published["data_hash"].as_str().unwrap()));
    assert_eq!(site.scratch.read("again.jsonl"), site.scratch.read("season/s.jsonl"));
    assert_ne!(
        site.get("api/v1/seasons/2").json(200)["tiers"][0]["data_hash"],
        published["data_hash"]
    );
}
