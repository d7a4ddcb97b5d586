//! The price of the sandbox on the adapter's own work: Wasm, fuel, and the trip to the worker.

use std::time::Instant;

use anyhow::{Context, Result, bail};
use longarc_benchmarks::{Cutoff, Dataset, Delivery, Track};
use longarc_runtime::{ModelService, Program, Setup, Timeouts};
use longarc_sandbox::{BASELINES, ComponentFile};
use longarc_timeline::Event;
use longarc_timeline::model::{ExportCall, ModelReply, ModelRequest};

use crate::bench::Bench;
use crate::figure::{Figure, Target};

const ROUNDS: usize = 9;

struct NoModel;

impl ModelService for NoModel {
    fn serve(&self, _: ExportCall, _: ModelRequest) -> Result<ModelReply> {
        bail!("bm25 needs no model")
    }
}

pub fn measure(bench: &Bench) -> Result<Vec<Figure>> {
    let dataset = Dataset::open(bench.public_data("beam/chats/100K")?.as_ref())?;
    let (_, bm25) = BASELINES.into_iter().find(|(name, _)| *name == "bm25").context("no bm25")?;
    let sandbox =
        ComponentFile::from_bytes(bm25)?.load(Setup::default(), Timeouts::DEFAULT, &|| ())?;

    let sandboxed = |cutoff: &Cutoff| {
        let mut instance = sandbox.start()?;
        instance.settle(&NoModel)?;
        let start = Instant::now();
        instance.ingest(&mut cutoff.events(), &NoModel)?;
        instance.settle(&NoModel)?;
        anyhow::Ok(start.elapsed().as_secs_f64())
    };
    let native = |cutoff: &Cutoff| {
        let mut history = retrieval::History::default();
        let start = Instant::now();
        for Event { event_id, speaker, text, .. } in cutoff.events() {
            history.push(longarc::Event::new(event_id, speaker, text));
        }
        std::hint::black_box(&history);
        start.elapsed().as_secs_f64()
    };
    let mut seconds = [0.0; 2];
    for scenario in dataset.scenarios()? {
        let scenario = scenario?;
        let delivery = Delivery::new(&scenario, dataset.benchmark, Track::Text, false);
        let whole = delivery.cutoffs().pop().context("a conversation has no question")?;
        let mut best = [f64::INFINITY; 2];
        for _ in 0..ROUNDS {
            best = [best[0].min(sandboxed(&whole)?), best[1].min(native(&whole))];
        }
        seconds = [seconds[0] + best[0], seconds[1] + best[1]];
    }
    let work = "sandboxed / native, `bm25` ingesting BEAM 100K";
    Ok(vec![Figure::ratio(work, seconds, "s", Target::None)])
}
