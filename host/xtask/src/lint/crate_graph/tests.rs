use serde_json::json;

use super::{faults, members, table};

const PAGE: &str = "# Architecture

## Crates

| Crate | May use | Does |
|---|---|---|
| `timeline` | nothing | types |
| `sandbox` | `timeline` | runs `.wasm`, and confines it |
| `runs` | `timeline` | schedules |
| `cli` | `runs`, `sandbox` | the binary |

| Elsewhere | Holds |
|---|---|
| `wit/` | the contract |
";

const PACKAGES: [&str; 4] = ["longarc-timeline", "longarc-sandbox", "longarc-runs", "longarc-host"];

/// A package, its dependency, and the dependency's kind.
type Edge = (&'static str, &'static str, Option<&'static str>);

const EDGES: [Edge; 6] = [
    ("longarc-timeline", "serde", None),
    ("longarc-sandbox", "longarc-timeline", None),
    ("longarc-sandbox", "wasmtime", None),
    ("longarc-runs", "longarc-timeline", None),
    ("longarc-host", "longarc-runs", None),
    ("longarc-host", "longarc-sandbox", Some("build")),
];

fn faults_with(page: &str, more_edges: &[Edge]) -> Vec<String> {
    let packages = PACKAGES.map(|package| {
        let edges = EDGES.iter().chain(more_edges).filter(|(from, ..)| *from == package);
        let dependencies = edges.map(|(_, name, kind)| json!({"name": name, "kind": kind}));
        json!({"name": package, "dependencies": dependencies.collect::<Vec<_>>()})
    });
    let members = members::parse(&json!({"packages": packages}).to_string()).unwrap();
    faults(&table::parse(page).unwrap(), &members)
}

#[track_caller]
fn assert_one_fault(page: &str, more_edges: &[Edge], start: &str) {
    let faults = faults_with(page, more_edges);
    assert!(faults.len() == 1 && faults[0].starts_with(start), "{faults:#?}");
}

#[test]
fn a_graph_that_matches_its_table_passes() {
    let allowed_in_tests = [
        ("longarc-host", "longarc-timeline", Some("dev")),
        ("longarc-host", "longarc-sandbox", Some("dev")),
        ("longarc-host", "longarc", Some("dev")),
        ("longarc-runs", "longarc-runs", Some("dev")),
    ];
    assert_eq!(faults_with(PAGE, &allowed_in_tests), [""; 0]);
}

#[test]
fn a_member_needs_a_row() {
    let page = PAGE.replace("| `cli` | `runs`, `sandbox` | the binary |\n", "");
    assert_one_fault(&page, &[], "`cli` has no row");
}

#[test]
fn a_row_needs_a_member_of_its_own() {
    let with_row = |row: &str| PAGE.replace("the binary |", &format!("the binary |\n{row}"));
    assert_one_fault(&with_row("| `gone` | nothing | |"), &[], "`gone` is not in the workspace");
    assert_one_fault(&with_row("| `runs` | `timeline` | |"), &[], "`runs` has two rows");
}

#[test]
fn normal_and_build_dependencies_must_be_listed() {
    for kind in [None, Some("build")] {
        let edge = ("longarc-runs", "longarc-sandbox", kind);
        assert_one_fault(PAGE, &[edge], "`runs` depends on `sandbox`, which its row does not list");
    }
}

#[test]
fn a_listed_crate_must_be_above() {
    let page = PAGE.replace("| `sandbox` | `timeline` |", "| `sandbox` | `timeline`, `runs` |");
    let edge = ("longarc-sandbox", "longarc-runs", None);
    assert_one_fault(&page, &[edge], "`sandbox` lists `runs`, which is not above it");
}

#[test]
fn a_listed_crate_must_be_used_outside_tests() {
    let page = PAGE.replace("`runs`, `sandbox`", "`runs`, `sandbox`, `timeline`");
    for edges in [&[][..], &[("longarc-host", "longarc-timeline", Some("dev"))]] {
        assert_one_fault(&page, edges, "`cli` lists `timeline` but does not use it");
    }
}

#[test]
fn only_the_sandbox_depends_on_wasmtime() {
    for kind in [None, Some("build"), Some("dev")] {
        let edge = ("longarc-host", "wasmtime-wasi", kind);
        assert_one_fault(PAGE, &[edge], "`cli` depends on `wasmtime-wasi`");
    }
}

#[test]
fn a_dev_dependency_must_be_above() {
    let edge = ("longarc-timeline", "longarc-runs", Some("dev"));
    assert_one_fault(PAGE, &[edge], "`timeline` has the dev-dependency `runs`");
}

#[test]
fn tests_use_the_sandbox_only_where_their_crate_may() {
    let edge = ("longarc-runs", "longarc-sandbox", Some("dev"));
    assert_one_fault(PAGE, &[edge], "`runs` may not use `sandbox`");
}

#[test]
fn a_table_that_is_missing_or_malformed_is_refused() {
    for (from, to, message) in [
        ("## Crates", "## Parts", "has no table of crates"),
        ("## Crates", "## Crates\n\n## Parts", "has no table of crates"),
        ("May use", "Uses", "has no table of crates"),
        ("| `runs` |", "| runs |", "cannot read the row \"| runs |"),
        ("nothing", "", "cannot read the row \"| `timeline` |"),
        ("`runs`, `sandbox`", "`runs` and `sandbox`", "cannot read the row \"| `cli` |"),
    ] {
        let error = table::parse(&PAGE.replace(from, to)).err().expect(to).to_string();
        assert!(error.contains(message), "{error}");
    }
}
