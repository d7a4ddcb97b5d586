use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde::Deserialize;
use serde_json::{Value, json};

use super::*;

#[derive(Debug, Deserialize, PartialEq)]
struct Note {
    text: Text,
    #[serde(default)]
    pages: Vec<u8>,
}

fn read<T: DeserializeOwned>(bytes: impl Into<Vec<u8>>) -> Result<Vec<T>> {
    Records::from_bytes("f", bytes.into())?.map(|record| record?.parse()).collect()
}

fn refusal(bytes: impl Into<Vec<u8>>) -> String {
    read::<Note>(bytes).unwrap_err().to_string()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn encodings(text: &str) -> Vec<Vec<u8>> {
    let mut files = Vec::new();
    for text in [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        files.push(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
        files.push(text.encode_utf16().flat_map(u16::to_be_bytes).collect());
        files.push(text.into_bytes());
    }
    let zipped: Vec<_> = files.iter().map(|file| gzip(file)).collect();
    [files, zipped].concat()
}

fn layouts(values: &[Value]) -> [String; 4] {
    let joined =
        |each: fn(&Value) -> String, gap| values.iter().map(each).collect::<Vec<_>>().join(gap);
    [
        json!(values).to_string(),
        format!("\n{:#}\n\n", json!(values)),
        joined(Value::to_string, "\n\n"),
        joined(|value| format!("{value:#}"), "\n\u{feff}"),
    ]
}

#[test]
fn records_longer_than_the_buffer_survive_every_encoding() {
    let values = [json!({"text": "\"}\\界😀".repeat(20_000)}), json!({"text": "]"})];
    for file in encodings(&layouts(&values)[2]) {
        assert_eq!(read::<Value>(file).unwrap(), values);
    }
}

#[test]
fn numbers_keep_their_spelling() {
    let notes = read::<Note>(r#"{"text": 2.50} {"text": -7} {"text": "\u00e9"}"#).unwrap();
    assert_eq!(notes.iter().map(|note| &note.text.0).collect::<Vec<_>>(), ["2.50", "-7", "é"]);
}

#[test]
fn errors_say_where_and_why() {
    for (file, expected) in [
        (&b" \n"[..], "f is empty"),
        (b"[]", "f:1:2: the array is empty"),
        (
            b"[{\"text\":1},\n {\"text\":\"\xc3\xa9\",\"pages\":[1,true]}]",
            "f:2:28: [1].pages[1]: invalid type",
        ),
        (b"{\"text\":1}\n\n{\"pages\":[]}", "f:3:12: missing field `text`"),
        (b"{\"text\":1,\"text\":2}", "f:1:16: duplicate field `text`"),
        (b"{\"text\":null}", "text: invalid type: null, expected a string or a number"),
        (b"{\"text\":\"\\ud83d\"}", "text: this string has half of a \\u surrogate pair"),
        (b"{\"text\":1}\n{\"text\":\"caf\xe9\"}", "f:2:13: byte 0xe9 is not UTF-8"),
        (
            b"{\"text\":1}\n{\"text\":\n",
            "f:3:1: the file is cut short: the object that starts on line 2",
        ),
        (b"{\"text\":1\n{\"text\":2}\n{\"text\":3}", "f:2:1: invalid JSON: expected `,` or `}`"),
        (b"[{\"text\":1}", "f:1:12: the file is cut short"),
        (b"[{\"text\":1},]", "f:1:13: trailing comma"),
        (b"[{\"text\":1}{", "f:1:12: expected `,` or `]`"),
        (b"[{\"text\":1}]\n[", "f:2:1: text follows the array's end"),
        (b"id,text\n", "f:1:1: expected `{`"),
        (b"\n<!doctype html>", "f:2:1: this is a web page"),
        (b"// note\n{}", "f:1:1: JSON has no comments"),
        (b"{\"text\":1 # note\n}", "f:1:11: invalid JSON: JSON has no comments"),
        (b"```json\n{}", "f:1:1: this is a Markdown code fence"),
        (b"{\"text\":NaN}", "f:1:9: text: invalid JSON: JSON has no NaN"),
        (b"{'text': 1}", "f:1:2: invalid JSON: this is a Python literal"),
        (b"PAR1....", "f is a Parquet file"),
        (b"\xff\xfe{\0\n\0\0\xd8}\0", "f:2:1: this is not valid UTF-16"),
    ] {
        let message = refusal(file);
        assert!(message.contains(expected), "{expected:?} is not in: {message}");
    }
}

#[test]
fn a_fault_found_after_parsing_is_placed_by_its_path() {
    let file = "[{},\n {\"a\": [1,\n   {\"b\": 5}]}]";
    let record = Records::from_bytes("f", file).unwrap().nth(1).unwrap().unwrap();
    assert_eq!(record.error_at("a[1].b", "odd").to_string(), "f:3:10: [1].a[1].b: odd");
    assert_eq!(record.error_at("a[1].c", "none").to_string(), "f:3:4: [1].a[1].c: none");
}

#[test]
fn a_refused_value_is_quoted_in_short() {
    let message = refusal(json!({"text": 1, "pages": "x".repeat(100_000)}).to_string());
    assert!(message.len() < 500 && message.ends_with("expected a sequence"), "{message}");
}

#[test]
fn keys_that_are_data_may_not_repeat() {
    let error = read::<Entries<u8>>(r#"{"a": 1, "a": 2}"#).unwrap_err();
    assert_eq!(error.to_string(), "f:1:12: duplicate field `a`");
}

#[test]
fn nesting_is_refused_just_past_the_limit() {
    let nested = |depth| format!("{{\"a\":{}{}}}", "[".repeat(depth), "]".repeat(depth));
    assert!(read::<Value>(nested(MAX_NESTING - 1)).is_ok());
    assert!(refusal(nested(MAX_NESTING)).contains("MAX_NESTING"));
}

#[test]
fn a_gzip_bomb_is_refused_at_the_limit() {
    for (start, filler) in [("{\"text\":\"", b'a'), ("{\"text\":", b' '), ("[", b'\n')] {
        // 4 GiB when unpacked.
        let bomb = [gzip(start.as_bytes()), gzip(&vec![filler; 1 << 20]).repeat(1 << 12)].concat();
        let mut records = Records::from_bytes("f", bomb).unwrap().with_limit(1 << 18);
        let error = records.next().unwrap().unwrap_err().to_string();
        assert!(error.contains("262144 bytes (MAX_RECORD_BYTES)"), "{error}");
    }
}

#[test]
fn records_that_are_kept_together_share_the_limit() {
    let records = || Records::from_bytes("f", "{}\n".repeat(100)).unwrap().with_limit(50);
    assert_eq!(records().filter(Result::is_ok).count(), 100);
    assert!(records().sharing_one_limit().last().unwrap().is_err());
}

#[test]
fn only_ordinary_files_are_opened() {
    let folder = tempfile::tempdir().unwrap();
    let refusal = |path: &Path| records(path).err().unwrap().to_string();
    assert!(refusal(folder.path()).contains("is a folder"));
    assert!(refusal(&folder.path().join("absent")).contains("does not exist"));
    if cfg!(unix) {
        let pipe = folder.path().join("pipe");
        assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        assert!(refusal(&pipe).contains("is a pipe"));
    }
}

#[test]
fn text_files_read_the_same_in_every_encoding() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for bytes in encodings("a 界\nb\n") {
        std::fs::write(file.path(), bytes).unwrap();
        assert_eq!(read_text(file.path()).unwrap(), "a 界\nb\n");
    }
    std::fs::write(file.path(), vec![b'a'; MAX_TEXT_BYTES + 1]).unwrap();
    assert!(read_text(file.path()).unwrap_err().to_string().contains("MAX_TEXT_BYTES"));
}

fn objects() -> impl Strategy<Value = Vec<Value>> {
    let text = "[\\[\\]{}\"\\\\,: \na-cé界😀]{0,12}";
    let object = (text, text).prop_map(|(key, text)| json!({"text": text, key: [{"n": [1]}]}));
    prop::collection::vec(object, 1..4)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_layout_and_encoding_gives_the_same_records(values in objects()) {
        for file in layouts(&values).iter().flat_map(|text| encodings(text)) {
            prop_assert_eq!(&read::<Value>(file).unwrap(), &values);
        }
    }

    #[test]
    fn an_array_that_is_cut_anywhere_is_refused(values in objects(), cut: prop::sample::Index) {
        for file in encodings(&json!(values).to_string()) {
            prop_assert!(read::<Value>(&file[..cut.index(file.len())]).is_err());
        }
    }

    #[test]
    fn damage_gives_records_or_one_line_that_names_the_file(
        values in objects(),
        edits in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4),
    ) {
        for mut file in layouts(&values).iter().flat_map(|text| encodings(text)) {
            for (position, byte) in &edits {
                *position.get_mut(&mut file) = *byte;
            }
            if let Err(error) = read::<Note>(file) {
                let message = error.to_string();
                prop_assert!(message.starts_with('f') && !message.contains('\n'), "{message}");
            }
        }
    }
}
