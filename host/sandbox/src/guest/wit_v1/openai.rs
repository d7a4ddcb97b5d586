//! The `openai` import. The coordinator translates; the worker only refuses other addresses.

use longarc_timeline::model::{ApiRequest, ApiResponse, ModelReply, ModelRequest};

use super::generated::longarc::adapter::openai as wit;
use super::model::wrong_reply;
use crate::guest::store_data::StoreData;

const ORIGINS: [&str; 2] = ["https://api.openai.com", "https://api.openai.com:443"];

impl wit::Host for StoreData {
    fn send(
        &mut self,
        requests: Vec<wit::Request>,
    ) -> wasmtime::Result<Vec<Option<wit::Response>>> {
        let (mut served, mut is_served) = (Vec::new(), Vec::new());
        for wit::Request { method, url, body } in requests {
            let mut paths = ORIGINS.iter().filter_map(|origin| url.strip_prefix(origin));
            let path = paths.find(|path| path.starts_with('/'));
            is_served.push(path.is_some());
            match path {
                Some(path) => served.push(ApiRequest { method, path: path.to_owned(), body }),
                None => {
                    self.attempts.sockets += 1;
                    self.billed().bill_bytes((method.len() + url.len() + body.len()) as u64);
                }
            }
        }
        let responses = if served.is_empty() {
            Vec::new()
        } else {
            let ModelReply::OpenAi(responses) = self.ask_model(ModelRequest::OpenAi(served))?
            else {
                return Err(wrong_reply());
            };
            responses
        };
        let mut responses = responses.into_iter().map(wit::Response::from);
        Ok(is_served.into_iter().map(|is_served| is_served.then(|| responses.next())?).collect())
    }
}

impl From<ApiResponse> for wit::Response {
    fn from(ApiResponse { status, content_type, body }: ApiResponse) -> Self {
        Self { status, content_type, body }
    }
}
