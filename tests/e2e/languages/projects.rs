//! What `new`, `build` and `run DIR` do to folders. Where the language does not matter it is Go,
//! which builds fastest.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::time::SystemTime;

use super::{PROJECT, new_project, rust_turn, with_rust};
use crate::support::{Outcome, Scratch};

fn in_project(name: &str) -> String {
    format!("{PROJECT}/{name}")
}

#[test]
fn new_says_what_to_type_next() {
    let told = Scratch::new().host(["new", "--lang", "go", "it's mine"]).succeeds().stdout;
    for command in [r"cd 'it'\''s mine'", "go test", "longarc-host run ."] {
        assert!(told.contains(command), "{told}");
    }
}

#[test]
fn new_never_overwrites() {
    let scratch = Scratch::new();
    scratch.write("mine/go.mod", "precious");
    scratch.write("mine/.gitignore", "precious");
    scratch.host(["new", "--lang", "go", "mine"]).is_bad_input(&["mine/go.mod already exists"]);
    scratch.host(["new", "--lang", "go", "mine/go.mod"]).is_bad_input(&["not a folder"]);
    assert_eq!(fs::read_dir(scratch.path("mine")).unwrap().count(), 2);

    scratch.host(["new", "--lang", "rust", "mine"]).succeeds();
    assert_eq!([scratch.read("mine/go.mod"), scratch.read("mine/.gitignore")], ["precious"; 2]);
}

#[test]
fn a_folder_that_cannot_be_built_is_explained() {
    let scratch = Scratch::new();
    let refuses = |phrases: &[&str]| {
        for command in ["build", "run", "audit"] {
            scratch.host([command, "mine"]).is_bad_input(phrases);
        }
    };
    scratch.host(["build", "mine"]).is_bad_input(&["mine is not a folder"]);
    scratch.write("mine/notes.txt", "");
    refuses(&["not an adapter project", "longarc-host new"]);
    scratch.write("mine/go.mod", "");
    scratch.write("mine/package.json", "");
    refuses(&["go or javascript", "longarc.toml"]);
    for (manifest, phrase) in [
        ("\u{feff}format = 2\r\nlanguage = \"zig\"\r\n", "upgrade longarc-host"),
        ("format = 1\nlanguage = \"zig\"", "use one of rust, go, python, javascript"),
        ("format = 1\nlanguage = go", "longarc.toml:2: "),
    ] {
        scratch.write("mine/longarc.toml", manifest);
        refuses(&[phrase]);
    }
}

#[test]
fn a_missing_tool_is_named_with_the_command_that_installs_it() {
    for (language, phrases) in [
        ("rust", ["`cargo`", "sh.rustup.rs"]),
        ("go", ["`go`", "brew install go"]),
        ("javascript", ["`node`", "brew install node"]),
    ] {
        let scratch = new_project(language);
        // The language is then told from the other files.
        fs::remove_file(scratch.path(&in_project("longarc.toml"))).unwrap();
        let mut build = scratch.command(["build", PROJECT]);
        Outcome::of(build.env("PATH", scratch.path("empty"))).is_bad_input(&phrases);
    }
}

#[test]
fn a_rust_without_a_wasm_target_is_told_how_to_get_one() {
    let scratch = new_project("rust");
    for program in ["bin/cargo", "bin/rustc"] {
        scratch.write(program, "#!/bin/sh\necho /no/such/library");
        fs::set_permissions(scratch.path(program), fs::Permissions::from_mode(0o755)).unwrap();
    }
    Outcome::of(scratch.command(["build", PROJECT]).env("PATH", scratch.path("bin")))
        .is_bad_input(&["rustup target add wasm32-wasip2"]);
}

#[test]
fn a_build_that_fails_shows_why_and_loses_nothing() {
    let scratch = new_project("go");
    let (source, component) = (in_project("adapter.go"), in_project("adapter.wasm"));
    scratch.host(["build", PROJECT, "-o", &source]).is_bad_input(&["not WebAssembly"]);
    scratch.host(["build", PROJECT, "-o", "."]).is_bad_input(&["is a folder"]);
    scratch.host(["build", PROJECT]).succeeds();
    let built = fs::read(scratch.path(&component)).unwrap();

    scratch.write(&source, scratch.read(&source).replace("event.Fact()", "event.Fcat()"));
    for command in ["build", "run"] {
        let failed = scratch.host([command, PROJECT]);
        assert!(failed.stderr.contains("event.Fcat undefined"), "{failed:?}");
        failed.is_bad_input(&["`go build` failed"]);
    }
    assert_eq!(fs::read(scratch.path(&component)).unwrap(), built);
}

#[test]
fn javascript_that_cannot_be_bundled_is_shown() {
    let scratch = new_project("javascript");
    scratch.write(&in_project("adapter.js"), "import 'node:fs';\nexport default class {}");
    let failed = scratch.host(["build", PROJECT]).exits(2);
    assert!(
        failed.stderr.contains("node:fs") && failed.stderr.contains("adapter.js:1"),
        "{failed:?}"
    );
}

#[test]
fn run_builds_only_when_content_changed() {
    let scratch = new_project("go");
    let builds = || {
        let mut run = scratch.command(["run", ".", "--limit", "1"]);
        Outcome::of(run.current_dir(scratch.path(PROJECT))).succeeds().stderr.contains("building")
    };
    // A dependency outside the project counts too.
    fs::rename(scratch.path(&in_project("sdk")), scratch.path("sdk")).unwrap();
    let module = in_project("go.mod");
    scratch.write(&module, scratch.read(&module).replace("./sdk", "../sdk"));
    assert!(builds());

    let source = in_project("adapter.go");
    scratch.write(&source, scratch.read(&source));
    scratch.host(["build", PROJECT]).succeeds();
    assert!(!builds(), "for a new date, a run folder or adapter.wasm");

    for file in [&source, "sdk/query.go"] {
        scratch.write(file, scratch.read(file) + "// changed\n");
        assert!(builds(), "{file}");
    }
    scratch.write(&in_project(".longarc/adapter.wasm"), "damaged");
    assert!(builds());
    assert!(!builds());
}

#[test]
fn rust_builds_a_change_that_has_an_old_date() {
    let _turn = rust_turn();
    let scratch = new_project("rust");
    let answer = |out: &str| {
        let mut run = scratch.command(["run", PROJECT, "--limit", "1", "--out", out]);
        Outcome::of(with_rust(&mut run)).succeeds();
        scratch.read_lines(&format!("{out}/predictions.jsonl")).remove(0)["answer"].clone()
    };
    let first = answer("first");
    let source = in_project("src/lib.rs");
    scratch.write(&source, scratch.read(&source).replace("answer(value)", "answer(value + \"!\")"));
    File::open(scratch.path(&source)).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    assert_eq!(answer("second"), format!("{}!", first.as_str().unwrap()));
}

#[test]
fn a_built_in_name_is_never_a_project() {
    let scratch = Scratch::new();
    scratch.host(["new", "--lang", "go", "lww"]).succeeds();
    let warned = scratch.host(["run", "lww", "--limit", "1"]).succeeds().stderr;
    assert!(warned.contains("the project is ./lww") && !warned.contains("building"), "{warned}");
}
