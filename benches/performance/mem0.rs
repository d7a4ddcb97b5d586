//! examples/mem0, against a scripted endpoint whose vectors have 1,536 dimensions.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use scripted_endpoint::{Scripted, mem0};
use serde_json::Value;

use crate::bench::Bench;
use crate::figure::{Figure, Target};
use crate::peers::LOCOMO;

const BUILD: [&str; 4] = ["build", "mem0", "-o", "mem0.wasm"];
const SEALED: &[&str] = &["mem0.wasm"];
const ROUNDS: usize = 3;

fn build(bench: &Bench) -> Result<()> {
    if !bench.path("mem0").exists() {
        bench.time(&mut bench.host(&["new", "--lang", "python", "--template", "mem0", "mem0"]))?;
        bench.time(&mut bench.host(&BUILD))?;
    }
    Ok(())
}

/// With a new recording, so that every request reaches the endpoint.
fn run(
    bench: &Bench,
    endpoint: &Scripted,
    adapter: &[&str],
    selection: &[&str],
) -> Result<Command> {
    let model = endpoint.model("scripted");
    let mut command =
        bench.run(&[adapter, &["--model", &model, "--embedder", &model], selection].concat());
    command.env("LONGARC_STATE_DIR", tempfile::tempdir_in(bench.path(""))?.keep());
    Ok(command)
}

pub fn against_native(bench: &Bench) -> Result<Vec<Figure>> {
    build(bench)?;
    let (endpoint, data) = (Scripted::start(mem0::reply), bench.public_data(LOCOMO)?);
    let selection = ["--data", &data, "--scenario", "conv-26"];
    let python = std::env::var_os("LONGARC_NATIVE_PYTHON").context("run `cargo xtask bench`")?;
    let programs = Path::new(&python).parent().context("it is in a folder")?;

    // The first round compiles the component, and is never the best.
    let mut best = [f64::INFINITY; 2];
    for _ in 0..ROUNDS {
        let mut sealed = run(bench, &endpoint, SEALED, &selection)?;
        let mut native = run(bench, &endpoint, &["mem0", "--native"], &selection)?;
        // OpenBLAS's idle threads spin, which would count as mem0's work.
        native.env("PATH", programs).env("OPENBLAS_NUM_THREADS", "1");
        best[0] = best[0].min(bench.time(&mut sealed)?.cpu_seconds);
        best[1] = best[1].min(bench.time(&mut native)?.cpu_seconds);
    }
    let work = "CPU time of sealed / native mem0, on LoCoMo's first conversation";
    Ok(vec![Figure::ratio(work, best, "s", Target::AtMost(3.0))])
}

pub fn rebuild(bench: &Bench) -> Result<Vec<Figure>> {
    build(bench)?;
    let source = bench.path("mem0/adapter.py");
    fs::write(&source, fs::read_to_string(&source)? + "EDITED = True\n")?;
    let result = bench.time(&mut bench.host(&BUILD))?.seconds;
    let mib = bench.path("mem0.wasm").metadata()?.len() >> 20;
    Ok(vec![Figure {
        work: "building the mem0 adapter again after an edit".to_owned(),
        measured: format!("a component of {mib} MiB"),
        result,
        unit: " s",
        target: Target::AtMost(60.0),
    }])
}

pub fn default_limits(bench: &Bench) -> Result<Vec<Figure>> {
    build(bench)?;
    let longest = "longmemeval/lme_jsons/53_41275add.json";
    let measure = |(name, file): (&str, &str)| {
        let endpoint = Scripted::start(mem0::reply);
        let mut command = run(bench, &endpoint, SEALED, &["--data", &bench.public_data(file)?])?;
        let seconds = bench.time(&mut command)?.seconds;
        let run: Value = serde_json::from_slice(&fs::read(bench.path("out/run.json"))?)?;
        let mib = run["peak_memory_bytes"].as_u64().context("no peak")? >> 20;
        Ok(Figure {
            work: format!("failed queries of mem0 on {name}, under the default limits"),
            measured: format!("of {}, in {seconds:.0} s and {mib} MiB", run["counts"]["queries"]),
            result: run["counts"]["failed"].as_f64().context("no count")?,
            unit: "",
            target: Target::AtMost(0.0),
        })
    };
    [("LoCoMo", LOCOMO), ("an instance of LongMemEval S", longest)]
        .into_iter()
        .map(measure)
        .collect()
}
