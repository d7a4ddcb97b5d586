use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use longarc_toolchain::Language;

use crate::commands::Exit;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// The adapter's language
    #[arg(long, value_parser = language_parser())]
    lang: &'static Language,

    /// Start from the adapter of a memory system, which is in Python
    #[arg(long, value_parser = template_parser())]
    template: Option<String>,

    /// The project's folder, which is created if need be
    dir: PathBuf,
}

fn language_parser() -> impl TypedValueParser<Value = &'static Language> {
    PossibleValuesParser::new(Language::ALL.iter().map(|language| language.name))
        .try_map(|name| Language::named(&name).ok_or("unknown language"))
}

fn template_parser() -> PossibleValuesParser {
    PossibleValuesParser::new(Language::ALL.iter().flat_map(|language| language.templates))
}

impl Args {
    pub fn execute(self) -> Result<Exit> {
        longarc_toolchain::create(self.lang, self.template.as_deref(), &self.dir)?;
        let Language { main_file, test_command, .. } = self.lang;
        let first_steps: &[_] = match self.template {
            None => &[
                (*test_command, "its unit test, without WebAssembly"),
                ("longarc-host run .", "build it and score it"),
            ],
            Some(_) => &[("cat README.md", "its options, and how to run it with a model")],
        };
        let last_step = ("longarc-host build .", "write adapter.wasm, to share or submit");
        let mut text = format!("Your adapter is {}. Next:\n", self.dir.join(main_file).display());
        text += &format!("\n  cd {}", shell_word(&self.dir));
        for (command, purpose) in first_steps.iter().chain([&last_step]) {
            text += &format!("\n  {command:24}# {purpose}");
        }
        terminal::print(terminal::printable_block(&text, ""))?;
        Ok(Exit::Success)
    }
}

/// A path as it must be typed in a shell.
fn shell_word(path: &Path) -> String {
    let text = path.to_string_lossy();
    let prefix = if text.starts_with('-') { "./" } else { "" };
    if text.chars().all(|character| character.is_alphanumeric() || "/._-".contains(character)) {
        format!("{prefix}{text}")
    } else {
        format!("'{prefix}{}'", text.replace('\'', r"'\''"))
    }
}
