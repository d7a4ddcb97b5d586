//! Chooses which of a project's files go into its component.
//!
//! Components get published, and a project's folder often holds keys, notes and datasets with their
//! answers. So a file goes in only if the adapter's source leads to it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::entry::is_test;
use super::mentions::Mentions;
use super::{is_native, is_source};
use crate::{sources, tool};

/// With this file, src/ is a package as well as a place to look for modules.
pub(super) const SRC_PACKAGE: &str = "src/__init__.py";
const MAX_BUNDLE_BYTES: u64 = 64 << 20;
const CREDENTIAL_ENDINGS: [&str; 5] = [".env", ".key", ".p12", ".pem", ".pfx"];

/// The files of a project that may be bundled, by their paths from its root.
pub(super) struct Tree(BTreeMap<String, File>);

struct File {
    bytes: u64,
    /// Empty unless it is Python.
    source: String,
}

pub(super) struct Bundle<'a> {
    pub files: BTreeSet<&'a str>,
    mentions: Mentions<'a>,
}

impl Tree {
    pub fn read(project: &Path, exclude: &[String]) -> Result<Self> {
        let mut files = BTreeMap::new();
        for path in sources::list(project)? {
            let Some(name) = path.strip_prefix(project)?.to_str() else { continue };
            let name = name.replace(std::path::MAIN_SEPARATOR, "/");
            if is_never_bundled(&name) || exclude.iter().any(|pattern| covers(pattern, &name)) {
                continue;
            }
            let content = if is_source(&name) { tool::read(&path)? } else { Vec::new() };
            ensure!(
                !content.starts_with(b"\xff\xfe") && !content.starts_with(b"\xfe\xff"),
                "{name} is UTF-16, which Python cannot read; save it as UTF-8"
            );
            let source =
                String::from_utf8_lossy(&content).trim_start_matches('\u{feff}').to_owned();
            let metadata = path.metadata().with_context(|| format!("cannot read {name}"))?;
            files.insert(name, File { bytes: metadata.len(), source });
        }
        Ok(Self(files))
    }

    /// The name and text of each Python file.
    pub fn sources(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0
            .iter()
            .filter(|(name, _)| is_source(name))
            .map(|(name, file)| (&**name, &*file.source))
    }

    /// The files of [`Self::reached_from`], if a component can carry them.
    pub fn bundle(&self, entry: &str, include: &[String]) -> Result<Bundle<'_>> {
        let bundle = self.reached_from(entry, include)?;
        self.check(&bundle.files).map(|()| bundle)
    }

    /// `entry`, what `include` covers, and all that they lead to.
    pub fn reached_from(&self, entry: &str, include: &[String]) -> Result<Bundle<'_>> {
        if let Some(pattern) = include.iter().find(|one| !self.0.keys().any(|n| covers(one, n))) {
            bail!(
                "`include` in pyproject.toml has {pattern:?}, which matches no file that may be \
                 bundled; correct or remove it"
            );
        }
        let mut bundle = Bundle { files: BTreeSet::new(), mentions: Mentions::default() };
        loop {
            let is_wanted = |name: &str| {
                let is_near = top_level(name) == top_level(entry)
                    || name == SRC_PACKAGE
                    || bundle.mentions.leads_to(under_root(name));
                let is_included = include.iter().any(|pattern| covers(pattern, name));
                name == entry || is_included || (is_near && !is_test(name) && !is_credential(name))
            };
            let unbundled = self.0.iter().filter(|(name, _)| !bundle.files.contains(name.as_str()));
            let reached: Vec<_> = unbundled.filter(|(name, _)| is_wanted(name)).collect();
            if reached.is_empty() {
                return Ok(bundle);
            }
            for (name, file) in reached {
                bundle.files.insert(name);
                bundle.mentions.add(&file.source);
            }
        }
    }

    fn check(&self, files: &BTreeSet<&str>) -> Result<()> {
        const FIX: &str = "list it as `exclude` under [tool.longarc] in pyproject.toml";
        if let Some(name) = files.iter().find(|name| is_native(Path::new(name))) {
            bail!("{name} is native code, which cannot run in WebAssembly; remove it, or {FIX}");
        }
        let sizes = files.iter().map(|&name| (self.0[name].bytes, name));
        let total: u64 = sizes.clone().map(|(bytes, _)| bytes).sum();
        match sizes.max() {
            Some((_, largest)) if total > MAX_BUNDLE_BYTES => bail!(
                "the project's files come to {} MiB, and the limit is {} MiB; the largest is \
                 {largest}: if the adapter does not need it, {FIX}",
                total.div_ceil(1 << 20),
                MAX_BUNDLE_BYTES >> 20
            ),
            _ => Ok(()),
        }
    }
}

impl Bundle<'_> {
    pub fn imports(&self, module: &str) -> bool {
        self.mentions.names_module(module)
    }
}

/// The path by which `file` is imported.
pub(super) fn under_root(file: &str) -> &str {
    file.strip_prefix("src/").unwrap_or(file)
}

fn top_level(file: &str) -> &str {
    under_root(file).split('/').next().unwrap_or(file)
}

/// Hidden files, the project's copy of the SDK, and what packaging tools leave.
fn is_never_bundled(file: &str) -> bool {
    top_level(file) == "longarc"
        || file.starts_with("build/lib/")
        || file.split('/').any(|part| part.starts_with('.') || part.ends_with(".egg-info"))
}

fn is_credential(file: &str) -> bool {
    CREDENTIAL_ENDINGS.iter().any(|ending| file.ends_with(ending))
}

/// Whether `pattern` matches `file` or a folder above it. A `*` stands for any part of one name.
fn covers(pattern: &str, file: &str) -> bool {
    let mut names = file.split('/');
    let mut parts = pattern.split(['/', '\\']).filter(|part| !matches!(*part, "" | "."));
    parts.all(|part| names.next().is_some_and(|name| matches_name(part, name)))
}

fn matches_name(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == name };
    name.strip_prefix(start).is_some_and(|name| {
        (0..=name.len())
            .filter_map(|skipped| name.get(skipped..))
            .any(|end| matches_name(rest, end))
    })
}

#[cfg(test)]
pub(super) mod tests {
    use tempfile::TempDir;

    use super::*;

    pub fn project(files: &[(&str, &str)]) -> TempDir {
        let folder = tempfile::tempdir().unwrap();
        for (name, content) in files {
            tool::write(&folder.path().join(name), content).unwrap();
        }
        folder
    }

    fn bundled(folder: &TempDir, include: &[&str], exclude: &[&str]) -> Result<String> {
        let owned = |patterns: &[&str]| patterns.iter().map(|&one| one.into()).collect::<Vec<_>>();
        let tree = Tree::read(folder.path(), &owned(exclude))?;
        Ok(Vec::from_iter(tree.bundle("adapter.py", &owned(include))?.files).join(" "))
    }

    #[test]
    fn only_what_the_source_leads_to_is_bundled() {
        let adapter = "import os, helper  # not config\n# open('notes.md')\nconfig = load('.env')['config']\n\
                       def f():\n    from graph.walk import walk\n    open('prod.env')";
        let folder = project(&[
            ("adapter.py", adapter),
            ("helper.py", "HERE / 'stop words.csv', f\"prompts/{name}\", HERE.glob('*.txt')"),
            ("src/graph/walk.py", "import_module('plugins.one')"),
            ("src/graph/edges.json", ""),
            ("src/graph/signing.pem", ""),
            ("src/graph/test_walk.py", ""),
            ("plugins/one.py", ""),
            ("prompts/answer.md", ""),
            ("stop words.csv", ""),
            ("english.txt", ""),
            ("download.py", "open('locomo10.json')"),
            ("locomo10.json", ""),
            ("config.py", ""),
            ("notes.md", ""),
            ("prod.env", ""),
            (".env", ""),
        ]);
        assert_eq!(
            bundled(&folder, &[], &[]).unwrap(),
            "adapter.py english.txt helper.py plugins/one.py prompts/answer.md \
             src/graph/edges.json src/graph/walk.py stop words.csv"
        );
        assert_eq!(
            bundled(&folder, &["./*es.m*", "src/graph/*.pem"], &["helper.py", "plugins/"]).unwrap(),
            "adapter.py notes.md src/graph/edges.json src/graph/signing.pem src/graph/walk.py"
        );
        assert!(bundled(&folder, &[".env"], &[]).unwrap_err().to_string().contains("matches no"));
    }

    #[test]
    fn native_code_and_too_much_data_are_refused_by_name() {
        let folder =
            project(&[("adapter.py", "import fast; 'big.bin'"), ("fast/core.abi3.so", "")]);
        let message = |exclude| bundled(&folder, &[], exclude).unwrap_err().to_string();
        assert!(message(&[]).starts_with("fast/core.abi3.so is native code"));
        let big = std::fs::File::create(folder.path().join("big.bin")).unwrap();
        big.set_len(MAX_BUNDLE_BYTES).unwrap();
        assert!(message(&["fast"]).contains("the limit is 64 MiB; the largest is big.bin"));
    }
}
