//! Embeds the projects that `new` writes, and what builds WASI wheels. Links are followed, which is
//! how each project gets its own copy of the SDK and the WIT.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

const TEMPLATES: [&str; 6] = ["rust", "go", "python", "javascript", "mem0", "llamaindex"];

/// What building or testing in place leaves behind. So do most hidden files.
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
    embed("../../examples", &TEMPLATES, "examples.rs")?;
    embed("wasi-wheels", &["builder", "recipes"], "wasi_wheels.rs")
}

/// Writes `output` as a list of the files in some `children` of a folder, with their contents.
fn embed(folder: &str, children: &[&str], output: &str) -> io::Result<()> {
    let variable = |name| env::var_os(name).map(PathBuf::from).ok_or(io::ErrorKind::NotFound);
    let folder = variable("CARGO_MANIFEST_DIR")?.join(folder);
    println!("cargo::rerun-if-changed={}", folder.display());

    let mut entries = String::new();
    for child in children.iter().filter(|child| folder.join(child).is_dir()) {
        list(&folder.join(child), child, &mut entries)?;
    }
    fs::write(variable("OUT_DIR")?.join(output), format!("&[\n{entries}]"))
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
