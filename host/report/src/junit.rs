//! JUnit XML: a test case for each requirement and each query.

use std::io::Write;

use anyhow::Result;
use longarc_runs::{PredictionLine, RunFolder};
use longarc_scoring::Score;
use longarc_timeline::Status;

use crate::account::{self, Bounds};
use crate::wording::{self, steers};
use crate::{Requirement, Verdict};

/// Several `runs` are the repeats of one.
pub fn write_junit(
    runs: &[RunFolder],
    required: &[Requirement],
    out: &mut impl Write,
) -> Result<()> {
    writeln!(
        out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"longarc-host\">"
    )?;
    for (repeat, run) in runs.iter().enumerate() {
        let mut title = wording::title(&run.record.inputs);
        if runs.len() > 1 {
            title += &format!(", repeat {repeat}");
        }
        if !required.is_empty() {
            requirements(run, &title, required, out)?;
        }
        queries(run, &title, out)?;
    }
    Ok(writeln!(out, "</testsuites>")?)
}

fn requirements(
    run: &RunFolder,
    title: &str,
    required: &[Requirement],
    out: &mut impl Write,
) -> Result<()> {
    let findings: Vec<_> = required.iter().map(|it| it.test(&run.record.summary)).collect();
    let failures = findings.iter().filter(|finding| !finding.is_met).count();
    let name = escaped(&format!("{title}: requirements"));
    let tests = required.len();
    writeln!(
        out,
        r#"  <testsuite name="{name}" tests="{tests}" failures="{failures}" errors="0" skipped="0" time="0">"#
    )?;
    for (requirement, finding) in required.iter().zip(findings) {
        let message = escaped(&format!("{requirement} is not met: {}", finding.observed));
        let failure = (!finding.is_met).then(|| format!(r#"<failure message="{message}"/>"#));
        case(out, "requirements", &requirement.to_string(), failure)?;
    }
    Ok(writeln!(out, "  </testsuite>")?)
}

/// The element that says why a query did not pass.
fn outcome(line: &PredictionLine, score: &Score) -> Option<&'static str> {
    match Verdict::of(score) {
        _ if line.status != Status::Ok => Some("error"),
        Verdict::Correct => None,
        Verdict::NotJudged => Some("skipped"),
        Verdict::Partial | Verdict::Wrong => Some("failure"),
    }
}

fn queries(run: &RunFolder, title: &str, out: &mut impl Write) -> Result<()> {
    let lines = || anyhow::Ok(run.predictions()?.zip(run.scores()?));
    // The counts come first in the file, and the run is not held in memory.
    let (mut failures, mut skipped) = (0, 0);
    for (line, score) in lines()? {
        let outcome = outcome(&line?, &score?);
        failures += u64::from(outcome == Some("failure"));
        skipped += u64::from(outcome == Some("skipped"));
    }
    let name = escaped(&format!("{title}: queries"));
    let (tests, errors) = (run.record.counts.queries, run.record.counts.failed);
    let time = run.record.host.seconds;
    writeln!(
        out,
        r#"  <testsuite name="{name}" tests="{tests}" failures="{failures}" errors="{errors}" skipped="{skipped}" time="{time}">"#
    )?;
    for (line, score) in lines()? {
        let (line, score) = (line?, score?);
        let cut = |text: &str| escaped(&Bounds::REPORT.start(text));
        let element = outcome(&line, &score).map(|tag| {
            let [gold, predicted] = [account::gold(&score.gold), account::predicted(&line)];
            let [why, question, gold, predicted] =
                [&score.why, &score.question, &gold, &predicted].map(|text| cut(text));
            let error =
                line.error.as_deref().map(|it| format!("\nError: {}", cut(it))).unwrap_or_default();
            format!(
                "<{tag} message=\"{why}\">Question: {question}\nGold: {gold}\n\
                 Prediction: {predicted}{error}</{tag}>"
            )
        });
        case(out, &score.family, &score.query_id, element)?;
    }
    Ok(writeln!(out, "  </testsuite>")?)
}

fn case(out: &mut impl Write, class: &str, name: &str, element: Option<String>) -> Result<()> {
    let [class, name] = [class, name].map(escaped);
    let element = element.unwrap_or_default();
    Ok(writeln!(out, r#"    <testcase classname="{class}" name="{name}">{element}</testcase>"#)?)
}

/// XML cannot hold most control characters at all, so they become visible escapes.
fn escaped(text: &str) -> String {
    let mut xml = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '<' | '>' | '&' | '"' | '\'' | '\n' | '\t' => {
                xml += &format!("&#{};", u32::from(character))
            }
            '\u{fffe}' | '\u{ffff}' => xml.extend(character.escape_default()),
            _ if steers(character) => xml.extend(character.escape_default()),
            _ => xml.push(character),
        }
    }
    xml
}
