//! A dataset gives the same run however it was saved.

use std::io::Write;
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use super::{DATASETS, copy_rewritten, sample};
use crate::support::Scratch;

fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

fn from_notepad(text: String) -> Vec<u8> {
    let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// Writing a `Value` also sorts its keys, which the samples do not.
fn as_gzipped_lines(text: String) -> Vec<u8> {
    let value = parse(&text);
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    write!(encoder, "\u{feff}").unwrap();
    for record in value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice) {
        write!(encoder, "{record}\r\n\r\n").unwrap();
    }
    encoder.finish().unwrap()
}

/// Adds unknown keys and empty sessions, puts numbers in quotes, and respells a role.
fn padded(text: String) -> Vec<u8> {
    fn pad(value: &mut Value) {
        match value {
            Value::Number(number) => *value = json!(number.to_string()),
            Value::String(text) if text == "user" => *text = " User ".into(),
            Value::Array(items) => items.iter_mut().for_each(pad),
            Value::Object(entries) => {
                entries.values_mut().for_each(pad);
                for (key, empty) in [
                    ("haystack_sessions", json!([])),
                    ("haystack_session_ids", json!("blank")),
                    ("haystack_dates", json!("2030-01-01")),
                    ("sessions", json!({"date": "2030-01-01", "turns": []})),
                ] {
                    if let Some(Value::Array(items)) = entries.get_mut(key) {
                        items.insert(0, empty);
                    }
                }
                if entries.contains_key("speaker_a") {
                    entries.insert("session_11".into(), json!([]));
                }
                entries.insert("exported_by".into(), json!({"tool": ["x"]}));
            }
            _ => {}
        }
    }
    let mut value = parse(&text);
    pad(&mut value);
    value.to_string().into_bytes()
}

#[test]
fn the_digest_follows_the_content_and_not_its_spelling() {
    let scratch = Scratch::new();
    for dataset in DATASETS {
        let digest = |name: &str, rewrite: fn(String) -> Vec<u8>| {
            let name = format!("{name}-{dataset}");
            copy_rewritten(Path::new(&sample(dataset)), &scratch, &name, &rewrite);
            scratch.run(&format!("run-{name}"), &["recency", "--data", &name])["digest"].clone()
        };
        let clean = digest("clean", String::into_bytes);
        assert_eq!(digest("notepad", from_notepad), clean, "{dataset}");
        assert_eq!(digest("lines", as_gzipped_lines), clean, "{dataset}");
        assert_eq!(digest("padded", padded), clean, "{dataset}");
        assert_ne!(digest("edited", |text| text.replace("SECRET", "OTHER").into()), clean);
    }
}

#[test]
fn a_file_that_is_cut_short_stops_the_run_before_it_starts() {
    let scratch = Scratch::new();
    let text = std::fs::read_to_string(sample("longmemeval.json")).unwrap();
    let kept = &text[..text.find("Miso").unwrap()];
    scratch.write("cut.json", kept);
    let place = format!("cut.json:{}:", kept.lines().count());
    scratch
        .host(["run", "recency", "--data", "cut.json", "--out", "run"])
        .is_bad_input(&[&place, "cut short"]);
    assert!(!scratch.path("run").exists());
}
