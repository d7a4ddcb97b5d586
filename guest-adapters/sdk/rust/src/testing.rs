//! Helpers for native tests. A scripted model serves the current thread, so tests may run side by
//! side. Without a script, models are not granted.

use std::cell::RefCell;

use crate::Instant;
use crate::model::{ChatReply, ChatRequest, EmbedRequest, ModelError, RerankRequest};

type ChatScript = Box<dyn FnMut(ChatRequest) -> Result<ChatReply, ModelError>>;
type EmbedScript = Box<dyn FnMut(EmbedRequest) -> Result<Vec<Vec<f32>>, ModelError>>;
type RerankScript = Box<dyn FnMut(RerankRequest) -> Result<Vec<f32>, ModelError>>;

thread_local! {
    static RERANK: RefCell<Option<RerankScript>> = const { RefCell::new(None) };
    static CHAT: RefCell<Option<ChatScript>> = const { RefCell::new(None) };
    static EMBED: RefCell<Option<EmbedScript>> = const { RefCell::new(None) };
}

/// Keeps a scripted model in place until it is dropped.
#[must_use = "the script ends when this is dropped; bind it with `let _model = ...`"]
pub struct Script {
    end: fn(),
}

impl Drop for Script {
    fn drop(&mut self) {
        (self.end)();
    }
}

/// Answers each chat request with a closure.
pub fn script_chat(
    reply: impl FnMut(ChatRequest) -> Result<ChatReply, ModelError> + 'static,
) -> Script {
    CHAT.set(Some(Box::new(reply)));
    Script { end: || CHAT.set(None) }
}

/// Answers each embedding request with a closure.
pub fn script_embedder(
    reply: impl FnMut(EmbedRequest) -> Result<Vec<Vec<f32>>, ModelError> + 'static,
) -> Script {
    EMBED.set(Some(Box::new(reply)));
    Script { end: || EMBED.set(None) }
}

/// Answers each request to a reranker with a closure.
pub fn script_reranker(
    reply: impl FnMut(RerankRequest) -> Result<Vec<f32>, ModelError> + 'static,
) -> Script {
    RERANK.set(Some(Box::new(reply)));
    Script { end: || RERANK.set(None) }
}

/// The instant written as `2024-02-29` (midnight, UTC) or `2024-02-29T23:45:00Z`.
///
/// # Panics
///
/// If `text` is neither.
#[track_caller]
pub fn instant(text: &str) -> Instant {
    match text.parse().or_else(|_| format!("{text}T00:00:00Z").parse()) {
        Ok(instant) => instant,
        Err(_) => panic!("{text:?} is not like 2024-02-29 or 2024-02-29T23:45:00Z"),
    }
}

pub(crate) fn chat(requests: Vec<ChatRequest>) -> Vec<Result<ChatReply, ModelError>> {
    CHAT.with_borrow_mut(|script| match script {
        Some(reply) => requests.into_iter().map(reply).collect(),
        None => vec![Err(ModelError::NoChatModel); requests.len()],
    })
}

pub(crate) fn embed(request: EmbedRequest) -> Result<Vec<Vec<f32>>, ModelError> {
    EMBED.with_borrow_mut(|script| script.as_mut().ok_or(ModelError::NoEmbedder)?(request))
}

pub(crate) fn rerank(request: RerankRequest) -> Result<Vec<f32>, ModelError> {
    RERANK.with_borrow_mut(|script| script.as_mut().ok_or(ModelError::NoReranker)?(request))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Message, Tool, ToolCall, chat_all};

    #[test]
    fn a_batch_keeps_its_order_until_the_script_ends() {
        let script = script_chat(|request| Ok(ChatReply::from_text(&request.messages[0].content)));
        let replies = chat_all(["one", "two"].map(|text| ChatRequest::new().user(text)));
        assert_eq!(replies, ["one", "two"].map(|text| Ok(ChatReply::from_text(text))));
        drop(script);
        assert_eq!(ChatRequest::new().send(), Err(ModelError::NoChatModel));
    }

    #[test]
    fn a_tool_call_and_its_result_continue_the_conversation() {
        let call = ToolCall::new("call-1", "search", "{}");
        let request = ChatRequest::new()
            .tool(Tool::new("search", "Finds events.", "{}"))
            .message(ChatReply::from_tool_calls([call.clone()]))
            .message(Message::tool_result(&call, "nothing"));
        let [asked, answered] = &request.messages[..] else { panic!("{request:?}") };
        assert_eq!((asked.role.as_str(), &asked.tool_calls), ("assistant", &vec![call]));
        assert_eq!(answered.role, "tool");
        assert_eq!(answered.tool_call_id.as_deref(), Some("call-1"));
    }
}
