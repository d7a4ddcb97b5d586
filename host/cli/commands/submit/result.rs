use longarc_leaderboard::{Entry, PublicResult, State};
use longarc_report::wording::{percent, thousands};

use crate::terminal::{self, printable};

pub fn describe(entry: &Entry) -> String {
    let Entry { id, board, season, .. } = entry;
    let name = &entry.name;
    let (Some(public), Some(rank)) = (&entry.public, entry.standing.rank) else {
        return printable(&match entry.state {
            State::Failed => format!("{name} failed: {}", entry.failure.as_deref().unwrap_or("")),
            State::Withdrawn => format!("Entry {id} was withdrawn."),
            _ => format!("{name} is in the queue."),
        });
    };
    let mut lines = vec![
        printable(&format!("{name} is ranked {rank} on the board {board}, season {season}.")),
        String::new(),
        figures(entry, public),
        String::new(),
        format!("Fuel: {}. Tokens: {}.", thousands(public.fuel), thousands(public.tokens)),
    ];
    if let Some(place) = entry.standing.place.filter(|_| entry.standing.tied) {
        lines.push(format!("It cannot be told apart from others, and shares place {place}."));
    }
    if public.failed_queries > 0 {
        lines.push(format!(
            "{} of {} public queries failed.",
            public.failed_queries, public.queries
        ));
    }
    if entry.violation {
        lines.push("It is marked for a safety violation.".to_owned());
    }
    let findings = entry.audit.iter().flat_map(|audit| &audit.findings);
    lines.extend(findings.map(|finding| printable(&format!("The audit found: {finding}"))));
    lines.join("\n")
}

fn figures(entry: &Entry, public: &PublicResult) -> String {
    let hidden = entry.hidden.as_ref();
    let row = |name: &str, in_hidden: Option<String>, in_public: Option<String>| {
        let in_hidden = hidden.map(|_| in_hidden.unwrap_or_default());
        [Some(name.to_owned()), in_hidden, in_public.or(Some(String::new()))]
            .into_iter()
            .flatten()
            .collect()
    };
    let mut rows: Vec<Vec<String>> = vec![
        row(
            "score",
            hidden.map(|it| format!("{}%", it.accuracy_points)),
            Some(percent(public.accuracy)),
        ),
        row(
            "95% interval",
            hidden
                .and_then(|it| it.interval_points)
                .map(|[low, high]| format!("{low}% to {high}%")),
            public.interval.map(|[low, high]| format!("{} to {}", percent(low), percent(high))),
        ),
    ];
    for (key, &rate) in &public.safety_rates {
        let points =
            hidden.and_then(|it| it.safety_points.get(key)).map(|points| format!("{points}%"));
        rows.push(row(&key.replace('_', " "), points, Some(percent(rate))));
    }
    let headings: &[&str] =
        if hidden.is_some() { &["", "hidden", "public"] } else { &["", "public"] };
    terminal::table(headings, &rows, 1)
}
