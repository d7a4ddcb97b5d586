use longarc_timeline::model::Purpose;
use scripted_endpoint::vector;
use serde_json::json;

use super::*;

#[test]
fn each_text_is_paid_for_once_and_billed_every_time() {
    let endpoint = counting();
    let setup = Setup::new(&endpoint);
    let caller = setup.caller("first");
    let vectors = embed(&caller, &["one", "", "three", "one"]).unwrap().unwrap();
    assert_eq!(vectors, ["one", " ", "three", "one"].map(vector));
    assert_eq!(embed(&caller, &[]).unwrap(), Ok(Vec::new()));

    let caller = setup.caller("second");
    assert_eq!(embed(&caller, &["four", "three"]).unwrap().unwrap(), ["four", "three"].map(vector));
    let requests = endpoint.requests();
    let sent: Vec<_> = requests.iter().map(|request| request.texts()).collect();
    assert_eq!(sent, [vec!["one", " ", "three"], vec!["four"]]);
    let usage = caller.usage(Phase::Predict);
    assert_eq!((usage.calls, usage.prompt_tokens), (1, 9));
}

#[test]
fn many_texts_go_in_batches_and_come_back_in_order() {
    let endpoint = counting();
    let texts: Vec<String> = (0..2_100).map(|number| format!("text {number}")).collect();
    let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
    let setup = Setup::new(&endpoint);
    let caller = setup.caller("run");
    let expected: Vec<_> = texts.iter().copied().map(vector).collect();
    assert_eq!(embed(&caller, &texts).unwrap().unwrap(), expected);
    assert!(endpoint.requests().iter().all(|request| request.texts().len() <= 2_048));
    assert!(matches!(embed(&caller, &["x"; 20_000]).unwrap(), Err(ModelError::Invalid(_))));
}

#[test]
fn a_text_that_is_too_long_spoils_no_other() {
    let endpoint = Scripted::start(|request| {
        if request.texts().contains(&"long") {
            let message = "input is too large to process. increase the physical batch size";
            return Response::error(500, json!({ "code": 500, "message": message }));
        }
        Response::embeddings(request)
    });
    let mut setup = Setup::new(&endpoint);
    assert_eq!(embed(&setup.caller("run"), &["a", "long", "b"]).unwrap(), Err(ModelError::TooLong));
    setup.config.offline = true;
    let caller = setup.caller("offline");
    assert_eq!(embed(&caller, &["b", "a"]).unwrap().unwrap(), ["b", "a"].map(vector));
    assert_eq!(embed(&caller, &["long"]).unwrap(), Err(ModelError::TooLong));
}

#[test]
fn vectors_of_the_wrong_count_or_width_are_not_used() {
    let item = |index: usize, embedding: &[f64]| json!({ "index": index, "embedding": embedding });
    for (data, phrase) in [
        (vec![item(0, &[1.0])], "one vector for each"),
        (vec![item(0, &[1.0]), item(0, &[1.0])], "one vector for each"),
        (vec![item(0, &[1.0]), item(1, &[1.0, 2.0])], "width"),
        (vec![item(0, &[1.0]), item(1, &[1e300])], "reply"),
    ] {
        let endpoint = Scripted::replying([Response::new(200, json!({ "data": data }))]);
        let setup = Setup::new(&endpoint).with(|config| config.model_retries = Some(0));
        assert_unavailable(embed(&setup.caller("run"), &["a", "b"]), phrase);
    }
}

#[test]
fn batches_shrink_to_what_the_endpoint_takes_and_stay_so() {
    let endpoint = Scripted::start(|request| match request.texts().len() {
        ..=20 => Response::embeddings(request),
        _ => Response::error(422, json!("Steady on")),
    });
    let setup = Setup::new(&endpoint);
    let caller = setup.caller("run");
    let rejected = || endpoint.requests().iter().filter(|it| it.texts().len() > 20).count();
    for round in 0..3 {
        let texts: Vec<String> = (0..128).map(|number| format!("{round} {number}")).collect();
        let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
        assert_eq!(
            embed(&caller, &texts).unwrap(),
            Ok(texts.iter().copied().map(vector).collect())
        );
        assert_eq!(rejected(), 3);
    }
}

#[test]
fn vectors_of_another_width_are_another_model() {
    let setup = Setup::new(&counting());
    let narrow =
        Scripted::replying([Response::new(200, json!({ "data": [{ "embedding": [1] }] }))]);
    let wide = counting();
    let setup = setup.at(&wide);
    embed(&setup.caller("first"), &["a"]).unwrap().unwrap();

    let setup = setup.at(&narrow);
    let extras = longarc_timeline::Extras(vec![("dimensions".into(), "1".into())]);
    let shortened = EmbedRequest { texts: vec!["a".into()], extras, ..Default::default() };
    setup.caller("asks for fewer").serve(PREDICT, ModelRequest::Embed(shortened)).unwrap();
    assert_unavailable(embed(&setup.caller("second"), &["b"]), "width 1, but those recorded");

    let setup = setup.at(&wide);
    assert_eq!(embed(&setup.caller("second"), &["b"]).unwrap(), Ok(vec![vector("b")]));
}

#[test]
fn the_purpose_picks_the_prefix() {
    let endpoint = counting();
    let setup = Setup::new(&endpoint).with(|config| {
        config.embedders.get_mut("default").unwrap().query_prefix = Some("query: ".into());
    });
    let caller = setup.caller("run");
    let query =
        EmbedRequest { texts: vec!["a".into()], purpose: Purpose::Query, ..Default::default() };
    let reply = caller.serve(PREDICT, ModelRequest::Embed(query)).unwrap();
    assert_eq!(reply, ModelReply::Embed(Ok(vec![vector("query: a")])));
    assert_eq!(embed(&caller, &["a"]).unwrap(), Ok(vec![vector("a")]));
}
