//! An experiment's file. Its keys are the flags of `run`, so each cell is a command line.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::{CommandFactory, Parser};
use longarc_benchmarks::{Benchmark, Cutoffs, input};
use toml::{Table, Value};

use crate::commands::run::JobFlags;

const FORMAT: i64 = 1;
pub const MAX_CELLS: usize = 10_000;
const ADAPTER: &str = "adapter";
const OPTION: &str = "option";
/// A setting's value, by flag. An option's flag is `option KEY`.
type Flags = BTreeMap<String, Value>;

#[derive(Parser)]
#[command(no_binary_name = true)]
struct CommandLine {
    #[command(flatten)]
    job: JobFlags,
}

/// The top of the file, or one of its adapters or datasets.
#[derive(Clone, Default)]
pub struct Section {
    pub name: Option<String>,
    /// The values that it has from the grids, in words such as `top-k=5`.
    pub choices: Vec<String>,
    flags: Flags,
    grid: Vec<(String, Vec<Value>)>,
}

pub struct ExperimentFile {
    pub repeats: u32,
    shared: Flags,
    /// One for each point of each adapter's grid.
    pub systems: Vec<Section>,
    pub datasets: Vec<Section>,
}

impl ExperimentFile {
    pub fn parse(text: &str) -> Result<Self> {
        let mut top: Table = input::parse_toml(text)?;
        let mut number = |key| match top.remove(key) {
            None => Ok(1),
            Some(Value::Integer(number @ 1..)) => Ok(number),
            Some(_) => Err(anyhow!("`{key}` must be a whole number from 1")),
        };
        let (format, repeats) = (number("format")?, number("repeats")?);
        ensure!(
            format <= FORMAT,
            "it has format {format}, and this version reads {FORMAT}; upgrade longarc-host"
        );
        let [adapters, datasets] =
            ["adapters", "datasets"].map(|key| sections(key, top.remove(key)));
        let (adapters, datasets, top) = (adapters?, datasets?, Section::parse(top)?);
        for section in adapters.iter().chain(&datasets) {
            let flag = section
                .flags
                .keys()
                .chain(section.grid.iter().map(|it| &it.0))
                .find(|it| it.starts_with("run-budget"));
            flag.map_or(Ok(()), |flag| {
                Err(anyhow!("one budget covers the whole; move `{flag}` to the top of the file"))
            })?;
        }
        ensure!(
            datasets.iter().all(|it| it.grid.is_empty()),
            "a dataset cannot have a grid; move it to an adapter, or to the top"
        );

        let per_system = datasets.len().saturating_mul(repeats.try_into()?);
        let mut systems = Vec::new();
        for mut adapter in adapters {
            let is_own = |flag: &String| {
                adapter.flags.contains_key(flag) || adapter.grid.iter().any(|it| it.0 == *flag)
            };
            let inherited =
                Vec::from_iter(top.grid.iter().filter(|(flag, _)| !is_own(flag)).cloned());
            adapter.grid.extend(inherited);
            let points = adapter
                .grid
                .iter()
                .fold(1, |count, (_, values)| values.len().saturating_mul(count));
            let cells = points.saturating_add(systems.len()).saturating_mul(per_system);
            ensure!(cells <= MAX_CELLS, "it has more than {MAX_CELLS} cells (MAX_CELLS); split it");
            systems.extend(adapter.points());
        }
        Ok(Self { repeats: repeats.try_into()?, shared: top.flags, systems, datasets })
    }

    /// A dataset's settings override those at the top, and an adapter's override both.
    pub fn job(
        &self,
        system: &Section,
        dataset: &Section,
        benchmark: Benchmark,
    ) -> Result<JobFlags> {
        let applies = |flag: &String| match flag.as_str() {
            "judge" | "judge-prompt" => benchmark.info().takes_judge,
            "k" | "k-tokens" => !benchmark.retrieval_metrics(&Cutoffs::default()).is_empty(),
            _ => true,
        };
        let shared = self.shared.iter().filter(|(flag, _)| applies(flag));
        command_line(shared.chain(&dataset.flags).chain(&system.flags).collect())
    }

    /// Enough to open the dataset.
    pub fn data_flags(&self, dataset: &Section) -> Result<JobFlags> {
        let any = (&ADAPTER.to_owned(), &Value::from("oracle"));
        let is_of_data = |(flag, _): &(&String, _)| {
            ["data", "suite", "tier", "split", "questions", "dates"].contains(&flag.as_str())
        };
        command_line(
            self.shared.iter().chain(&dataset.flags).filter(is_of_data).chain([any]).collect(),
        )
    }
}

/// A section may be a bare string: the adapter, or the path of the data.
fn sections(key: &str, list: Option<Value>) -> Result<Vec<Section>> {
    let Some(Value::Array(items)) =
        list.filter(|it| it.as_array().is_some_and(|it| !it.is_empty()))
    else {
        bail!("it has no {key}; add a table [[{key}]] for each");
    };
    let main = if key == "adapters" { ADAPTER } else { "data" };
    let section = |(item, number): (Value, usize)| {
        let table = match item {
            Value::Table(table) => table,
            other => Table::from_iter([(main.to_owned(), other)]),
        };
        Section::parse(table).with_context(|| format!("[[{key}]] number {number}"))
    };
    items.into_iter().zip(1..).map(section).collect()
}

impl Section {
    fn parse(table: Table) -> Result<Self> {
        let mut section = Self::default();
        for (key, value) in table {
            match (key.as_str(), value) {
                ("name", Value::String(name)) if !name.trim().is_empty() => {
                    section.name = Some(name)
                }
                ("options", Value::Table(options)) => {
                    for (key, value) in options {
                        match value {
                            Value::Array(values) => {
                                section.grid.push((format!("{OPTION} {key}"), values))
                            }
                            value => drop(section.flags.insert(format!("{OPTION} {key}"), value)),
                        }
                    }
                }
                ("grid", Value::Table(grid)) => {
                    for (key, values) in grid {
                        let Value::Array(values) = values else {
                            bail!("`grid.{key}` must be a list")
                        };
                        section.grid.push((flag_named(&key)?, values));
                    }
                }
                ("name", _) => bail!("`name` must be a string that is not empty"),
                ("options" | "grid", _) => {
                    bail!("`{key}` must be a table, such as {{ top-k = [5, 10] }}")
                }
                (_, value) => drop(section.flags.insert(flag_named(&key)?, value)),
            }
        }
        let empty = section.grid.iter().find(|(_, values)| values.is_empty());
        empty.map_or(Ok(()), |(flag, _)| {
            Err(anyhow!("the list for `{flag}` is empty; give it a value"))
        })?;
        Ok(section)
    }

    fn points(mut self) -> Vec<Self> {
        let grid = std::mem::take(&mut self.grid);
        grid.iter().fold(vec![self], |points, (flag, values)| {
            let with = |point: &Self, value: &Value| {
                let mut point = point.clone();
                point.flags.insert(flag.clone(), value.clone());
                point.choices.extend((values.len() > 1).then(|| choice(flag, value)));
                point
            };
            points
                .iter()
                .flat_map(|point| values.iter().map(move |value| with(point, value)))
                .collect()
        })
    }
}

/// A model goes by its name alone, as its address may hold a key.
fn choice(flag: &str, value: &Value) -> String {
    let shown = |word: &String| match word.split_once("://") {
        Some((_, address)) => address.rsplit(['#', '/']).next().unwrap_or_default().to_owned(),
        None => word.clone(),
    };
    let words = Vec::from_iter(words(value).unwrap_or_default().iter().map(shown)).join("+");
    format!("{}={words}", flag.strip_prefix("option ").unwrap_or(flag))
}

fn flag_named(key: &str) -> Result<String> {
    let flag = key.replace('_', "-");
    let is_flag = CommandLine::command().get_arguments().any(|it| it.get_long() == Some(&flag));
    ensure!(
        (is_flag || flag == ADAPTER) && flag != "shard",
        "`{key}` is no setting of an experiment; use `repeats`, `name`, `options`, `grid`, or a flag of `run` that says what to run"
    );
    Ok(flag)
}

/// A list gives its flag several times.
fn words(value: &Value) -> Option<Vec<String>> {
    let word = |value: &Value| match value {
        Value::String(text) => Some(text.clone()),
        Value::Array(_) | Value::Table(_) => None,
        other => Some(other.to_string()),
    };
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().map(word).collect()
}

fn command_line(flags: BTreeMap<&String, &Value>) -> Result<JobFlags> {
    let (mut line, mut adapter) = (Vec::new(), Vec::new());
    for (flag, value) in flags {
        let words = words(value)
            .with_context(|| format!("`{flag}` must be a value, or a list of values"))?;
        match (flag.split_once(' '), value) {
            (Some((_, key)), _) => {
                line.extend(words.iter().map(|it| format!("--{OPTION}={key}={it}")))
            }
            _ if flag == ADAPTER => adapter = words,
            (None, Value::Boolean(is_set)) => line.extend(is_set.then(|| format!("--{flag}"))),
            (None, _) => line.extend(words.iter().map(|word| format!("--{flag}={word}"))),
        }
    }
    let line = line.into_iter().chain(["--".to_owned()]).chain(adapter);
    CommandLine::try_parse_from(line).map(|it| it.job).map_err(|error| {
        let text = error.render().to_string();
        let problem = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
        anyhow!("{}", Vec::from_iter(problem.split_whitespace()).join(" "))
    })
}
