//! Models at `hf://` and `file://`, which run in the host.

use anyhow::{Context, Result, ensure};
use longarc_common::download::Progress;

use super::{Config, Model, Price};
use crate::backend::Service;

const SCHEMES: [&str; 2] = ["hf://", "file://"];

/// What to call the model at `location`, if that is a local one.
pub(super) fn name_at(location: &str) -> Option<&str> {
    let path =
        SCHEMES.iter().find_map(|scheme| location.strip_prefix(scheme))?.trim_end_matches('/');
    // A run is published, and the path of a folder is nobody's business.
    if location.starts_with(SCHEMES[0]) { path.split('@').next() } else { path.rsplit('/').next() }
}

impl Model {
    pub fn is_local(&self) -> bool {
        self.url.as_deref().and_then(name_at).is_some()
    }
}

impl Config {
    /// Fetches the local models, and adds its hash to the name of each. `resolve` does this too, but
    /// shows no progress.
    pub fn with_local_models(mut self, progress: &mut dyn Progress) -> Result<Self> {
        let mut chat = self.models.values().chain(&self.reader).chain(&self.judges);
        ensure!(
            !chat.any(Model::is_local),
            "only embedders and rerankers run in the host; serve a chat model, and give its URL"
        );
        let is_priced = !self.prices.is_empty() || self.run_budget_cost.is_some();
        let embedders = self.embedders.values_mut().map(|model| (Service::Embeddings, model));
        let rerankers = self.rerankers.values_mut().map(|model| (Service::Rerank, model));
        for (service, model) in embedders.chain(rerankers).filter(|(_, model)| model.is_local()) {
            if model.name.is_empty() {
                model
                    .url
                    .as_deref()
                    .and_then(name_at)
                    .unwrap_or_default()
                    .clone_into(&mut model.name);
            }
            let name = model.name.clone();
            ensure!(
                !model.has_extras(),
                "model {name:?} is local; remove `extra_body` and `headers`"
            );
            open(model, service, self.offline, progress)
                .with_context(|| format!("model {name:?}"))?;
            if is_priced {
                let given = self.prices.get(&name).copied();
                self.prices
                    .insert(model.name.clone(), given.unwrap_or(Price { input: 0.0, output: 0.0 }));
            }
        }
        Ok(self)
    }
}

#[cfg(feature = "local-models")]
fn open(
    model: &mut Model,
    service: Service,
    is_offline: bool,
    progress: &mut dyn Progress,
) -> Result<()> {
    use longarc_inference::{LocalModel, Task};

    let Some(location) = model.url.as_deref().filter(|_| model.local.is_none()) else {
        return Ok(());
    };
    let task = if service == Service::Rerank { Task::Rerank } else { Task::Embed };
    let local = LocalModel::open(location, task, is_offline, progress)?;
    model.name = format!("{}@{}", model.name, local.hash);
    if task == Task::Embed {
        let [query, document] = local.prefixes.clone();
        model.query_prefix = model.query_prefix.take().or(query);
        model.document_prefix = model.document_prefix.take().or(document);
    }
    model.local = Some(local.into());
    Ok(())
}

#[cfg(not(feature = "local-models"))]
fn open(_: &mut Model, _: Service, _: bool, _: &mut dyn Progress) -> Result<()> {
    anyhow::bail!(
        "this build has no local models; build it with the feature local-models, or give a URL"
    )
}
