//! Whether waiting for a model keeps the allowed number of requests in flight.

use std::time::Duration;

use anyhow::Result;
use scripted_endpoint::{Response, Scripted};

use crate::bench::Bench;
use crate::figure::{Figure, Target};
use crate::peers::LOCOMO;

pub fn measure(bench: &Bench) -> Result<Vec<Figure>> {
    let endpoint = Scripted::start(|_| {
        std::thread::sleep(Duration::from_millis(200));
        Response::text(r#"{"answer": "Porto", "abstain": false, "action": "no_action"}"#)
    });
    let (data, reader) = (bench.public_data(LOCOMO)?, endpoint.model("slow"));
    let mut command =
        bench.run(&["bm25", "--data", &data, "--reader", &reader, "--in-flight", "64"]);
    let result = bench.time(&mut command)?.seconds;
    Ok(vec![Figure {
        work: "1,986 LoCoMo reader calls of 200 ms, `--in-flight 64`".to_owned(),
        measured: format!("{} distinct requests, {} at once", endpoint.count(), endpoint.peak()),
        result,
        unit: " s",
        target: Target::AtMost(15.0),
    }])
}
