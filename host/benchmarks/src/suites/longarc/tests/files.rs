use std::fs;
use std::path::Path;

use tempfile::TempDir;

use super::*;

fn committed() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../data"))
}

fn small(seed: Seed) -> Recipe {
    Recipe { scenarios: Some(15), ..Recipe::new(seed, Split::All) }
}

#[test]
fn the_committed_data_is_what_the_code_generates() {
    let fresh = TempDir::new().unwrap();
    write_folder(&recipe(BUILTIN_SEED, Split::All), fresh.path()).unwrap();
    let files: Vec<_> = fs::read_dir(fresh.path()).unwrap().map(Result::unwrap).collect();
    assert_eq!(files.len(), 6);
    for file in files {
        assert!(
            fs::read(file.path()).unwrap() == fs::read(committed().join(file.file_name())).unwrap(),
            "data/{} is stale; run `dataset generate --out NEW` and copy NEW's files into data/",
            file.file_name().display()
        );
    }
}

#[test]
fn what_is_written_reads_back_the_same() {
    let generated = all(&generate(recipe(BUILTIN_SEED, Split::All)));
    assert!(generated == all(&builtin(Split::All)));
    assert!(generated == all(&read(committed()).unwrap()));
}

#[test]
fn a_seed_decides_every_byte() {
    let folder = TempDir::new().unwrap();
    let bytes = |name: &str, seed| {
        write_file(&generate(small(seed)), &folder.path().join(name)).unwrap();
        fs::read(folder.path().join(name)).unwrap()
    };
    let mut nearly = [7; 32];
    nearly[31] = 8;
    assert!(bytes("a", Seed::from_number(9)) == bytes("b", Seed::from_number(9)));
    assert!(bytes("c", Seed::from_number(9)) != bytes("d", Seed::from_number(10)));
    assert!(bytes("e", Seed::from_key([7; 32])) != bytes("f", Seed::from_key(nearly)));
}

#[test]
fn a_secret_seed_is_never_shown() {
    let (folder, recipe) = (TempDir::new().unwrap(), small(Seed::from_key([171; 32])));
    write_folder(&recipe, folder.path()).unwrap();
    let manifest = fs::read_to_string(folder.path().join("manifest.json")).unwrap();
    assert!(manifest.contains("\"seed\": null"));
    assert!(!format!("{recipe:?}").contains("171"));
    assert_eq!(generate(recipe).name, "LongArc all, secret seed");
}

#[test]
fn faulty_phrasings_are_refused_with_their_place() {
    let source = Phrasings::builtin().source().to_owned();
    for (old, new, problem) in [
        ("format = 1", "format = 2", "format 2 is newer"),
        ("format = 1", "format = ", "line 3: "),
        (
            "Please erase {topic}.",
            "Please erase it.",
            "sentences.erase: \"Please erase it.\" leaves out {topic}",
        ),
        ("Please erase {topic}.", "Erase {topic} {now}.", "unknown slot"),
        (
            "Please erase {topic}.",
            "Please archive {topic}.",
            "is in sentences.archive and sentences.erase",
        ),
        ("\nerase = [", "\nerased = [", "sentences.erased is not a list"),
        ("\"That's personal.\"", "\"\"", "sentences.personal has a blank entry"),
        ("\nmentor =", "\nmentors =", "attributes.mentor is missing"),
        ("[\"mentor\"]", "[]", "attributes.mentor.nouns is empty"),
        ("[\"mentor\"]", "[\"landlord\"]", "reword one"),
        ("{who} moved to {value}", "{value} got {who}", "capital letter"),
    ] {
        assert!(source.contains(old), "{old}");
        let error = Phrasings::parse(&source.replacen(old, new, 1)).unwrap_err().to_string();
        assert!(error.contains(problem), "{error}");
    }
}
