//! A finished run, for people.

use anyhow::Result;
use longarc_report::{Figure, Overview, REPORT_FILE, Row, wording, write_report};
use longarc_runs::{Inputs, RunFolder, RunRecord};

use crate::commands::Exit;
use crate::terminal::{self, printable, printable_block, thousands};
pub use wording::{model_use, sizes};

const LOG_LINES_SHOWN: usize = 20;
const INTERVAL: &str = "95% interval";

/// What every command does with a folder that it finished: gives it a report, prints `run.json` or
/// the tables, and warns of any queries that failed.
pub fn print(run: &RunFolder, as_json: bool) -> Result<()> {
    add_report(run);
    let overview = Overview::of(&run.record);
    if as_json {
        terminal::print_json(&run.record)?;
    } else {
        terminal::print(tables(&run.record, &overview))?;
    }
    let Some(failures) = overview.failures else { return Ok(()) };
    terminal::warn(failures);
    show_first_failure(run)
}

/// A run in which a model rejected every request must not pass for a result.
pub fn check_answered<'a>(runs: impl IntoIterator<Item = &'a RunFolder>) -> Exit {
    let Some((model, reason)) =
        runs.into_iter().find_map(|it| it.record.rejections.first_key_value())
    else {
        return Exit::Success;
    };
    terminal::note(format_args!(
        "error: model {model:?} rejected every request ({reason}), so the figures are no result; \
         mend that, and run again into a new folder"
    ));
    Exit::Refused
}

/// The run is whole without its report, so failing to write one must not withhold the results.
pub fn add_report(run: &RunFolder) {
    if !run.path.join(REPORT_FILE).exists()
        && let Err(error) = write_report(run)
    {
        terminal::warn(format_args!("{error:#}"));
    }
}

pub fn title(inputs: &Inputs) -> String {
    printable(&wording::title(inputs))
}

fn tables(record: &RunRecord, overview: &Overview) -> String {
    let heading = format!("{}: {}", title(&record.inputs), sizes(record.counts));
    let notes = overview.notes.iter().map(|note| printable(note));
    let costs = overview.costs.iter().map(|(name, cost)| format!("{name}: {cost}"));
    let digest = format!("Digest: {}", printable(&record.digest));
    let parts = [
        [heading].into_iter().chain(notes).collect::<Vec<_>>().join("\n"),
        by_family(overview),
        whole_run(overview),
        [overview.method.clone()]
            .into_iter()
            .chain(costs)
            .chain([digest])
            .collect::<Vec<_>>()
            .join("\n"),
    ];
    parts.join("\n\n")
}

/// Only the first figure has room for its interval. `run.json` has them all. Violations, which are
/// counts, get a table of their own.
fn by_family(overview: &Overview) -> String {
    let rows = || overview.families.iter().chain([&overview.all]);
    let split = |row: &'_ Row| {
        row.figures.iter().cloned().partition::<Vec<_>, _>(|it| it.violation.is_none())
    };
    let rates = |row: &Row| {
        let (figures, mut counted) = (split(row).0, row.n);
        let range = figures.first().and_then(|figure| figure.range.clone());
        // A figure says how many queries it covers only where that is news.
        let mut values = figures.iter().map(|figure| match figure.n {
            n if n == 0 || n == row.n || n == std::mem::replace(&mut counted, n) => {
                figure.value.clone()
            }
            n => format!("{} of {}", figure.value, thousands(n)),
        });
        let first = [Some(row.name.clone()), Some(thousands(row.n)), values.next(), range];
        first.map(Option::unwrap_or_default).into_iter().chain(values).collect()
    };
    let counts = |row: &Row| {
        [row.name.clone()]
            .into_iter()
            .chain(split(row).1.iter().map(|it| thousands(it.count)))
            .collect()
    };
    let (of_rates, of_violations) = split(&overview.all);
    let mut headings = of_rates.iter().map(|figure| figure.heading.as_str());
    let first = [overview.family_heading, "n", headings.next().unwrap_or_default(), INTERVAL];
    let headings: Vec<_> = first.into_iter().chain(headings).collect();
    let mut tables = vec![terminal::table(&headings, &Vec::from_iter(rows().map(rates)), 1)];
    let breaking: Vec<_> =
        rows().filter(|row| row.figures.iter().any(|it| it.count > 0)).map(counts).collect();
    if !breaking.is_empty() {
        let headings =
            ["violations"].into_iter().chain(of_violations.iter().map(|it| it.heading.as_str()));
        tables.push(terminal::table(&Vec::from_iter(headings), &breaking, 1));
    }
    tables.join("\n\n")
}

fn whole_run(overview: &Overview) -> String {
    let cells = |figure: &Figure| {
        let queries = match figure.violation {
            Some(_) => format!("{} of {}", thousands(figure.count), thousands(figure.n)),
            None if figure.n == 0 => String::new(),
            None => thousands(figure.n),
        };
        let range = figure.range.clone().unwrap_or_default();
        vec![figure.heading.replace('\n', " "), figure.value.clone(), range, queries]
    };
    let groups = [&overview.headlines, &overview.safety, &overview.others];
    let rows: Vec<_> = groups.into_iter().flatten().map(cells).collect();
    terminal::table(&["whole run", "value", INTERVAL, "queries"], &rows, 1)
}

fn show_first_failure(run: &RunFolder) -> Result<()> {
    for line in run.predictions()? {
        let line = line?;
        let Some(error) = &line.error else { continue };
        terminal::note(format_args!("The first is {}:", printable(&line.query_id)));
        terminal::note(printable_block(error, "  "));
        let log: Vec<_> = line.log.lines().collect();
        if !log.is_empty() {
            let tail = log[log.len().saturating_sub(LOG_LINES_SHOWN)..].join("\n");
            terminal::note(format_args!("Its log ends:\n{}", printable_block(&tail, "  | ")));
        }
        break;
    }
    Ok(())
}
