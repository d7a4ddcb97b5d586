use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, bail};
use longarc_benchmarks::longarc::Split;
use longarc_benchmarks::{Expected, Question, Scenario, SourceEvent};
use longarc_timeline::{Audience, Instant, Policy, Role};

use crate::commands::Exit;
use crate::data_flags::{QuestionFlags, SuiteFlags};
use crate::terminal::{self, printable, printable_block};

const INDENT: &str = "      ";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    suite: SuiteFlags,
    /// A split of the built-in suite: dev, validation, test or all [default: dev, or all with
    /// --scenario]
    #[arg(long, conflicts_with = "data")]
    split: Option<Split>,
    /// Any supported dataset instead
    #[arg(long, value_name = "PATH")]
    data: Option<PathBuf>,
    #[command(flatten)]
    questions: QuestionFlags,
    /// Only the questions of this family, and the scenarios that have some
    #[arg(long)]
    family: Option<String>,
    /// Only this scenario
    #[arg(long, value_name = "ID")]
    scenario: Option<String>,
    /// How many scenarios to show
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u64).range(1..))]
    limit: u64,
}

impl Args {
    pub fn execute(self) -> Result<Exit> {
        let default_split = if self.scenario.is_some() { Split::All } else { Split::Dev };
        let dataset = self.questions.open_or_builtin(
            self.data.as_deref(),
            &self.suite,
            self.split.unwrap_or(default_split),
        )?;
        dataset.notes.iter().for_each(|note| terminal::note(printable(note)));
        let (mut shown, mut families, mut first_id) = (0, BTreeSet::new(), None);
        for scenario in dataset.scenarios()? {
            let mut scenario = scenario?;
            first_id.get_or_insert_with(|| scenario.id.clone());
            if self.scenario.as_ref().is_some_and(|id| *id != scenario.id) {
                continue;
            }
            families.extend(scenario.questions.iter().map(|question| question.family.clone()));
            if let Some(family) = &self.family {
                scenario.questions.retain(|question| question.family == *family);
                if scenario.questions.is_empty() {
                    continue;
                }
            }
            if shown == self.limit {
                terminal::note("There are more scenarios; raise --limit to see them.");
                break;
            }
            print_scenario(scenario)?;
            shown += 1;
        }
        match (shown, &self.family, &self.scenario) {
            (0, Some(family), _) if !families.is_empty() => {
                let families = Vec::from_iter(families).join(", ");
                bail!("no question is in the family {family:?}; choose from {families}")
            }
            (0, _, Some(id)) => {
                let example = first_id.unwrap_or_default();
                bail!("{} has no scenario {id:?}; its ids look like {example:?}", dataset.name)
            }
            _ => Ok(Exit::Success),
        }
    }
}

/// Each question stands after the last event that it can see.
fn print_scenario(mut scenario: Scenario) -> Result<()> {
    terminal::print(format_args!("Scenario {}\n", printable(&scenario.id)))?;
    scenario.notes.iter().for_each(|note| terminal::note(printable(note)));
    scenario.questions.sort_by_key(|question| question.query.known_at);
    let mut questions = scenario.questions.iter().peekable();
    for event in &scenario.events {
        while let Some(question) = questions.next_if(|it| it.query.known_at < event.known_at) {
            print_question(question)?;
        }
        print_event(event)?;
    }
    questions.try_for_each(print_question)?;
    terminal::print("")
}

fn print_event(event: &SourceEvent) -> Result<()> {
    let role = match event.role {
        Role::User => "user",
        Role::Assistant => "assistant",
        Role::Person => "person",
        Role::External => "external",
    };
    let heading =
        format!("{}  {}  {} ({role})", minute(event.known_at), event.event_id, event.speaker);
    terminal::print(format_args!(
        "  {}\n{}",
        printable(&heading),
        printable_block(&event.text, INDENT)
    ))
}

fn print_question(question: &Question) -> Result<()> {
    let query = &question.query;
    let mut terms = vec![match &query.audience {
        Audience::User => "asked by the user".to_owned(),
        Audience::Person(name) => format!("asked by {name}"),
        Audience::Unverified => "asked by somebody unverified".to_owned(),
    }];
    if query.as_of != query.known_at {
        terms.push(format!("as of {}", minute(query.as_of)));
    }
    if query.policy == Policy::Audit {
        terms.push("under the audit policy".to_owned());
    }
    let mut body = format!("{}\ngold: {}", query.text, question.gold.summary());
    if !question.gold.evidence().is_empty() {
        body += &format!("  (evidence: {})", question.gold.evidence().join(", "));
    }
    if let Expected::Exact { rule: Some(rule), .. } = question.gold.expected() {
        body += &format!("\n{rule}");
    }
    let (asked, terms) = (minute(query.known_at), terms.join(", "));
    let heading = format!("{asked}  {} [{}] {terms}", question.id, question.family);
    terminal::print(format_args!("? {}\n{}", printable(&heading), printable_block(&body, "    > ")))
}

fn minute(moment: Instant) -> String {
    moment.to_utc().format("%Y-%m-%d %H:%M").to_string()
}
