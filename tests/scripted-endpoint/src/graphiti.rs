//! Plays the models that Graphiti needs.

use serde_json::{Value, json};

use crate::{Request, Response, mem0};

/// A message becomes one fact, which links its speaker to its longest word.
pub fn reply(request: &Request) -> Response {
    if request.target.ends_with("/embeddings") {
        return mem0::reply(request);
    }
    let section = |tag: &str| {
        let (_, rest) = request.prompt().split_once(&format!("<{tag}>\n"))?;
        rest.split(&format!("\n</{tag}>")).next()
    };
    let message = section("CURRENT MESSAGE").or(section("CURRENT_MESSAGE")).unwrap_or_default();
    let (speaker, text) = message.split_once(": ").unwrap_or_default();
    let topic = text.split(|c: char| !c.is_alphabetic()).max_by_key(|word| word.len());
    let names = [speaker, topic.unwrap_or_default()];

    let schema = &request.body["response_format"]["json_schema"]["schema"];
    let reply = match schema["title"].as_str().unwrap_or_default() {
        "ExtractedEntities" => {
            let entities = names.map(|name| json!({ "name": name, "entity_type_id": 0 }));
            json!({ "extracted_entities": entities })
        }
        "NodeResolutions" => {
            let entities: Vec<Value> = section("ENTITIES")
                .and_then(|it| serde_json::from_str(it).ok())
                .unwrap_or_default();
            let as_new = |it: &Value| json!({ "id": it["id"], "name": it["name"], "duplicate_candidate_id": -1 });
            json!({ "entity_resolutions": Value::from_iter(entities.iter().map(as_new)) })
        }
        "ExtractedEdges" => json!({ "edges": [{
            "source_entity_name": names[0],
            "target_entity_name": names[1],
            "relation_type": "MENTIONS",
            "fact": message,
        }] }),
        "EdgeDuplicate" => json!({ "duplicate_facts": [], "contradicted_facts": [] }),
        "EdgeTimestamps" => json!({ "valid_at": null, "invalid_at": null }),
        "SummarizedEntities" => json!({ "summaries": [] }),
        other => {
            return Response::error(400, json!({ "message": format!("no script for {other}") }));
        }
    };
    Response::text(reply.to_string())
}
