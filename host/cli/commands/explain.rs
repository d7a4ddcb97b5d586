use std::path::PathBuf;

use anyhow::Result;
use longarc_report::{
    Basis, Correctness, EventView, Explanation, QueryDetail, Trace, explain, wording,
};
use longarc_runs::RunFolder;
use longarc_timeline::{Instant, Role, Status};

use crate::commands::Exit;
use crate::terminal::{self, printable, printable_block, thousands};

const LABEL_WIDTH: usize = 12;
const RANK_WIDTH: usize = 22;

#[derive(clap::Args)]
pub struct Args {
    /// A run's folder
    run: PathBuf,
    /// A query's id, such as dev-001-q1
    query: String,
    /// Judge the query by this metric [default: the one that the run leads with]
    #[arg(long, value_name = "KEY")]
    metric: Option<String>,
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
        let explanation = explain(&run, &self.query, self.metric.as_deref(), self.all_events)?;
        if self.json {
            terminal::print_json(&explanation)?;
        } else {
            let is_bitemporal = run.record.inputs.dataset.benchmark.info().is_bitemporal;
            terminal::print(parts(&explanation, is_bitemporal, self.all_events).join("\n\n"))?;
        }
        Ok(Exit::Success)
    }
}

fn parts(explanation: &Explanation, is_bitemporal: bool, all_events: bool) -> Vec<String> {
    let detail = &explanation.detail;
    let mut parts = vec![heading(explanation, is_bitemporal), facts(explanation, is_bitemporal)];
    if !is_bitemporal {
        parts.extend(evidence_and_ranking(explanation));
    }
    if is_bitemporal || all_events {
        parts.extend(timeline(explanation, is_bitemporal));
    }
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

fn heading(explanation: &Explanation, is_bitemporal: bool) -> String {
    let Explanation { detail, metric, metric_verdict, .. } = explanation;
    let value = detail.measures.get(&metric.key).copied().unwrap_or_default();
    let mut verdict = match (metric_verdict, metric.basis == Basis::Ranking) {
        _ if detail.status != Status::Ok => format!("no prediction ({})", detail.status.name()),
        (Correctness::Correct, false) => "correct".to_owned(),
        (Correctness::Correct, true) => "found".to_owned(),
        (Correctness::Partial, false) => format!("partly correct ({value:.2})"),
        (Correctness::Partial, true) => format!("partly found ({value:.2})"),
        (Correctness::Wrong, false) => "wrong".to_owned(),
        (Correctness::Wrong, true) => "missed".to_owned(),
        (Correctness::NotJudged, false) => "not judged".to_owned(),
        (Correctness::NotJudged, true) => "no evidence to find".to_owned(),
    };
    if !is_bitemporal && detail.measures.contains_key(&metric.key) {
        verdict += &format!(", by {}", metric.heading.replace('\n', " "));
    }
    let violations = detail.violations.iter().map(|kind| format!(", {kind} violation"));
    let violations: String = violations.collect();
    printable(&format!("{} ({}): {verdict}{violations}", detail.query_id, detail.family))
}

/// Further lines of `text` are indented too, so that none can pass for a label.
fn labelled(label: &str, text: &str, width: usize) -> String {
    let block = printable_block(text, &" ".repeat(width));
    format!("{label:width$}{}", block.get(width..).unwrap_or_default())
}

fn facts(Explanation { detail, metric, .. }: &Explanation, is_bitemporal: bool) -> String {
    let mut asked = format!("{} by {}", moment(detail.known_at), detail.audience);
    if detail.as_of != detail.known_at {
        asked += &format!(", about {}", moment(detail.as_of));
    }
    if let Some(as_of) = detail.ignored_as_of {
        asked +=
            &format!("\nAn action depends on that day, not on the as-of date, {}.", moment(as_of));
    }
    let judge_score = detail.judge_score.map(|score| format!("{score:.2}"));
    let judge_reason = detail.reasons.get(&Basis::Judge).filter(|_| metric.basis != Basis::Judge);
    let costs = [
        (detail.fuel > 0).then(|| format!("{} fuel", thousands(detail.fuel))),
        (detail.memory_bytes > 0).then(|| wording::memory(detail.memory_bytes)),
        (detail.tokens > 0).then(|| format!("{} tokens", thousands(detail.tokens))),
    ];
    let facts = [
        ("Question", detail.question.clone()),
        ("Asked", if is_bitemporal || detail.rule.is_some() { asked } else { String::new() }),
        ("Gold", detail.gold.clone()),
        ("Prediction", detail.prediction.clone()),
        ("Error", detail.error.clone().unwrap_or_default()),
        ("Why", detail.reasons.get(&metric.basis).unwrap_or(&detail.why).clone()),
        ("Decided by", detail.rule.clone().unwrap_or_default()),
        ("Judged", Vec::from_iter(judge_score.into_iter().chain(judge_reason.cloned())).join(", ")),
        ("Evidence", if is_bitemporal { detail.evidence.join(", ") } else { String::new() }),
        ("Cited", detail.cited.join(", ")),
        ("Cost", costs.into_iter().flatten().collect::<Vec<_>>().join(", ")),
    ];
    let given = facts.iter().filter(|(_, text)| !text.is_empty());
    given.map(|(label, text)| labelled(label, text, LABEL_WIDTH)).collect::<Vec<_>>().join("\n")
}

fn moment(instant: Instant) -> String {
    instant.to_utc().format("%Y-%m-%d %H:%M").to_string().trim_end_matches(" 00:00").to_owned()
}

/// Each piece of evidence with its rank, and then the start of the ranking.
fn evidence_and_ranking(Explanation { detail, events, .. }: &Explanation) -> Vec<String> {
    let turn = |label: String, id: &String, mark: &str| {
        let text = match events.iter().find(|event| event.event_id == *id) {
            Some(event) => {
                format!("{id}{mark}, {}\n{}: {}", event.known_at.date(), event.speaker, event.text)
            }
            None => format!("{id}{mark}"),
        };
        labelled(&format!("  {label}"), &text, RANK_WIDTH)
    };
    let evidence = detail.evidence.iter().zip(&detail.evidence_ranks).map(|(id, rank)| {
        turn(rank.map_or("missed".into(), |rank| format!("found at rank {rank}")), id, "")
    });
    let ranking = (1..).zip(detail.cited.iter().take(detail.explained_ranks)).map(|(rank, id)| {
        turn(
            format!("rank {rank}"),
            id,
            if detail.evidence.contains(id) { " [evidence]" } else { "" },
        )
    });
    let lists =
        [("The evidence", Vec::from_iter(evidence)), ("What was cited", Vec::from_iter(ranking))];
    let given = lists.into_iter().filter(|(_, lines)| !lines.is_empty());
    given.map(|(title, lines)| format!("{title}\n{}", lines.join("\n"))).collect()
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
    let lists =
        [("evidence", &detail.evidence), ("cited", &detail.cited), ("leaked", &detail.blamed)];
    let listed = lists.into_iter().filter(|(_, ids)| ids.contains(&event.event_id));
    let changes = event.changes.iter().map(|change| {
        let late = if change.number > detail.visible_events { " after the cutoff" } else { "" };
        format!("{} by {}{late}", change.kind, change.by)
    });
    let states = [
        (event.is_ignored, "does not count"),
        (event.number > detail.visible_events, "not yet known"),
    ];
    let states = states.into_iter().filter(|(holds, _)| *holds).map(|(_, mark)| mark.to_owned());
    let marks = listed.map(|(mark, _)| mark.to_owned()).chain(changes).chain(states);
    let marks: String = marks.map(|mark| format!(" [{mark}]")).collect();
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
