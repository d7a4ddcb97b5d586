//! The price of the sandbox on the adapter's own work: Wasm, fuel, and the trip to the worker.

use std::time::Instant;

use anyhow::{Result, bail};
use longarc_runs::Adapter;
use longarc_sandbox::{ModelService, Patience, Sandbox, Setup};
use longarc_suites::{Dataset, Delivery, Scenario, Track};
use longarc_timeline::Event;
use longarc_timeline::model::{ExportCall, ModelError, ModelReply, ModelRequest};

use crate::bench::Bench;
use crate::figure::{Figure, Target};

const ROUNDS: usize = 9;

#[derive(Clone)]
struct NoModel;

impl ModelService for NoModel {
    fn serve(&mut self, _: ExportCall, request: ModelRequest) -> Result<ModelReply> {
        Ok(request.refuse(ModelError::NotGranted))
    }
}

pub fn measure(bench: &Bench) -> Result<Vec<Figure>> {
    let dataset = Dataset::open(bench.public_data("beam/chats/100K")?.as_ref())?;
    let scenarios: Vec<_> = dataset.scenarios()?.collect::<Result<_>>()?;
    let Adapter::Component { file, .. } = Adapter::find("bm25".as_ref())? else {
        bail!("bm25 is not a component");
    };
    let sandbox = Sandbox::new(&file, Setup::default(), Patience::DEFAULT, || Ok(()))?;

    let sandboxed = |scenario: &Scenario| {
        let mut instance = sandbox.instance(NoModel)?;
        instance.settle()?;
        let start = Instant::now();
        instance.ingest(events(scenario))?;
        instance.settle()?;
        anyhow::Ok(start.elapsed().as_secs_f64())
    };
    let native = |scenario: &Scenario| {
        let mut history = retrieval::History::default();
        let start = Instant::now();
        for Event { event_id, speaker, text, .. } in events(scenario) {
            history.push(longarc::Event::new(event_id, speaker, text));
        }
        std::hint::black_box(&history);
        start.elapsed().as_secs_f64()
    };
    let mut seconds = [0.0; 2];
    for scenario in &scenarios {
        let mut best = [f64::INFINITY; 2];
        for _ in 0..ROUNDS {
            best = [best[0].min(sandboxed(scenario)?), best[1].min(native(scenario))];
        }
        seconds = [seconds[0] + best[0], seconds[1] + best[1]];
    }
    let work = "sandboxed / native, `bm25` ingesting BEAM 100K";
    Ok(vec![Figure::ratio(work, seconds, "s", Target::AtMost(2.0))])
}

fn events(scenario: &Scenario) -> impl Iterator<Item = Event> {
    let delivery = Delivery::new(scenario, Track::Text);
    (0..scenario.events.len()).map(move |position| delivery.event(position))
}
