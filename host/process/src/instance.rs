//! Makes the calls of one process, and serves its model requests meanwhile.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use longarc_runtime::{Failure, Instance, Meters, ModelService, Outcome, Setup, Timings};
use longarc_timeline::model::{ExportCall, ModelReply, ModelRequest, Phase};
use longarc_timeline::{Event, Prediction, Query, Status};
use parking_lot::Mutex;

use crate::child::{Child, Message};
use crate::endpoint::Exchange;
use crate::log::MAX_BYTES_A_CALL;
use crate::protocol::{Call, Function, MAX_LINE_BYTES, ModelAnswer, Reply, Served, VERSION};

const MAX_ERROR_BYTES: usize = 8 << 10;
const SHOWN_CHARACTERS: usize = 200;
const SHOWN_LOG_LINES: usize = 10;

pub(crate) struct ProcessInstance<'a> {
    /// Never contended. An instance must be `Sync`, and a channel's receiver is not.
    child: Mutex<Child<'a>>,
    setup: &'a Setup,
    watchdog: Duration,
    calls: u64,
    /// Every later query fails with it.
    failure: Option<Failure>,
    history_log: String,
    timings: Timings,
}

/// Why a call has no result.
enum Fault {
    /// The process said so itself, and can go on.
    Returned(String),
    Exited,
    Broke(String),
}

impl<'a> ProcessInstance<'a> {
    pub fn new(child: Child<'a>, setup: &'a Setup, watchdog: Duration) -> Self {
        let (history_log, timings) = Default::default();
        Self {
            child: Mutex::new(child),
            setup,
            watchdog,
            calls: 0,
            failure: None,
            history_log,
            timings,
        }
    }

    /// It waits for the first call, since only that brings the models.
    fn configure(&mut self, models: &dyn ModelService) -> Result<()> {
        if self.calls > 0 {
            return Ok(());
        }
        let Setup { options, seed, .. } = self.setup.clone();
        let function = Function::Configure { protocol: VERSION, options, seed };
        if let Err(fault) = self.call(Phase::Configure, function, models)? {
            let Failure { message, .. } = self.explain(fault, Phase::Configure, "configure").0;
            bail!("the adapter did not start: {message}");
        }
        Ok(())
    }

    fn add_to_history(
        &mut self,
        (phase, place): (Phase, &str),
        function: Function,
        models: &dyn ModelService,
    ) -> Result<()> {
        self.configure(models)?;
        if self.failure.is_none()
            && let Err(fault) = self.call(phase, function, models)?
        {
            let (failure, log) = self.explain(fault, phase, place);
            (self.failure, self.history_log) = (Some(failure), log);
        }
        Ok(())
    }

    fn call(
        &mut self,
        phase: Phase,
        function: Function,
        models: &dyn ModelService,
    ) -> Result<Result<Option<Prediction>, Fault>> {
        let export = ExportCall { phase, number: self.calls };
        self.calls += 1;
        let child = self.child.get_mut();
        child.log.begin_call();
        let (started, mut for_models) = (Instant::now(), Duration::ZERO);
        child.send(&Call { id: export.number, function });

        let mut backlog = VecDeque::new();
        let result = loop {
            let left = self.watchdog.saturating_sub(started.elapsed().saturating_sub(for_models));
            let message = backlog.pop_front().or_else(|| child.messages.recv_timeout(left).ok());
            let waiting_since = Instant::now();
            match message {
                None => {
                    let limit = self.watchdog;
                    break Err(Fault::Broke(format!(
                        "did not return within {limit:?} (--watchdog)"
                    )));
                }
                Some(Message::End) => break Err(Fault::Exited),
                Some(Message::Flood) => break Err(Fault::Broke(flood())),
                Some(Message::Api(first)) => {
                    let mut exchanges = vec![first];
                    for message in child.messages.try_iter() {
                        match message {
                            Message::Api(exchange) => exchanges.push(exchange),
                            other => backlog.push_back(other),
                        }
                    }
                    serve_api(exchanges, export, models)?;
                }
                Some(Message::Line(line, _in_use)) => match parse(&line, export.number) {
                    Err(fault) => break Err(fault),
                    Ok(None) => continue,
                    Ok(Some(Reply { error: Some(error), .. })) => {
                        break Err(Fault::Returned(error));
                    }
                    Ok(Some(Reply { chat: Some(requests), .. })) => {
                        child.send(&answer(models.serve(export, ModelRequest::Chat(requests))?));
                    }
                    Ok(Some(Reply { embed: Some(request), .. })) => {
                        child.send(&answer(models.serve(export, ModelRequest::Embed(request))?));
                    }
                    Ok(Some(Reply { rerank: Some(request), .. })) => {
                        child.send(&answer(models.serve(export, ModelRequest::Rerank(request))?));
                    }
                    Ok(Some(Reply { prediction, .. })) => break Ok(prediction),
                },
            }
            for_models += waiting_since.elapsed();
        };
        self.timings.add(phase, started.elapsed().saturating_sub(for_models));
        Ok(result)
    }

    /// Ends the process unless it can go on, and returns the failure with the log up to it.
    fn explain(&mut self, fault: Fault, phase: Phase, place: &str) -> (Failure, String) {
        let child = self.child.get_mut();
        let (status, cause) = match fault {
            Fault::Returned(mut error) => {
                error.truncate(error.floor_char_boundary(MAX_ERROR_BYTES));
                (Status::Error, error)
            }
            Fault::Exited => {
                let code = child.kill().map_or("none".to_owned(), |code| code.to_string());
                (Status::Trap, format!("the process exited with code {code}"))
            }
            Fault::Broke(how) => {
                child.kill();
                (Status::Trap, format!("the process {how}"))
            }
        };
        let log = child.log.take();
        let mut message = format!("{place}: {cause}");
        // No query has a log to show it in.
        if phase == Phase::Configure && !log.is_empty() {
            let lines: Vec<_> = log.lines().collect();
            let tail = &lines[lines.len().saturating_sub(SHOWN_LOG_LINES)..];
            message += &format!("\nIts standard error ends:\n{}", tail.join("\n"));
        }
        (Failure { status, phase: Some(phase), message }, log)
    }

    fn ask(
        &mut self,
        query: Query,
        models: &dyn ModelService,
    ) -> Result<(Result<Prediction, Failure>, String)> {
        let news = self.child.get_mut().log.take();
        if !news.is_empty() {
            self.history_log = news;
        }
        let fault = match self.call(Phase::Predict, Function::Predict { query }, models)? {
            Ok(Some(prediction)) => {
                let phase = Some(Phase::Predict);
                let result = match self.setup.limits.excess(&prediction) {
                    None => Ok(prediction),
                    Some(message) => Err(Failure { status: Status::TooLarge, phase, message }),
                };
                return Ok((result, self.child.get_mut().log.take()));
            }
            Ok(None) => Fault::Returned("the reply has no `prediction`".to_owned()),
            Err(fault) => fault,
        };
        let (failure, log) = self.explain(fault, Phase::Predict, "predict");
        Ok((Err(failure), log))
    }
}

impl Instance for ProcessInstance<'_> {
    fn ingest(
        &mut self,
        events: &mut dyn Iterator<Item = Event>,
        models: &dyn ModelService,
    ) -> Result<()> {
        for event in events {
            let place = format!("ingest-event {}", event.event_id);
            self.add_to_history((Phase::Ingest, &place), Function::Ingest { event }, models)?;
        }
        self.configure(models)
    }

    fn consolidate(&mut self, models: &dyn ModelService) -> Result<()> {
        self.add_to_history((Phase::Consolidate, "consolidate"), Function::Consolidate, models)
    }

    fn settle(&mut self, _: &dyn ModelService) -> Result<()> {
        Ok(())
    }

    fn fork(&self) -> Result<Box<dyn Instance + '_>> {
        bail!("a process cannot be forked")
    }

    fn predict(&mut self, query: Query, models: &dyn ModelService) -> Result<Outcome> {
        self.configure(models)?;
        let (result, log) = match &self.failure {
            Some(failure) => (Err(failure.clone()), self.history_log.clone()),
            None => self.ask(query, models)?,
        };
        let predict = std::mem::take(&mut self.timings.predict);
        let timings = Timings { ingest: self.timings.ingest.clone(), predict };
        let history_log = self.history_log.clone();
        Ok(Outcome { result, meters: Meters::default(), log, history_log, timings })
    }
}

fn flood() -> String {
    let [line, errors] = [MAX_LINE_BYTES, MAX_BYTES_A_CALL].map(|bytes| bytes >> 20);
    format!(
        "wrote too much: the limits are {line} MiB in a line, and {errors} MiB of standard error in a call"
    )
}

/// None for an empty line.
fn parse(line: &[u8], id: u64) -> Result<Option<Reply>, Fault> {
    let text = String::from_utf8_lossy(line);
    let text = text.trim_start_matches('\u{feff}').trim();
    if text.is_empty() {
        return Ok(None);
    }
    let problem = match serde_json::from_str::<Reply>(text) {
        Ok(reply) if reply.id == id => return Ok(Some(reply)),
        Ok(_) => format!("does not have the call's id, {id}"),
        Err(error) if error.is_data() && text.starts_with('{') => format!("is no reply ({error})"),
        Err(_) => "is not JSON, or not an object; print to standard error instead".to_owned(),
    };
    let shorten = |text: &str| text.chars().take(SHOWN_CHARACTERS).collect::<String>();
    Err(Fault::Broke(format!("wrote the line {:?}, which {}", shorten(text), shorten(&problem))))
}

/// Requests that are waiting together go out side by side.
fn serve_api(
    exchanges: Vec<Exchange>,
    export: ExportCall,
    models: &dyn ModelService,
) -> Result<()> {
    let (requests, senders): (Vec<_>, Vec<_>) =
        exchanges.into_iter().map(|exchange| (exchange.request, exchange.respond)).unzip();
    let ModelReply::OpenAi(responses) = models.serve(export, ModelRequest::OpenAi(requests))?
    else {
        unreachable!("a reply is of its request's kind");
    };
    for (sender, response) in senders.into_iter().zip(responses) {
        // The client may have given up.
        let _ = sender.send(response);
    }
    Ok(())
}

fn answer(reply: ModelReply) -> ModelAnswer {
    match reply {
        ModelReply::Chat(replies) => {
            ModelAnswer::Chat(replies.into_iter().map(Served::from).collect())
        }
        ModelReply::Embed(vectors) => ModelAnswer::Embed(vectors.into()),
        ModelReply::Rerank(scores) => ModelAnswer::Rerank(scores.into()),
        ModelReply::OpenAi(_) => unreachable!("a reply is of its request's kind"),
    }
}
