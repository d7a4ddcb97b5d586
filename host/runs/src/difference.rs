use anyhow::Result;
use serde::Serialize;
use serde_json::Value;

const SHOWN_CHARACTERS: usize = 80;

/// The first place at which two values differ, as JSON.
pub(crate) struct Difference {
    pub path: String,
    pub left: String,
    pub right: String,
}

pub(crate) fn first_difference<T: Serialize + PartialEq>(
    left: &T,
    right: &T,
) -> Result<Option<Difference>> {
    if left == right {
        return Ok(None);
    }
    let (left, right) = (serde_json::to_value(left)?, serde_json::to_value(right)?);
    Ok(descend("", Some(&left), Some(&right)))
}

fn descend(path: &str, left: Option<&Value>, right: Option<&Value>) -> Option<Difference> {
    match (left, right) {
        _ if left == right => None,
        (Some(Value::Object(left)), Some(Value::Object(right))) => {
            (left.keys().chain(right.keys()))
                .find_map(|key| descend(&format!("{path}.{key}"), left.get(key), right.get(key)))
        }
        (Some(Value::Array(left)), Some(Value::Array(right))) => (0..left.len().max(right.len()))
            .find_map(|at| descend(&format!("{path}[{at}]"), left.get(at), right.get(at))),
        _ => Some(Difference {
            path: path.trim_start_matches('.').to_owned(),
            left: shown(left),
            right: shown(right),
        }),
    }
}

fn shown(value: Option<&Value>) -> String {
    let text = value.map_or_else(|| "missing".to_owned(), Value::to_string);
    match text.char_indices().nth(SHOWN_CHARACTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
