//! `bundle`, and `verify` on what it wrote.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Read, Write};

use scripted_endpoint::Scripted;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::models::providers::sane;
use crate::support::{Outcome, Scratch, public_data, repository, sample};

const KEY: &str = "sk-0123456789abcdefghij";
type Entries = BTreeMap<String, Vec<u8>>;

/// A judged run's bundle. Its author's folder, data and endpoint are gone when this returns.
fn judged_bundle(data: &str, run: &[&str], bundle: &[&str]) -> Vec<u8> {
    let (author, endpoint) = (Scratch::new(), Scripted::start(sane));
    fs::copy(data, author.path("locomo.json")).unwrap();
    let (data, model) = (author.path("locomo.json"), endpoint.model("m"));
    let args = ["run", "bm25", "--out", "run", "--reader", &model, "--judge", &model, "--data"];
    Outcome::of(author.command(args).arg(data).args(run).env("OPENAI_API_KEY", KEY)).succeeds();
    let made = author.host([&["bundle", "run", "--out", "run.zip"], bundle].concat()).succeeds();
    assert!(made.stdout.contains("CC BY-NC 4.0"), "{}", made.stdout);

    let bytes = fs::read(author.path("run.zip")).unwrap();
    for (name, content) in entries(&bytes) {
        let text = String::from_utf8_lossy(&content);
        for private in [KEY, author.path("").to_str().unwrap(), &endpoint.origin()] {
            assert!(!text.contains(private), "{name} holds {private}");
        }
    }
    bytes
}

fn entries(bundle: &[u8]) -> Entries {
    let mut archive = ZipArchive::new(Cursor::new(bundle)).unwrap();
    let read = |index| {
        let (mut entry, mut content) = (archive.by_index(index).unwrap(), Vec::new());
        entry.read_to_end(&mut content).unwrap();
        (entry.name().unwrap().into_owned(), content)
    };
    let count = ZipArchive::new(Cursor::new(bundle)).unwrap().len();
    (0..count).map(read).collect()
}

/// As a forger would make it: the checksum is right.
fn packed(entries: &Entries) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.set_comment("0".repeat(64)).unwrap();
    with_checksum(zip.finish().unwrap().into_inner())
}

fn with_checksum(mut bundle: Vec<u8>) -> Vec<u8> {
    bundle.truncate(bundle.len() - 64);
    bundle.extend(blake3::hash(&bundle).to_hex().bytes());
    bundle
}

/// With no variable but a home that is empty.
fn verify(stranger: &Scratch, bundle: &[u8], more: &[&str]) -> Outcome {
    stranger.write("run.zip", bundle);
    fs::create_dir_all(stranger.path("home")).unwrap();
    let mut command = stranger.command([&["verify", "run.zip"], more].concat());
    Outcome::of(command.env_clear().env("HOME", stranger.path("home")))
}

#[test]
#[ignore = "needs LONGARC_DATA"]
fn a_judged_run_on_locomo_verifies_in_an_empty_home() {
    let mut bundle = judged_bundle(&public_data("locomo/locomo10.json"), &["--sample", "200"], &[]);
    let verified = verify(&Scratch::new(), &bundle, &[]).succeeds();
    assert!(verified.stdout.starts_with("Verified: bm25"), "{verified:?}");
    let middle = bundle.len() / 2;
    bundle[middle] ^= 1;
    verify(&Scratch::new(), &bundle, &[]).exits(1);
}

#[test]
fn a_changed_byte_is_caught_wherever_it_is() {
    let (stranger, bundle) = (Scratch::new(), judged_bundle(&sample("locomo.json"), &[], &[]));
    verify(&stranger, &bundle, &["--out", "unpacked"]).succeeds();
    assert!(stranger.path("unpacked/run/report.html").exists());
    for at in (0..=20).map(|step| step * (bundle.len() - 1) / 20) {
        let mut changed = bundle.clone();
        changed[at] ^= 1;
        assert!(verify(&stranger, &changed, &[]).exits(1).stdout.starts_with("Not verified"));
    }
    verify(&stranger, &bundle[..bundle.len() / 2], &[]).exits(1);
}

#[test]
fn a_forgery_with_a_right_checksum_is_caught_by_running_again() {
    let (stranger, bundle) = (Scratch::new(), judged_bundle(&sample("locomo.json"), &[], &[]));
    verify(&stranger, &packed(&entries(&bundle)), &[]).succeeds();
    for (name, from, to) in [
        ("data.jsonl", "Pixel", "Pixer"),
        ("run/predictions.jsonl", "Tom", "Tim"),
        ("run/scores.jsonl", "Pixel", "Pixer"),
        ("run/run.json", "\"f1\": 0.", "\"f1\": 0.9"),
    ] {
        let mut forged = entries(&bundle);
        let text = String::from_utf8(forged[name].clone()).unwrap();
        assert!(text.contains(from), "{name}");
        forged.insert(name.into(), text.replacen(from, to, 1).into());
        verify(&stranger, &packed(&forged), &[]).exits(1);
    }
}

#[test]
fn without_the_data_it_needs_the_strangers_own_copy() {
    let (stranger, data) = (Scratch::new(), sample("locomo.json"));
    let bundle = judged_bundle(&data, &[], &["--no-data"]);
    assert!(!entries(&bundle).contains_key("data.jsonl"));
    verify(&stranger, &bundle, &[]).is_bad_input(&["--data"]);
    verify(&stranger, &bundle, &["--data", &data]).succeeds();
}

#[test]
fn a_strangers_names_and_sizes_do_no_harm() {
    let (stranger, bundle) = (Scratch::new(), judged_bundle(&sample("locomo.json"), &[], &[]));
    let absolute = stranger.path("escaped");
    for (name, out) in
        [("../escaped", "a"), ("run/../../escaped", "b"), (absolute.to_str().unwrap(), "c")]
    {
        let mut hostile = entries(&bundle);
        hostile.insert(name.into(), "x".into());
        let outcome = verify(&stranger, &packed(&hostile), &["--out", out]);
        outcome.is_bad_input(&["files that no bundle has"]);
        assert!(!absolute.exists());
    }

    let mut large = entries(&bundle);
    large.insert("bundle.json".into(), vec![b' '; 65 << 20]);
    verify(&stranger, &packed(&large), &["--out", "d"]).is_bad_input(&["would unpack to more"]);
    assert_eq!(fs::read_dir(stranger.path("d")).unwrap().count(), 0);

    // The same entry, which now claims 16 bytes in the archive's directory.
    let mut lying = packed(&large);
    let record = lying.windows(4).rev().enumerate().filter(|(_, it)| it == b"PK\x01\x02");
    let first = lying.len() - 4 - record.take(large.len()).last().unwrap().0;
    lying[first + 24..first + 28].copy_from_slice(&16_u32.to_le_bytes());
    verify(&stranger, &with_checksum(lying), &["--out", "e"]).is_bad_input(&["bundle.json"]);
    assert!(fs::metadata(stranger.path("e/bundle.json")).unwrap().len() <= 17);
}

#[test]
fn a_component_that_names_the_home_folder_is_pointed_out() {
    let (author, component) =
        (Scratch::new(), repository().join("guest-adapters/baselines/built/lww.wasm"));
    let custom_section = b"\0\x12\x01x/home/ada/lib.rs";
    author.write("a.wasm", [&fs::read(component).unwrap()[..], custom_section].concat());
    author.run("run", &["a.wasm", "--limit", "1"]);
    for (home, is_named) in [("/home/ada", true), ("/home/ad", false)] {
        let outcome =
            Outcome::of(author.command(["bundle", "run", "-o", "run.zip"]).env("HOME", home));
        assert_eq!(outcome.succeeds().stderr.contains("your home folder"), is_named);
    }
}

#[test]
fn a_key_that_got_into_a_run_is_not_bundled() {
    let (author, data) = (Scratch::new(), fs::read_to_string(sample("locomo.json")).unwrap());
    author.write("d.json", data.replace("Pixel", KEY));
    author.run("run", &["bm25", "--data", "d.json"]);
    let mut command = author.command(["bundle", "run", "--out", "run.zip"]);
    let outcome = Outcome::of(command.env("MY_API_KEY", KEY));
    outcome.is_bad_input(&["the value of MY_API_KEY"]);
    assert!(!outcome.stderr.contains(KEY) && !author.path("run.zip").exists());
}
