//! JUnit XML: a test case for each requirement and each query.

use std::io::Write;

use anyhow::Result;
use longarc_benchmarks::Score;
use longarc_runs::{PredictionLine, RunFolder};
use longarc_timeline::Status;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesEnd, BytesStart, BytesText, Event};

use crate::detail::{self, Bounds};
use crate::wording::{self, steers};
use crate::{Correctness, Requirement};

/// Several `runs` are the repeats of one.
pub fn write_junit(
    runs: &[RunFolder],
    required: &[Requirement],
    out: &mut impl Write,
) -> Result<()> {
    let mut xml = Writer::new_with_indent(&mut *out, ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.write_event(Event::Start(element("testsuites", &[("name", "longarc-host")])))?;
    for (repeat, run) in runs.iter().enumerate() {
        let mut title = wording::title(&run.record.inputs);
        if runs.len() > 1 {
            title += &format!(", repeat {repeat}");
        }
        if !required.is_empty() {
            let name = format!("{title}: requirements");
            write_suite(&mut xml, &name, 0.0, || {
                Ok(required.iter().map(|it| Ok(Case::of_requirement(it, run))))
            })?;
        }
        let queries = || {
            let lines = run.predictions()?.zip(run.scores()?);
            Ok(lines.map(|(line, score)| Ok(Case::of_query(&line?, score?))))
        };
        write_suite(&mut xml, &format!("{title}: queries"), run.record.host.seconds, queries)?;
    }
    xml.write_event(Event::End(BytesEnd::new("testsuites")))?;
    Ok(writeln!(out)?)
}

struct Case {
    class: String,
    name: String,
    /// None if it passed.
    problem: Option<Problem>,
}

struct Problem {
    /// `failure`, `error` or `skipped`.
    tag: &'static str,
    message: String,
    details: String,
}

impl Case {
    fn of_requirement(requirement: &Requirement, run: &RunFolder) -> Self {
        let finding = requirement.test(&run.record.summary);
        let problem = (!finding.is_met).then(|| Problem {
            tag: "failure",
            message: format!("{requirement} is not met: {}", finding.observed),
            details: String::new(),
        });
        Self { class: "requirements".into(), name: requirement.to_string(), problem }
    }

    fn of_query(line: &PredictionLine, score: Score) -> Self {
        let tag = match Correctness::of(&score) {
            _ if line.status != Status::Ok => Some("error"),
            Correctness::Correct => None,
            Correctness::NotJudged => Some("skipped"),
            Correctness::Partial | Correctness::Wrong => Some("failure"),
        };
        let problem = tag.map(|tag| {
            let details = [
                ("Question", Some(score.question.clone())),
                ("Gold", Some(detail::gold(&score.gold))),
                ("Prediction", Some(detail::predicted(line))),
                ("Error", line.error.clone()),
            ];
            let details = details.into_iter().filter_map(|(label, text)| {
                Some(format!("{label}: {}", Bounds::REPORT.start(&text?)))
            });
            let message = Bounds::REPORT.start(&score.why);
            Problem { tag, message, details: details.collect::<Vec<_>>().join("\n") }
        });
        Self { class: score.family, name: score.query_id, problem }
    }
}

/// Reads `cases` twice, since the counts come first in the file and a run is not held in memory.
fn write_suite<I: Iterator<Item = Result<Case>>>(
    xml: &mut Writer<impl Write>,
    name: &str,
    seconds: f64,
    cases: impl Fn() -> Result<I>,
) -> Result<()> {
    let tags = cases()?.map(|case| Ok(case?.problem.map(|problem| problem.tag)));
    let tags: Vec<_> = tags.collect::<Result<_>>()?;
    let count = |tag| tags.iter().filter(|it| **it == Some(tag)).count().to_string();
    let attributes = [
        ("name", name),
        ("tests", &tags.len().to_string()),
        ("failures", &count("failure")),
        ("errors", &count("error")),
        ("skipped", &count("skipped")),
        ("time", &seconds.to_string()),
    ];
    xml.write_event(Event::Start(element("testsuite", &attributes)))?;
    for case in cases()? {
        let Case { class, name, problem } = case?;
        let case = element("testcase", &[("classname", &class), ("name", &name)]);
        let Some(Problem { tag, message, details }) = problem else {
            xml.write_event(Event::Empty(case))?;
            continue;
        };
        xml.write_event(Event::Start(case))?;
        xml.write_event(Event::Start(element(tag, &[("message", &message)])))?;
        xml.write_event(Event::Text(BytesText::new(&representable(&details))))?;
        xml.write_event(Event::End(BytesEnd::new(tag)))?;
        xml.write_event(Event::End(BytesEnd::new("testcase")))?;
    }
    Ok(xml.write_event(Event::End(BytesEnd::new("testsuite")))?)
}

fn element(tag: &'static str, attributes: &[(&str, &str)]) -> BytesStart<'static> {
    let mut element = BytesStart::new(tag);
    for &(name, value) in attributes {
        element.push_attribute((name, representable(value).as_str()));
    }
    element
}

/// XML cannot hold most control characters at all, so they become visible escapes.
fn representable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\n' | '\t' => shown.push(character),
            '\u{fffe}' | '\u{ffff}' => shown.extend(character.escape_default()),
            _ if steers(character) => shown.extend(character.escape_default()),
            _ => shown.push(character),
        }
    }
    shown
}
