//! Does what a query's text names, to show what crosses the SDK.

use std::time::{SystemTime, UNIX_EPOCH};

use longarc::model::{
    ChatRequest, EmbedRequest, Message, ModelError, RerankRequest, Tool, chat_all,
};
use longarc::{Adapter, Event, Options, Passage, PermittedAction, Prediction, Query, Result};

#[derive(Default)]
struct Probe {
    greeting: String,
    events: Vec<Event>,
    consolidated: usize,
}

impl Adapter for Probe {
    fn configure(&mut self, options: &mut Options) -> Result<()> {
        self.greeting = options.take("greeting")?.unwrap_or_else(|| "hello".to_owned());
        Ok(())
    }

    fn ingest_event(&mut self, event: Event) -> Result<()> {
        self.events.push(event);
        Ok(())
    }

    fn consolidate(&mut self) -> Result<()> {
        self.consolidated = self.events.len();
        Ok(())
    }

    fn predict(&mut self, query: Query) -> Result<Prediction> {
        Ok(Prediction::answer(match query.text.as_str() {
            "events" => {
                self.events.iter().map(|event| format!("{event:?}")).collect::<Vec<_>>().join("\n")
            }
            "query" => format!("{query:?}"),
            "crash" => stumble(&self.events),
            "chat" => converse()?,
            "embed" => {
                format!("{:?}", EmbedRequest::documents(["a", "bb"]).send()?).replace(' ', "")
            }
            "rerank" => format!("{:?}", RerankRequest::new("qq", ["a", "bbb"]).send()?),
            "world" => {
                println!("printed");
                let now = SystemTime::now().duration_since(UNIX_EPOCH)?.as_secs();
                format!("{now} {}", std::fs::read("every-type.json").is_ok())
            }
            _ => {
                let answer = format!("{} {} \u{fffd}", self.greeting, self.consolidated);
                let mut prediction = Prediction::answer(answer)
                    .citing(["e3", &self.events[0].event_id])
                    .with_context([Passage::new("recalled", ["e2"])])
                    .with_extra("name", "value");
                prediction.action_taken = PermittedAction::RemindUser;
                prediction.abstained = true;
                return Ok(prediction);
            }
        }))
    }
}

#[inline(never)]
fn stumble(events: &[Event]) -> String {
    events[std::hint::black_box(events.len())].text.clone()
}

fn converse() -> Result<String> {
    let mut request = ChatRequest::new()
        .system("Be brief.")
        .user("Where?")
        .json_schema(r#"{"type":"object"}"#)
        .tool(Tool::new("search", "Finds.", r#"{"type":"object"}"#))
        .max_tokens(7)
        .temperature(0.5);
    request.extras = [("stop", "."), ("stop", "!"), ("seed", "3")].into_iter().collect();
    let reply = request.clone().send()?;
    let result = Message::tool_result(&reply.tool_calls[0], "Porto");
    let request = request.message(reply.clone()).message(result);
    let results = chat_all([request.clone(), request.model("unknown"), ChatRequest::new()]);
    Ok(format!(
        "{} {} {} {}",
        reply.finish_reason,
        results[0].clone()?.text.unwrap_or_default().len(),
        results[1] == Err(ModelError::NoChatModel),
        matches!(results[2], Err(ModelError::Invalid(_)))
    ))
}

longarc::export!(Probe);
