//! Builds with componentize-py, from a staged copy that holds only what the component may carry.

mod bundle;
mod componentizer;
mod dependencies;
mod entry;
mod mentions;
mod native;
mod packs;
mod pip;
mod pyproject;
mod sdk;
mod wasi_wheels;

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use self::bundle::Tree;
use self::componentizer::Componentizer;
pub(crate) use self::dependencies::LOCK_FILE;
pub use self::native::NativeCommand;
use self::pyproject::Pyproject;
pub use self::wasi_wheels::write_wasi_wheels;
use crate::language::{Built, Folders, Language};
use crate::tool;

pub(crate) const LANGUAGE: Language = Language {
    name: "python",
    test_command: "python3 -m unittest",
    main_file: "adapter.py",
    templates: &["mem0", "llamaindex"],
    markers: &["pyproject.toml", "adapter.py"],
    build,
};

const MAX_FILES_SHOWN: usize = 20;

fn build(folders: &Folders) -> Result<Built> {
    let pyproject = Pyproject::read(folders.project)?;
    let settings = &pyproject.settings;
    let tree = Tree::read(folders.project, &settings.exclude)?;
    let entry = entry::find(&tree, settings.adapter.as_deref())?;
    let bundle = tree.bundle(&entry.file, &settings.include)?;
    let componentizer = Componentizer::find()?;

    // guest-adapters/sdk/python/_longarc_guest/main.py reads this layout.
    let scratch = folders.work.join("build");
    tool::empty_folder(&scratch)?;
    let stage = scratch.join("stage");
    let wanted = pyproject.wanted(bundle.imports("zoneinfo"));
    let dependencies = dependencies::stage(&wanted, &componentizer, folders, &stage)?;
    let library = packs::of_standard_library(&componentizer)?;
    packs::stage(&stage, &[library, dependencies.pack])?;
    let placeholders = &dependencies.placeholders;
    sdk::stage(&stage, &sdk::Settings { adapter: &entry.reference, placeholders })?;
    for name in &bundle.files {
        tool::write(&stage.join("adapter").join(name), tool::read(&folders.project.join(name))?)?;
    }
    announce(&entry.reference, &bundle.files);

    let component = packs::embed(&componentizer.componentize(&stage, &scratch)?, &stage)?;
    tool::empty_folder(&scratch)?;
    wasi_wheels::keep(&dependencies.recipes, folders.wheels)?;
    Ok(Built { component, other_inputs: dependencies.local_files })
}

/// Components get published, so their authors must see what goes in.
fn announce(adapter: &str, files: &BTreeSet<&str>) {
    eprintln!("bundling the adapter {}", adapter.escape_debug());
    let (sources, data): (Vec<&str>, Vec<&str>) = files.iter().partition(|name| is_source(name));
    for (kind, names) in [("source", sources), ("data", data)] {
        for name in names.iter().take(MAX_FILES_SHOWN) {
            eprintln!("bundling the {kind} file {}", name.escape_debug());
        }
        if names.len() > MAX_FILES_SHOWN {
            eprintln!("bundling more {kind} files: {} in all", names.len());
        }
    }
}

fn is_source(name: &str) -> bool {
    name.ends_with(".py")
}

fn is_native(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    [".so", ".pyd", ".dylib", ".dll"].iter().any(|ending| name.ends_with(ending))
        || name.contains(".so.")
}
