use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use longarc_common::download::Unobserved;

use super::{Config, Model};
use crate::backend::Service;
use crate::endpoint::Address;
use crate::endpoint_config::Location;
use crate::{
    Embedder, EndpointConfig, ExportBudget, ModelSettings, Prices, ReaderSettings, RequestExtras,
    RunBudget, reader, recording,
};

const DEFAULT_READER_TOKENS: u64 = 4_096;
const MAX_IN_FLIGHT: usize = 512;
const MAX_TIMEOUT_SECONDS: f64 = 86_400.0;

pub struct Resolved {
    pub settings: ModelSettings,
    /// The judges' model names.
    pub judges: Vec<String>,
    pub judge_extras: BTreeMap<String, RequestExtras>,
    pub endpoints: EndpointConfig,
}

impl Config {
    /// Checks everything that can be checked without a request, and reads the keys.
    pub fn resolve(&self) -> Result<Resolved> {
        self.clone().with_local_models(&mut Unobserved)?.resolve_fetched()
    }

    fn resolve_fetched(&self) -> Result<Resolved> {
        let judges: Vec<String> = self.judges.iter().map(|judge| judge.name.clone()).collect();
        ensure!(
            judges.iter().collect::<BTreeSet<_>>().len() == judges.len(),
            "a judge is named twice; each judge of a panel needs a model of its own"
        );
        let judge_extras = self.public_extras(Service::Chat, &self.judges)?;
        Ok(Resolved {
            settings: self.settings()?,
            judges,
            judge_extras,
            endpoints: self.endpoints()?,
        })
    }

    /// Drops the models that only a run of the adapter needs.
    pub fn judges_only(self) -> Self {
        let judges = self.judges.iter().map(|judge| {
            let Model { extra_body, headers, .. } = self.with_extras(Service::Chat, judge).clone();
            Model { extra_body, headers, ..self.located(judge).clone() }
        });
        let (judges, (models, embedders, rerankers, reader)) =
            (judges.collect(), Default::default());
        Self { judges, models, embedders, rerankers, reader, ..self }
    }

    /// `model`, or if it adds nothing to its requests, another entry of that name which does.
    fn with_extras<'a>(&'a self, service: Service, model: &'a Model) -> &'a Model {
        let namesakes = self.all().filter(|(other, it)| *other == service && it.name == model.name);
        [model]
            .into_iter()
            .chain(namesakes.map(|(_, it)| it))
            .find(|it| it.has_extras())
            .unwrap_or(model)
    }

    fn public_extras<'a>(
        &self,
        service: Service,
        models: impl IntoIterator<Item = &'a Model>,
    ) -> Result<BTreeMap<String, RequestExtras>> {
        let mut by_name = BTreeMap::new();
        for model @ Model { name, .. } in models {
            let extras = RequestExtras::public(self.with_extras(service, model));
            let extras = extras.with_context(|| format!("model {name:?}"))?;
            ensure!(
                *by_name.entry(name.clone()).or_insert(extras.clone()) == extras,
                "model {name:?} is given with two sets of `extra_body` and `headers`; give it one"
            );
        }
        by_name.retain(|_, extras| !extras.is_empty());
        Ok(by_name)
    }

    /// `model`, or if it has no URL, another entry of that name which has one.
    fn located<'a>(&'a self, model: &'a Model) -> &'a Model {
        let namesakes = self.all().map(|(_, other)| other).filter(|other| other.name == model.name);
        [model].into_iter().chain(namesakes).find(|model| model.url.is_some()).unwrap_or(model)
    }

    fn all(&self) -> impl Iterator<Item = (Service, &Model)> {
        let chat = self.models.values().chain(&self.reader).chain(&self.judges);
        let embedders = self.embedders.values().map(|model| (Service::Embeddings, model));
        let rerankers = self.rerankers.values().map(|model| (Service::Rerank, model));
        chat.map(|model| (Service::Chat, model)).chain(embedders).chain(rerankers)
    }

    fn settings(&self) -> Result<ModelSettings> {
        for (service, model) in self.all() {
            ensure!(!model.name.trim().is_empty(), "a model has no name; give it one");
            ensure!(
                service == Service::Embeddings
                    || model.document_prefix.is_none() && model.query_prefix.is_none(),
                "model {:?} has a prefix, which only an embedder takes; remove it",
                model.name
            );
        }
        ensure!(self.reader_tokens != Some(0), "--reader-tokens must be at least 1");
        let embedder = |model: &Model| Embedder {
            name: model.name.clone(),
            document_prefix: model.document_prefix.clone().unwrap_or_default(),
            query_prefix: model.query_prefix.clone().unwrap_or_default(),
        };
        // How an editor ends lines and files must not make two prompts of one.
        let prompt = (self.reader_prompt.as_ref())
            .map(|it| it.trim().replace("\r\n", "\n").replace('\r', "\n"));
        ensure!(prompt.is_none() || self.reader.is_some(), "--reader-prompt needs a --reader");
        prompt.as_deref().map(reader::check_prompt).transpose()?;
        let names = |models: &BTreeMap<String, Model>| {
            models.iter().map(|(alias, it)| (alias.clone(), it.name.clone())).collect()
        };
        let default = ExportBudget::default();
        Ok(ModelSettings {
            chat: names(&self.models),
            embedders: self
                .embedders
                .iter()
                .map(|(alias, m)| (alias.clone(), embedder(m)))
                .collect(),
            rerankers: names(&self.rerankers),
            reranker_extras: self.public_extras(Service::Rerank, self.rerankers.values())?,
            reader: self.reader.as_ref().map(|model| ReaderSettings {
                name: model.name.clone(),
                tokens: self.reader_tokens.unwrap_or(DEFAULT_READER_TOKENS),
                prompt_hash: reader::prompt_hash(prompt.as_deref()),
                prompt,
            }),
            chat_extras: self
                .public_extras(Service::Chat, self.models.values().chain(&self.reader))?,
            embedder_extras: self.public_extras(Service::Embeddings, self.embedders.values())?,
            export_budget: ExportBudget {
                calls: self.export_budget_calls.unwrap_or(default.calls),
                tokens: self.export_budget_tokens.unwrap_or(default.tokens),
            },
            repeat: 0,
        })
    }

    fn endpoints(&self) -> Result<EndpointConfig> {
        let mut endpoints = EndpointConfig::offline(Vec::new());
        if let Some(limit) = self.in_flight {
            ensure!((1..=MAX_IN_FLIGHT).contains(&limit), "--in-flight is 1 to {MAX_IN_FLIGHT}");
            endpoints.in_flight = limit;
        }
        if let Some(seconds) = self.model_timeout {
            ensure!(
                seconds > 0.0 && seconds <= MAX_TIMEOUT_SECONDS,
                "--model-timeout is above 0 and at most {MAX_TIMEOUT_SECONDS} seconds"
            );
            endpoints.deadline = Duration::from_secs_f64(seconds);
        }
        endpoints.retries = self.model_retries.unwrap_or(endpoints.retries);
        self.check_prices()?;
        let priced = |it: &Model| Some((it.name.clone(), *self.prices.get(&it.name)?));
        let answering = self.granted().chain(&self.reader);
        endpoints.prices = Prices {
            models: answering.filter_map(priced).collect(),
            judges: self.judges.iter().filter_map(priced).collect(),
        };
        let undercounting = self.all().filter(|(_, model)| model.may_undercount);
        endpoints.undercounting = undercounting.map(|(_, model)| model.name.clone()).collect();
        endpoints.run_budget = RunBudget {
            calls: self.run_budget_calls,
            tokens: self.run_budget_tokens,
            cost: self.run_budget_cost.map(Into::into),
        };
        if self.all().next().is_some() {
            if !self.offline {
                let addresses = self.addresses()?.into_iter();
                endpoints
                    .locations
                    .extend(addresses.map(|(model, it)| (model, Location::Endpoint(it.into()))));
                #[cfg(feature = "local-models")]
                endpoints.locations.extend(self.all().filter_map(|(service, model)| {
                    Some(((service, model.name.clone()), Location::Local(model.local.clone()?)))
                }));
            }
            (endpoints.sources, endpoints.shared) = self.recordings()?;
        }
        Ok(endpoints)
    }

    /// A cost that left a model out would look whole.
    fn check_prices(&self) -> Result<()> {
        let amounts = self.prices.values().flat_map(|price| [price.input, price.output]);
        ensure!(
            amounts.chain(self.run_budget_cost).all(|amount| amount.is_finite() && amount >= 0.0),
            "prices and --run-budget-cost must be numbers from 0 up"
        );
        for (_, Model { name, .. }) in self.all() {
            ensure!(
                self.prices.contains_key(name)
                    || self.prices.is_empty() && self.run_budget_cost.is_none(),
                "model {name:?} has no price, so the cost cannot be told; add \
                 --price {name}=INPUT,OUTPUT (per million tokens)"
            );
        }
        Ok(())
    }

    fn addresses(&self) -> Result<BTreeMap<(Service, String), Address>> {
        let mut located = Vec::new();
        for (service, model) in self.all().filter(|(_, model)| !model.is_local()) {
            let extras =
                RequestExtras::whole(self.with_extras(service, model), &|name| env::var(name).ok());
            let (name, model) = (&model.name, self.located(model));
            let url = model.url.as_deref().with_context(|| {
                format!("model {name:?} has no URL; write URL#{name}, or add --offline")
            })?;
            let address = Address::parse(url, service).and_then(|it| Ok(it.with_extras(extras?)));
            let address = address.with_context(|| format!("model {name:?}"))?;
            located.push((service, model, address));
        }
        let hosts: BTreeSet<&str> = located.iter().map(|(.., a)| a.authority()).collect();
        for (host, _) in &self.key_variables {
            ensure!(
                located.iter().any(|(.., address)| is_meant(host.as_deref(), address))
                    && (host.is_some() || hosts.len() == 1),
                "say which host each key is for, as in --key-env HOST=VARIABLE; the hosts are {}",
                Vec::from_iter(hosts).join(", ")
            );
        }
        let mut addresses = BTreeMap::new();
        for (service, Model { name, key_env, .. }, address) in located {
            let flagged =
                self.key_variables.iter().rfind(|(h, _)| is_meant(h.as_deref(), &address));
            let variable = flagged.map(|(_, variable)| variable).or(key_env.as_ref());
            let address = address
                .with_key(variable.map(String::as_str), &|name| env::var(name).ok())
                .with_context(|| format!("model {name:?}"))?;
            ensure!(
                *addresses.entry((service, name.clone())).or_insert(address.clone()) == address,
                "model {name:?} is given with two URLs, keys or sets of `extra_body` and `headers`, but \
                 a run knows a model by its name alone; give it one"
            );
        }
        Ok(addresses)
    }

    /// Those that are only read, and the one that takes new replies.
    fn recordings(&self) -> Result<(Vec<PathBuf>, Option<PathBuf>)> {
        let (mut sources, mut shared) = (Vec::new(), None);
        for path in &self.recordings {
            ensure!(
                !path.is_dir(),
                "{} is a folder; give --recording a file, such as a run's recording.sqlite",
                path.display()
            );
            if !self.offline && shared.is_none() && !recording::belongs_to_a_run(path)? {
                shared = Some(path.clone());
            } else {
                ensure!(path.exists(), "the recording {} does not exist", path.display());
                sources.push(path.clone());
            }
        }
        if self.offline && sources.is_empty() {
            sources.push(user_recording()?);
        } else if !self.offline && shared.is_none() {
            shared = Some(user_recording()?);
        }
        Ok((sources, shared))
    }
}

fn is_meant(host: Option<&str>, address: &Address) -> bool {
    host.is_none_or(|host| {
        [address.authority(), address.host()].iter().any(|name| name.eq_ignore_ascii_case(host))
    })
}

pub fn user_recording() -> Result<PathBuf> {
    let folder = (env::var_os("LONGARC_STATE_DIR").filter(|folder| !folder.is_empty()))
        .map(PathBuf::from)
        .or_else(|| Some(dirs::data_local_dir()?.join("longarc-host")))
        .context("there is no home folder for the recording; name a file with --recording")?;
    Ok(folder.join("recording.sqlite"))
}
