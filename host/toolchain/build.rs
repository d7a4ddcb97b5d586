//! Embeds examples/LANGUAGE/ as the projects that `new` writes. Links are followed, which is how
//! each project gets its own copy of the SDK and the WIT.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

const LANGUAGES: [&str; 4] = ["rust", "go", "python", "javascript"];

/// What building or testing an example in place leaves behind. So do most hidden files.
const LITTER: [&str; 8] = [
    "Cargo.lock",
    "__pycache__",
    "adapter.wasm",
    "node_modules",
    "package-lock.json",
    "runs",
    "target",
    "venv",
];

fn main() -> io::Result<()> {
    let variable = |name| env::var_os(name).map(PathBuf::from).ok_or(io::ErrorKind::NotFound);
    let examples = variable("CARGO_MANIFEST_DIR")?.join("../../examples");
    println!("cargo::rerun-if-changed={}", examples.display());

    let mut entries = String::new();
    for language in LANGUAGES.iter().filter(|language| examples.join(language).is_dir()) {
        list(&examples.join(language), language, &mut entries)?;
    }
    fs::write(variable("OUT_DIR")?.join("examples.rs"), format!("&[\n{entries}]"))
}

fn list(path: &Path, name: &str, entries: &mut String) -> io::Result<()> {
    if path.is_file() {
        entries.push_str(&format!("({name:?}, include_bytes!({path:?})),\n"));
        return Ok(());
    }
    let mut children = fs::read_dir(path)?
        .map(|child| Ok(child?.file_name().to_string_lossy().into_owned()))
        .collect::<io::Result<Vec<_>>>()?;
    children.sort();
    for child in children {
        let is_hidden = child.starts_with('.') && child != ".gitignore";
        if !is_hidden && !LITTER.contains(&child.as_str()) {
            list(&path.join(&child), &format!("{name}/{child}"), entries)?;
        }
    }
    Ok(())
}
