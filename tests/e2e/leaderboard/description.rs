//! Holds responses to the OpenAPI description. It is stricter than JSON Schema: a key that is not
//! described is a fault, and so is a keyword that this file does not check.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::site::{Reply, SMALL, Site};

pub fn operation_ids(description: &Value) -> BTreeSet<String> {
    let methods = description["paths"].as_object().unwrap().values();
    let operations = methods.flat_map(|methods| methods.as_object().unwrap().values());
    operations.map(|it| it["operationId"].as_str().unwrap().to_owned()).collect()
}

/// Returns the operation's id, if the description has one for this request.
pub fn check(description: &Value, method: &str, address: &str, reply: &Reply) -> Option<String> {
    let parts: Vec<_> = address.split('?').next().unwrap().split('/').collect();
    let paths = description["paths"].as_object().unwrap();
    let found = paths.iter().find(|(path, _)| {
        let pattern: Vec<_> = path.split('/').skip(1).collect();
        pattern.len() == parts.len()
            && pattern.iter().zip(&parts).all(|(it, part)| it.starts_with('{') || it == part)
    });
    let Some(operation) = found.and_then(|(_, methods)| methods.get(method.to_lowercase())) else {
        assert!([404, 405].contains(&reply.status), "{method} {address} is not described");
        return None;
    };
    let kind = reply.headers["content-type"].to_str().unwrap();
    let content = operation["responses"][reply.status.to_string()]["content"].get(kind);
    let what = format!("{method} {address}, giving {} as {kind}", reply.status);
    let content = content.unwrap_or_else(|| panic!("{what}, is not described: {}", reply.text()));
    if let Some(schema) = content.get("schema") {
        let body = serde_json::from_slice(&reply.body).unwrap();
        assert!(fits(&body, schema, description), "{what}, does not fit {schema}: {body}");
    }
    operation["operationId"].as_str().map(str::to_owned)
}

fn fits(value: &Value, schema: &Value, root: &Value) -> bool {
    let Some(rules) = schema.as_object() else { return schema == true };
    let list = |rule: &Value| rule.as_array().cloned().unwrap_or_else(|| vec![rule.clone()]);
    let mut fields = value.as_object().into_iter().flatten();
    let described = |key| schema["properties"].get(key).or(schema.get("additionalProperties"));
    let fields_fit = !rules.contains_key("type")
        || fields.all(|(key, field)| described(key).is_some_and(|it| fits(field, it, root)));
    let (items, number) = (value.as_array(), value.as_f64());
    fields_fit
        && rules.iter().all(|(keyword, rule)| match keyword.as_str() {
            "$ref" => fits(value, root.pointer(&rule.as_str().unwrap()[1..]).unwrap(), root),
            "type" => list(rule).iter().any(|kind| is_of_type(value, kind.as_str().unwrap())),
            "enum" => list(rule).contains(value),
            "anyOf" => list(rule).iter().any(|schema| fits(value, schema, root)),
            "required" => list(rule).iter().all(|key| value.get(key.as_str().unwrap()).is_some()),
            "items" => items.into_iter().flatten().all(|item| fits(item, rule, root)),
            "minItems" => items.is_none_or(|it| Some(it.len() as u64) >= rule.as_u64()),
            "maxItems" => items.is_none_or(|it| Some(it.len() as u64) <= rule.as_u64()),
            "minimum" => number.is_none() || number >= rule.as_f64(),
            "maximum" => number.is_none() || number <= rule.as_f64(),
            "properties" | "additionalProperties" | "description" | "format" | "default" => true,
            other => panic!("the keyword {other} is not checked"),
        })
}

fn is_of_type(value: &Value, kind: &str) -> bool {
    match value {
        Value::Null => kind == "null",
        Value::Bool(_) => kind == "boolean",
        Value::Number(number) => kind == "number" || kind == "integer" && !number.is_f64(),
        Value::String(_) => kind == "string",
        Value::Array(_) => kind == "array",
        Value::Object(_) => kind == "object",
    }
}

#[test]
fn the_description_tells_a_wrong_response_from_a_right_one() {
    let site = Site::start(SMALL);
    let schema = json!({ "$ref": "#/components/schemas/Overview" });
    let right = site.get("api/v1/leaderboard").json(200);
    let fits_after = |change: fn(&mut Value)| {
        let mut changed = right.clone();
        change(&mut changed);
        fits(&changed, &schema, &site.description)
    };
    assert!(fits_after(|_| ()));
    assert!(!fits_after(|it| it["seasons"][0]["surprise"] = 1.into()));
    assert!(!fits_after(|it| it["limits"]["upload_bytes"] = "many".into()));
    assert!(!fits_after(|it| drop(it.as_object_mut().unwrap().remove("title"))));

    for address in ["nothing", "entries/x", "entries/18446744073709551615", "seasons/1/boards/%FF"]
    {
        assert_eq!(site.get(&format!("api/v1/{address}")).json(404)["error"]["code"], "not_found");
    }
    site.call("DELETE", "api/v1/leaderboard", None, None).refuses(405, "method");
}
