//! Checks the workspace's crates against the table of layers in docs/architecture.md.

mod members;
mod table;
#[cfg(test)]
mod tests;

use std::fs;

use anyhow::{Context, Result, ensure};

use crate::process::{Run, cargo};
use crate::repository;
use members::Member;
use table::Row;

const PAGE: &str = "docs/architecture.md";
const SANDBOX: &str = "sandbox";

pub fn check() -> Result<()> {
    let page = fs::read_to_string(repository().join(PAGE))
        .with_context(|| format!("cannot read {PAGE}"))?;
    let metadata =
        cargo(repository()).args(["metadata", "--no-deps", "--format-version", "1"]).read()?;
    let faults = faults(&table::parse(&page)?, &members::parse(&metadata)?);
    ensure!(faults.is_empty(), "the crates break the table in {PAGE}:\n- {}", faults.join("\n- "));
    Ok(())
}

fn faults(rows: &[Row], members: &[Member]) -> Vec<String> {
    let mut faults = Vec::new();
    for Member { name, wasmtime, .. } in members {
        if !has_row(rows, name) {
            faults.push(format!("`{name}` has no row; add one below the crates that it uses"));
        }
        if name != SANDBOX {
            faults.extend(wasmtime.iter().map(|dependency| {
                format!("`{name}` depends on `{dependency}`; move that code into `{SANDBOX}`")
            }));
        }
    }
    for (at, row) in rows.iter().enumerate() {
        let (name, above) = (&row.name, &rows[..at]);
        match members.iter().find(|member| member.name == *name) {
            None => faults.push(format!("`{name}` is not in the workspace; remove its row")),
            Some(_) if has_row(above, name) => {
                faults.push(format!("`{name}` has two rows; remove one"));
            }
            Some(member) => faults.extend(faults_of_row(row, above, member)),
        }
    }
    faults
}

fn faults_of_row(row: &Row, above: &[Row], member: &Member) -> Vec<String> {
    let name = &row.name;
    let mut faults = Vec::new();
    for used in member.uses.difference(&row.may_use) {
        faults.push(format!(
            "`{name}` depends on `{used}`, which its row does not list; remove the dependency, or \
             list it"
        ));
    }
    for listed in &row.may_use {
        if !has_row(above, listed) {
            faults.push(format!(
                "`{name}` lists `{listed}`, which is not above it; reorder the rows, or move what \
                 both need into a crate above them"
            ));
        } else if !member.uses.contains(listed) {
            faults.push(format!(
                "`{name}` lists `{listed}` but does not use it outside tests; take it off the row"
            ));
        }
    }
    // A crate names itself as a dev-dependency to turn on a feature for its own tests.
    for used in member.tests_use.iter().filter(|used| *used != name) {
        if !has_row(above, used) {
            faults.push(format!(
                "`{name}` has the dev-dependency `{used}`, which is not above it; move those tests \
                 to a crate below both"
            ));
        } else if used == SANDBOX && !row.may_use.contains(SANDBOX) {
            faults.push(format!(
                "`{name}` may not use `{SANDBOX}`, even as a dev-dependency; move those tests to \
                 tests/e2e"
            ));
        }
    }
    faults
}

fn has_row(rows: &[Row], name: &str) -> bool {
    rows.iter().any(|row| row.name == name)
}
