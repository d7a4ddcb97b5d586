//! Reads the workspace's crates from `cargo metadata`, under the names that the table gives them.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use serde::Deserialize;

pub struct Member {
    pub name: String,
    /// The members among its normal and build dependencies.
    pub uses: BTreeSet<String>,
    /// The members among its dev-dependencies.
    pub tests_use: BTreeSet<String>,
    /// Wasmtime's crates among its dependencies of any kind.
    pub wasmtime: BTreeSet<String>,
}

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    dependencies: Vec<Dependency>,
}

#[derive(Deserialize)]
struct Dependency {
    name: String,
    kind: Option<String>,
}

/// `metadata` must come from `--no-deps`, which lists the members alone.
pub fn parse(metadata: &str) -> Result<Vec<Member>> {
    let Metadata { packages } =
        serde_json::from_str(metadata).context("cannot read what `cargo metadata` printed")?;
    let is_member = |it: &Dependency| packages.iter().any(|package| package.name == it.name);
    let is_for_tests = |it: &Dependency| it.kind.as_deref() == Some("dev");
    let member = |package: &Package| {
        let names = |wanted: &dyn Fn(&Dependency) -> bool| {
            package.dependencies.iter().filter(|it| wanted(it)).map(|it| short(&it.name)).collect()
        };
        Member {
            name: short(&package.name),
            uses: names(&|it| is_member(it) && !is_for_tests(it)),
            tests_use: names(&|it| is_member(it) && is_for_tests(it)),
            wasmtime: names(&|it| it.name.starts_with("wasmtime")),
        }
    };
    Ok(packages.iter().map(member).collect())
}

fn short(package: &str) -> String {
    match package {
        "longarc-host" => "cli",
        _ => package.strip_prefix("longarc-").unwrap_or(package),
    }
    .to_owned()
}
