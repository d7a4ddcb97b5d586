use longarc::model::{ChatRequest, Message};
use longarc::{Prediction, Query, Role};
use retrieval::Turn;

const INSTRUCTIONS: &str = include_str!("conversation.txt");
const REFUSAL: &str = "Not mentioned in the conversation";

/// The turns in their own roles, then the question.
pub fn request(turns: &[&Turn], query: &Query) -> ChatRequest {
    // An assistant's turn takes its date from the turn before. Without one of that day it is quoted.
    let history = turns.iter().scan(None, |day_shown, turn| {
        let day = Some(turn.known_at.date_naive());
        let is_dated = std::mem::replace(day_shown, day) == day;
        Some(match turn.role {
            Role::Assistant if is_dated => ("assistant", turn.text.clone()),
            _ => ("user", turn.dated_line()),
        })
    });
    let question = ("user", format!("[{}] {}", query.as_of.date_naive(), query.text));

    let mut request = ChatRequest::new().system(INSTRUCTIONS.trim_end());
    for (role, text) in history.chain([question]) {
        // Many chat templates refuse two messages in a row from one role.
        match request.messages.last_mut() {
            Some(last) if last.role == role => last.content.extend(["\n", &text]),
            _ => request.messages.push(Message::new(role, text)),
        }
    }
    request
}

pub fn read(reply: &str) -> Option<Prediction> {
    match reply.trim() {
        "" => None,
        text if text.trim_end_matches('.').eq_ignore_ascii_case(REFUSAL) => {
            Some(Prediction::abstain())
        }
        text => Some(Prediction::answer(text)),
    }
}
