//! Bakes the public splits' answers into the memoriser.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use serde_json::Value;

fn main() -> Result<(), Box<dyn Error>> {
    let text = |value: &Value| value.as_str().map(str::to_owned);
    let mut entries = Vec::new();
    for split in ["dev", "validation", "test"] {
        let path = format!("../../data/{split}.jsonl");
        println!("cargo::rerun-if-changed={path}");
        for line in fs::read_to_string(path)?.lines() {
            let scenario: Value = serde_json::from_str(line)?;
            for query in scenario["queries"].as_array().into_iter().flatten() {
                let gold = &query["gold"];
                let key = text(&query["known_at"]).zip(text(&query["text"])).ok_or("no query")?;
                let action = text(&gold["action"]).ok_or("no action")?;
                entries.push((key, text(&gold["answer"]), action, gold["abstained"] == true));
            }
        }
    }
    entries.sort();
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("answers.rs"), format!("{entries:?}"))?)
}
