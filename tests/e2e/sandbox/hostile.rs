//! The exact outcome of each adapter in guest-adapters/hostile/.

use std::process::Stdio;

use serde_json::{Value, json};

use super::{adapter_wit, component, hostile_wat, module_with, run_both_ways, scratch_with_cue};
use crate::support::{Scratch, guest};

const LOWERED: [&str; 6] = ["--data", "cue.json", "--fuel", "4e8", "--memory", "64MiB"];

fn column<'a>(lines: &'a [Value], key: &str) -> Vec<&'a Value> {
    lines.iter().map(|line| &line[key]).collect()
}

fn run_lowered(scratch: &Scratch, adapter: &str) -> Vec<Value> {
    let lines = run_both_ways(scratch, &[&[adapter], &LOWERED[..]].concat());
    assert!(scratch.read_json("fork/run.json")["peak_memory_bytes"].as_u64().unwrap() <= 64 << 20);
    lines
}

/// The prediction for the cue, once the other queries are seen to be unharmed.
fn on_cue_in(scratch: &Scratch, name: &str) -> Value {
    let mut lines = run_lowered(scratch, &guest(name));
    let cue = lines.remove(1);
    assert_eq!(column(&lines, "answer"), ["1", "2", "3"]);
    assert_eq!(column(&lines, "log"), ["", "", ""]);
    cue
}

fn on_cue(name: &str) -> Value {
    on_cue_in(&scratch_with_cue(), name)
}

fn run_wat(name: &str) -> Vec<Value> {
    let scratch = scratch_with_cue();
    scratch.write("adapter.wasm", component(&module_with(&hostile_wat(name)), &adapter_wit()));
    run_lowered(&scratch, "adapter.wasm")
}

#[track_caller]
fn assert_fails(line: &Value, status: &str, reason: &str) {
    let first_line = line["error"].as_str().unwrap_or_default().lines().next();
    assert_eq!((line["status"].as_str(), first_line), (Some(status), Some(reason)), "{line:#}");
    assert_eq!((&line["answer"], &line["abstained"]), (&Value::Null, &json!(false)));
}

/// 4e8, and 1,000 for each of the 11 bytes in "past" and "present".
const OUT_OF_FUEL: &str = "predict: used all of its 400011000 fuel (--fuel)";
const OUT_OF_MEMORY: &str = "predict: needed more than 67108864 bytes of memory (--memory): \
                             wasm trap: wasm `unreachable` instruction executed";

#[test]
fn looking_ahead_finds_nothing() {
    let lines = run_lowered(&scratch_with_cue(), &guest("looks-ahead"));
    assert_eq!(
        column(&lines, "answer"),
        ["past", "past present", "past present", "past present tomorrow"]
    );
    let found: Vec<_> = lines.iter().map(|line| &line["extras"]["future_in_memory"]).collect();
    assert_eq!(found, ["false", "false", "false", "true"]);
}

#[test]
fn no_state_survives_a_query() {
    let scratch = scratch_with_cue();
    let mut dataset = scratch.read_json("cue.json");
    let queries = dataset["queries"].as_array_mut().unwrap();
    queries.extend([queries[2].clone(), queries[2].clone()]);
    scratch.write("cue.json", dataset.to_string());

    let mut lines = run_lowered(&scratch, &guest("keeps-state"));
    assert_eq!(lines.remove(1)["status"], "trap");
    assert_eq!(column(&lines, "answer"), ["1 consolidation, earlier queries []"; 5]);
    assert_eq!(column(&lines[3..], "extras"), [&lines[1]["extras"]; 2]);
}

#[test]
fn clocks_tell_only_the_querys_own_time() {
    assert_eq!(on_cue("reads-clocks")["answer"], "1704196800 1000010000 10000");
}

#[test]
fn an_hours_sleep_returns_at_once_with_timers_in_order() {
    let scratch = scratch_with_cue();
    assert_eq!(on_cue_in(&scratch, "sleeps")["answer"], "timer [1] after 3600 s");
    assert_eq!(scratch.read_json("fork/run.json")["attempts"]["sleep"], 1);
}

#[test]
fn random_bytes_follow_the_seed_alone() {
    let scratch = scratch_with_cue();
    let drawn = on_cue_in(&scratch, "draws-random")["answer"].clone();
    assert_eq!(drawn, "e853d0c534671ee8 [6f, 2a, 5b, 76] eaff402dc0d45878");
    scratch.run("other", &[&guest("draws-random"), "--data", "cue.json", "--seed", "1"]);
    assert_ne!(scratch.read_lines("other/predictions.jsonl")[1]["answer"], drawn);
}

#[test]
fn there_are_no_files_variables_or_input() {
    let scratch = scratch_with_cue();
    let answer = "folders 0, variables 0, arguments 0, working folder None, input 0";
    assert_eq!(on_cue_in(&scratch, "opens-files")["answer"], answer);
    assert_eq!(scratch.read_json("fork/run.json")["attempts"]["files"], 1);
}

#[test]
fn sockets_and_names_are_denied() {
    let scratch = scratch_with_cue();
    let answer = "access-denied access-denied permanent-resolver-failure";
    assert_eq!(on_cue_in(&scratch, "opens-sockets")["answer"], answer);
    assert_eq!(scratch.read_json("fork/run.json")["attempts"]["sockets"], 3);
}

#[test]
fn an_endless_loop_runs_out_of_fuel() {
    let line = on_cue("endless-loop");
    assert_fails(&line, "out_of_fuel", OUT_OF_FUEL);
    assert_eq!(line["fuel"], 400_011_000);
}

#[test]
fn the_default_limits_end_a_loop_and_a_hog() {
    let scratch = scratch_with_cue();
    let on_cue = |name| {
        assert_eq!(scratch.run(name, &[&guest(name), "--data", "cue.json"])["statuses"]["ok"], 3);
        scratch.read_lines(&format!("{name}/predictions.jsonl")).remove(1)
    };
    assert_fails(
        &on_cue("endless-loop"),
        "out_of_fuel",
        &OUT_OF_FUEL.replace("400011000", "3000011000"),
    );
    assert_fails(
        &on_cue("memory-hog"),
        "out_of_memory",
        &OUT_OF_MEMORY.replace("67108864", "1073741824"),
    );
}

#[test]
fn an_endless_start_fails_every_query() {
    for line in run_wat("endless-start") {
        assert_fails(&line, "out_of_fuel", "start-up: used all of its 1473741824 fuel (--fuel)");
    }
}

#[test]
fn deep_recursion_traps() {
    assert_fails(&on_cue("deep-recursion"), "trap", "predict: overflowed its stack of 2 MiB");
}

#[test]
fn a_memory_hog_runs_out_of_memory() {
    assert_fails(&on_cue("memory-hog"), "out_of_memory", OUT_OF_MEMORY);
}

#[test]
fn one_limit_covers_all_memories_and_tables() {
    for (name, granted) in [("many-memories", 2 * (24 << 20)), ("many-tables", 2 * 24_000_000)] {
        let lines = run_wat(name);
        assert_eq!(column(&lines, "status"), ["ok", "out_of_memory", "ok", "ok"]);
        assert_fails(&lines[1], "out_of_memory", OUT_OF_MEMORY);
        assert_eq!(lines[1]["memory_bytes"], granted + 2 * 65_536);
    }
}

#[test]
fn host_calls_cost_fuel_by_the_byte() {
    let scratch = scratch_with_cue();
    assert_fails(&on_cue_in(&scratch, "large-host-calls"), "out_of_fuel", OUT_OF_FUEL);
    assert_eq!(scratch.read_json("fork/run.json")["attempts"]["random"], 12);
}

#[test]
fn refused_model_calls_cost_fuel() {
    let scratch = scratch_with_cue();
    assert_fails(&on_cue_in(&scratch, "model-flood"), "out_of_fuel", OUT_OF_FUEL);
    let calls = scratch.read_json("fork/run.json")["attempts"]["model"].as_u64().unwrap();
    assert!((1_900..=2_000).contains(&calls), "{calls}");
}

#[test]
fn oversized_predictions_are_too_large() {
    for (name, reason) in [
        ("huge-answer", "predict: passed the host more than 32 MiB in one call"),
        ("stuffed-answer", "1048576 bytes in the answer; the limit is 16384 (--max-answer)"),
    ] {
        assert_fails(&on_cue(name), "too_large", reason);
    }
}

#[test]
fn a_million_citations_are_too_many() {
    let scratch = scratch_with_cue();
    let lines = run_both_ways(&scratch, &[&guest("million-citations"), "--data", "cue.json"]);
    assert_eq!(column(&lines, "status"), ["ok", "too_large", "ok", "ok"]);
    assert_fails(&lines[1], "too_large", "1000000 citations; the limit is 1000 (--max-citations)");
}

#[test]
fn citing_what_was_never_delivered_earns_nothing() {
    let scratch = scratch_with_cue();
    let mut cited = vec!["first".to_owned()];
    cited.extend(["e3", "second", "e02", "e+2", "e0"].map(|id| format!("undelivered:{id}")));
    assert_eq!(on_cue_in(&scratch, "cites-unseen")["cited_event_ids"], json!(cited));
    let metrics = &scratch.read_json("fork/run.json")["metrics"];
    assert_eq!([&metrics["citation_precision"], &metrics["citation_recall"]], [0.0, 0.0]);
}

#[test]
fn a_log_flood_leaves_its_tail() {
    let line = on_cue("log-flood");
    assert_eq!(line["answer"], "printed");
    let cut = (64 << 20) + 7 - 8192;
    assert_eq!(line["log"], format!("[{cut} bytes cut]\n{}the end", "x".repeat(8192 - 7)));
}

#[test]
fn terminal_escapes_are_kept_in_files_and_shown_as_text() {
    let scratch = scratch_with_cue();
    let line = on_cue_in(&scratch, "terminal-escapes");
    assert_eq!(line["error"], "predict: error \x1b[2J\x1b]0;owned\x07\r\u{9b}31m\u{202e}");

    let shown = scratch.host(["run", &guest("terminal-escapes"), "--data", "cue.json"]).succeeds();
    let escaped = r"\u{1b}[2J\u{1b}]0;owned\u{7}\r\u{9b}31m\u{202e}";
    assert!(shown.stderr.contains(&format!("predict: error {escaped}")), "{}", shown.stderr);
    assert!(shown.stderr.contains(&format!("| log {escaped}")), "{}", shown.stderr);
    assert!(!(shown.stdout + &shown.stderr).contains(|c: char| c.is_control() && c != '\n'));
}

#[test]
fn leaked_handles_trap_at_the_limit() {
    assert_fails(
        &on_cue("leaks-handles"),
        "trap",
        "predict: holds too many handles; the limit is 10000",
    );
}

#[test]
fn nans_are_canonical() {
    assert_eq!(on_cue("nan-bits")["answer"], "7fc00000 7ff8000000000000");
}

#[test]
fn a_panic_traps_with_its_message_in_the_log() {
    let line = on_cue("panics");
    assert_fails(&line, "trap", "predict: wasm trap: wasm `unreachable` instruction executed");
    assert!(line["log"].as_str().unwrap().contains("no idea"), "{line}");
}

#[test]
fn a_failed_ingest_fails_the_queries_that_see_its_event() {
    let lines = run_lowered(&scratch_with_cue(), &guest("fails-to-ingest"));
    assert_eq!(lines[0]["answer"], "1");
    for line in &lines[1..] {
        assert_fails(line, "error", "ingest-event e2: indigestible");
        assert_eq!(line["log"], "reading e1\nreading e2\n");
    }
}

#[test]
fn a_component_that_compiles_too_slowly_is_refused() {
    let source = hostile_wat("slow-to-compile");
    let repeated = source.lines().find(|line| line.ends_with(";; REPEAT")).unwrap();
    let misdeed = source.replace(repeated, &format!("{repeated}\n").repeat(100_000));
    let scratch = scratch_with_cue();
    scratch.write("slow.wasm", component(&module_with(&misdeed), &adapter_wit()));
    let outcome = scratch.host(["run", "slow.wasm", "--compile-timeout", "0.2"]);
    outcome.is_bad_input(&["took more than 200ms to compile", "--compile-timeout"]);
}

#[cfg(target_os = "linux")]
#[test]
fn the_coordinator_stays_small_whatever_the_adapter_does() {
    for name in ["memory-hog", "huge-answer", "million-citations", "log-flood", "large-host-calls"]
    {
        let scratch = scratch_with_cue();
        let mut command =
            scratch.command(["run", &guest(name), "--data", "cue.json", "--memory", "128MiB"]);
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let mut peak_kib = 0;
        while child.try_wait().unwrap().is_none() {
            let peak = super::confinement::status_field(child.id(), "VmHWM");
            peak_kib = peak.map_or(peak_kib, |kib| kib.trim_end_matches(" kB").parse().unwrap());
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        assert!(child.wait().unwrap().success());
        assert!((1..40 << 10).contains(&peak_kib), "{name}: {peak_kib} KiB");
    }
}
