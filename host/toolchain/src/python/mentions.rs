//! The names by which Python source refers to modules and files. Without a parser, it errs towards
//! too many: the build lists what they lead to, and `exclude` removes it.

use std::collections::BTreeSet;

use super::entry::words;
use super::is_source;

const QUOTES: [char; 2] = ['"', '\''];
/// Source with one of these may name a module in a string.
const DYNAMIC_IMPORTS: [&str; 4] = ["__import__", "import_module", "importlib", "pkgutil"];

#[derive(Default)]
pub(super) struct Mentions<'a> {
    modules: BTreeSet<&'a str>,
    /// What stands between quotes and slashes.
    quoted: BTreeSet<&'a str>,
    /// `.txt` for `*.txt` or `{name}.txt`.
    endings: BTreeSet<&'a str>,
}

impl<'a> Mentions<'a> {
    pub fn add(&mut self, source: &'a str) {
        let imports_by_name = DYNAMIC_IMPORTS.iter().any(|word| source.contains(word));
        let mut continues_import = false;
        for line in source.split(['\n', '\r']).map(str::trim) {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            if continues_import || line.starts_with("from ") || line.contains("import ") {
                self.modules.extend(words(line.split('#').next().unwrap_or(line)));
                continues_import = line.ends_with('\\');
            }
            let strings =
                line.find(QUOTES).zip(line.rfind(QUOTES)).map_or("", |(a, z)| &line[a..z]);
            for piece in strings.split(['"', '\'', '/', '\\']) {
                self.quoted.insert(piece);
                self.modules.extend(piece.split('.').next().filter(|_| imports_by_name));
                let after_wildcard = piece.rsplit_once(['*', '}']).map(|(_, ending)| ending);
                self.endings.extend(after_wildcard.filter(|e| e.len() > 1 && e.starts_with('.')));
            }
        }
    }

    pub fn names_module(&self, module: &str) -> bool {
        self.modules.contains(module)
    }

    /// Whether they name the file, or the outermost folder that holds it.
    pub fn leads_to(&self, file: &str) -> bool {
        match file.split_once('/') {
            Some((folder, _)) => self.names_module(folder) || self.quoted.contains(folder),
            None if self.quoted.contains(file) => true,
            None if is_source(file) => self.names_module(file.trim_end_matches(".py")),
            None => self.endings.iter().any(|ending| file.ends_with(ending)),
        }
    }
}
