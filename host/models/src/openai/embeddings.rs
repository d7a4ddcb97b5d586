//! `POST /v1/embeddings`.

use base64::prelude::{BASE64_STANDARD, Engine};
use longarc_timeline::model::{ApiResponse, EmbedRequest, Purpose};
use serde::Deserialize;
use serde_json::{Value, json};

use super::chat::extras;
use super::{ApiError, Texts, json_response, parse};
use crate::Usage;

#[derive(Deserialize)]
struct Body {
    #[serde(default)]
    model: String,
    input: Value,
    dimensions: Option<u32>,
    encoding_format: Option<Encoding>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Encoding {
    Float,
    Base64,
}

pub(crate) struct EmbeddingsFormat {
    model: String,
    encoding: Encoding,
}

pub(super) fn read(
    body: &str,
    alias: impl Fn(&str) -> Option<String>,
) -> Result<(EmbedRequest, EmbeddingsFormat), ApiError> {
    let Body { model, input, dimensions, encoding_format } = parse(body)?;
    // The run's embedder need not have OpenAI's tokenizer.
    let texts = Texts::deserialize(input).map_err(|_| {
        ApiError::unsupported("an `input` of tokens", "send a string or a list of strings")
    })?;
    let request = EmbedRequest {
        model: alias(&model),
        texts: texts.into(),
        // This API cannot say.
        purpose: Purpose::Document,
        extras: extras([("dimensions", dimensions.map(|width| width.to_string()))]),
    };
    Ok((request, EmbeddingsFormat { model, encoding: encoding_format.unwrap_or(Encoding::Float) }))
}

impl EmbeddingsFormat {
    pub fn respond(&self, vectors: &[Vec<f32>], usage: Usage) -> ApiResponse {
        let item = |(index, vector): (usize, &Vec<f32>)| {
            let embedding: Value = match self.encoding {
                Encoding::Float => vector.as_slice().into(),
                Encoding::Base64 => {
                    let bytes: Vec<u8> = vector.iter().flat_map(|it| it.to_le_bytes()).collect();
                    BASE64_STANDARD.encode(bytes).into()
                }
            };
            json!({ "object": "embedding", "index": index, "embedding": embedding })
        };
        let data: Value = vectors.iter().enumerate().map(item).collect();
        let usage = json!({ "prompt_tokens": usage.prompt_tokens, "total_tokens": usage.tokens() });
        json_response(
            200,
            &json!({ "object": "list", "model": self.model, "data": data, "usage": usage }),
        )
    }
}
