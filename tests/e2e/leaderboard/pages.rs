use std::fs;

use scripted_endpoint::{Response, Scripted};

use super::site::{SMALL, SMALL_TIER, Site, baseline, files_under};
use crate::browser;
use crate::support::sample;

/// Markup, a formula and a quotation mark.
const NAME: &str = "=1+1,\"<img src=x onerror=alert(1)>";

#[test]
fn a_component_uploaded_in_chromium_gets_ranked() {
    let site = Site::start(&SMALL.replace("baselines = []", "baselines = ['lww']"));
    let token = site.token("<b>ada</b>");
    browser::run("leaderboard", &[&site.url, &token, &baseline("sqlite"), NAME]);
    assert_eq!(site.entry(2)["state"], "withdrawn");

    let policy = site.get("upload").headers["content-security-policy"].clone();
    assert!(policy.to_str().unwrap().starts_with("default-src 'none'; style-src 'self';"));
    assert_eq!(site.get("no/such/page").status, 404);
}

#[test]
fn an_entry_is_submitted_and_followed_to_its_score_by_keyboard_alone() {
    let site = Site::start(&SMALL_TIER.replace("audit = false\n", ""));
    browser::run(
        "leaderboard-keyboard",
        &[&site.url, &site.token("ada"), &baseline("hybrid"), "longarc-2-s"],
    );
    assert_eq!(site.get("api/v1/entries/2").status, 404);
}

#[test]
fn a_public_benchmark_gets_a_board_and_the_export_stands_alone() {
    let locomo = sample("locomo.json");
    let site = Site::start(&format!("{SMALL}[benchmarks]\nlocomo = {locomo:?}"));
    let token = site.token("ada");
    let entry =
        site.scored(site.enqueue(&token, &["bm25", "--benchmark", "locomo", "--name", NAME]));
    let local = site.scratch.run("local", &["bm25", "--data", &locomo]);
    assert_eq!(entry["public"]["accuracy"], local["metrics"]["f1"]);
    assert_eq!(entry["public"]["digest"], local["digest"]);
    assert!(entry["hidden"].is_null());

    site.scratch.host(["export", "--dir", "board", "--out", "site"]).succeeds();
    let page = site.scratch.read("site/seasons/1/boards/locomo.html");
    assert!(page.contains("answers are public") && !page.contains("<img"));
    assert_eq!(
        site.scratch.read_json("site/leaderboard.json")["rankings"][2],
        site.ranking(1, "locomo")
    );
    let csv = site.scratch.read("site/leaderboard.csv");
    let row = "1,locomo,1,1,\"'=1+1,\"\"<img src=x onerror=alert(1)>\",ada,false,,,,,,,";
    assert!(csv.lines().nth(1).unwrap().starts_with(row), "{csv}");

    let files = files_under(&site.scratch.path("site"));
    assert!(!files.iter().any(|file| file.ends_with("adapter.wasm")));
    let mut followed = 0;
    for file in files.iter().filter(|it| it.extension().unwrap() == "html") {
        let page =
            fs::read_to_string(file).unwrap().replace("&#x2f;", "/").replace(" src=", " href=");
        assert!(!file.ends_with("report.html") || page.contains("Entry 1 on the leaderboard"));
        for link in page.split(" href=\"").skip(1).filter(|link| link.starts_with('.')) {
            let target = file.parent().unwrap().join(link.split(['"', '#']).next().unwrap());
            assert!(target.is_file(), "{} links to {}", file.display(), target.display());
            followed += 1;
        }
    }
    assert!(followed > 50);
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        site.scratch.host(["admin", "season", "close", "--dir", "board"]).succeeds();
        site.call(
            "PATCH",
            "api/v1/entries/1",
            Some(&token),
            Some(("application/json", br#"{"share_component": true}"#)),
        )
        .json(200);
        let export = "umask 022; exec \"$@\"";
        let args = ["export", "--dir", "board", "--out", "shared"];
        crate::support::Outcome::of(&mut site.scratch.in_shell(export, &args)).succeeds();
        let files = files_under(&site.scratch.path("shared"));
        assert!(files.iter().any(|file| file.ends_with("adapter.wasm")));
        for file in files {
            assert_eq!(
                fs::metadata(&file).unwrap().permissions().mode() & 0o777,
                0o644,
                "{file:?}"
            );
        }
    }
}

#[test]
fn a_board_names_its_local_model_with_the_hash_of_the_weights() {
    let name = "cross-encoder/ms-marco-MiniLM-L6-v2";
    let models = format!("run_budget_calls = 1\n[rerankers.default]\nurl = 'hf://{name}'");
    let site = Site::with_files(&[("leaderboard.toml", SMALL), ("models.toml", &models)]);
    let board = site.ranking(1, "text-model")["board"].take();
    let hash = board["models"][0].as_str().unwrap().strip_prefix(&format!("{name}@"));
    assert_eq!(hash.map(str::len), Some(32), "{board}");
}

#[test]
fn a_benchmark_with_a_judge_ranks_by_its_verdicts() {
    let endpoint = Scripted::replying([Response::text("yes")]);
    let data = sample("longmemeval.json");
    let site = Site::with_files(&[
        ("leaderboard.toml", &format!("{SMALL}[benchmarks]\nlme = {data:?}")),
        ("models.toml", &format!("[[judges]]\nname = 'kind'\nurl = '{}/v1'", endpoint.origin())),
    ]);
    let entry = site.scored(site.enqueue(&site.token("ada"), &["bm25", "--benchmark", "lme"]));
    assert_eq!(site.ranking(1, "lme")["board"]["metric"], "judge_accuracy");
    assert_eq!([&entry["public"]["accuracy"], &entry["public"]["tokens"]], [1.0, 0.0]);
    assert!(!endpoint.requests().is_empty());
    assert!(site.get("seasons/1/boards/lme").text().contains("graded by kind"));
    assert!(site.get("entries/1").text().contains("Judged accuracy"));
}
