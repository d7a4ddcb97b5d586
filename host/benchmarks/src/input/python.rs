//! Cells that hold a list or a dictionary as Python prints it, which is how pandas saves them.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Rewrites the strings, `None`, `True` and `False` of a Python literal as JSON spells them. JSON
/// itself comes back unchanged.
pub(crate) fn to_json(text: &str) -> String {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?s)'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|None|True|False"#)
            .expect("the pattern is valid")
    });
    let token = |token: &Captures| match &token[0] {
        "None" => "null".to_owned(),
        word @ ("True" | "False") => word.to_lowercase(),
        string => format!("\"{}\"", escaped_for_json(&string[1..string.len() - 1])),
    };
    TOKEN.replace_all(text, token).into_owned()
}

fn escaped_for_json(content: &str) -> String {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?s)\\x[[:xdigit:]]{2}|\\U[[:xdigit:]]{8}|\\.|""#)
            .expect("the pattern is valid")
    });
    let escape = |escape: &Captures| match &escape[0] {
        "\"" => "\\\"".to_owned(),
        "\\'" => "'".to_owned(),
        same => {
            let code = same.get(2..).and_then(|digits| u32::from_str_radix(digits, 16).ok());
            code.and_then(char::from_u32).map_or(same.to_owned(), |character| {
                let units = character.encode_utf16(&mut [0; 2]).to_vec();
                units.iter().map(|unit| format!("\\u{unit:04x}")).collect()
            })
        }
    };
    ESCAPE.replace_all(content, escape).into_owned()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn what_python_prints_is_read_as_its_json() {
        let printed = r#"{'a': ["it's", 'a "b"', 'it\'s "None"\n\\', '\xa0é\u200b\U000e0001'], 'b': [None, True, -1.5]}"#;
        let expected = json!({
            "a": ["it's", "a \"b\"", "it's \"None\"\n\\", "\u{a0}é\u{200b}\u{e0001}"],
            "b": [null, true, -1.5],
        });
        assert_eq!(serde_json::from_str::<Value>(&to_json(printed)).unwrap(), expected);
        assert_eq!(to_json(&expected.to_string()), expected.to_string());
    }
}
