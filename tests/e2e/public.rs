//! The public benchmarks: on small synthetic files, and on the official ones where they are given.

mod export;
mod fetch;
mod leaks;
mod official;
mod score;
mod spellings;

use std::fs;
use std::path::Path;

use crate::support::{Scratch, sample};

/// The datasets among the samples.
const DATASETS: [&str; 4] = ["locomo.json", "longmemeval.json", "beam", "touchstone"];

/// Copies a file or a folder to `name` in `scratch`, with each JSON file passed through `rewrite`.
fn copy_rewritten(
    source: &Path,
    scratch: &Scratch,
    name: &str,
    rewrite: &dyn Fn(String) -> Vec<u8>,
) {
    if source.is_dir() {
        for entry in fs::read_dir(source).unwrap().map(Result::unwrap) {
            let name = format!("{name}/{}", entry.file_name().display());
            copy_rewritten(&entry.path(), scratch, &name, rewrite);
        }
    } else {
        let text = fs::read_to_string(source).unwrap();
        let is_json = source.extension().is_some_and(|extension| extension == "json");
        scratch.write(name, if is_json { rewrite(text) } else { text.into_bytes() });
    }
}
