//! Tells a project's own files from what tools and runs leave among them.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::{DirEntry, WalkDir};

/// A folder that holds one of these is a cache or a Python environment.
const NOT_SOURCE_MARKERS: [&str; 3] = ["CACHEDIR.TAG", "pyvenv.cfg", "conda-meta"];
const COMPONENT_HEADER: [u8; 8] = *b"\0asm\x0d\0\x01\0";

/// The files that can affect a build of `project`, in a fixed order. Links are followed.
pub(crate) fn list(project: &Path) -> Result<Vec<PathBuf>> {
    let walk = WalkDir::new(project).follow_links(true).sort_by_file_name().min_depth(1);
    let mut files = Vec::new();
    for entry in walk.into_iter().filter_entry(is_source) {
        match entry {
            Ok(entry) if entry.file_type().is_file() => files.push(entry.into_path()),
            Ok(_) => {}
            // Links that loop or lead nowhere, such as an editor's locks.
            Err(error) if error.path().is_some_and(Path::is_symlink) => {}
            Err(error) => return Err(error).context("cannot list the project's files"),
        }
    }
    Ok(files)
}

fn is_source(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    if name.starts_with('.') {
        return name == ".cargo";
    }
    if !entry.file_type().is_dir() {
        return !(name.ends_with('~') || (name.ends_with(".wasm") && is_component(entry.path())));
    }
    let is_output = matches!(&*name, "node_modules" | "__pycache__")
        || (entry.depth() == 1 && matches!(&*name, "runs" | "target"));
    let holds = |name: &str| entry.path().join(name).exists();
    let is_run = holds("adapter.wasm") && (holds("run.json") || holds("journal.jsonl"));
    !is_output && !is_run && !NOT_SOURCE_MARKERS.into_iter().any(holds)
}

fn is_component(path: &Path) -> bool {
    let mut header = [0; COMPONENT_HEADER.len()];
    File::open(path).and_then(|mut file| file.read_exact(&mut header)).is_ok()
        && header == COMPONENT_HEADER
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tool::write;

    #[test]
    fn outputs_caches_and_broken_links_are_not_sources() {
        let folder = tempfile::tempdir().unwrap();
        let project = folder.path().join(".hidden parent");
        let sources = [".cargo/config.toml", "data.wasm", "src/runs/lib.rs", "src/target/lib.rs"];
        let others = [
            ".git/HEAD",
            "env/pyvenv.cfg",
            "lib.rs~",
            "out/adapter.wasm",
            "out/run.json",
            "runs/a",
        ];
        for name in sources.iter().chain(&others) {
            write(&project.join(name), "").unwrap();
        }
        write(&project.join("mine.wasm"), COMPONENT_HEADER).unwrap();
        std::os::unix::fs::symlink("nowhere", project.join("broken")).unwrap();
        std::os::unix::fs::symlink("..", project.join("src/loop")).unwrap();
        assert_eq!(list(&project).unwrap(), sources.map(|name| project.join(name)));
    }
}
