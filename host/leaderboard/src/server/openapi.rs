//! The API's description, in OpenAPI 3.1. Schemas come from the types that are sent.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Value, json};

use super::api::Operation;
use super::call::Failure;
use super::reply::{JSON, media_type};
use crate::folder::Split;
use crate::public_view::{API, LONGARC_2_FILES, RUN_FILES};
use crate::refusal::Code;
use crate::submission::MAX_NAME_CHARACTERS;

#[derive(Clone, Copy)]
pub(super) enum Content {
    Json(fn(&mut SchemaGenerator) -> Schema),
    /// One of the files of these names.
    Files(&'static [&'static str]),
    Upload,
}

pub(super) fn schema<T: JsonSchema>(schemas: &mut SchemaGenerator) -> Schema {
    schemas.subschema_for::<T>()
}

pub(super) fn describe(operations: &[Operation]) -> Value {
    let mut settings = SchemaSettings::draft2020_12().for_serialize();
    settings.definitions_path = "/components/schemas".into();
    let mut schemas = settings.into_generator();
    let mut paths = json!({});
    for operation in operations {
        let method = operation.method.as_str().to_lowercase();
        paths[format!("/{API}{}", operation.path)][method] = describe_one(operation, &mut schemas);
    }
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "longarc-host leaderboard",
            "version": env!("CARGO_PKG_VERSION"),
            "description": "Later versions add to this API, and never change or remove a part of it.",
        },
        "servers": [{ "url": "../.." }],
        "paths": paths,
        "components": {
            "schemas": schemas.take_definitions(true),
            "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } },
        },
    })
}

fn describe_one(operation: &Operation, schemas: &mut SchemaGenerator) -> Value {
    let mut response = |description, body| json!({ "description": description, "content": content(body, schemas) });
    let mut responses = json!({ "200": response("Done.", operation.response) });
    if matches!(operation.request, Some(Content::Upload)) {
        let same = "These bytes and options are an entry already, which is left as it is.";
        responses["200"] = response(same, operation.response);
        responses["201"] = response("The entry is queued.", operation.response);
    }
    for &code in operation.refusals.iter().chain(&[Code::ServerError]) {
        responses[code.status().to_string()] =
            response(meaning(code), Content::Json(schema::<Failure>));
    }
    let names = operation.path.split('/').filter_map(|it| it.strip_prefix('{')?.strip_suffix('}'));
    let mut described = json!({
        "operationId": operation.id,
        "summary": operation.summary,
        "parameters": names.map(parameter).collect::<Value>(),
        "responses": responses,
    });
    if let Some(request) = operation.request {
        described["requestBody"] =
            json!({ "required": true, "content": content(request, schemas) });
    }
    if operation.refusals.contains(&Code::BadToken) {
        described["security"] = json!([{ "token": [] }]);
    }
    described
}

fn parameter(name: &str) -> Value {
    let schema = match name {
        "board" => json!({ "type": "string" }),
        "split" => json!({ "type": "string", "enum": Split::BOTH.map(Split::name) }),
        "name" => json!({ "type": "string", "enum": LONGARC_2_FILES }),
        "file" => json!({ "type": "string", "enum": RUN_FILES }),
        _ => json!({ "type": "integer", "minimum": 1 }),
    };
    json!({ "name": name, "in": "path", "required": true, "schema": schema })
}

fn content(content: Content, schemas: &mut SchemaGenerator) -> Value {
    match content {
        Content::Json(schema) => json!({ JSON: { "schema": schema(schemas) } }),
        Content::Files(names) => names.iter().map(|name| (media_type(name), json!({}))).collect(),
        Content::Upload => json!({ "multipart/form-data": { "schema": {
            "type": "object",
            "required": ["component"],
            "additionalProperties": false,
            "properties": {
                "token": {
                    "type": "string",
                    "description": "Instead of the header. It must come before the component.",
                },
                "component": { "type": "string", "contentMediaType": media_type("wasm") },
                "board": { "type": "string", "default": "structured" },
                "name": {
                    "type": "string",
                    "maxLength": MAX_NAME_CHARACTERS,
                    "description": "By default the file's name, without its ending.",
                },
                "option": {
                    "type": "array",
                    "items": { "type": "string", "description": "KEY=VALUE" },
                },
                "options": { "type": "string", "description": "More options, one to a line." },
                "share_component": { "type": "boolean", "default": false },
            },
        } } }),
    }
}

fn meaning(code: Code) -> &'static str {
    match code {
        Code::Invalid => "The request cannot be used as it is.",
        Code::BadToken => "The token is missing, unknown or revoked.",
        Code::NotYours => "The entry is another submitter's.",
        Code::Secret => "The season is still open, or the owner does not share this.",
        Code::NotFound => "There is no such thing.",
        Code::WrongMethod => "The address does not take this method.",
        Code::TooSlow => "The body did not arrive in time.",
        Code::TooLarge => "The body is too large.",
        Code::TooMany => "The submitter has reached their limit, or the server is busy.",
        Code::ServerError => "The server failed.",
    }
}
