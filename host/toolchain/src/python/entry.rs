//! Finds the adapter's class. It reads the source, because importing every file would run scripts.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail};

use super::bundle::{SRC_PACKAGE, Tree, under_root};

const CHOOSE: &str = "`adapter = \"MODULE:CLASS\"` under [tool.longarc] in pyproject.toml";

pub(super) struct EntryPoint {
    /// `module:Class`.
    pub reference: String,
    /// The module's file, from the project's root.
    pub file: String,
}

struct Class<'a> {
    file: &'a str,
    name: &'a str,
    bases: Vec<&'a str>,
}

pub(super) fn find(tree: &Tree, chosen: Option<&str>) -> Result<EntryPoint> {
    chosen.map_or_else(|| discover(tree), |reference| locate(tree, reference))
}

fn locate(tree: &Tree, reference: &str) -> Result<EntryPoint> {
    let (module, _) = reference
        .split_once(':')
        .with_context(|| format!("the adapter {reference:?} names no class; write {CHOOSE}"))?;
    let (file, _) =
        tree.sources().find(|(file, _)| module_name(tree, file) == module).with_context(|| {
            format!("the project has no module {module:?}; correct `adapter` in pyproject.toml")
        })?;
    Ok(EntryPoint { reference: reference.to_owned(), file: file.to_owned() })
}

/// The one class that derives from `BaseAdapter` and from which none derives.
fn discover(tree: &Tree) -> Result<EntryPoint> {
    let sources = tree.sources().filter(|(file, _)| !is_test(file));
    let mut others: Vec<_> = sources.flat_map(|(file, text)| classes(file, text)).collect();
    let mut adapters = Vec::new();
    let mut names = BTreeSet::from(["BaseAdapter"]);
    while let Some(at) = others.iter().position(|one| one.bases.iter().any(|b| names.contains(b))) {
        let adapter = others.remove(at);
        names.insert(adapter.name);
        adapters.push(adapter);
    }

    let bases: BTreeSet<_> = adapters.iter().flat_map(|one| &one.bases).collect();
    let leaves = adapters.iter().filter(|one| !bases.contains(&one.name));
    let mut entries: Vec<_> = leaves
        .map(|Class { file, name, .. }| EntryPoint {
            reference: format!("{}:{name}", module_name(tree, file)),
            file: (*file).to_owned(),
        })
        .collect();
    if entries.len() > 1 {
        let found: Vec<_> = entries.iter().map(|entry| entry.reference.as_str()).collect();
        bail!("the project has several adapters ({}); choose one with {CHOOSE}", found.join(", "));
    }
    entries.pop().with_context(|| {
        format!(
            "the project has no adapter; write `class Mine(BaseAdapter):` at the top level of a \
             .py file, or name the class with {CHOOSE}"
        )
    })
}

/// The classes at the top level of a file that have bases.
fn classes<'a>(file: &'a str, text: &'a str) -> impl Iterator<Item = Class<'a>> {
    let starts = text.match_indices("class ").map(|(start, _)| text.split_at(start));
    starts.filter_map(move |(before, header)| {
        let in_string =
            ["\"\"\"", "'''"].iter().any(|quote| before.matches(quote).count() % 2 == 1);
        if !(before.is_empty() || before.ends_with(['\n', '\r'])) || in_string {
            return None;
        }
        let (title, rest) = header["class ".len()..].split_once('(')?;
        let name = title.split('[').next()?.trim();
        // A header that lacks its `)` still counts, so that Python gets to report it.
        let bases = words(rest.split([')', ':']).next()?).collect();
        words(name).eq([name]).then_some(Class { file, name, bases })
    })
}

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

pub(super) fn is_test(file: &str) -> bool {
    let (folders, name) = file.rsplit_once('/').unwrap_or(("", file));
    let is_test_module = name.ends_with(".py") && name.starts_with("test_");
    is_test_module
        || name.ends_with("_test.py")
        || name == "conftest.py"
        || folders.split('/').any(|folder| folder == "tests")
}

fn module_name(tree: &Tree, file: &str) -> String {
    let src_is_a_package = tree.sources().any(|(name, _)| name == SRC_PACKAGE);
    let path = if src_is_a_package { file } else { under_root(file) };
    let path = path.strip_suffix(".py").unwrap_or(path);
    path.strip_suffix("/__init__").unwrap_or(path).replace('/', ".")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::python::bundle::tests::project;

    fn found(files: &[(&str, &str)], chosen: Option<&str>) -> String {
        let folder = project(files);
        match find(&Tree::read(folder.path(), &[]).unwrap(), chosen) {
            Ok(entry) => format!("{} in {}", entry.reference, entry.file),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn the_most_derived_class_is_the_adapter() {
        let files = [
            ("src/mine/__init__.py", "\u{feff}class Mine(\r\n    Mixin,\r\n    core.Core,\r\n):"),
            ("src/mine/core.py", "class Plain:\n  f(BaseAdapter)\nclass Core[T](BaseAdapter):"),
            ("notes.py", "\"\"\"\nclass Quoted(BaseAdapter):\n\"\"\"\n# class Old(BaseAdapter):"),
            ("test_mine.py", "class Fake(BaseAdapter):"),
            ("tests/fakes.py", "class Fake(BaseAdapter):"),
            ("longarc/adapters/sqlite.py", "class Theirs(BaseAdapter):"),
        ];
        assert_eq!(found(&files, None), "mine:Mine in src/mine/__init__.py");
    }

    #[test]
    fn src_may_itself_be_a_package() {
        let files = [("src/__init__.py", ""), ("src/mine.py", "class Mine(BaseAdapter):")];
        assert_eq!(found(&files, None), "src.mine:Mine in src/mine.py");
    }

    #[test]
    fn of_several_one_must_be_chosen() {
        let files =
            [("a.py", "class A(BaseAdapter):"), ("p/b.py", "class B(longarc.BaseAdapter):")];
        assert!(found(&files, None).contains("several adapters (a:A, p.b:B)"));
        assert_eq!(found(&files, Some("p.b:B")), "p.b:B in p/b.py");
        assert!(found(&files, Some("b:B")).contains("no module \"b\""));
        assert!(found(&files, Some("a.A")).contains("names no class"));
    }
}
