//! `new`, `build` and `run DIR`, in every language. Builds are costly, so each language's example
//! and probe are built once, in a folder outside the checkout, and their components are shared.

mod examples;
mod projects;
mod sdks;

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use crate::support::{Outcome, Scratch};

/// A project's folder, with what a careless command line or URL would trip over.
const PROJECT: &str = "Zoë's memory #1 (100%)";

/// Gives a command the Rust that `cargo xtask test` found, and the target folder in which all Rust
/// projects share their dependencies' builds.
pub fn with_rust(command: &mut Command) -> &mut Command {
    if let Ok(programs) = std::env::var("LONGARC_WASM_RUST") {
        command.env("PATH", format!("{programs}:{}", std::env::var("PATH").unwrap()));
    }
    command.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("rust-adapters"))
}

/// Rust projects that share a target folder also share their output file, so they take turns.
pub fn rust_turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn new_project(language: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.host(["new", "--lang", language, PROJECT]).succeeds();
    scratch
}

/// The component of the project that `prepare` makes, which it does once for each `name`.
/// `rust_target` is for `CARGO_BUILD_TARGET`.
fn shared_component(
    name: &str,
    rust_target: Option<&str>,
    prepare: impl FnOnce() -> Scratch,
) -> String {
    static BUILT: Mutex<BTreeMap<String, &OnceLock<String>>> = Mutex::new(BTreeMap::new());
    let slot =
        *BUILT.lock().unwrap().entry(name.into()).or_insert_with(|| Box::leak(Box::default()));
    let build = || {
        let _turn = name.starts_with("rust").then(rust_turn);
        let scratch = prepare();
        let component = format!("{}/languages/{name}.wasm", env!("CARGO_TARGET_TMPDIR"));
        let mut command = scratch.command(["build", PROJECT, "-o", &component]);
        let built = Outcome::of(
            with_rust(&mut command).envs(rust_target.map(|target| ("CARGO_BUILD_TARGET", target))),
        );
        assert_eq!(built.succeeds().stdout.lines().count(), 1, "tools write to stderr alone");

        // This also compiles it once, before the tests that wait for it start side by side.
        let first = scratch.host(["run", PROJECT, "--limit", "1", "--json"]).succeeds();
        assert!(!first.stderr.contains("building"), "a build changed its own sources: {first:?}");
        assert_eq!(first.json()["adapter"]["name"], PROJECT);
        component
    };
    slot.get_or_init(build).clone()
}

/// Makes a module for each language, with a test for each of the functions.
macro_rules! in_each_language {
    ([$($language:ident),+], $checks:tt) => { $(in_each_language!($language, $checks);)+ };
    ($language:ident, [$($check:ident),+ $(,)?]) => {
        mod $language {
            $(#[test]
            fn $check() {
                super::$check(stringify!($language));
            })+
        }
    };
}
use in_each_language;
