//! The flags that `run`, `score` and `judge` share.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use longarc_benchmarks::{Benchmark, Dataset, input};
use longarc_models::config::{Model, Price, Resolved};
use longarc_models::{Config, EndpointConfig, ModelSettings};
use longarc_scoring::judge::JudgeSettings;

use crate::progress::DownloadBar;
use crate::terminal;

/// Addresses stay plain strings here, because clap repeats a value that it cannot parse, and a
/// URL may hold a key.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Models")]
pub struct ModelFlags {
    /// Grant the adapter a chat model, such as http://127.0.0.1:8080/v1#smol
    #[arg(long, value_name = "[ALIAS=]URL#NAME")]
    model: Vec<String>,
    /// Grant the adapter an embedding model; hf://OWNER/NAME and file:///FOLDER run in the host
    #[arg(long, value_name = "[ALIAS=]URL#NAME")]
    embedder: Vec<String>,
    /// Grant the adapter a reranker, given as an embedder is
    #[arg(long, value_name = "[ALIAS=]URL#NAME")]
    reranker: Vec<String>,
    /// Answer with this model, from what the adapter recalls
    #[arg(long, value_name = "URL#NAME")]
    reader: Option<String>,
    /// How much of what was recalled the reader sees [default: 4096]
    #[arg(long, value_name = "N")]
    reader_tokens: Option<u64>,
    /// Have the reader answer with this prompt, such as a paper's
    #[arg(long, value_name = "FILE")]
    reader_prompt: Option<PathBuf>,
    /// Grade the answers with this model; several make a panel
    #[arg(long, value_name = "URL#NAME")]
    judge: Vec<String>,
    /// Judge with this prompt, such as a benchmark's official one
    #[arg(long, value_name = "FILE")]
    judge_prompt: Option<PathBuf>,
    /// Read these settings from a TOML file; flags override it
    #[arg(long, value_name = "FILE")]
    models: Option<PathBuf>,
    /// The environment variable that holds a host's API key
    #[arg(long, value_name = "[HOST=]VARIABLE")]
    key_env: Vec<String>,
    /// Use recorded replies alone; a model then needs only its NAME
    #[arg(long)]
    offline: bool,
    /// Use this recording instead of the per-user one
    #[arg(long, value_name = "FILE")]
    recording: Vec<PathBuf>,
    /// The most requests under way at once [default: 16]
    #[arg(long, value_name = "N")]
    in_flight: Option<usize>,
    /// The time for one try of a request [default: 600]
    #[arg(long, value_name = "SECONDS")]
    model_timeout: Option<f64>,
    /// How often a failed request is tried again [default: 8]
    #[arg(long, value_name = "N")]
    model_retries: Option<u32>,
    /// A model's prices per million tokens
    #[arg(long, value_name = "NAME=INPUT[,OUTPUT]", value_parser = parse_price)]
    price: Vec<(String, Price)>,
    /// The model calls that one call of an adapter's export may make [default: 2000]
    #[arg(long, value_name = "N")]
    export_budget_calls: Option<u64>,
    /// The tokens that one call of an adapter's export may use [default: 20000000]
    #[arg(long, value_name = "N")]
    export_budget_tokens: Option<u64>,
    /// Stop, resumably, after this many calls to endpoints
    #[arg(long, value_name = "N")]
    run_budget_calls: Option<u64>,
    /// Stop, resumably, after paying for this many tokens
    #[arg(long, value_name = "N")]
    run_budget_tokens: Option<u64>,
    /// Stop, resumably, after spending this much; needs prices
    #[arg(long, value_name = "AMOUNT")]
    run_budget_cost: Option<f64>,
}

impl ModelFlags {
    pub fn resolve(
        &self,
        benchmark: Benchmark,
        dataset_judge_prompt: Option<&str>,
    ) -> Result<(ModelSettings, Option<JudgeSettings>, EndpointConfig)> {
        self.resolve_config(self.config()?, benchmark, dataset_judge_prompt)
    }

    fn resolve_config(
        &self,
        mut config: Config,
        benchmark: Benchmark,
        dataset_judge_prompt: Option<&str>,
    ) -> Result<(ModelSettings, Option<JudgeSettings>, EndpointConfig)> {
        if !benchmark.info().takes_judge {
            let title = benchmark.title();
            ensure!(self.judge.is_empty(), "{title} is scored by exact rules; remove --judge");
            config.judges.clear();
        }
        let config = config.with_local_models(&mut DownloadBar::default())?;
        config.embedders.values().for_each(warn_of_missing_prefixes);
        let Resolved { settings, judges, judge_extras, endpoints } = config.resolve()?;
        let judge = self.judge_settings(benchmark, judges, dataset_judge_prompt)?;
        Ok((settings, judge.map(|it| JudgeSettings { extras: judge_extras, ..it }), endpoints))
    }

    /// For predictions that were made elsewhere, which a reader and judges can still work on.
    pub fn resolve_for_scoring(
        &self,
        dataset: &Dataset,
    ) -> Result<(ModelSettings, Option<JudgeSettings>, EndpointConfig)> {
        ensure!(
            self.model.is_empty() && self.embedder.is_empty() && self.reranker.is_empty(),
            "scoring runs no adapter; remove --model, --embedder and --reranker"
        );
        let (models, embedders, rerankers) = Default::default();
        let config = Config { models, embedders, rerankers, ..self.config()? };
        self.resolve_config(config, dataset.benchmark, dataset.judge_prompt.as_deref())
    }

    /// The variables that the user has named as holding keys.
    pub fn key_variables(&self) -> Result<Vec<String>> {
        let config = self.config()?;
        let all = config.granted().chain(&config.reader).chain(&config.judges);
        let by_flag = config.key_variables.iter().map(|(_, variable)| variable);
        Ok(all.flat_map(Model::secret_variables).chain(by_flag).cloned().collect())
    }

    /// For judging alone, where a file's other models need neither a key nor a price.
    pub fn resolve_judges(
        &self,
        benchmark: Benchmark,
        dataset_judge_prompt: Option<&str>,
    ) -> Result<(JudgeSettings, EndpointConfig)> {
        ensure!(
            self.model.is_empty()
                && self.embedder.is_empty()
                && self.reranker.is_empty()
                && self.reader.is_none(),
            "judging never runs the adapter; remove --model, --embedder, --reranker and --reader"
        );
        let Resolved { judges, judge_extras: extras, endpoints, .. } =
            self.config()?.judges_only().resolve()?;
        let settings = self.judge_settings(benchmark, judges, dataset_judge_prompt)?;
        let settings = settings.context("no judge is given; add --judge URL#NAME")?;
        Ok((JudgeSettings { extras, ..settings }, endpoints))
    }

    fn judge_settings(
        &self,
        benchmark: Benchmark,
        judges: Vec<String>,
        dataset_prompt: Option<&str>,
    ) -> Result<Option<JudgeSettings>> {
        if judges.is_empty() {
            ensure!(self.judge_prompt.is_none(), "--judge-prompt needs a --judge");
            return Ok(None);
        }
        let Some(path) = &self.judge_prompt else {
            return JudgeSettings::new(benchmark, judges, dataset_prompt).map(Some);
        };
        let settings = JudgeSettings::new(benchmark, judges, Some(&input::read_text(path)?));
        settings.map(Some).with_context(|| path.display().to_string())
    }

    fn config(&self) -> Result<Config> {
        let mut config = match &self.models {
            Some(path) => Config::parse(&input::read_text(path)?)
                .with_context(|| path.display().to_string())?,
            None => Config::default(),
        };
        config.models.extend(by_alias("--model", &self.model)?);
        config.embedders.extend(by_alias("--embedder", &self.embedder)?);
        config.rerankers.extend(by_alias("--reranker", &self.reranker)?);
        if let Some(reader) = &self.reader {
            config.reader = Some(Model::parse(reader).context("--reader")?);
        }
        if !self.judge.is_empty() {
            let judges = self.judge.iter().map(|judge| Model::parse(judge).context("--judge"));
            config.judges = judges.collect::<Result<_>>()?;
        }
        config.prices.extend(self.price.iter().cloned());
        let key_variables = self.key_env.iter().map(|text| match text.split_once('=') {
            Some((host, variable)) => (Some(host.to_owned()), variable.to_owned()),
            None => (None, text.clone()),
        });
        Ok(Config {
            reader_tokens: self.reader_tokens.or(config.reader_tokens),
            reader_prompt: self.reader_prompt.as_deref().map(input::read_text).transpose()?,
            in_flight: self.in_flight.or(config.in_flight),
            model_timeout: self.model_timeout.or(config.model_timeout),
            model_retries: self.model_retries.or(config.model_retries),
            export_budget_calls: self.export_budget_calls.or(config.export_budget_calls),
            export_budget_tokens: self.export_budget_tokens.or(config.export_budget_tokens),
            run_budget_calls: self.run_budget_calls.or(config.run_budget_calls),
            run_budget_tokens: self.run_budget_tokens.or(config.run_budget_tokens),
            run_budget_cost: self.run_budget_cost.or(config.run_budget_cost),
            key_variables: key_variables.collect(),
            offline: self.offline,
            recordings: self.recording.clone(),
            ..config
        })
    }
}

/// The files of these models do not say that they were trained with prefixes.
fn warn_of_missing_prefixes(model: &Model) {
    let is_e5 = model.name.split(['/', '-', '@']).any(|word| word == "e5");
    if is_e5 && model.is_local() && model.query_prefix.is_none() {
        terminal::warn(
            r#"E5 models need query_prefix = "query: " and document_prefix = "passage: "; set them in --models"#,
        );
    }
}

fn by_alias(flag: &'static str, values: &[String]) -> Result<BTreeMap<String, Model>> {
    let mut models = BTreeMap::new();
    for value in values {
        let (alias, model) = Model::parse_with_alias(value).context(flag)?;
        ensure!(
            models.insert(alias.clone(), model).is_none(),
            "{flag} is given twice for the alias {alias}; tell them apart as ALIAS=URL#NAME"
        );
    }
    Ok(models)
}

fn parse_price(text: &str) -> Result<(String, Price)> {
    let parse = || {
        let (name, amounts) = text.rsplit_once('=')?;
        let (input, output) = amounts.split_once(',').unwrap_or((amounts, "0"));
        let amount = |text: &str| text.trim().parse().ok();
        Some((name.to_owned(), Price { input: amount(input)?, output: amount(output)? }))
    };
    parse().context("write it like gpt-4o-mini=0.15,0.60")
}
