//! A crowd of submissions, and the ranking page of a full board while they are being scored.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rusqlite::Connection;
use serde_json::Value;

use crate::bench::Bench;
use crate::figure::{Figure, Target};

const SUBMISSIONS: usize = 50;
const ENTRIES: usize = 1_000;
const PAUSE_BETWEEN_REQUESTS: Duration = Duration::from_millis(100);

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        // Both fail only if it has gone already.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub fn measure(bench: &Bench) -> Result<Vec<Figure>> {
    fs::create_dir(bench.path("leaderboard"))?;
    fs::write(bench.path("leaderboard/leaderboard.toml"), "baselines = []")?;
    let mut serve = bench.host(&["serve", "--listen", "127.0.0.1:0"]);
    let mut server = Server(serve.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?);
    let line = BufReader::new(server.0.stdout.take().context("no stdout")?).lines().next();
    let url = line.context("the server did not start")??.replace("Listening on ", "");

    let prepare = |number: usize| {
        let issued = bench.host(&["admin", "token", "issue", &format!("s{number}")]).output()?;
        let option = format!("top-k={}", number + 1);
        let mut submit = bench.host(&["submit", "bm25", "--option", &option, "--to", &url]);
        submit.env("LONGARC_TOKEN", String::from_utf8(issued.stdout)?);
        submit.stdout(Stdio::null()).stderr(Stdio::null());
        anyhow::Ok(submit)
    };
    ensure!(prepare(SUBMISSIONS)?.status()?.success(), "the first submission was not scored");
    copy_first_entry(bench)?;

    let mut commands = (0..SUBMISSIONS).map(prepare).collect::<Result<Vec<_>>>()?;
    let started = Instant::now();
    let mut waiting = commands.iter_mut().map(|it| it.spawn()).collect::<Result<Vec<_>, _>>()?;
    let agent = ureq::Agent::from(ureq::Agent::config_builder().proxy(None).build());
    let mut milliseconds = Vec::new();
    while !waiting.is_empty() {
        let asked = Instant::now();
        agent.get(&url).call()?.body_mut().read_to_vec()?;
        milliseconds.push(asked.elapsed().as_secs_f64() * 1e3);
        sleep(PAUSE_BETWEEN_REQUESTS);
        waiting.retain_mut(|submit| matches!(submit.try_wait(), Ok(None)));
    }
    let seconds = started.elapsed().as_secs_f64();
    let ranking = agent.get(format!("{url}/api/v1/seasons/1/boards/structured"));
    let ranking: Value = ranking.call()?.body_mut().read_json()?;
    let scored = ranking["entries"].as_array().map_or(0, Vec::len).saturating_sub(ENTRIES);

    milliseconds.sort_by(f64::total_cmp);
    let count = milliseconds.len();
    let percentile = |percent: usize| milliseconds[(count * percent).div_ceil(100) - 1];
    Ok(vec![
        Figure {
            work: format!("{SUBMISSIONS} submissions of `bm25` at once"),
            measured: format!("the last ended after {seconds:.0} s"),
            result: scored as f64,
            unit: " scored",
            target: Target::AtLeast(SUBMISSIONS as f64),
        },
        Figure {
            work: format!("the ranking page of {ENTRIES} entries meanwhile, 99th percentile"),
            measured: format!(
                "{count} requests, median {:.1} ms, slowest {:.1} ms",
                percentile(50),
                percentile(100)
            ),
            result: percentile(99),
            unit: " ms",
            target: Target::AtMost(50.0),
        },
    ])
}

/// Scoring a thousand entries would take an hour, so these are copies with scattered figures.
fn copy_first_entry(bench: &Bench) -> Result<()> {
    let database = Connection::open(bench.path("leaderboard/leaderboard.sqlite"))?;
    database.busy_timeout(Duration::from_secs(60))?;
    database.execute(
        "WITH RECURSIVE numbers (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM numbers WHERE n < ?)
         INSERT INTO entries (season, board, submitter, submitted_at, name, component_hash,
             component_bytes, options, share_component, state, audit, public_result, hidden_result)
         SELECT season, board, submitter, submitted_at, 'copy ' || n, component_hash,
             component_bytes, json_object('copy', '' || n), 0, state, audit,
             json_set(public_result, '$.fuel', 1000000 * (n * 7919 % 9973 + 1)),
             json_set(hidden_result, '$.accuracy_points', n * 37 % 101)
         FROM entries, numbers WHERE id = 1",
        [ENTRIES as i64],
    )?;
    Ok(())
}
