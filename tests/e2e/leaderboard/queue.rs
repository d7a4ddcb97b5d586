use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread::sleep;
use std::time::Duration;

use rusqlite::Connection;
use scripted_endpoint::{Response, Scripted};
use serde_json::json;

use super::site::{SMALL, SMALL_TIER, Site, baseline, files_under, models_file, wait_for};
use crate::support::guest;

fn database(site: &Site) -> Connection {
    let database = Connection::open(site.scratch.path("board/leaderboard.sqlite")).unwrap();
    database.busy_timeout(Duration::from_secs(60)).unwrap();
    database
}

fn count_scorings(site: &Site) {
    let spy = "CREATE TABLE scorings (entry);
        CREATE TRIGGER spy AFTER UPDATE OF public_result ON entries
        BEGIN INSERT INTO scorings VALUES (NEW.id); END;";
    database(site).execute_batch(spy).unwrap();
}

/// An entry's id for each time that it was scored, in ascending order.
fn scorings(site: &Site) -> Vec<u64> {
    let database = database(site);
    let mut all = database.prepare("SELECT entry FROM scorings ORDER BY 1").unwrap();
    all.query_map([], |row| row.get::<_, u32>(0)).unwrap().map(|id| id.unwrap().into()).collect()
}

#[test]
fn twenty_kills_with_several_entries_under_way_lose_nothing() {
    let mut site = Site::start(&format!("{SMALL_TIER}jobs = 3\nsubmissions_per_day = 1000"));
    count_scorings(&site);
    let (token, mut entries) = (site.token("ada"), Vec::new());
    for kill in 0..20 {
        wait_for("two entries to be under way", || {
            sleep(Duration::from_millis(kill * 37 % 250));
            let queue = site.get("api/v1/entries").json(200)["entries"].take();
            let queue = queue.as_array().unwrap();
            if queue.len() < 3 {
                let option = format!("top-k={}", entries.len() + 1);
                entries.push((
                    site.enqueue(&token, &["bm25", "--board", "longarc-2-s", "--option", &option]),
                    option,
                ));
            }
            (queue.iter().filter(|it| it["state"] == "running").count() >= 2).then_some(())
        });
        site.serve("board");
    }
    for (id, option) in &entries {
        let data = ["--data", "board/seasons/1/longarc-2/s.jsonl", "--max-context", "64KiB"];
        let (entry, alone) = (
            site.scored(*id),
            site.scratch.run(option, &[&["bm25", "--option", option], &data[..]].concat()),
        );
        let kept = site.scratch.read_json(&format!("board/seasons/1/entries/{id}/hidden/run.json"));
        assert_eq!(kept["digest"], alone["digest"]);
        let points = 100.0 * alone["metrics"]["complete_evidence_recall"].as_f64().unwrap();
        assert!((entry["hidden"]["accuracy_points"].as_f64().unwrap() - points).abs() <= 0.501);
    }
    assert_eq!(scorings(&site), Vec::from_iter(entries.iter().map(|it| it.0)));
    let sql = "SELECT sum(shared_crashes) FROM entries";
    assert!(database(&site).query_one(sql, [], |row| row.get::<_, u32>(0)).unwrap() >= 20);
}

#[test]
fn a_slow_entry_does_not_hold_the_queue_and_can_be_found_in_it() {
    let site = Site::start(&format!("{SMALL}jobs = 2"));
    let token = site.token("ada");
    let slow = site.enqueue(&token, &[&guest("telltale"), "--option", "stall-on=e"]);
    let failing = site.enqueue(&token, &["bm25", "--option", "unheard-of=1"]);
    site.scored(site.enqueue(&token, &["lww"]));
    let queue = site.get("api/v1/entries").json(200)["entries"].take();
    let listed =
        Vec::from_iter(queue.as_array().unwrap().iter().map(|it| json!([it["id"], it["state"]])));
    assert_eq!(listed, [json!([slow, "running"]), json!([failing, "failed"])]);
    let page = site.get("entries").text();
    assert!(page.contains("In its public run") && page.contains("unheard-of"), "{page}");
}

#[test]
fn every_accepted_submission_is_scored_once_however_the_server_is_killed() {
    let mut site = Site::start("scenarios = 60\nbaselines = []\ntiers = []\njobs = 1");
    count_scorings(&site);

    let token = site.token("ada");
    let ids = ["lww", "recency"].map(|name| {
        let id = site.enqueue(&token, &[name]);
        site.serve("board");
        id
    });
    // What a kill between the files and the database leaves.
    site.kill();
    site.scratch.write("board/uploads/half", "\0asm");
    site.scratch.write("board/components/unheard-of.wasm", "\0asm");
    site.serve("board");

    let moments = [(1, "audit", 150), (1, "public", 0), (1, "hidden", 20), (2, "public", 30)];
    for (id, stage, millis) in moments {
        wait_for(stage, || {
            let progress = site.entry(id)["progress"].take();
            let order = |name: &str| {
                ["waiting", "audit", "public", "hidden"].iter().position(|it| *it == name)
            };
            progress["stage"].as_str().is_none_or(|now| order(now) >= order(stage)).then_some(())
        });
        sleep(Duration::from_millis(millis));
        if stage == "public" {
            // One audit is enough for this test.
            site.scratch.write("board/leaderboard.toml", format!("{SMALL}jobs = 1"));
        }
        site.serve("board");
    }
    let last_file = site.scratch.path("board/seasons/1/entries/2/hidden/run.json");
    wait_for("the last run's files", || last_file.exists().then_some(()));
    site.serve("board");

    for (id, name) in ids.into_iter().zip(["lww", "recency"]) {
        let entry = site.scored(id);
        let hidden = site
            .scratch
            .run(name, &[name, "--data", "board/seasons/1/hidden.jsonl", "--max-context", "64KiB"]);
        let kept = site.scratch.read_json(&format!("board/seasons/1/entries/{id}/hidden/run.json"));
        assert_eq!(kept["digest"], hidden["digest"]);
        let points = 100.0 * hidden["metrics"]["macro_accuracy"].as_f64().unwrap();
        assert!((entry["hidden"]["accuracy_points"].as_f64().unwrap() - points).abs() <= 0.501);
        let public = format!("board/seasons/1/entries/{id}/public");
        site.scratch.host(["verify", &public, "--adapter", &baseline(name)]).succeeds();
    }
    assert_eq!(scorings(&site), ids);
    assert_eq!(site.entry(1)["audit"]["passed"], true);
    let count = |folder| files_under(&site.scratch.path(folder)).len();
    assert_eq!([count("board/uploads"), count("board/components")], [0, 2]);
}

#[test]
fn a_hostile_submission_fails_alone() {
    let endpoint = Scripted::replying([Response::text("fine")]);
    let settings = format!("{SMALL}watchdog_seconds = 5\nsubmissions_per_day = 9");
    let site = Site::with_files(&[
        ("leaderboard.toml", &settings),
        ("models.toml", &models_file(&endpoint, 5)),
    ]);
    let (token, telltale) = (site.token("eve"), guest("telltale"));
    // Its one function returns nothing where it must, which only the compiler notices.
    let invalid = wat::parse_str("(component (core module (func (result i32))))").unwrap();
    site.scratch
        .write("invalid.wasm", [&fs::read(baseline("lww")).unwrap(), &invalid[8..]].concat());

    let hostile: [(&[&str], &str); 4] = [
        (&["invalid.wasm"], "the component is invalid"),
        (&["bm25", "--option", "unheard-of=1"], "unheard-of"),
        (&[&telltale, "--option", "stall-on=e"], "the watchdog ended a call"),
        (&[&telltale, "--with-model"], "has spent its budget in calls of 5"),
    ];
    let ids = hostile.map(|(args, _)| site.enqueue(&token, args));
    let bystander = site.enqueue(&site.token("ada"), &["lww"]);
    for (id, (_, cause)) in ids.into_iter().zip(hostile) {
        let entry = site.finished(id);
        assert_eq!(entry["state"], "failed");
        assert!(entry["failure"].as_str().unwrap().contains(cause), "{entry}");
    }
    assert_eq!(site.scored(bystander)["rank"], 1);
    assert!(!site.log().contains("tried again"), "{}", site.log());

    let again = site.submit(&token, &["invalid.wasm"]).exits(1);
    assert!(again.stdout.starts_with("invalid failed: the component is invalid"), "{again:?}");
}

#[test]
fn running_out_of_fuel_or_of_time_ends_a_submission() {
    let mut site = Site::start(SMALL);
    let token = site.token("eve");
    let spin = [&guest("telltale"), "--option", "spin-on=e"];
    let spinning = site.submit(&token, &spin).exits(1);
    assert!(spinning.stdout.ends_with("8 queries ran out of fuel\n"), "{spinning:?}");

    site.scratch
        .write("board/leaderboard.toml", format!("{SMALL}submission_seconds = 1\njobs = 1"));
    site.serve("board");
    let slow = site.submit(&token, &spin).exits(1);
    assert!(slow.stdout.contains("limit of 1 seconds (submission_seconds)"), "{slow:?}");
}

#[test]
fn an_outage_is_not_the_submitters_fault() {
    let is_down = Arc::new(AtomicBool::new(true));
    let switch = is_down.clone();
    let endpoint = Scripted::start(move |_| match switch.load(SeqCst) {
        true => Response::error(503, json!({ "message": "loading" })),
        false => Response::text("fine"),
    });
    let site = Site::with_files(&[
        ("leaderboard.toml", SMALL),
        ("models.toml", &models_file(&endpoint, 10_000)),
    ]);
    let id = site.enqueue(&site.token("ada"), &[&guest("telltale"), "--with-model"]);
    let wait_for_trouble = |phrase: &str| {
        let is_news = |line: &str| line.contains("will be tried again") && line.contains(phrase);
        wait_for(phrase, || site.log().lines().any(is_news).then_some(()));
        assert!(site.entry(id)["failure"].is_null());
    };
    wait_for_trouble("503");

    // A folder in the place of a file makes a write fail, as a full disk would.
    let obstacle = site.scratch.path("board/seasons/1/entries/1/public/report.html");
    fs::create_dir_all(&obstacle).unwrap();
    is_down.store(false, SeqCst);
    wait_for_trouble("report.html");
    fs::remove_dir(obstacle).unwrap();

    let entry = site.scored(id);
    assert_eq!(
        (&entry["board"], &entry["public"]["tokens"]),
        (&json!("structured-model"), &json!(60 * 110))
    );
    assert_eq!(site.ranking(1, "structured")["entries"], json!([]));
}

#[test]
fn a_backup_of_a_running_server_carries_on_where_it_was() {
    let mut site = Site::start(SMALL);
    let token = site.token("ada");
    let first = site.scored(site.enqueue(&token, &["lww", "--share-component"]));
    let unfinished = site.enqueue(&token, &["recency"]);
    site.admin(&["backup", "--out", "copy"]).succeeds();
    site.admin(&["backup", "--out", "copy"]).is_bad_input(&["copy is in use"]);
    let season = site.get("api/v1/seasons/1").json(200);

    site.kill();
    fs::remove_dir_all(site.scratch.path("board")).unwrap();
    site.serve("copy");
    site.scored(unfinished);
    let restored = site.entry(1);
    for key in ["name", "hidden", "public", "files"] {
        assert_eq!(restored[key], first[key]);
    }
    assert_eq!(site.get("api/v1/seasons/1").json(200), season);
    site.call("GET", "api/v1/submitter", Some(&token), None).json(200);
}
