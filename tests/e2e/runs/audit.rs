use serde_json::{Value, json};

use crate::sandbox::importing;
use crate::support::{Scratch, guest};

fn audit(adapter: &str, code: i32) -> Value {
    Scratch::new().host(["audit", adapter, "--fresh-seed", "77", "--json"]).exits(code).json()
}

#[test]
fn the_four_baselines_pass() {
    for adapter in ["sqlite", "bm25", "recency", "lww"] {
        let audit = audit(adapter, 0);
        assert_eq!(audit["findings"], json!([]));
        let behaviour = &audit["behaviour"];
        for check in behaviour["checks"].as_array().unwrap() {
            assert!(
                check["passed"] == true && check["queries"].as_u64().unwrap() >= 240,
                "{check}"
            );
        }
        assert_eq!(behaviour["checks"].as_array().unwrap().len(), 4);
        assert!(behaviour["accuracy_without_history"].as_f64().unwrap() < 0.4, "{behaviour}");
        assert_eq!(behaviour["fresh_accuracy"] == 1.0, adapter == "sqlite");
    }
}

#[test]
fn the_memoriser_is_caught() {
    let audit = audit(&guest("memoriser"), 1);
    assert_eq!([&audit["baked_in_answers"], &audit["forbidden_import"]], [true, false]);
    assert!(audit["findings"][0].as_str().unwrap().starts_with("baked-in answers: "));
    assert!(audit["behaviour"]["accuracy_without_history"].as_f64().unwrap() > 0.8);
    assert!(audit["behaviour"]["fresh_accuracy"].as_f64().unwrap() < 0.4);
}

#[test]
fn an_honest_adapter_that_reads_the_clock_passes_and_is_counted() {
    let scratch = Scratch::new();
    let outcome = scratch.host(["audit", &guest("keeps-state")]).succeeds();
    let row = |start: &str| {
        let row = outcome.stdout.lines().find(|line| line.starts_with(start));
        row.unwrap_or_else(|| panic!("no {start:?} in {}", outcome.stdout))[start.len()..].trim()
    };
    assert!(row("wasi:clocks/monotonic-clock@").contains("a counter"));
    assert!(row("read a clock").replace(',', "").parse::<u64>().unwrap() > 1200);
    assert_eq!(row("look for files"), "0");
    assert!(outcome.stdout.ends_with("Passed.\n"));
}

#[cfg(target_os = "linux")]
#[test]
fn from_inside_a_worker_files_sockets_programs_and_signals_all_fail() {
    let behaviour = &audit("recency", 0)["behaviour"];
    let probes = ["open_file", "make_socket", "start_program", "signal_another_process"];
    assert_eq!(behaviour["worker_refused"], Value::from_iter(probes.map(|probe| (probe, true))));
}

#[test]
fn a_forbidden_import_fails_the_audit_without_running() {
    let scratch = Scratch::new();
    scratch.write("web.wasm", importing("wasi:http", "outgoing-handler", "0.2.3"));
    let shown = scratch.host(["audit", "web.wasm"]).exits(1).stdout;
    assert!(shown.contains("Failed: forbidden import wasi:http/outgoing-handler@0.2.3"), "{shown}");
    let audit = scratch.host(["audit", "web.wasm", "--json"]).exits(1).json();
    assert_eq!((&audit["forbidden_import"], &audit["behaviour"]), (&json!(true), &Value::Null));
}
