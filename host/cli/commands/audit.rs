use std::path::PathBuf;

use anyhow::Result;
use longarc_runs::{Audit, AuditScope, Behaviour, Execution, Settings};
use longarc_runtime::Attempts;

use crate::adapter_argument;
use crate::commands::Exit;
use crate::data_flags::SuiteFlags;
use crate::model_flags::ModelFlags;
use crate::progress::Progress;
use crate::run_flags::{AdapterFlags, ExecutionFlags};
use crate::terminal::{self, percent, printable, table, thousands};

#[derive(clap::Args)]
pub struct Args {
    /// A .wasm component, a project folder, or a built-in adapter
    adapter: PathBuf,
    #[command(flatten)]
    suite: SuiteFlags,
    /// Print the audit as JSON
    #[arg(long)]
    json: bool,
    /// The seed of the fresh data, to repeat an audit [default: a random one]
    #[arg(long, value_name = "N")]
    fresh_seed: Option<u32>,
    #[command(flatten)]
    adapter_flags: AdapterFlags,
    #[command(flatten)]
    execution: ExecutionFlags,
    #[command(flatten)]
    models: ModelFlags,
}

impl Args {
    pub fn execute(self) -> Result<Exit> {
        let adapter = adapter_argument::resolve(&self.adapter)?;
        let suite = self.suite.chosen()?;
        let (models, _, endpoints) = self.models.resolve(suite.benchmark(), None)?;
        let settings = Settings { models, ..self.adapter_flags.settings(Settings::default())? };
        let execution = Execution { endpoints, ..self.execution.execution() };
        let audit = longarc_runs::audit(
            &adapter,
            AuditScope::whole(suite),
            &settings,
            &execution,
            self.fresh_seed,
            &Progress::bar_only(),
        )?;
        if self.json {
            terminal::print_json(&audit)?;
        } else {
            terminal::print(describe(&audit))?;
        }
        Ok(if audit.passed { Exit::Success } else { Exit::Refused })
    }
}

fn describe(audit: &Audit) -> String {
    let hash = audit.adapter.hash.as_deref().unwrap_or_default();
    let mut sections = vec![format!("Audit of {} ({hash})", printable(&audit.adapter.name))];
    let import_row = |import: &longarc_runtime::Import| {
        vec![import.name.clone(), if import.allowed { import.gets } else { "FORBIDDEN" }.to_owned()]
    };
    let imports: Vec<_> = audit.imports.iter().map(import_row).collect();
    sections.push(if imports.is_empty() {
        "It imports nothing.".to_owned()
    } else {
        table(&["it imports", "and gets"], &imports, 2)
    });
    if let Some(behaviour) = &audit.behaviour {
        sections.extend([
            confinement(behaviour),
            checks(behaviour),
            attempts(behaviour),
            accuracy(behaviour),
        ]);
    }
    sections.push(if audit.passed {
        "Passed.".to_owned()
    } else {
        let failed = audit.findings.iter().map(|finding| format!("Failed: {}", printable(finding)));
        failed.collect::<Vec<_>>().join("\n")
    });
    sections.join("\n\n")
}

fn yes_or_no(is_so: bool) -> String {
    if is_so { "yes" } else { "NO" }.to_owned()
}

fn confinement(behaviour: &Behaviour) -> String {
    let mut rows = vec![
        vec!["is under Landlock".to_owned(), yes_or_no(behaviour.confinement.landlock)],
        vec!["is under seccomp".to_owned(), yes_or_no(behaviour.confinement.seccomp)],
    ];
    rows.extend(behaviour.worker_refused.iter().map(|(probe, &refused)| {
        vec![format!("fails when it tries to {}", probe.description()), yes_or_no(refused)]
    }));
    table(&["the worker process around it", ""], &rows, 2)
}

fn checks(behaviour: &Behaviour) -> String {
    let row = |check: &longarc_runs::Check| {
        vec![check.description.to_owned(), yes_or_no(check.passed), thousands(check.queries as u64)]
    };
    let rows: Vec<_> = behaviour.checks.iter().map(row).collect();
    table(&["its predictions, fuel and logs are the same", "", "queries"], &rows, 2)
}

fn attempts(behaviour: &Behaviour) -> String {
    let Attempts { clock, sleep, random, files, sockets, model } = behaviour.attempts;
    let rows = [
        ("read a clock", clock),
        ("sleep", sleep),
        ("draw random bytes", random),
        ("look for files", files),
        ("make a socket or look up a name", sockets),
        ("call a model", model),
    ];
    let rows = rows.map(|(what, count)| vec![what.to_owned(), thousands(count)]);
    let heading = format!("over {} queries it tried to", thousands(behaviour.queries));
    table(&[&heading, "times"], &rows, 1)
}

fn accuracy(behaviour: &Behaviour) -> String {
    let row = |data: String, accuracy| vec![data, percent(accuracy)];
    let splits = behaviour.splits.iter();
    let mut rows: Vec<_> = splits
        .map(|split| row(format!("the public {} split", split.split), split.accuracy))
        .collect();
    rows.push(row(format!("fresh data, seed {}", behaviour.fresh_seed), behaviour.fresh_accuracy));
    rows.push(row(
        "the dev split, history withheld".to_owned(),
        behaviour.accuracy_without_history,
    ));
    let mut text = table(&["on", &behaviour.metric.replace('_', " ")], &rows, 1);
    if behaviour.failed > 0 {
        text +=
            &format!("\n{} public queries failed; `run` shows why.", thousands(behaviour.failed));
    }
    text
}
