//! Which end-to-end tests `cargo xtask test --quick` leaves out. Every other test is quick.

use anyhow::{Result, ensure};

pub const FILE: &str = "host/xtask/src/test/selection.rs";

/// How the names of the tests begin that need a test adapter, a tool or another language. A module
/// in which several tests do is listed whole.
const SLOW: [&str; 24] = [
    "baselines::rebuilt_",
    "experiments::table::names_",
    "languages::",
    "leaderboard::",
    "longarc_2::with_tools::",
    "models::adapters::",
    "models::estimate::a_history_",
    "models::llama::",
    "models::local::",
    "models::money::what_consolidate_",
    "native::",
    "public::leaks::",
    "python::",
    "releases::every_release",
    "releases::this_version_can_be_kept",
    "report::checks::",
    "report::explain::",
    "report::hostile_text::",
    "report::pages::",
    "runs::audit::",
    "runs::durability::",
    "runs::verify::",
    "sandbox::",
    "systems::",
];

/// The slow tests in `listing`, which is what a test program prints for `--list`.
pub fn slow_tests(listing: &str) -> Result<Vec<String>> {
    beginning_with(&SLOW, listing)
}

fn beginning_with(prefixes: &[&str], listing: &str) -> Result<Vec<String>> {
    let names = listing.lines().filter_map(|line| line.strip_suffix(": test"));
    for prefix in prefixes {
        ensure!(
            names.clone().any(|name| name.starts_with(prefix)),
            "no end-to-end test's name begins with `{prefix}`; change or remove that line in {FILE}"
        );
    }
    let chosen = names.filter(|name| prefixes.iter().any(|prefix| name.starts_with(prefix)));
    Ok(chosen.map(String::from).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    const LISTING: &str = "pins::digests: test\npins::python::keys: test\npython::builds: test\n";

    #[test]
    fn only_the_start_of_a_name_counts() {
        assert_eq!(beginning_with(&["python::"], LISTING).unwrap(), ["python::builds"]);
    }

    #[test]
    fn a_prefix_that_matches_nothing_is_named() {
        let error = beginning_with(&["python::", "gone::"], LISTING).unwrap_err();
        assert!(error.to_string().contains("begins with `gone::`"), "{error}");
    }
}
