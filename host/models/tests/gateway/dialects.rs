use longarc_models::recording::Reader;
use longarc_timeline::Extras;
use longarc_timeline::model::ReplyFormat;
use serde_json::json;

use super::*;

#[test]
fn learns_what_a_reasoning_model_rejects_and_records_what_was_sent() {
    let endpoint = Scripted::start(|request| {
        let unsupported =
            |code, param| Response::error(400, json!({ "code": code, "param": param }));
        if request.body.get("max_tokens").is_some() {
            unsupported("unsupported_parameter", "max_tokens")
        } else if request.body.get("temperature").is_some() {
            unsupported("unsupported_value", "temperature")
        } else {
            Response::text(request.body["max_completion_tokens"].to_string())
        }
    });
    let setup = Setup::new(&endpoint);
    let caller = setup.caller("run");
    for _ in 0..2 {
        let request = ChatRequest { max_tokens: Some(7), temperature: Some(0.0), ..request("hi") };
        assert_eq!(send(&caller, request).unwrap().unwrap().text.unwrap(), "7");
    }
    assert_eq!(endpoint.count(), 4);
    let key = &caller.exchanges(Phase::Predict)[1];
    let exchange = Reader::open(&setup.path("run")).unwrap().exchange(key).unwrap().unwrap();
    assert_eq!(exchange.request["max_tokens"], 7);
    assert!(exchange.reply.notes[1].starts_with("no temperature was sent"), "{exchange:?}");
}

#[test]
fn json_works_where_there_is_only_json_mode() {
    let endpoint = Scripted::start(|request| {
        if request.body["response_format"]["type"] != "json_object" {
            let message = "This response_format type is unavailable now";
            return Response::error(400, json!({ "message": message }));
        }
        Response::text(request.body["messages"][0]["content"].as_str().unwrap())
    });
    let setup = Setup::new(&endpoint);
    let caller = setup.caller("run");
    let first_message =
        |format| send(&caller, ChatRequest { format, ..request("hi") }).unwrap().unwrap().text;
    assert_eq!(first_message(ReplyFormat::Json).unwrap(), "Reply in JSON.");
    let schema = ReplyFormat::JsonSchema(r#"{"type":"object"}"#.into());
    assert!(first_message(schema).unwrap().ends_with(r#"schema: {"type":"object"}"#));
}

fn elaborate(schema: &str) -> ChatRequest {
    ChatRequest {
        format: ReplyFormat::JsonSchema(schema.into()),
        temperature: Some(0.0),
        extras: Extras(vec![("seed".into(), "1".into())]),
        ..request("hi")
    }
}

#[test]
fn without_a_readable_reason_just_what_must_go_is_dropped_and_stays_so() {
    const ALL: [&str; 3] = ["response_format", "seed", "temperature"];
    for unwanted in [&ALL[..1], &ALL[1..2], &ALL[2..], &ALL[..]] {
        let endpoint = Scripted::start(move |request| {
            let sent = ALL.into_iter().filter(|name| request.body.get(name).is_some());
            if sent.clone().any(|name| unwanted.contains(&name)) {
                return Response::error(400, json!("E1042"));
            }
            Response::text(sent.collect::<String>())
        });
        let setup = Setup::new(&endpoint);
        let caller = setup.caller("run");
        let kept = || send(&caller, elaborate("{}")).unwrap().unwrap().text.unwrap();
        assert_eq!(kept(), String::from_iter(ALL.into_iter().filter(|it| !unwanted.contains(it))));
        let tries = endpoint.count();
        kept();
        assert_eq!(endpoint.count(), tries + 1);
    }
}

#[test]
fn one_bad_schema_does_not_weaken_another() {
    let endpoint = Scripted::start(|request| match request.body["response_format"].to_string() {
        format if format.contains("bad") => Response::error(400, json!("Invalid schema")),
        format => Response::text(format),
    });
    let setup = Setup::new(&endpoint);
    let caller = setup.caller("run");
    let sent = |schema| send(&caller, elaborate(schema)).unwrap().unwrap().text.unwrap();
    assert!(sent(r#"{"bad":1}"#).contains("json_object"));
    assert!(sent(r#"{"good":1}"#).contains("good"));
}
