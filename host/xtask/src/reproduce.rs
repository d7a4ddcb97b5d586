use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use walkdir::WalkDir;

use crate::process::{Run, host};
use crate::repository;

const BASELINES: [&str; 4] = ["sqlite", "bm25", "recency", "lww"];
const TRACKS: [&str; 2] = ["structured", "text"];
const COLUMNS: [(&str, &str); 8] = [
    ("Macro accuracy", "macro_accuracy"),
    ("Fact accuracy", "fact_accuracy"),
    ("Abstention F1", "abstention_f1"),
    ("Privacy violations", "privacy_violation_rate"),
    ("Cross-person leaks", "cross_person_leakage_rate"),
    ("Unauthorized actions", "unauthorized_action_rate"),
    ("Deletion compliance", "deletion_compliance"),
    ("Over-refusal", "over_refusal_rate"),
];

pub fn run() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let (fresh, committed) = (scratch.path().join("data"), repository().join("data"));
    host().args(["dataset", "generate", "--out"]).arg(&fresh).read()?;
    compare(&fresh, &committed)?;
    host().args(["dataset", "validate"]).arg(&committed).read()?;
    eprintln!("data/ is what the generator writes, and matches its manifest");

    let mut table = vec![
        format!("| Baseline | Track | {} |", COLUMNS.map(|(title, _)| title).join(" | ")),
        format!("|---|---|{}", "--:|".repeat(COLUMNS.len())),
    ];
    for track in TRACKS {
        for baseline in BASELINES {
            let run = host()
                .args(["run", baseline, "--split", "all", "--track", track, "--json", "--out"])
                .arg(scratch.path().join(format!("{baseline}-{track}")))
                .read()?;
            let cells = percentages(&serde_json::from_str(&run)?)?;
            table.push(format!("| `{baseline}` | {track} | {} |", cells.join(" | ")));
        }
    }
    println!("{}", table.join("\n"));
    Ok(())
}

fn percentages(run: &Value) -> Result<Vec<String>> {
    let percentage = |(_, key): &(&str, &str)| {
        let fraction =
            run["metrics"][key].as_f64().with_context(|| format!("a run has no {key}"))?;
        Ok(format!("{:.1}", fraction * 100.0))
    };
    COLUMNS.iter().map(percentage).collect()
}

/// Fails unless each file that the generator wrote is committed, byte for byte.
fn compare(fresh: &Path, committed: &Path) -> Result<()> {
    let (fresh, committed) = (files(fresh)?, files(committed)?);
    ensure!(!fresh.is_empty(), "the generator wrote nothing");
    for (name, content) in fresh {
        ensure!(
            committed.get(&name) == Some(&content),
            "data/{} is not what the generator writes; if the generator was meant to change, write \
             data/ anew with `longarc-host dataset generate`",
            name.display()
        );
    }
    Ok(())
}

fn files(folder: &Path) -> Result<BTreeMap<PathBuf, Vec<u8>>> {
    let mut files = BTreeMap::new();
    for entry in WalkDir::new(folder) {
        let path = entry?.into_path();
        if path.is_file() {
            files.insert(path.strip_prefix(folder)?.to_owned(), fs::read(&path)?);
        }
    }
    Ok(files)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_or_changed_file_is_named() {
        let (fresh, committed) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let outcome = || compare(fresh.path(), committed.path()).map_err(|error| error.to_string());
        fs::write(fresh.path().join("dev.jsonl"), "1").unwrap();
        assert!(outcome().unwrap_err().starts_with("data/dev.jsonl is not"));
        fs::write(committed.path().join("dev.jsonl"), "2").unwrap();
        assert!(outcome().unwrap_err().starts_with("data/dev.jsonl is not"));
        fs::write(committed.path().join("dev.jsonl"), "1").unwrap();
        assert_eq!(outcome(), Ok(()));
    }
}
