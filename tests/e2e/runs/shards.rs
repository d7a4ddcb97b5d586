use crate::support::{Outcome, Scratch};

fn shard(scratch: &Scratch, out: &str, shard: &str, more: &[&str]) {
    scratch.run(out, &[&["bm25", "--split", "validation", "--shard", shard], more].concat());
}

#[test]
fn merged_shards_equal_a_single_run() {
    let scratch = Scratch::new();
    let mut single = scratch.run("single", &["bm25", "--split", "validation"]);
    ["0/3", "1/3", "2/3"].iter().for_each(|part| shard(&scratch, &part[..1], part, &[]));
    assert_eq!(scratch.read_json("1/run.json")["counts"]["scenarios"], 20);

    let merged =
        scratch.host(["merge", "2", "0", "1", "--out", "merged", "--json"]).succeeds().json();
    let slowest = |run: &serde_json::Value| run["latency_ms"]["predict"]["max"].as_f64().unwrap();
    let of_shards =
        ["0", "1", "2"].map(|it| slowest(&scratch.read_json(&format!("{it}/run.json"))));
    assert_eq!(slowest(&merged), of_shards.into_iter().fold(0.0, f64::max));
    for key in ["host", "latency_ms"] {
        single[key] = merged[key].clone();
    }
    assert_eq!(merged, single);
    assert!(scratch.read("merged/scores.jsonl") == scratch.read("single/scores.jsonl"));
    scratch.host(["verify", "merged"]).succeeds();
    scratch.host(["verify", "1"]).succeeds();
}

#[test]
fn a_shard_may_be_empty() {
    let scratch = Scratch::new();
    let single = scratch.run("single", &["bm25", "--split", "validation", "--limit", "1"]);
    ["0/2", "1/2"].iter().for_each(|part| shard(&scratch, &part[..1], part, &["--limit", "1"]));
    let merged = scratch.host(["merge", "0", "1", "--out", "merged", "--json"]).succeeds().json();
    assert_eq!(merged["digest"], single["digest"]);
}

#[test]
fn missing_repeated_mismatched_and_edited_shards_are_refused() {
    let scratch = Scratch::new();
    scratch.run("whole", &["bm25", "--split", "validation"]);
    shard(&scratch, "a", "0/2", &[]);
    shard(&scratch, "b", "1/2", &[]);
    shard(&scratch, "third", "1/3", &[]);
    shard(&scratch, "seeded", "1/2", &["--seed", "5"]);
    let refused = |shards: &[&str], phrase| {
        scratch.host([&["merge", "--out", "merged"], shards].concat()).is_bad_input(&[phrase]);
        assert!(!scratch.path("merged").exists());
    };
    refused(&["a"], "shard 1/2 is missing");
    refused(&["a", "b", "a"], "both shard 0/2");
    refused(&["a", "third"], "the same N");
    refused(&["a", "seeded"], "settings.seed is 0 in one and 5 in the other");
    refused(&["a", "whole"], "whole is not a shard");

    let edited = scratch.read("b/predictions.jsonl").replacen(
        "\"abstained\":false",
        "\"abstained\":true",
        1,
    );
    scratch.write("b/predictions.jsonl", edited);
    refused(&["a", "b"], "b no longer matches its digests");
}

#[test]
fn a_task_of_a_job_array_finds_its_shard() {
    let scratch = Scratch::new();
    let mut command = scratch.command(["run", "oracle", "--shard", "auto", "--json"]);
    for (name, value) in [("ID", "3"), ("MIN", "1"), ("MAX", "4"), ("COUNT", "4")] {
        command.env(format!("SLURM_ARRAY_TASK_{name}"), value);
    }
    let shard = &Outcome::of(&mut command).succeeds().json()["settings"]["shard"];
    assert_eq!([&shard["index"], &shard["count"]], [2, 4]);
}
