use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use longarc_runs::{Settings, is_unfinished};

use crate::terminal;

const DEFAULT_PARENT: &str = "runs";
const NAME_CHARACTERS: usize = 40;

/// Where a run goes. A folder that was made for it is taken back if it stays empty.
pub struct Destination {
    pub path: PathBuf,
    is_made_up: bool,
}

impl Destination {
    /// Without `out`, a run takes the next number after those of its kind, and resumes the last.
    pub fn choose(
        out: Option<&Path>,
        adapter_and_dataset: [&str; 2],
        settings: &Settings,
        resume: bool,
    ) -> Result<Self> {
        if let Some(path) = out {
            return Ok(Self { path: path.to_owned(), is_made_up: false });
        }
        let mut stem = adapter_and_dataset.map(file_name).join("-");
        if let Some(shard) = settings.shard {
            stem += &format!("-shard{}of{}", shard.index, shard.count);
        }
        let numbered = |number: u64| Path::new(DEFAULT_PARENT).join(format!("{stem}-{number}"));
        let entries = fs::read_dir(DEFAULT_PARENT).into_iter().flatten().flatten();
        let mut taken: Vec<u64> = entries
            .filter_map(|entry| {
                entry.file_name().to_str()?.strip_prefix(&stem)?.strip_prefix('-')?.parse().ok()
            })
            .collect();
        taken.sort_unstable();

        if resume {
            let mut newest_first = taken.iter().rev().map(|&number| numbered(number));
            let path = newest_first.find(|path| holds_unfinished_run(path)).with_context(|| {
                format!("no {DEFAULT_PARENT}/{stem}-* is unfinished; name the folder with --out")
            })?;
            return Ok(Self { path, is_made_up: false });
        }
        let mut number = taken.last().map_or(1, |last| last.saturating_add(1));
        let cannot = || format!("cannot make a folder in {DEFAULT_PARENT}/; choose one with --out");
        fs::create_dir_all(DEFAULT_PARENT).with_context(cannot)?;
        // Making the folder is what reserves its number against a run that starts now.
        while let Err(error) = fs::create_dir(numbered(number)) {
            if error.kind() != ErrorKind::AlreadyExists {
                return Err(error).with_context(cannot);
            }
            number = number.wrapping_add(1);
        }
        Ok(Self { path: numbered(number), is_made_up: true })
    }

    pub fn explain_stop(&self, is_resumable: bool) {
        if holds_unfinished_run(&self.path) {
            let when = if is_resumable { "" } else { "Once the error is mended, " };
            terminal::note(format_args!(
                "The run in {} is incomplete. {when}--resume carries on with it.",
                self.path.display()
            ));
        }
    }
}

impl Drop for Destination {
    fn drop(&mut self) {
        if self.is_made_up {
            // These fail, as they should, unless the folder is empty.
            let _ = fs::remove_dir(&self.path);
            let _ = fs::remove_dir(DEFAULT_PARENT);
        }
    }
}

/// With `--repeat`, the runs are one level down.
fn holds_unfinished_run(folder: &Path) -> bool {
    let mut children = fs::read_dir(folder).into_iter().flatten().flatten();
    is_unfinished(folder) || children.any(|child| is_unfinished(&child.path()))
}

fn file_name(name: &str) -> String {
    let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_lowercase().chars().take(NAME_CHARACTERS).collect()
}
