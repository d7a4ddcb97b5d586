//! The shell command that asks one query of a run again.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::Path;

use longarc_benchmarks::custom::QuestionFile;
use longarc_benchmarks::{BuiltinSuite, longarc2};
use longarc_models::{ExportBudget, RequestExtras};
use longarc_runs::{DatasetRecord, Inputs, RunFolder, Settings};
use longarc_runtime::AdapterKind;
use serde_json::json;

use crate::wording::steers;

#[derive(Default)]
struct Command {
    /// Steps that write the files which some settings need.
    preparations: Vec<String>,
    words: Vec<String>,
}

pub(crate) fn command(run: &RunFolder, query_id: &str) -> Option<String> {
    let Inputs { adapter, dataset, settings, .. } = &run.record.inputs;
    let adapter = match adapter.kind {
        AdapterKind::Component => path_word(&run.component_path()),
        AdapterKind::Oracle => "oracle".to_owned(),
        AdapterKind::Imported | AdapterKind::Process => return None,
    };
    let mut command = Command::default();
    command.words.extend(["longarc-host", "run", &adapter].map(quoted));
    if let Some(path) = &dataset.path {
        command.flag("data", path.display());
    } else {
        let (suite, split) = BuiltinSuite::named(&dataset.name)?;
        if let BuiltinSuite::LongArc2(tier) = suite {
            command.flag("suite", longarc2::NAME);
            command.flag("tier", tier);
        }
        command.flag("split", split);
    }
    if let Some(QuestionFile { path, dates }) = &dataset.questions {
        path.iter().for_each(|path| command.flag("questions", path.display()));
        dates.iter().for_each(|order| command.flag("dates", order.name()));
    }
    settings.cutoffs.ranks.iter().for_each(|rank| command.flag("k", rank));
    settings.cutoffs.tokens.iter().for_each(|tokens| command.flag("k-tokens", tokens));
    command.flag("query", query_id);
    if dataset.benchmark.info().has_tracks {
        command.flag("track", settings.track.name());
    }
    command.adapter_settings(settings);
    command.models(settings);
    command.judges(settings, dataset);
    if settings.uses_models() {
        command.replies(run);
    }
    command.preparations.push(command.words.join(" "));
    Some(command.preparations.join(" && "))
}

impl Command {
    fn flag(&mut self, name: &str, value: impl Display) {
        let value = value.to_string();
        let joint = if value.starts_with('-') { '=' } else { ' ' };
        self.words.push(format!("--{name}{joint}{}", quoted(&value)));
    }

    fn flag_unless_default(&mut self, name: &str, value: u64, default: u64) {
        if value != default {
            self.flag(name, value);
        }
    }

    fn flag_with_file(&mut self, name: &str, variable: &str, content: &str) {
        let formats: Vec<_> = content.split('\n').map(quoted).collect();
        let format = vec!["%s"; formats.len()].join("\\n");
        self.preparations.push(format!(
            "{variable}=$(mktemp) && printf '{format}' {} > \"${variable}\"",
            formats.join(" ")
        ));
        self.words.push(format!("--{name} \"${variable}\""));
    }

    fn adapter_settings(&mut self, settings: &Settings) {
        for (key, value) in &settings.options.0 {
            self.flag("option", format_args!("{key}={value}"));
        }
        let default = Settings::default();
        let (limits, usual) = (settings.limits, default.limits);
        self.flag_unless_default("seed", settings.seed, default.seed);
        self.flag_unless_default("fuel", limits.fuel, usual.fuel);
        self.flag_unless_default("memory", limits.memory_bytes, usual.memory_bytes);
        self.flag_unless_default("max-answer", limits.answer_bytes, usual.answer_bytes);
        self.flag_unless_default("max-citations", limits.citations, usual.citations);
        self.flag_unless_default("max-context", limits.context_bytes, usual.context_bytes);
    }

    /// Only a file can give a model its prefixes and extras. A JSON string is a TOML string too.
    fn models(&mut self, Settings { models, judge, .. }: &Settings) {
        let entry = |name: &String, extras: &BTreeMap<String, RequestExtras>| {
            format!(
                "name = {}{}",
                json!(name),
                extras.get(name).map_or(String::new(), RequestExtras::to_toml_fields)
            )
        };
        let mut file = String::new();
        for (flag, names, extras) in [
            ("model", &models.chat, &models.chat_extras),
            ("reranker", &models.rerankers, &models.reranker_extras),
        ] {
            for (alias, name) in names {
                if extras.contains_key(name) {
                    file += &format!("{flag}s.{} = {{ {} }}\n", json!(alias), entry(name, extras));
                } else {
                    self.flag(flag, format_args!("{alias}={name}"));
                }
            }
        }
        for (alias, embedder) in &models.embedders {
            let (document, query) = (&embedder.document_prefix, &embedder.query_prefix);
            let has_extras = models.embedder_extras.contains_key(&embedder.name);
            if document.is_empty() && query.is_empty() && !has_extras {
                self.flag("embedder", format_args!("{alias}={}", embedder.name));
            } else {
                let [alias, document, query] = [alias, document, query].map(|text| json!(text));
                let entry = entry(&embedder.name, &models.embedder_extras);
                file += &format!(
                    "embedders.{alias} = {{ {entry}, document_prefix = {document}, \
                     query_prefix = {query} }}\n"
                );
            }
        }
        if let Some(reader) = &models.reader {
            if models.chat_extras.contains_key(&reader.name) {
                file += &format!("reader = {{ {} }}\n", entry(&reader.name, &models.chat_extras));
            } else {
                self.flag("reader", &reader.name);
            }
            self.flag("reader-tokens", reader.tokens);
            reader
                .prompt
                .iter()
                .for_each(|it| self.flag_with_file("reader-prompt", "reader_prompt", it));
        }
        if let Some(judge) = judge.as_ref().filter(|judge| !judge.extras.is_empty()) {
            let entries =
                judge.models.iter().map(|name| format!("{{ {} }}", entry(name, &judge.extras)));
            file += &format!("judges = [{}]\n", Vec::from_iter(entries).join(", "));
        }
        if !file.is_empty() {
            self.flag_with_file("models", "models", &file);
        }
        let (budget, usual) = (models.export_budget, ExportBudget::default());
        self.flag_unless_default("export-budget-calls", budget.calls, usual.calls);
        self.flag_unless_default("export-budget-tokens", budget.tokens, usual.tokens);
    }

    fn judges(&mut self, settings: &Settings, dataset: &DatasetRecord) {
        let Some(judge) = &settings.judge else { return };
        if judge.extras.is_empty() {
            judge.models.iter().for_each(|name| self.flag("judge", name));
        }
        if let Some(prompt) = &judge.prompt
            && judge.prompt != dataset.judge_prompt
        {
            self.flag_with_file("judge-prompt", "judge_prompt", prompt);
        }
    }

    /// A later repeat can only be reached through those before it, whose folders are beside it.
    fn replies(&mut self, run: &RunFolder) {
        self.words.push("--offline".to_owned());
        let mut recordings = vec![run.recording_path()];
        let repeat = run.record.inputs.settings.models.repeat;
        if repeat > 0 {
            self.flag("repeat", u64::from(repeat) + 1);
            let own = format!("repeat-{repeat}");
            let folder = run.path.ancestors().find(|it| it.ends_with(&own)).unwrap_or(&run.path);
            let within = run.path.strip_prefix(folder).unwrap_or(Path::new(""));
            recordings.extend((0..repeat).map(|earlier| {
                let path = folder.with_file_name(format!("repeat-{earlier}")).join(within);
                RunFolder { path, record: run.record.clone() }.recording_path()
            }));
        }
        for recording in recordings.iter().filter(|recording| recording.exists()) {
            self.flag("recording", recording.display());
        }
    }
}

/// A path as an argument of its own, which must not look like a flag.
fn path_word(path: &Path) -> String {
    let path = path.display().to_string();
    if path.starts_with('-') { format!("./{path}") } else { path }
}

/// One word for a shell. A character that a terminal would act on is written in octal, inside the
/// `$'…'` of bash, zsh and POSIX 2024.
fn quoted(word: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./:=@+,".contains(c);
    if !word.is_empty() && !word.starts_with('=') && word.chars().all(is_plain) {
        return word.to_owned();
    }
    if !word.chars().any(steers) {
        return format!("'{}'", word.replace('\'', r"'\''"));
    }
    let escaped = |character: char| match character {
        '\\' | '\'' => format!("\\{character}"),
        _ if steers(character) => {
            character.to_string().bytes().map(|b| format!("\\{b:03o}")).collect()
        }
        _ => character.to_string(),
    };
    format!("$'{}'", word.chars().map(escaped).collect::<String>())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_shell_reads_back_exactly_what_was_quoted() {
        let words = [
            "",
            "a b",
            "it's",
            "$HOME `id` \\ \"",
            "*",
            "~",
            "#",
            "京都",
            "a\n'\\\u{1b}7\u{202e}",
            "!x",
        ];
        let script = format!("printf '%s\\0' {}", words.map(quoted).join(" "));
        assert!(!script.chars().any(steers));
        let output = std::process::Command::new("bash").args(["-c", &script]).output().unwrap();
        assert_eq!(String::from_utf8(output.stdout).unwrap(), words.join("\0") + "\0");
    }
}
