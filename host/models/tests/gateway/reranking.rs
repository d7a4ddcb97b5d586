use longarc_timeline::model::RerankRequest;

use super::*;

fn rerank(
    caller: &Caller,
    query: &str,
    documents: &[&str],
) -> anyhow::Result<Result<Vec<f32>, ModelError>> {
    let documents = documents.iter().map(|&text| text.to_owned()).collect();
    let request = RerankRequest { query: query.to_owned(), documents, ..Default::default() };
    match caller.serve(PREDICT, ModelRequest::Rerank(request))? {
        ModelReply::Rerank(scores) => Ok(scores),
        other => panic!("{other:?}"),
    }
}

fn with_reranker(endpoint: &Scripted) -> Setup {
    let reranker = Model::parse_with_alias(&endpoint.model("rerank")).unwrap();
    Setup::new(endpoint).with(|config| config.rerankers = [reranker].into())
}

#[test]
fn each_pair_is_paid_for_once_and_replays() {
    let endpoint = Scripted::start(Response::scores);
    let mut setup = with_reranker(&endpoint);
    let caller = setup.caller("run");
    assert_eq!(rerank(&caller, "q", &["a", "ccc", "a"]).unwrap(), Ok(vec![1.0, 3.0, 1.0]));
    assert_eq!(rerank(&caller, "q", &["bb", "a"]).unwrap(), Ok(vec![2.0, 1.0]));
    assert_eq!(rerank(&caller, "qq", &["a"]).unwrap(), Ok(vec![0.5]));
    assert_eq!(rerank(&caller, "q", &[]).unwrap(), Ok(Vec::new()));
    let requests = endpoint.requests();
    assert_eq!((requests.len(), requests[1].target.as_str()), (3, "/v1/rerank"));
    assert_eq!(requests[1].body["documents"], serde_json::json!(["bb"]));
    assert_eq!(caller.usage(Phase::Predict).prompt_tokens, 4 + 3 + 1);

    setup.config.offline = true;
    assert_eq!(rerank(&setup.caller("offline"), "q", &["ccc", "bb"]).unwrap(), Ok(vec![3.0, 2.0]));
}

#[test]
fn it_must_be_granted_and_counts_against_both_budgets() {
    let endpoint = Scripted::start(Response::scores);
    let twice = |setup: Setup| {
        let caller = setup.caller("run");
        rerank(&caller, "q", &["a"]).and_then(|_| rerank(&caller, "q", &["b"]))
    };
    assert_eq!(twice(Setup::new(&endpoint)).unwrap(), Err(ModelError::NotGranted));
    let export = with_reranker(&endpoint).with(|config| config.export_budget_calls = Some(1));
    assert_eq!(twice(export).unwrap(), Err(ModelError::BudgetSpent));
    let run = with_reranker(&endpoint).with(|config| config.run_budget_calls = Some(1));
    assert_unavailable(twice(run), "--run-budget-calls of 1");
}
