//! examples/llamaindex, which shows that nothing in the SDK is special to mem0.

use scripted_endpoint::{Scripted, mem0};

use super::built;
use crate::support::{Scratch, public_data};

#[test]
#[ignore = "needs LONGARC_DATA"]
fn it_finishes_a_conversation() {
    let (scratch, endpoint) = (Scratch::new(), Scripted::start(mem0::reply));
    scratch.host(["new", "--lang", "python", "--template", "llamaindex", "llamaindex"]).succeeds();
    let (component, embedder) = (built(&scratch, "llamaindex"), endpoint.model("scripted"));
    let data = public_data("locomo/locomo10.json");
    let run = scratch.run(
        "out",
        &[&component, "--data", &data, "--scenario", "conv-30", "--embedder", &embedder],
    );
    assert_eq!(run["counts"]["failed"], 0, "{}", scratch.read_lines("out/predictions.jsonl")[0]);
    // Ten turns drawn by chance would hold 3% of the evidence.
    let recall = run["metrics"]["evidence_recall_at_10"].as_f64();
    assert!(recall.unwrap() > 0.15, "{}", run["metrics"]);
}
