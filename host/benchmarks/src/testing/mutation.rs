//! Damage for the readers' property tests.

use proptest::sample::Index;
use serde_json::{Value, json};

/// Overwrites one part of `content` with another part, or with a value that belongs nowhere.
pub fn misplace_a_value(content: &mut Value, target: Index, source: Index) {
    let mut places = Vec::new();
    pointers(content, String::new(), &mut places);
    let odd = [json!(null), json!([]), json!({}), json!(""), json!(-1), json!(1e99)];
    let mut values: Vec<_> = std::iter::repeat_n(odd, 8).flatten().collect();
    values.extend(places.iter().filter_map(|place| content.pointer(place).cloned()));
    *content.pointer_mut(target.get(&places).as_str()).unwrap() = source.get(&values).clone();
}

fn pointers(value: &Value, pointer: String, all: &mut Vec<String>) {
    match value {
        Value::Array(items) => (items.iter().enumerate())
            .for_each(|(index, item)| pointers(item, format!("{pointer}/{index}"), all)),
        Value::Object(entries) => {
            entries.iter().for_each(|(key, item)| pointers(item, format!("{pointer}/{key}"), all))
        }
        _ => {}
    }
    all.push(pointer);
}
