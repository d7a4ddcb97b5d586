use longarc_models::Consulted;
use longarc_timeline::model::{Message, Tool};
use rusqlite::Connection;
use serde_json::{Value, json};

use super::*;

#[test]
fn reasoning_is_kept_apart_wherever_it_comes() {
    let thinking = json!({ "type": "thinking", "thinking": [{ "type": "text", "text": "Hm." }] });
    for message in [
        json!({ "content": "<think>Hm.</think>\nTom" }),
        json!({ "content": "Hm.\n</Thought>Tom" }),
        json!({ "content": "Tom", "reasoning_content": "Hm." }),
        json!({ "content": [thinking, { "type": "text", "text": "Tom" }] }),
    ] {
        let endpoint = Scripted::replying([Response::message(message, "stop")]);
        let reply = send(&Setup::new(&endpoint).caller("run"), request("hi")).unwrap().unwrap();
        assert_eq!(
            (reply.text.as_deref(), reply.extras.get("reasoning")),
            (Some("Tom"), Some("Hm."))
        );
    }
}

fn tool_loop(caller: &Caller) -> String {
    let tools =
        vec![Tool { name: "search".into(), parameters_schema: "{}".into(), ..Tool::default() }];
    let mut request = ChatRequest { tools, ..request("What is the cat called?") };
    let tool_calls = send(caller, request.clone()).unwrap().unwrap().tool_calls;
    let tool_call_id = Some(tool_calls[0].id.clone());
    request.messages.push(Message { tool_calls, ..prompt::message("assistant", "") });
    request.messages.push(Message { tool_call_id, ..prompt::message("tool", "Tom") });
    send(caller, request).unwrap().unwrap().text.unwrap()
}

#[test]
fn a_tool_loop_gives_the_endpoint_its_state_back_and_replays() {
    let call = json!({
        "id": "own-1", "type": "function", "function": { "name": "search", "arguments": "{}" },
        "extra_content": { "google": { "thought_signature": "abc" } },
    });
    let first = json!({
        "role": "assistant", "content": "", "tool_calls": [call],
        "reasoning_content": "I should search.", "x_musings": [{ "for": "own-1" }],
    });
    let endpoint = Scripted::start(move |request| match &request.body["messages"] {
        messages if messages[1].is_null() => Response::message(first.clone(), "tool_calls"),
        messages if messages[1] == first && messages[2]["tool_call_id"] == "own-1" => {
            Response::text("Tom")
        }
        _ => Response::error(400, json!("Function call is missing a thought_signature")),
    });
    let mut setup = Setup::new(&endpoint).with(|config| config.run_budget_calls = Some(1));
    let stopped =
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| tool_loop(&setup.caller("run"))));
    assert!(stopped.is_err(), "the state must come from the recording");
    setup.config.run_budget_calls = None;
    assert_eq!(tool_loop(&setup.caller("run")), "Tom");
    setup.config.offline = true;
    assert_eq!((tool_loop(&setup.caller("offline")), endpoint.count()), ("Tom".into(), 2));
}

#[test]
fn an_endpoint_that_will_not_have_its_state_back_does_not_get_it() {
    let call = json!({ "id": "1", "function": { "name": "search", "arguments": "{}" } });
    let endpoint = Scripted::start(move |request| match &request.body["messages"][1] {
        Value::Null => {
            Response::message(json!({ "reasoning": "Hm.", "tool_calls": [call] }), "tool_calls")
        }
        reply if reply["reasoning"].is_null() => Response::text("Tom"),
        _ => Response::error(400, json!("No.")),
    });
    assert_eq!(tool_loop(&Setup::new(&endpoint).caller("run")), "Tom");
}

/// Makes a recording hold what 0.1.0 would have kept.
fn rewrite(setup: &Setup, recording: &str, from: &str, to: &str) {
    let sql = Connection::open(setup.path(recording)).unwrap();
    sql.execute("UPDATE replies SET reply = replace(reply, ?, ?)", [from, to]).unwrap();
}

#[test]
fn a_new_run_does_not_inherit_the_faults_of_old_replies() {
    let endpoint = counting();
    let mut setup = Setup::new(&endpoint);
    let long = "many words ".repeat(2_000);
    ask(&setup.caller("old"), "hi");
    rewrite(&setup, "user", "reply 0", "<think>Hm.</think>Tom");
    setup.config.offline = true;
    assert_eq!(ask(&setup.caller("replay"), "hi"), "<think>Hm.</think>Tom");
    setup.config.offline = false;
    assert_eq!(ask(&setup.caller("new"), "hi"), "Tom");

    ask(&setup.caller("old"), &long);
    rewrite(&setup, "user", r#""prompt":100"#, r#""prompt":2048"#);
    assert_eq!(["new", "newer"].map(|run| ask(&setup.caller(run), &long)), ["reply 2"; 2]);
}

#[test]
fn a_verdict_that_was_once_asked_for_again_replays_that_way() {
    let endpoint = Scripted::replying([Response::text("Yes. It is."), Response::text("no")]);
    let setup = Setup::new(&endpoint);
    let model = Consulted { name: "chat", extras: &Default::default() };
    let strict = |reply: &str| (reply == "no").then_some(false);
    setup.gateway("run").consult("s", model, &request("hi"), strict).unwrap();

    let path = setup.path("run");
    let setup = setup.with(|config| (config.recordings, config.offline) = (vec![path], true));
    let lenient = |reply: &str| Some(reply.starts_with("Yes"));
    let again = setup.gateway("again").consult("s", model, &request("hi"), lenient).unwrap();
    assert_eq!((again.value, again.usage.calls), (Ok(false), 2));
}
