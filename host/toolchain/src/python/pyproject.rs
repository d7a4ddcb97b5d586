//! What a build reads from pyproject.toml.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::dependencies::Wanted;
use crate::{toml_file, tool};

#[derive(Default)]
pub(super) struct Pyproject {
    dependencies: Vec<String>,
    pub settings: Settings,
}

/// The table `[tool.longarc]`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Settings {
    pub adapter: Option<String>,
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    placeholders: BTreeSet<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Document {
    project: Project,
    tool: Tools,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Project {
    dependencies: Vec<String>,
    dynamic: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tools {
    longarc: Settings,
}

impl Pyproject {
    /// A project needs no such file.
    pub fn read(project: &Path) -> Result<Self> {
        let path = project.join("pyproject.toml");
        if path.exists() { Self::parse(&tool::read(&path)?) } else { Ok(Self::default()) }
    }

    fn parse(bytes: &[u8]) -> Result<Self> {
        let Document { project, tool } = toml_file::parse("pyproject.toml", bytes)?;
        ensure!(
            !project.dynamic.iter().any(|field| field == "dependencies"),
            "pyproject.toml declares its dependencies dynamic; list them as `dependencies` under \
             [project]"
        );
        for dependency in &project.dependencies {
            ensure!(
                dependency.trim_start().starts_with(|first: char| first.is_ascii_alphanumeric()),
                "pyproject.toml has the dependency {dependency:?}, which does not begin with a \
                 package's name; write it as `NAME==VERSION` or `NAME @ URL`"
            );
        }
        Ok(Self { dependencies: project.dependencies, settings: tool.longarc })
    }

    pub fn wanted(&self, needs_time_zones: bool) -> Wanted {
        let requirements = self.requirements(needs_time_zones).into_iter().map(String::from);
        let placeholders = self.settings.placeholders.clone();
        Wanted { requirements: requirements.collect(), placeholders }
    }

    /// What pip is to install. The SDK is no package of any index, and a component has no time zone
    /// database but tzdata's.
    fn requirements(&self, needs_time_zones: bool) -> Vec<&str> {
        let mut requirements: Vec<_> = self.dependencies.iter().map(|one| one.trim()).collect();
        requirements.retain(|one| !["longarc", "longarc-host"].contains(&&*package_name(one)));
        if needs_time_zones {
            // Even if it is listed, which is often for Windows alone. pip merges the two.
            requirements.push("tzdata");
        }
        requirements
    }
}

/// The name with which a requirement begins, in the spelling that compares equal.
pub(super) fn package_name(requirement: &str) -> String {
    let in_name = |c: &char| c.is_ascii_alphanumeric() || "._-".contains(*c);
    let name: String = requirement.chars().take_while(in_name).collect();
    name.to_ascii_lowercase().replace(['.', '_'], "-")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_from_a_windows_editor_reads_alike() {
        let text = "\u{feff}[project]\r\ndependencies = [' six>=1 ', 'LongArc_Host[python]']\r\n";
        let pyproject = Pyproject::parse(text.as_bytes()).unwrap();
        assert_eq!(pyproject.requirements(false), ["six>=1"]);
        assert_eq!(pyproject.requirements(true), ["six>=1", "tzdata"]);
    }

    #[test]
    fn each_mistake_is_named() {
        for (text, expected) in [
            (&b"[tool.longarc]\nincludes = []"[..], "pyproject.toml:2: unknown field `includes`"),
            (b"[project]\n\ndependencies = 'six'", "pyproject.toml:3: invalid type"),
            (b"[project]\ndependencies = ['--pre']", "does not begin with a package's name"),
            (b"[project]\ndynamic = ['dependencies']", "dynamic"),
            (b"\xff\xfe[\0p\0", "not UTF-8"),
        ] {
            let message = Pyproject::parse(text).err().unwrap().to_string();
            assert!(message.contains(expected), "{message}");
        }
    }
}
