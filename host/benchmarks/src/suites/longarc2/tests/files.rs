use std::fs;
use std::path::Path;

use super::*;
use crate::Dataset;
use crate::longarc2::{builtin, write_file};

/// With `LONGARC_BLESS` set, this writes the hashes. Released ones must never change.
#[test]
fn the_published_splits_have_their_hashes() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../data/longarc-2/hashes.txt");
    let line = |tier| {
        move |history: anyhow::Result<History>| {
            published::hash_line(&history.unwrap().scenario, tier).unwrap() + "\n"
        }
    };
    let lines = Tier::ALL
        .into_iter()
        .flat_map(|tier| published::recipe(Split::All, tier).histories().map(line(tier)));
    let lines = String::from_iter(lines);
    if std::env::var_os("LONGARC_BLESS").is_some() {
        fs::write(&path, &lines).unwrap();
    }
    assert!(lines == fs::read_to_string(path).unwrap(), "the generator or a bank has changed");
}

#[test]
fn a_file_gives_back_what_was_written_and_names_its_faults() {
    let (folder, dataset) = (tempfile::TempDir::new().unwrap(), builtin(Split::Dev, Tier::S));
    let path = folder.path().join("dev.jsonl");
    write_file(&dataset, &path).unwrap();
    let all = |dataset: Dataset| dataset.scenarios()?.collect::<anyhow::Result<Vec<_>>>();
    assert_eq!(Dataset::open(&path).unwrap().tier, Some(Tier::S));
    assert!(all(Dataset::open(&path).unwrap()).unwrap() == all(dataset).unwrap());

    let text = fs::read_to_string(&path).unwrap();
    for (old, new, expected) in [
        ("\"format\":1", "\"format\":2", "format 2 is newer"),
        ("\"event_id\":\"s1.2\"", "\"event_id\":\"s1.1\"", "turns[1].event_id: this id is taken"),
        ("\"known_at\":\"20", "\"known_at\":\"21", "turns[1].known_at: this is earlier"),
        (
            "\"evidence\":[\"",
            "\"evidence\":[\"x",
            "gold.evidence: this names a turn that is not there",
        ),
    ] {
        fs::write(&path, text.replacen(old, new, 1)).unwrap();
        let message = Dataset::open(&path).and_then(all).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}
