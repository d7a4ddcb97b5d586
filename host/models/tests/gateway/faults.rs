use std::time::{Duration, Instant};

use longarc_models::recording;
use longarc_timeline::Extras;
use longarc_timeline::model::Tool;
use serde_json::{Value, json};

use super::*;

#[test]
fn passing_faults_leave_no_trace() {
    let endpoint = Scripted::replying([
        Response::error(429, json!({ "code": "rate_limit_exceeded" })),
        Response::error(429, json!({ "code": "slow_down" })),
        Response::error(408, json!({})),
        Response::error(409, json!({})),
        Response::error(503, json!({ "code": 503, "message": "Loading model" })),
        Response::new(502, "<html>Bad Gateway</html>").header("retry-after", "0.001"),
        Response::error(400, json!({})).header("x-should-retry", "true"),
        Response::text("fine"),
    ]);
    let setup = Setup::new(&endpoint);
    let caller = setup.caller("run");
    assert_eq!(ask(&caller, "hi"), "fine");
    assert_eq!((endpoint.count(), caller.usage(Phase::Predict).calls), (8, 1));

    let smooth = Scripted::replying([Response::text("fine")]);
    let other = Setup::new(&smooth);
    ask(&other.caller("run"), "hi");
    let digest = |setup: &Setup| recording::digest(&setup.path("run")).unwrap();
    assert_eq!(digest(&setup), digest(&other));
}

#[test]
fn broken_replies_are_asked_for_again() {
    let broken = [
        Response::Cut,
        Response::Trickle,
        Response::new(200, "<html>Sign in to this network</html>"),
        Response::new(200, json!({ "choices": [] })),
        Response::message(json!({ "content": "half" }), "insufficient_system_resource"),
        Response::message(json!({ "content": "half" }), "aborted"),
    ];
    std::thread::scope(|scope| {
        for response in broken {
            scope.spawn(|| {
                let endpoint = Scripted::replying([response, Response::text("fine")]);
                let setup = Setup::new(&endpoint).with(|config| config.model_timeout = Some(1.0));
                assert_eq!(ask(&setup.caller("run"), "hi"), "fine");
            });
        }
    });
}

#[test]
fn waits_as_long_as_it_is_told() {
    for busy in [
        Response::new(429, "").header("retry-after", "0.7"),
        Response::new(503, "The hamsters are resting. Come back in 700 milliseconds."),
    ] {
        let endpoint = Scripted::replying([busy, Response::text("fine")]);
        let start = Instant::now();
        ask(&Setup::new(&endpoint).caller("run"), "hi");
        assert!(start.elapsed() >= Duration::from_millis(700));
    }
}

#[test]
fn what_only_the_operator_can_mend_stops_the_run_at_once() {
    let quota = |field: &str, kind: &str| Response::error(429, json!({ field: kind }));
    for (response, phrase) in [
        (quota("type", "insufficient_quota"), "quota"),
        (quota("code", "credit_balance_exhausted"), "quota"),
        (quota("code", "organization_spend_limit_exceeded"), "quota"),
        (quota("code", "project_spend_limit_exceeded"), "quota"),
        (quota("code", "organization_usage_limit_exceeded"), "quota"),
        (Response::error(402, json!({ "message": "Insufficient Balance" })), "credit"),
        (Response::error(401, json!({})), "--key-env"),
        (Response::error(404, json!("model not found")), "ends in /v1"),
        (Response::error(501, json!({ "message": "Start it with `--embeddings`" })), "Start it"),
        (Response::error(500, json!({})).header("x-should-retry", "false"), "HTTP 500"),
        (Response::new(429, "").header("retry-after", "3600"), "wait of 3600 s"),
    ] {
        let endpoint = Scripted::replying([response, Response::text("fine")]);
        let setup = Setup::new(&endpoint);
        let caller = setup.caller("run");
        assert_unavailable(send(&caller, request("hi")), phrase);
        assert_unavailable(send(&caller, request("another")), phrase);
        assert_eq!(endpoint.count(), 1, "{phrase}");
        drop(caller);
        assert_eq!(ask(&setup.caller("run"), "hi"), "fine");
    }
}

#[test]
fn an_endpoint_that_begins_to_reject_everything_stops_the_run() {
    for (status, message) in [(400, "Model\nNot Exist"), (403, "Bad messages. Model Not Exist")] {
        let rejection = Response::error(status, json!({ "message": message }));
        let endpoint = Scripted::replying([Response::text("fine"), rejection]);
        let setup = Setup::new(&endpoint);
        let caller = setup.caller("run");
        ask(&caller, "hi");
        assert_unavailable(send(&caller, request("another")), "Model Not Exist");
        assert_unavailable(embed(&setup.caller("other"), &["a", "b"]), "even the plainest");
    }
}

#[test]
fn retries_end() {
    let endpoint = Scripted::replying([Response::error(500, json!({ "message": "oops" }))]);
    let setup = Setup::new(&endpoint).with(|config| config.model_retries = Some(3));
    assert_unavailable(send(&setup.caller("run"), request("hi")), "oops; gave up after 3 retries");
    assert_eq!(endpoint.count(), 4);

    let endpoint = Scripted::replying([Response::Trickle]);
    let setup = Setup::new(&endpoint)
        .with(|config| (config.model_retries, config.model_timeout) = (Some(0), Some(0.2)));
    assert_unavailable(send(&setup.caller("run"), request("hi")), "--model-timeout");
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = counting();
    let location = format!("{}/v1/chat/completions", elsewhere.origin());
    for status in [302, 307] {
        let endpoint =
            Scripted::replying([Response::new(status, "").header("location", &location)]);
        assert_unavailable(send(&Setup::new(&endpoint).caller("run"), request("hi")), "redirect");
    }
    assert_eq!(elsewhere.count(), 0);
}

#[test]
fn a_requests_own_fault_reaches_the_adapter_and_replays() {
    let error = |fields: Value| Response::error(400, fields);
    let saying = |status, message: &str| Response::error(status, json!({ "message": message }));
    let unreadable = ModelError::Invalid("the endpoint rejected the request".into());
    let schema = ModelError::Invalid("the endpoint rejected the request's schema".into());
    for (response, expected) in [
        (error(json!({ "code": "context_length_exceeded" })), ModelError::TooLong),
        (error(json!({ "code": 400, "type": "exceed_context_size_error" })), ModelError::TooLong),
        (error(json!({ "code": "content_filter" })), ModelError::Refused),
        (Response::message(json!({ "refusal": "No." }), "stop"), ModelError::Refused),
        (Response::message(json!({}), "content_filter"), ModelError::Refused),
        (error(json!({ "param": "response_format", "message": "Bad, at 12:00" })), schema),
        (saying(200, "Your text overflows the window of 8192 tokens"), ModelError::TooLong),
        (saying(503, "ctx exceeded by 12"), ModelError::TooLong),
        (saying(429, "Per minute limit 6000, requested ~9000"), ModelError::TooLong),
        (saying(500, "Stopped by guardrails"), ModelError::Refused),
        (saying(200, "That is unsafe content"), ModelError::Refused),
        (Response::message(json!({ "content": "" }), "house_rules"), ModelError::Refused),
        (saying(451, "Dergleichen besprechen wir nicht"), unreadable),
    ] {
        let endpoint = Scripted::replying([response, Response::text("fine")]);
        let mut setup = Setup::new(&endpoint);
        let outcome = |setup: &Setup, run| send(&setup.caller(run), request("hi")).unwrap();
        assert_eq!(outcome(&setup, "run"), Err(expected.clone()));
        assert_eq!(outcome(&setup, "run"), Err(expected.clone()), "on resuming");
        setup.config.offline = true;
        assert_eq!(outcome(&setup, "offline"), Err(expected));
        setup.config.offline = false;
        assert_eq!(ask(&setup.caller("after mending the server"), "hi"), "fine");
    }
}

#[test]
fn odd_but_whole_replies_pass_as_they_are() {
    let no_usage =
        json!({ "choices": [{ "message": { "content": "  " }, "finish_reason": "eos" }] });
    let endpoint = Scripted::replying([
        Response::message(json!({ "content": null, "refusal": null }), "length"),
        Response::new(200, format!("\n\n\n{no_usage}")),
    ]);
    let setup = Setup::new(&endpoint);
    let caller = setup.caller("run");
    let reply = || send(&caller, request("hi")).unwrap().map(|r| (r.text, r.finish_reason));
    assert_eq!(reply(), Ok((None, "length".into())));
    assert_eq!(reply(), Ok((Some("  ".into()), "eos".into())));
    let usage = caller.usage(Phase::Predict);
    assert_eq!((usage.calls, usage.unmetered_calls, usage.tokens()), (2, 1, 110));
}

#[test]
fn tool_calls_get_ids_that_tell_no_time() {
    let call =
        json!({ "id": "call_1700000000", "function": { "name": "find", "arguments": "{}" } });
    let endpoint = Scripted::replying([Response::message(
        json!({ "tool_calls": [call, call] }),
        "tool_calls",
    )]);
    let tool = Tool { name: "find".into(), parameters_schema: "{}".into(), ..Tool::default() };
    let request = ChatRequest { tools: vec![tool], ..request("hi") };
    let reply = send(&Setup::new(&endpoint).caller("run"), request).unwrap().unwrap();
    assert_eq!(endpoint.requests()[0].body["tools"][0]["function"]["name"], "find");
    assert_eq!((&*reply.tool_calls[0].name, &*reply.tool_calls[0].arguments), ("find", "{}"));
    assert_ne!(reply.tool_calls[0].id, reply.tool_calls[1].id);
    assert!(!format!("{reply:?}").contains("1700000000"));
}

#[test]
fn a_request_chooses_neither_url_nor_header_nor_model() {
    let endpoint = counting();
    let setup = Setup::new(&endpoint);
    let caller = setup.caller("run");
    let extras =
        ["url", "model", "authorization", "stream", "n"].map(|k| (k.into(), "evil".into()));
    send(&caller, ChatRequest { extras: Extras(extras.into()), ..request("hi") }).unwrap().unwrap();
    let unknown = ChatRequest { model: Some(endpoint.model("evil")), ..request("hi") };
    assert_eq!(send(&caller, unknown).unwrap(), Err(ModelError::NotGranted));
    assert_eq!(endpoint.count(), 1);
    assert!(!format!("{:?}", endpoint.requests()).contains("evil"));
}
