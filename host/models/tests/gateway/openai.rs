//! OpenAI's API as an adapter gets it.

use std::sync::Barrier;

use base64::prelude::{BASE64_STANDARD, Engine};
use longarc_timeline::model::{ApiRequest, ApiResponse};
use scripted_endpoint::vector;
use serde_json::{Value, json};

use super::*;

const CHAT: &str = "chat/completions";

fn post(path: &str, body: impl ToString) -> ApiRequest {
    ApiRequest { method: "POST".into(), path: format!("/v1/{path}"), body: body.to_string() }
}

fn saying(text: &str, more: Value) -> ApiRequest {
    let mut body = json!({ "model": "gpt-4o", "messages": [{ "role": "user", "content": text }] });
    body.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    post(CHAT, body)
}

fn send(caller: &Caller, requests: Vec<ApiRequest>) -> Vec<ApiResponse> {
    match caller.serve(PREDICT, ModelRequest::OpenAi(requests)).unwrap() {
        ModelReply::OpenAi(responses) => responses,
        other => panic!("{other:?}"),
    }
}

#[track_caller]
fn answer(caller: &Caller, request: ApiRequest, status: u16) -> Value {
    let response = send(caller, vec![request]).remove(0);
    assert_eq!(response.status, status, "{response:?}");
    response.body.parse().unwrap()
}

#[test]
fn a_completion_has_real_token_counts_and_shares_its_recording_with_the_model_import() {
    let endpoint = counting();
    let setup = Setup::new(&endpoint);
    let caller = setup.caller("first");
    let [first, again] = [0, 1].map(|_| answer(&caller, saying("Hi", json!({})), 200));
    assert_eq!(
        first["choices"][0]["message"],
        json!({ "role": "assistant", "content": "reply 0" })
    );
    assert_eq!(
        first["usage"],
        json!({ "prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110 })
    );
    assert!(first["id"] != again["id"] && first["model"] == "gpt-4o");
    assert_eq!(
        (caller.usage(Phase::Predict).calls, caller.exchanges(Phase::Predict).len()),
        (2, 2)
    );

    let replayed = batch(&setup.caller("second"), PREDICT, vec![request("Hi")]).unwrap().remove(0);
    assert_eq!((replayed.unwrap().text.unwrap(), endpoint.count()), ("reply 0".into(), 2));
}

#[test]
fn tools_schemas_and_settings_reach_the_endpoint() {
    let call =
        json!({ "id": "c1", "type": "function", "function": { "name": "b", "arguments": "{}" } });
    let endpoint = Scripted::replying([Response::message(json!({ "tool_calls": [call] }), "stop")]);
    let body = format!(
        r#"{{"messages": [
            {{"role": "user", "content": [{{"type": "text", "text": "A"}}, {{"type": "text", "text": "B"}}]}},
            {{"role": "assistant", "content": null, "tool_calls": [{call}]}},
            {{"role": "tool", "tool_call_id": "c1", "content": "done"}}],
        "tools": [{{"type": "function", "function": {{"name": "a"}}}}, {{"type": "function", "function": {{"name": "b"}}}}],
        "tool_choice": {{"type": "function", "function": {{"name": "b"}}}},
        "response_format": {{"type": "json_schema", "json_schema": {{"name": "x", "strict": true, "schema": {{"z":1,"a":2}}}}}},
        "max_completion_tokens": 7, "temperature": 0.5, "top_p": 0.25, "seed": 3, "stop": "!", "user": "u"}}"#
    );
    let setup = Setup::new(&endpoint);
    let choice = &answer(&setup.caller("run"), post(CHAT, body), 200)["choices"][0];
    assert_eq!(choice["finish_reason"], "tool_calls");
    assert_eq!(choice["message"]["tool_calls"][0]["function"], call["function"]);

    let sent = &endpoint.requests()[0].body;
    assert_eq!(
        [&sent["messages"][0]["content"], &sent["messages"][2]["tool_call_id"]],
        ["A\nB", "c1"]
    );
    assert_eq!(sent["messages"][1]["tool_calls"][0], call);
    assert_eq!(sent["tools"].as_array().unwrap().len(), 1);
    assert_eq!([&sent["tools"][0]["function"]["name"], &sent["tool_choice"]], ["b", "required"]);
    let schema = json!({ "name": "reply", "schema": { "z": 1, "a": 2 }, "strict": true });
    assert_eq!(sent["response_format"]["json_schema"], schema);
    let settings =
        ["max_tokens", "temperature", "top_p", "seed", "stop", "user"].map(|it| &sent[it]);
    assert_eq!(json!(settings), json!([7, 0.5, 0.25, 3, ["!"], null]));
}

#[test]
fn a_stream_has_the_reply_its_end_and_the_usage() {
    let endpoint = counting();
    let setup = Setup::new(&endpoint);
    let more = json!({ "stream": true, "stream_options": { "include_usage": true } });
    let response = send(&setup.caller("run"), vec![saying("Hi", more)]).remove(0);
    assert_eq!(response.content_type, "text/event-stream");
    let events = response.body.strip_suffix("data: [DONE]\n\n").unwrap().split_terminator("\n\n");
    let chunks: Vec<Value> =
        events.map(|it| it.strip_prefix("data: ").unwrap().parse().unwrap()).collect();
    assert_eq!(chunks[0]["choices"][0]["delta"]["content"], "reply 0");
    assert_eq!(chunks[1]["choices"][0]["finish_reason"], "stop");
    assert_eq!((chunks.len(), &chunks[2]["usage"]["total_tokens"]), (3, &json!(110)));
    assert_eq!(endpoint.requests()[0].body.get("stream"), None);
}

#[test]
fn a_plain_response_is_a_chat() {
    let endpoint = Scripted::replying([Response::message(json!({ "content": "Po" }), "length")]);
    let setup = Setup::new(&endpoint);
    let input =
        json!([{ "role": "user", "content": [{ "type": "input_text", "text": "Where?" }] }]);
    let text =
        json!({ "format": { "type": "json_schema", "name": "x", "schema": { "type": "object" } } });
    let body = json!({ "instructions": "Be brief.", "input": input, "text": text, "max_output_tokens": 1 });
    let response = answer(&setup.caller("run"), post("responses", body), 200);
    assert_eq!(
        [&response["output"][0]["content"][0]["text"], &response["status"]],
        ["Po", "incomplete"]
    );
    assert_eq!(response["usage"]["input_tokens"], 100);
    let sent = &endpoint.requests()[0];
    assert_eq!((sent.prompt(), &sent.body["messages"][0]["role"]), ("Where?", &json!("system")));
    assert_eq!(sent.body["response_format"]["json_schema"]["schema"], json!({ "type": "object" }));
}

#[test]
fn embeddings_come_as_numbers_or_in_base64() {
    let endpoint = counting();
    let setup = Setup::new(&endpoint);
    let caller = setup.caller("run");
    let plain = answer(&caller, post("embeddings", json!({ "input": ["one", "three"] })), 200);
    assert_eq!(
        plain["data"][1],
        json!({ "object": "embedding", "index": 1, "embedding": vector("three") })
    );
    assert_eq!(plain["usage"]["prompt_tokens"], 8);

    let body = json!({ "input": "one", "encoding_format": "base64", "dimensions": 8 });
    let packed = answer(&caller, post("embeddings", body), 200);
    let bytes = BASE64_STANDARD.decode(packed["data"][0]["embedding"].as_str().unwrap()).unwrap();
    let numbers: Vec<_> = bytes.as_chunks().0.iter().map(|&it| f32::from_le_bytes(it)).collect();
    assert_eq!((numbers, &endpoint.requests()[1].body["dimensions"]), (vector("one"), &json!(8)));
}

#[test]
fn a_models_name_picks_an_alias_or_else_the_default() {
    let endpoint = counting();
    let setup = Setup::new(&endpoint).with(|config| {
        config.models.extend(Model::parse_with_alias(&format!("small={}", endpoint.model("mini"))));
    });
    let caller = setup.caller("run");
    for name in ["small", "mini", "gpt-4o"] {
        answer(&caller, saying(name, json!({ "model": name })), 200);
    }
    assert_eq!(
        Vec::from_iter(endpoint.requests().iter().map(|it| it.model())),
        ["mini", "mini", "chat"]
    );
    let listed = answer(&caller, ApiRequest { method: "GET".into(), ..post("models", "") }, 200);
    assert_eq!([&listed["data"][0]["id"], &listed["data"][1]["id"]], ["default", "small"]);
}

#[test]
fn a_batch_goes_side_by_side_and_keeps_its_order() {
    let both = Barrier::new(2);
    let endpoint = Scripted::start(move |request| {
        both.wait();
        if request.model() == "embed" {
            Response::embeddings(request)
        } else {
            Response::text(request.prompt())
        }
    });
    let setup = Setup::new(&endpoint)
        .with(|config| (config.model_timeout, config.model_retries) = (Some(20.0), Some(0)));
    let embedding = |text| post("embeddings", json!({ "input": text }));
    let requests = vec![
        embedding("a"),
        saying("B", json!({})),
        post("files", ""),
        embedding("c"),
        saying("D", json!({})),
    ];
    let bodies: Vec<Value> =
        send(&setup.caller("run"), requests).iter().map(|it| it.body.parse().unwrap()).collect();
    assert_eq!([1, 4].map(|at| &bodies[at]["choices"][0]["message"]["content"]), ["B", "D"]);
    assert_eq!(
        json!([0, 3].map(|at| &bodies[at]["data"][0]["embedding"])),
        json!(["a", "c"].map(vector))
    );
    assert_eq!(bodies[2]["error"]["code"], "unknown_url");
}

#[test]
fn errors_have_the_shapes_that_clients_expect() {
    let endpoint =
        Scripted::start(|request| Response::error(400, json!({ "code": request.prompt() })));
    let setup = Setup::new(&endpoint).with(|config| {
        config.embedders.clear();
        config.export_budget_calls = Some(2);
    });
    let caller = setup.caller("run");
    let image = json!({ "messages": [{ "role": "user", "content": [{ "type": "image_url" }] }] });
    for (request, status, code, phrase) in [
        (post(CHAT, "{"), 400, None, "cannot read the request"),
        (post(CHAT, image), 400, None, "text parts"),
        (saying("", json!({ "temperature": 9 })), 400, None, "temperature"),
        (saying("", json!({ "tool_choice": "required" })), 400, None, "`tool_choice`"),
        (saying("", json!({ "n": 2 })), 400, Some("unsupported_parameter"), "`n`"),
        (
            post("responses", json!({ "input": "", "stream": true })),
            400,
            Some("unsupported_parameter"),
            "chat completions",
        ),
        (
            post("embeddings", json!({ "input": [[1, 2]] })),
            400,
            Some("unsupported_parameter"),
            "send a string",
        ),
        (post("embeddings", json!({ "input": "a" })), 404, Some("model_not_found"), "--embedder"),
        (saying("content_filter", json!({})), 400, Some("content_filter"), "declined"),
        (
            saying("context_length_exceeded", json!({})),
            400,
            Some("context_length_exceeded"),
            "maximum context",
        ),
        (saying("", json!({})), 429, Some("insufficient_quota"), "--export-budget-calls"),
    ] {
        let error = &answer(&caller, request, status)["error"];
        assert!(
            error["code"].as_str() == code && error["message"].to_string().contains(phrase),
            "{error}"
        );
    }
    assert_eq!(endpoint.count(), 2);
}
