//! OpenAI's API on loopback. A request's token tells whose it is, and that instance serves it.

use std::collections::HashMap;
use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::Arc;
use std::sync::mpsc::Sender;

use axum::Router;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use longarc_timeline::model::{ApiRequest, ApiResponse};
use parking_lot::Mutex;
use serde_json::json;
use tokio::runtime;
use tokio::sync::oneshot;

use crate::child::Message;
use crate::environment::random_name;
use crate::protocol::MAX_LINE_BYTES;

type Instances = Arc<Mutex<HashMap<String, Sender<Message>>>>;

pub(crate) struct Exchange {
    pub request: ApiRequest,
    pub respond: oneshot::Sender<ApiResponse>,
}

/// It stops listening when it is dropped.
pub(crate) struct Endpoint {
    address: SocketAddr,
    instances: Instances,
    _server: runtime::Runtime,
}

/// One instance's token, which works until this is dropped.
pub(crate) struct Access<'a> {
    endpoint: &'a Endpoint,
    pub token: String,
}

impl Endpoint {
    pub fn start() -> io::Result<Self> {
        let server = runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let (address, instances) = (listener.local_addr()?, Instances::default());
        let routes = Router::new().fallback(serve).layer(DefaultBodyLimit::max(MAX_LINE_BYTES));
        let routes = routes.with_state(instances.clone());
        server.spawn(async {
            axum::serve(tokio::net::TcpListener::from_std(listener)?, routes).await
        });
        Ok(Self { address, instances, _server: server })
    }

    pub fn grant(&self, messages: Sender<Message>) -> io::Result<Access<'_>> {
        let token = random_name()?;
        self.instances.lock().insert(token.clone(), messages);
        Ok(Access { endpoint: self, token })
    }
}

impl Access<'_> {
    pub fn base_url(&self) -> String {
        format!("http://{}/v1", self.endpoint.address)
    }
}

impl Drop for Access<'_> {
    fn drop(&mut self) {
        self.endpoint.instances.lock().remove(&self.token);
    }
}

async fn serve(
    State(instances): State<Instances>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: String,
) -> Response {
    let request = ApiRequest { method: method.to_string(), path: uri.path().to_owned(), body };
    let (respond, response) = oneshot::channel();
    let authorization = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
    let token = authorization.and_then(|value| value.strip_prefix("Bearer "));
    let instance = token.and_then(|token| instances.lock().get(token).cloned());
    // Without a living instance, `respond` is dropped here.
    let _ =
        instance.map(move |instance| instance.send(Message::Api(Exchange { request, respond })));
    let ApiResponse { status, content_type, body } =
        response.await.unwrap_or_else(|_| unauthorized());
    let status = StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    (status, [(header::CONTENT_TYPE, content_type)], body).into_response()
}

fn unauthorized() -> ApiResponse {
    let message = "this key belongs to no running adapter; use its OPENAI_API_KEY";
    let error =
        json!({ "message": message, "type": "invalid_request_error", "code": "invalid_api_key" });
    let body = json!({ "error": error }).to_string();
    ApiResponse { status: 401, content_type: "application/json".into(), body }
}
