//! What a worker sends is hostile: no bytes may make the coordinator panic or pass a limit.

use longarc_runtime::{Failure, Limits};
use longarc_timeline::model::{ChatRequest, ExportCall, Message, ModelRequest, Phase};
use longarc_timeline::{Extras, Passage, Prediction, Status};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::protocol::{InstanceState, Response};

const LIMITS: Limits = Limits { answer_bytes: 8, citations: 2, ..Limits::DEFAULT };
const MAX_BYTES: usize = 1 << 16;

fn honest_frames() -> Vec<Vec<u8>> {
    let prediction = Prediction {
        answer: Some("Zürich".into()),
        cited_event_ids: vec!["e1".into(), "e2".into()],
        context: vec![Passage { text: "a passage".into(), event_ids: vec!["e1".into()] }],
        extras: Extras(vec![("name".into(), "value".into())]),
        ..Prediction::default()
    };
    let failure = Failure { status: Status::Trap, phase: Some(Phase::Ingest), message: "x".into() };
    let chat = ChatRequest { messages: vec![Message::default()], ..ChatRequest::default() };
    let responses = [
        Response::Done(Box::new(InstanceState {
            prediction: Some(prediction),
            ..InstanceState::default()
        })),
        Response::Done(Box::new(InstanceState {
            failure: Some(failure),
            ..InstanceState::default()
        })),
        Response::Model(
            ExportCall { phase: Phase::Predict, number: 7 },
            ModelRequest::Chat(vec![chat]),
        ),
        Response::Fault("reason".into()),
    ];
    responses.iter().map(|response| frame(response).unwrap()).collect()
}

/// Takes `body` as far as the coordinator would.
fn receive_body(body: &[u8]) {
    let header = (body.len() as u32).to_le_bytes();
    let Ok(Response::Done(state)) = read_frame(header.chain(body), MAX_BYTES) else {
        return;
    };
    if let Ok(outcome) =
        state.check_bounds().and_then(|()| state.into_outcome(&LIMITS, String::new()))
    {
        match outcome.result {
            Ok(prediction) => assert_eq!(LIMITS.excess(&prediction), None),
            Err(failure) => assert_ne!(failure.status, Status::Ok),
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        cases: 4096,
        ..ProptestConfig::default()
    })]

    #[test]
    fn mutated_responses_are_refused_or_within_limits(
        frame in prop::sample::select(honest_frames()),
        edits in prop::collection::vec(
            (any::<prop::sample::Index>(), 0..3_usize, prop::collection::vec(any::<u8>(), 0..4)),
            1..4,
        ),
    ) {
        let mut body = frame[HEADER_BYTES..].to_vec();
        for (place, removed, inserted) in edits {
            let start = place.index(body.len() + 1);
            body.splice(start..body.len().min(start + removed), inserted);
        }
        receive_body(&body);
    }

    #[test]
    fn random_bytes_are_refused_or_within_limits(body in prop::collection::vec(any::<u8>(), 0..64)) {
        receive_body(&body);
    }
}

#[test]
fn a_frame_is_read_whole_or_not_at_all() {
    for frame in honest_frames() {
        assert!(read_frame::<Response>(frame.as_slice(), MAX_BYTES).is_ok());
        for length in 0..frame.len() {
            assert!(read_frame::<Response>(&frame[..length], MAX_BYTES).is_err());
        }
    }
}

#[test]
fn an_oversized_frame_is_refused_by_its_header() {
    let error = read_frame::<Response>(u32::MAX.to_le_bytes().as_slice(), MAX_BYTES).unwrap_err();
    assert_eq!(error.kind(), io::ErrorKind::InvalidData);
}

#[test]
fn a_worker_cannot_pass_off_a_prediction_over_the_limits() {
    let prediction = Prediction { answer: Some("nine bytes".into()), ..Prediction::default() };
    let state = InstanceState { prediction: Some(prediction), ..InstanceState::default() };
    assert!(state.into_outcome(&LIMITS, String::new()).is_err());
}
