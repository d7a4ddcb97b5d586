//! A chat of the size and shape of BEAM's 10M tier, made from the texts of its 100K tier.

use std::fs;

use anyhow::{Context, Result};
use longarc_benchmarks::Dataset;
use serde_json::{Value, json};

use crate::bench::Bench;
use crate::figure::{Figure, Target};

const PLANS: usize = 10;
const BATCHES_PER_PLAN: usize = 10;
/// Ten million tokens in all, at four characters each.
const BATCH_BYTES: usize = 40_000_000 / (PLANS * BATCHES_PER_PLAN);
const QUESTIONS: usize = 20;

pub fn largest_tier(bench: &Bench) -> Result<Vec<Figure>> {
    write_conversation(bench)?;
    let reading = bench.time(&mut bench.run(&["bm25", "--data", "10M"]))?;
    let record: Value = serde_json::from_slice(&fs::read(bench.path("out/run.json"))?)?;
    anyhow::ensure!(record["counts"]["failed"] == 0, "some queries failed");
    let instance = record["peak_memory_bytes"].as_f64().context("no peak memory")?;
    let measured = format!("{} events, {QUESTIONS} queries", record["counts"]["events"]);
    let figure = |work: &str, result, unit| Figure {
        work: work.into(),
        measured: measured.clone(),
        result,
        unit,
        target: Target::None,
    };
    Ok(vec![
        figure("a chat of 10M tokens in BEAM's layout, `bm25`", reading.seconds, " s"),
        figure("the same, the coordinator's memory", reading.memory_mib, " MiB"),
        figure("the same, the adapter's memory", instance / f64::from(1 << 20), " MiB"),
    ])
}

/// As in the official files, the first batch has no date, each plan's dates start again, and the
/// last batch numbers its messages from 0.
fn write_conversation(bench: &Bench) -> Result<()> {
    let small = Dataset::open(bench.public_data("beam/chats/100K")?.as_ref())?;
    let small: Vec<_> = small.scenarios()?.collect::<Result<_>>()?;
    let (mut events, mut id) = (small.iter().flat_map(|it| &it.events).cycle(), 0);
    let mut batch = |plan: usize, number: usize| {
        if (plan, number) == (PLANS, BATCHES_PER_PLAN) {
            id = 0;
        }
        let date = (plan + number > 2).then(|| format!("2024-{number:02}-{plan:02}"));
        let (mut messages, mut bytes) = (Vec::new(), 0);
        while bytes < BATCH_BYTES
            && let Some(event) = events.next()
        {
            let content = format!("{} ->-> {number},1", event.text);
            messages.push(json!({"id": id, "role": event.speaker, "content": content}));
            (id, bytes) = (id + 1, bytes + event.text.len());
        }
        json!({"batch_number": number, "time_anchor": date, "turns": Vec::from_iter(messages.chunks(2))})
    };
    let plan = |plan| json!({format!("plan-{plan}"): Value::from_iter((1..=BATCHES_PER_PLAN).map(|it| batch(plan, it)))});
    let chat = Value::from_iter((1..=PLANS).map(plan));
    let questions = small[0].questions.iter().take(QUESTIONS).map(|it| {
        json!({"question": it.query.text, "rubric": ["None."], "source_chat_ids": it.gold.evidence()})
    });
    fs::create_dir_all(bench.path("10M/1"))?;
    fs::write(bench.path("10M/1/chat.json"), chat.to_string())?;
    let questions = json!({"information_extraction": Value::from_iter(questions)});
    Ok(fs::write(bench.path("10M/1/probing_questions.json"), questions.to_string())?)
}
