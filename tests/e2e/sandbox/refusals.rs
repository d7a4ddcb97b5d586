//! A file that is not an adapter for this host gets one clear line, and leaves nothing behind.

use std::fs;

use super::{adapter_wit, component, importing, module_with};
use crate::support::{Outcome, Scratch, guest};

const IDLE: &str = "(func $misbehave)";

#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]>, phrases: &[&str]) {
    let scratch = Scratch::new();
    scratch.write("adapter.wasm", bytes);
    scratch.host(["run", "adapter.wasm"]).is_bad_input(phrases);
    assert!(!scratch.path("runs").exists());
}

#[test]
fn a_missing_file() {
    Scratch::new().host(["run", "sqlight"]).is_bad_input(&["no file sqlight", "sqlite, bm25"]);
}

#[test]
fn files_that_are_no_component() {
    assert_refused("", &["adapter.wasm", "empty", "longarc-host build"]);
    assert_refused("print('hello')", &["not a WebAssembly component", "longarc-host build"]);
    assert_refused(
        wat::parse_str("(module)").unwrap(),
        &["core WebAssembly module", "wasm32-wasip2"],
    );
    let whole = fs::read(guest("panics")).unwrap();
    assert_refused(&whole[..whole.len() / 2], &["cut short", "again"]);
}

#[test]
fn a_file_over_the_size_limit() {
    let scratch = Scratch::new();
    fs::File::create(scratch.path("vast.wasm")).unwrap().set_len(1 << 40).unwrap();
    scratch.host(["run", "vast.wasm"]).is_bad_input(&["limit of 256 MiB"]);
}

#[test]
fn another_world_or_version() {
    assert_refused(wat::parse_str("(component)").unwrap(), &["exports nothing", "wit/adapter.wit"]);
    let renamed = |from, to| {
        component(&module_with(IDLE).replace(from, to), &adapter_wit().replace(from, to))
    };
    assert_refused(renamed("longarc:", "other:"), &["exports other:adapter/memory@1.0.0 instead"]);
    assert_refused(renamed("@1.0.0", "@2.0.0"), &["built for longarc:adapter@2.0.0", "version 1"]);
    let reshaped = adapter_wit().replace("abstained: bool,", "abstained: bool, certainty: u8,");
    assert_refused(
        component(&module_with(IDLE), &reshaped),
        &["does not match the WIT", "rebuild"],
    );
}

#[test]
fn a_later_minor_version_with_the_same_types_runs() {
    let scratch = Scratch::new();
    let later = |text: String| text.replace("@1.0.0", "@1.3.0");
    scratch.write("later.wasm", component(&later(module_with(IDLE)), &later(adapter_wit())));
    assert_eq!(scratch.run("out", &["later.wasm", "--limit", "1"])["counts"]["failed"], 0);
}

#[test]
fn forbidden_imports() {
    for (package, interface, version, fix) in [
        ("wasi:http", "outgoing-handler", "0.2.3", "`fetch-event`"),
        ("wasi:clocks", "wall-clock", "0.3.0", "WASI 0.2"),
        ("acme:gold", "answers", "1.0.0", "remove the dependency"),
    ] {
        let name = format!("forbidden import {package}/{interface}@{version}");
        assert_refused(importing(package, interface, version), &[&name, fix]);
    }
    assert_refused(importing("wasi:clocks", "wall-clock", "0.2.0"), &["does not match", "`call`"]);
}

#[test]
fn a_feature_off_the_allow_list() {
    let threads = module_with("(memory 1 1 shared) (func $misbehave)");
    assert_refused(component(&threads, &adapter_wit()), &["feature", "threads"]);
}

#[test]
fn options_that_the_adapter_does_not_take() {
    let scratch = Scratch::new();
    scratch.write("minimal.wasm", component(&module_with(IDLE), &adapter_wit()));
    scratch.host(["run", "minimal.wasm", "--option", "k=1"]).is_bad_input(&["takes no options"]);
    let misspelt = scratch.host(["run", "bm25", "--option", "colour=red", "--out", "out"]);
    misspelt.is_bad_input(&["refused its options", "colour"]);
    assert!(!scratch.path("out").exists(), "the corrected command can use the same --out");
}

/// Runs `lww` with a cache of its own, and says whether it had to compile.
fn compiles(scratch: &Scratch, cache: &str) -> bool {
    let mut command = scratch.command(["run", "lww", "--limit", "1"]);
    let outcome = Outcome::of(command.env("LONGARC_CACHE_DIR", scratch.path(cache))).succeeds();
    outcome.stderr.contains("Compiling")
}

fn only_child(folder: &std::path::Path) -> std::path::PathBuf {
    let children: Vec<_> = fs::read_dir(folder).unwrap().flatten().collect();
    assert_eq!(children.len(), 1);
    children[0].path()
}

#[test]
fn a_damaged_cache_is_rebuilt_and_a_precompiled_file_is_refused() {
    let scratch = Scratch::new();
    assert_eq!([compiles(&scratch, "cache"), compiles(&scratch, "cache")], [true, false]);
    let artifact = only_child(&only_child(&scratch.path("cache/compiled")));
    let intact = fs::read(&artifact).unwrap();
    assert_refused(&intact, &["precompiled", ".wasm component"]);

    let mut flipped = intact.clone();
    flipped[intact.len() / 3] ^= 1;
    for damaged in [flipped, intact[..100].to_vec(), Vec::new()] {
        fs::write(&artifact, damaged).unwrap();
        assert!(compiles(&scratch, "cache"));
        assert_eq!(fs::read(&artifact).unwrap(), intact);
    }
}

#[test]
fn a_cache_that_cannot_be_written_only_costs_time() {
    let scratch = Scratch::new();
    scratch.write("file", "");
    assert_eq!([compiles(&scratch, "file/cache"), compiles(&scratch, "file/cache")], [true, true]);
}
