//! A model's files, laid out as sentence-transformers saves them.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use longarc_common::download::Progress;
use serde_json::Value;
use url::Url;

use crate::bert::BertConfig;
use crate::head::{HeadConfig, Pooling};
use crate::hub::Snapshot;

const HASH_CHARS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Task {
    Embed,
    Rerank,
}

#[derive(Clone, Debug)]
pub struct LocalModel {
    /// Of the weights, the tokenizer and every setting that was read.
    pub hash: String,
    /// What the model's files say should precede a query, and a document.
    pub prefixes: [Option<String>; 2],
    pub(crate) weights: PathBuf,
    pub(crate) tokenizer: PathBuf,
    pub(crate) config: BertConfig,
    pub(crate) head: HeadConfig,
    pub(crate) max_tokens: usize,
    pub(crate) lowercases: bool,
}

enum Source {
    Folder(PathBuf),
    Hub(Box<Snapshot>),
}

struct Files<'a> {
    source: Source,
    progress: &'a mut dyn Progress,
    hasher: blake3::Hasher,
}

impl Files<'_> {
    fn find(&mut self, name: &str) -> Result<Option<PathBuf>> {
        let found = match &self.source {
            Source::Folder(folder) => Some(folder.join(name)).filter(|path| path.is_file()),
            Source::Hub(snapshot) => snapshot.file(name, self.progress)?,
        };
        if let Some(path) = &found {
            let mut hasher = blake3::Hasher::new();
            let hashed = fs::File::open(path).and_then(|file| hasher.update_reader(file).map(drop));
            hashed.with_context(|| format!("cannot read {}", path.display()))?;
            self.hasher.update(name.as_bytes()).update(hasher.finalize().as_bytes());
        }
        Ok(found)
    }

    fn require(&mut self, name: &str) -> Result<PathBuf> {
        let missing =
            || format!("it has no {name}; choose a model as sentence-transformers saves it");
        self.find(name)?.with_context(missing)
    }

    /// Null if there is no such file.
    fn json(&mut self, name: &str) -> Result<Value> {
        self.find(name)?.map_or(Ok(Value::Null), |path| read_json(&path))
    }
}

fn read_json(path: &Path) -> Result<Value> {
    let json = fs::read(path).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
    json.with_context(|| format!("cannot read {}", path.display()))
}

impl LocalModel {
    /// `location` is `hf://OWNER/NAME[@REVISION]` or `file:///FOLDER`.
    pub fn open(
        location: &str,
        task: Task,
        is_offline: bool,
        progress: &mut dyn Progress,
    ) -> Result<Self> {
        let source = match location.strip_prefix("hf://") {
            Some(repository) => Source::Hub(Box::new(Snapshot::find(repository, is_offline)?)),
            None => {
                let folder = Url::parse(location).ok().and_then(|url| url.to_file_path().ok());
                let folder =
                    folder.context("write a folder's whole path, as in file:///models/minilm")?;
                ensure!(folder.is_dir(), "{} is not a folder", folder.display());
                Source::Folder(folder)
            }
        };
        let mut files = Files { source, progress, hasher: blake3::Hasher::new() };
        let config = read_json(&files.require("config.json")?)?;
        check_architecture(&config, task)?;
        let head = match task {
            Task::Embed => embedding_head(&mut files)?,
            Task::Rerank => {
                relevance_head(&config, &files.json("config_sentence_transformers.json")?)
            }
        };
        let config: BertConfig =
            serde_json::from_value(config).context("cannot use its config.json")?;
        let sentence = files.json("sentence_bert_config.json")?;
        let tokenizer = files.json("tokenizer_config.json")?;
        let longest =
            sentence["max_seq_length"].as_f64().or(tokenizer["model_max_length"].as_f64());
        let prompts = &files.json("config_sentence_transformers.json")?["prompts"];
        let prompt =
            |names: &[&str]| names.iter().find_map(|it| prompts[it].as_str()).map(str::to_owned);
        Ok(Self {
            prefixes: [prompt(&["query"]), prompt(&["document", "passage"])],
            tokenizer: files.require("tokenizer.json")?,
            weights: files.require("model.safetensors")?,
            hash: files.hasher.finalize().to_hex()[..HASH_CHARS].to_owned(),
            max_tokens: longest
                .map_or(usize::MAX, |it| it as usize)
                .min(config.max_position_embeddings),
            lowercases: sentence["do_lower_case"] == true,
            config,
            head,
        })
    }
}

fn check_architecture(config: &Value, task: Task) -> Result<()> {
    let name = config["architectures"][0].as_str().unwrap_or("its architecture");
    for (key, wanted) in
        [("model_type", "bert"), ("hidden_act", "gelu"), ("position_embedding_type", "absolute")]
    {
        let found =
            config[key].as_str().or((key != "model_type").then_some(wanted)).unwrap_or("none");
        ensure!(
            found == wanted,
            "{name}, with the {key} {found}, is not supported; choose a BERT model, or serve this \
             one and give its URL"
        );
    }
    let is_cross_encoder = name.ends_with("ForSequenceClassification");
    match task {
        Task::Embed => ensure!(!is_cross_encoder, "{name} is a reranker; give it to --reranker"),
        Task::Rerank => ensure!(
            is_cross_encoder
                && config["id2label"].as_object().is_some_and(|labels| labels.len() == 1),
            "{name} gives no single score for a pair of texts; choose a cross-encoder"
        ),
    }
    Ok(())
}

/// Without a list of modules, sentence-transformers takes the mean.
fn embedding_head(files: &mut Files<'_>) -> Result<HeadConfig> {
    let (mut pooling, mut normalizes) = (Pooling::Mean, false);
    for module in files.json("modules.json")?.as_array().into_iter().flatten() {
        let [kind, folder] = ["type", "path"].map(|key| module[key].as_str().unwrap_or_default());
        let is_plain = folder.chars().all(|c| c.is_alphanumeric() || c == '_');
        match kind.rsplit('.').next() {
            Some("Transformer") if folder.is_empty() => {}
            Some("Pooling") if is_plain && !folder.is_empty() => {
                pooling =
                    pooling_of(&read_json(&files.require(&format!("{folder}/config.json"))?)?)?;
            }
            Some("Normalize") => normalizes = true,
            _ => bail!("its module {kind} is not supported; serve the model, and give its URL"),
        }
    }
    Ok(HeadConfig::Embedding { pooling, normalizes })
}

/// Older files have a switch for each mode, and newer ones name it.
fn pooling_of(config: &Value) -> Result<Pooling> {
    let switched_on = config.as_object().into_iter().flatten().filter(|(_, value)| **value == true);
    let modes = switched_on.filter_map(|(key, _)| key.strip_prefix("pooling_mode_"));
    ensure!(
        config["include_prompt"] != false,
        "pooling that leaves out the prompt is not supported"
    );
    Ok(match Vec::from_iter(modes.chain(config["pooling_mode"].as_str())).as_slice() {
        ["cls" | "cls_token"] => Pooling::FirstToken,
        ["mean" | "mean_tokens"] => Pooling::Mean,
        ["max" | "max_tokens"] => Pooling::Max,
        other => bail!("the pooling {other:?} is not supported; serve the model, and give its URL"),
    })
}

fn relevance_head(config: &Value, sentence_transformers: &Value) -> HeadConfig {
    let places = [
        &sentence_transformers["activation_fn"],
        &config["sentence_transformers"]["activation_fn"],
        &config["sbert_ce_default_activation_function"],
    ];
    let activation = places.into_iter().find_map(Value::as_str);
    HeadConfig::Relevance { has_sigmoid: activation.is_none_or(|name| name.ends_with("Sigmoid")) }
}
