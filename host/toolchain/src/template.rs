use std::path::Path;

use anyhow::{Result, bail, ensure};

use crate::{Language, tool};

/// Each file's path under examples/, and its content.
const EXAMPLES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/examples.rs"));

/// Writes the language's example, or one of its other templates, into `folder`, which may exist. If
/// anything is in the way, nothing is written.
pub fn create(language: &Language, template: Option<&str>, folder: &Path) -> Result<()> {
    if let Some(template) = template.filter(|name| !language.templates.contains(name)) {
        let owner = Language::ALL.iter().find(|one| one.templates.contains(&template));
        let fix = owner.map_or("leave it out".to_owned(), |one| format!("use --lang {}", one.name));
        bail!("there is no template `{template}` for {}; {fix}", language.name);
    }
    let example = template.unwrap_or(language.name);
    ensure!(
        folder.is_dir() || !is_taken(folder),
        "{} is not a folder; choose another name",
        folder.display()
    );
    let files: Vec<_> = EXAMPLES
        .iter()
        .filter_map(|(path, content)| Some((Path::new(path).strip_prefix(example).ok()?, content)))
        // A fresh clone of an empty repository often has one, and the project works without ours.
        .filter(|(path, _)| *path != Path::new(".gitignore") || !is_taken(&folder.join(path)))
        .collect();

    let tops = files.iter().filter_map(|(path, _)| path.iter().next());
    if let Some(taken) = tops.map(|top| folder.join(top)).find(|path| is_taken(path)) {
        bail!(
            "{} already exists, and `new` never overwrites; choose another folder",
            taken.display()
        );
    }
    files.iter().try_for_each(|(path, content)| tool::write(&folder.join(path), content))
}

/// Unlike `exists`, this counts a link that leads nowhere.
fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}
