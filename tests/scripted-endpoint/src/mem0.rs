//! Plays the models that mem0 needs.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Value, json};

use crate::{Request, Response};

/// That of OpenAI's small embedding models. mem0's fuel and memory grow with it.
const WIDTH: usize = 1536;

/// Extraction keeps each new message as one memory, and texts that share words get close vectors.
pub fn reply(request: &Request) -> Response {
    if request.target.ends_with("/embeddings") {
        let texts = request.texts();
        let item = |(index, text)| json!({ "index": index, "embedding": vector(text) });
        let data: Vec<Value> = texts.iter().copied().enumerate().map(item).collect();
        return Response::new(200, json!({ "data": data, "usage": { "prompt_tokens": 1 } }));
    }
    let new = request.prompt().rsplit_once("## New Messages\n").map(|(_, rest)| rest);
    let message = new.and_then(|rest| rest.split("\n\n## Observation Date").next());
    let memories = message.map(|text| json!({ "id": "0", "text": text.trim() }));
    Response::text(json!({ "memory": Vec::from_iter(memories) }).to_string())
}

/// No number is round or zero, as in a real vector. That also makes ties unlikely.
fn vector(text: &str) -> Vec<f32> {
    let fraction = |hash: u64| (hash >> 40) as f32 / (1 << 24) as f32;
    let noise = |place| 0.02 + 0.01 * fraction(hash((text, place)));
    let mut vector: Vec<f32> = (0..WIDTH).map(noise).collect();
    for word in text.to_lowercase().split(|c: char| !c.is_alphanumeric()) {
        vector[hash(word) as usize % WIDTH] += word.len() as f32 / 8.0;
    }
    vector
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
