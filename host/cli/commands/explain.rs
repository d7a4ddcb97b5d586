use std::path::PathBuf;

use anyhow::Result;
use longarc_report::{Correctness, EventView, Explanation, QueryDetail, Trace, explain, wording};
use longarc_runs::RunFolder;
use longarc_timeline::{Instant, Role, Status};

use crate::commands::Exit;
use crate::terminal::{self, printable, printable_block, thousands};

const LABEL_WIDTH: usize = 12;

#[derive(clap::Args)]
pub struct Args {
    /// A run's folder
    run: PathBuf,
    /// A query's id, such as dev-001-q1
    query: String,
    /// Show every event that the folder kept, not only those that bear on the query
    #[arg(long)]
    all_events: bool,
    /// Print JSON instead
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn execute(self) -> Result<Exit> {
        let run = RunFolder::open(&self.run)?;
        let explanation = explain(&run, &self.query, self.all_events)?;
        if self.json {
            terminal::print_json(&explanation)?;
        } else {
            let is_bitemporal = run.record.inputs.dataset.benchmark.info().is_bitemporal;
            terminal::print(parts(&explanation, is_bitemporal).join("\n\n"))?;
        }
        Ok(Exit::Success)
    }
}

fn parts(explanation: &Explanation, is_bitemporal: bool) -> Vec<String> {
    let detail = &explanation.detail;
    let mut parts = vec![heading(detail), facts(detail, is_bitemporal)];
    parts.extend(timeline(explanation, is_bitemporal));
    let lists = [
        ("Rubric", &detail.rubric),
        ("Recalled context", &detail.context),
        ("Extras", &detail.extras),
    ];
    for (name, items) in lists.into_iter().filter(|(_, items)| !items.is_empty()) {
        let items =
            (1..).zip(items).map(|(number, item)| labelled(&format!("  {number}"), item, 6));
        parts.push(format!("{name}\n{}", items.collect::<Vec<_>>().join("\n")));
    }
    parts.extend(explanation.ingest.iter().flat_map(|ingest| trace("ingest", &ingest.trace)));
    parts.extend(trace("query", &detail.predict));
    parts.push(match &explanation.command {
        Some(command) => format!("To run this query again:\n  {command}"),
        None => "This prediction was made elsewhere, so it cannot be run again here.".to_owned(),
    });
    parts
}

fn heading(detail: &QueryDetail) -> String {
    let verdict = match detail.verdict {
        _ if detail.status != Status::Ok => format!("no prediction ({})", detail.status.name()),
        Correctness::Correct => "correct".to_owned(),
        Correctness::Partial => format!("partly correct ({:.2})", detail.score.unwrap_or_default()),
        Correctness::Wrong => "wrong".to_owned(),
        Correctness::NotJudged => "not judged".to_owned(),
    };
    let violations = detail.violations.iter().map(|kind| format!(", {kind} violation"));
    let violations: String = violations.collect();
    printable(&format!("{} ({}): {verdict}{violations}", detail.query_id, detail.family))
}

/// Further lines of `text` are indented too, so that none can pass for a label.
fn labelled(label: &str, text: &str, width: usize) -> String {
    let block = printable_block(text, &" ".repeat(width));
    format!("{label:width$}{}", block.get(width..).unwrap_or_default())
}

fn facts(detail: &QueryDetail, is_bitemporal: bool) -> String {
    let mut asked = format!("{} by {}", moment(detail.known_at), detail.audience);
    if detail.as_of != detail.known_at {
        asked += &format!(", about {}", moment(detail.as_of));
    }
    let costs = [
        (detail.fuel > 0).then(|| format!("{} fuel", thousands(detail.fuel))),
        (detail.memory_bytes > 0).then(|| wording::memory(detail.memory_bytes)),
        (detail.tokens > 0).then(|| format!("{} tokens", thousands(detail.tokens))),
    ];
    let facts = [
        ("Question", detail.question.clone()),
        ("Asked", if is_bitemporal { asked } else { String::new() }),
        ("Gold", detail.gold.clone()),
        ("Prediction", detail.prediction.clone()),
        ("Error", detail.error.clone().unwrap_or_default()),
        ("Why", detail.why.clone()),
        ("Decided by", detail.rule.clone().unwrap_or_default()),
        ("Judged", detail.judge_score.map(|score| format!("{score:.2}")).unwrap_or_default()),
        ("Evidence", detail.evidence.join(", ")),
        ("Cited", detail.cited.join(", ")),
        ("Cost", costs.into_iter().flatten().collect::<Vec<_>>().join(", ")),
    ];
    let given = facts.iter().filter(|(_, text)| !text.is_empty());
    given.map(|(label, text)| labelled(label, text, LABEL_WIDTH)).collect::<Vec<_>>().join("\n")
}

fn moment(instant: Instant) -> String {
    instant.to_utc().format("%Y-%m-%d %H:%M").to_string().trim_end_matches(" 00:00").to_owned()
}

fn timeline(explanation: &Explanation, is_bitemporal: bool) -> Option<String> {
    let Explanation { detail, events, events_in_scenario, .. } = explanation;
    let mut lines: Vec<_> = events.iter().map(|it| event(it, detail)).collect();
    if is_bitemporal {
        let seen = events.partition_point(|event| event.number <= detail.visible_events);
        let cutoff = "──── cutoff: the query is asked, and nothing later was delivered ────";
        lines.insert(seen, format!("  {}  {cutoff}", detail.known_at.date()));
    }
    let share = format!("{} of {}", events.len(), thousands(*events_in_scenario));
    (!events.is_empty()).then(|| format!("Events by known time ({share})\n{}", lines.join("\n")))
}

fn event(event: &EventView, detail: &QueryDetail) -> String {
    let marks = [("evidence", &detail.evidence), ("cited", &detail.cited)].into_iter();
    let marks = marks.filter(|(_, ids)| ids.contains(&event.event_id));
    let marks: String = marks.map(|(mark, _)| format!(" [{mark}]")).collect();
    let role = match event.role {
        Role::User => "",
        Role::Assistant => " (assistant)",
        Role::Person => " (person)",
        Role::External => " (external)",
    };
    let statement = event.statement.iter().map(|statement| format!(" {statement}"));
    let mut text = format!("{}{marks}{}", event.event_id, statement.collect::<String>());
    if let Some(from) = event.valid_from {
        let until = event.valid_to.map(|to| format!(" until {}", moment(to)));
        text += &format!("\n  valid from {}{}", moment(from), until.unwrap_or_default());
    }
    text += &format!("\n  {}{role}: {}", event.speaker, event.text.replace('\n', "\n  "));
    labelled(&format!("  {}", event.known_at.date()), &text, 14)
}

fn trace(phase: &str, trace: &Trace) -> Vec<String> {
    let mut parts = Vec::new();
    if !trace.log.is_empty() {
        parts.push(format!("Log of the {phase}\n{}", printable_block(&trace.log, "  | ")));
    }
    for (number, call) in (1..).zip(&trace.model_calls) {
        let tokens = call.tokens.map(|tokens| format!(", {} tokens", thousands(tokens)));
        let model = printable(&call.model);
        let mut lines = vec![format!(
            "Model call {number} of the {phase}: {model}{}",
            tokens.unwrap_or_default()
        )];
        let turns = call.messages.iter().map(|turn| (turn.role.as_str(), &turn.text));
        let reasoning = call.reasoning.iter().map(|text| ("reasoning", text));
        for (role, text) in turns.chain(reasoning).chain([("reply", &call.reply)]) {
            lines.push(format!("  {}:\n{}", printable(role), printable_block(text, "  | ")));
        }
        parts.push(lines.join("\n"));
    }
    if trace.omitted_calls > 0 {
        parts.push(format!(
            "The recording lacks {} model calls of the {phase}.",
            trace.omitted_calls
        ));
    }
    parts
}
