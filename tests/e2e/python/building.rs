use std::fs;

use serde_json::json;

use super::{PROBE, SECRET, predict, returned};
use crate::support::{Outcome, Scratch};

const ADAPTER: &str = "from longarc import BaseAdapter\n\nclass Mine(BaseAdapter):\n    pass\n";

#[test]
fn data_files_and_dependencies_can_be_read_inside_functions() {
    let synonyms = r#"{"cat": "feline"}"#;
    assert_eq!(
        returned(&predict("library.data", &[])),
        json!([["the", "ön"], 8, ["Be brief."], synonyms, synonyms.len(), "hello pure", "1.0"])
    );
    for line in ["data file stopwords.txt", "package dual-speed==1.0", "package tzdata=="] {
        assert!(PROBE.build_messages.contains(line), "{}", PROBE.build_messages);
    }
}

#[test]
fn nothing_else_of_the_build_machine_is_in_the_component() {
    let of_the_dependency = "METADATA WHEEL __init__.py entry_points.txt";
    let own =
        "faults.py library.py memory.py ordinary.py sdk.py stopwords.txt synonyms.json system.md";
    let names: Vec<_> = of_the_dependency.split(' ').chain(own.split(' ')).collect();
    assert_eq!(returned(&predict("library.files", &[])), json!(names));

    let component = fs::read(&PROBE.component).unwrap();
    let text = String::from_utf8_lossy(&component);
    assert!(text.contains("/adapter/memory.py"));
    assert!(!text.contains(SECRET));
    assert!(!text.contains(PROBE.build_folder.trim_end_matches('/')));
}

#[test]
fn every_build_hashes_strings_alike() {
    assert_eq!(returned(&predict("sdk.hashes", &[])), json!([0, -1_738_793_037]));
}

#[test]
fn too_much_work_at_the_top_level_is_named() {
    let scratch = Scratch::new();
    scratch.write("mine/adapter.py", format!("TABLE = bytes(130 << 20)\n{}", super::IDLE_ADAPTER));
    scratch.host(["build", "mine"]).is_bad_input(&["more than 128 MiB", "`__init__`"]);
}

#[test]
fn a_project_needs_exactly_one_adapter() {
    let scratch = Scratch::new();
    scratch.write("mine/adapter.py", "class Mine:\n    pass\n");
    scratch.host(["build", "mine"]).is_bad_input(&["no adapter", "class Mine(BaseAdapter)"]);
    scratch.write("mine/adapter.py", ADAPTER);
    scratch.write("mine/older.py", ADAPTER);
    scratch.host(["build", "mine"]).is_bad_input(&["adapter:Mine, older:Mine", "[tool.longarc]"]);
}

#[test]
fn a_missing_componentizer_is_named_with_its_command() {
    let scratch = Scratch::new();
    scratch.write("mine/adapter.py", ADAPTER);
    Outcome::of(scratch.command(["build", "mine"]).env("PATH", ""))
        .is_bad_input(&["not on PATH", "python3 -m pip install componentize-py==0.25.1"]);
}

/// With no `PATH`, so this also shows that a componentize-py beside the executable is found.
#[cfg(unix)]
#[test]
fn a_syntax_error_is_shown_as_the_authors_own() {
    let scratch = Scratch::new();
    scratch.write("mine/adapter.py", format!("{ADAPTER}def later():\n    import helper\n"));
    scratch.write("mine/helper.py", "\ndef broken(:\n");

    let path = std::env::var_os("PATH").unwrap();
    let mut candidates = std::env::split_paths(&path).map(|one| one.join("componentize-py"));
    let componentizer = candidates.find(|program| program.exists()).unwrap();
    let bin = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    std::os::unix::fs::symlink(componentizer, bin.path().join("componentize-py")).unwrap();
    let host = bin.path().join("longarc-host");
    fs::hard_link(env!("CARGO_BIN_EXE_longarc-host"), &host).unwrap();

    let mut build = std::process::Command::new(host);
    let outcome = Outcome::of(build.arg("build").arg(scratch.path("mine")).env("PATH", ""));
    outcome.is_bad_input(&["helper.py:2: SyntaxError"]);
    assert!(outcome.stderr.contains("  File \"helper.py\", line 2\n    def broken(:\n"));
    assert!(!outcome.stderr.contains("Traceback"), "{}", outcome.stderr);
}

#[test]
fn an_import_error_is_shown_as_the_authors_own() {
    let scratch = Scratch::new();
    // The environment of componentize-py has pytest, but the project does not ask for it.
    scratch.write("mine/adapter.py", format!("import pytest\n{ADAPTER}"));
    let outcome = scratch.host(["build", "mine"]);
    outcome.is_bad_input(&["adapter.py:1: ModuleNotFoundError", "'pytest'", "`dependencies`"]);
    let traceback = "last):\n  File \"adapter.py\", line 1, in <module>\n    import pytest\nModule";
    assert!(outcome.stderr.contains(traceback), "{}", outcome.stderr);
}
