use std::path::PathBuf;

use anyhow::Result;
use longarc_runs::bundle::{self, Contents, Manifest};
use longarc_runs::{MovedData, RunFolder, find_dataset};

use crate::commands::Exit;
use crate::terminal::{self, printable};

/// How the names of variables end that hold secrets.
const SECRET_ENDINGS: [&str; 4] = ["KEY", "TOKEN", "SECRET", "PASSWORD"];
/// A shorter value could stand in a text by chance.
const SHORTEST_SECRET: usize = 16;

#[derive(clap::Args)]
pub struct Args {
    /// The folder of a run that was made in the sandbox
    run: PathBuf,
    /// The file to write, such as run.zip
    #[arg(long, short, value_name = "FILE")]
    out: PathBuf,
    /// Leave the dataset out, so that whoever verifies must bring their own copy
    #[arg(long, conflicts_with_all = ["data", "questions"])]
    no_data: bool,
    /// The dataset, if it is no longer where the run found it
    #[arg(long, value_name = "PATH")]
    data: Option<PathBuf>,
    /// Your own questions, if they are no longer where the run found them
    #[arg(long, value_name = "FILE")]
    questions: Option<PathBuf>,
    /// The terms on which you share the component, and your own data
    #[arg(long, alias = "license", value_name = "TEXT")]
    licence: Option<String>,
}

impl Args {
    pub fn execute(self) -> Result<Exit> {
        let run = RunFolder::open(&self.run)?;
        let (record, moved) =
            (&run.record.inputs.dataset, MovedData { path: self.data, questions: self.questions });
        let data = (record.path.is_some() && !self.no_data)
            .then(|| find_dataset(record, moved))
            .transpose()?;
        let contents = Contents {
            component: Some(&run.component_path()),
            data: data.as_ref(),
            licence: self.licence.as_deref(),
            secrets: &secrets(),
        };
        let manifest = bundle::write(&run, &contents, &self.out)?;
        warn_of_home_folder(&run);
        let file = printable(&self.out.to_string_lossy());
        let command = manifest.how_to_verify.replacen("FILE", &file, 1);
        terminal::print(format_args!(
            "{file} holds:\n{}\nTo check it: {command}",
            describe(&manifest)
        ))?;
        Ok(Exit::Success)
    }
}

pub fn describe(manifest: &Manifest) -> String {
    let lines = manifest.parts.iter().flat_map(|part| {
        [format!("  {}: {}", part.path, part.holds), format!("    Licence: {}", part.licence)]
    });
    Vec::from_iter(lines.map(|line| printable(&line))).join("\n")
}

/// A compiler may have put it there, and the component's bytes cannot change.
fn warn_of_home_folder(run: &RunFolder) {
    // `/root` tells of nobody, and every Python component has it from componentize-py's own build.
    let is_personal = |home: &PathBuf| home.components().count() > 2;
    let Some(home) = std::env::home_dir().filter(is_personal) else { return };
    let component = std::fs::read(run.component_path()).unwrap_or_default();
    if String::from_utf8_lossy(&component).contains(&*home.join("").to_string_lossy()) {
        terminal::warn(
            "the component names files in your home folder; to keep them private, build it outside \
             that folder or with the compiler's flag that trims paths, and run again",
        );
    }
}

/// The host keeps its keys out of a run, but an adapter's author may have pasted one in.
fn secrets() -> Vec<(String, String)> {
    let variables = std::env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    let is_secret = |(name, value): &(String, String)| {
        value.len() >= SHORTEST_SECRET
            && SECRET_ENDINGS.iter().any(|it| name.to_uppercase().ends_with(it))
    };
    variables
        .filter(is_secret)
        .map(|(name, value)| (format!("the value of {name}"), value))
        .collect()
}
