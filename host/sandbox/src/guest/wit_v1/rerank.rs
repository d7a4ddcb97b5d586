//! The `rerank` import.

use longarc_timeline::Extras;
use longarc_timeline::model::{ModelReply, ModelRequest, RerankRequest};

use super::generated::longarc::adapter::rerank as wit;
use super::model::wrong_reply;
use crate::guest::store_data::StoreData;

impl wit::Host for StoreData {
    fn score(
        &mut self,
        wit::RerankRequest { model, query, documents, extras }: wit::RerankRequest,
    ) -> wasmtime::Result<Result<Vec<f32>, wit::ModelError>> {
        let request = RerankRequest { model, query, documents, extras: Extras(extras) };
        match self.ask_model(ModelRequest::Rerank(request))? {
            ModelReply::Rerank(scores) => Ok(scores.map_err(Into::into)),
            _ => Err(wrong_reply()),
        }
    }
}
