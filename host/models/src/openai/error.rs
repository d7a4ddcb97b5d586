use longarc_timeline::model::{ApiResponse, ModelError};
use serde_json::json;

/// An error with the status, type and code by which clients tell OpenAI's apart.
pub(crate) struct ApiError {
    status: u16,
    kind: &'static str,
    code: Option<&'static str>,
    message: String,
}

impl ApiError {
    pub(super) fn invalid(message: impl Into<String>) -> Self {
        Self { status: 400, kind: "invalid_request_error", code: None, message: message.into() }
    }

    pub(super) fn unsupported(what: &str, instead: &str) -> Self {
        Self::coded(400, "unsupported_parameter", &format!("{what} is not served; {instead}"))
    }

    pub(super) fn unknown_url() -> Self {
        let served = "the host serves POST /v1/chat/completions, /v1/responses and /v1/embeddings, \
                      and GET /v1/models";
        Self::coded(404, "unknown_url", served)
    }

    fn coded(status: u16, code: &'static str, message: &str) -> Self {
        Self { status, code: Some(code), ..Self::invalid(message) }
    }
}

impl From<ModelError> for ApiError {
    fn from(error: ModelError) -> Self {
        match error {
            ModelError::NotGranted => Self::coded(
                404,
                "model_not_found",
                "this run has no such model; grant one with --model or --embedder",
            ),
            ModelError::Refused => {
                Self::coded(400, "content_filter", "the model or its filter declined")
            }
            ModelError::TooLong => Self::coded(
                400,
                "context_length_exceeded",
                "the request is over the model's maximum context length",
            ),
            ModelError::BudgetSpent => Self {
                kind: "insufficient_quota",
                ..Self::coded(
                    429,
                    "insufficient_quota",
                    "this call of the adapter has spent its budget; raise --export-budget-calls or \
                     --export-budget-tokens",
                )
            },
            ModelError::Invalid(reason) => Self::invalid(reason),
        }
    }
}

impl From<ApiError> for ApiResponse {
    fn from(ApiError { status, kind, code, message }: ApiError) -> Self {
        let error = json!({ "message": message, "type": kind, "param": null, "code": code });
        super::json_response(status, &json!({ "error": error }))
    }
}
