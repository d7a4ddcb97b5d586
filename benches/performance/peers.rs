//! Against harnesses that isolate nothing.

use anyhow::Result;

use crate::bench::Bench;
use crate::figure::{Figure, Target};

pub const LOCOMO: &str = "locomo/locomo10.json";
const MINILM: &str = "hf://sentence-transformers/all-MiniLM-L6-v2";

fn peer(bench: &Bench, script: &str) -> std::process::Command {
    let mut command =
        bench.command(std::env::var_os("LONGARC_PEERS_PYTHON").unwrap_or("python3".into()));
    command.arg(bench.source("peers").join(script));
    command
}

pub fn inspect(bench: &Bench) -> Result<Vec<Figure>> {
    let commands = [peer(bench, "idle_inspect.py"), bench.run(&["lww", "--split", "all"])];
    let seconds = bench.side_by_side(commands, 5)?.map(|reading| reading.seconds);
    let work = "inspect-ai, 1,200 samples, a solver that does nothing / `run lww --split all`";
    Ok(vec![Figure::ratio(work, seconds, "s", Target::AtLeast(30.0))])
}

pub fn rank_bm25(bench: &Bench) -> Result<Vec<Figure>> {
    let data = bench.public_data(LOCOMO)?;
    let mut plain_python = peer(bench, "plain_bm25.py");
    plain_python.arg(&data);
    let commands = [plain_python, bench.run(&["bm25", "--jobs", "2", "--data", &data])];
    let seconds = bench.side_by_side(commands, 9)?.map(|reading| reading.seconds);
    let work = "rank_bm25 / `run bm25 --jobs 2`, on LoCoMo";
    Ok(vec![Figure::ratio(work, seconds, "s", Target::AtLeast(2.5))])
}

/// Our side is a whole run, with its sandbox and its recording.
pub fn onnxruntime(bench: &Bench) -> Result<Vec<Figure>> {
    let data = bench.public_data(LOCOMO)?;
    let mut onnx = peer(bench, "onnx_embeddings.py");
    onnx.arg(&data);
    let mut ours = bench.run(&["hybrid", "--data", &data, "--embedder", MINILM]);
    ours.args(["--recording", "fresh/recording.sqlite"]);
    let seconds = bench.side_by_side([ours, onnx], 1)?.map(|reading| reading.cpu_seconds);
    let work = "`run hybrid` with MiniLM / onnxruntime on the same texts, on LoCoMo";
    Ok(vec![Figure::ratio(work, seconds, "CPU s", Target::AtMost(2.0))])
}
