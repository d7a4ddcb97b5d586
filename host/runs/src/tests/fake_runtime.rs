use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use anyhow::Result;
use longarc_runtime::{
    AdapterKind, Confinement, Failure, Import, Instance, Meters, ModelService, Outcome, Probe,
    Program, ProgramInfo, Runtime, RuntimeInfo, Setup, Timeouts,
};
use longarc_timeline::model::Phase;
use longarc_timeline::{Event, Prediction, Query, Status};

/// Gets how many queries were asked before this one, and says how it ends.
type OnPredict = dyn Fn(usize, &Query, &dyn ModelService) -> Result<Status> + Send + Sync;

/// A program and its runtime. An instance answers with the story of its life, such as
/// `e1 e2 consolidate request`, and cites `e1`.
#[derive(Clone)]
pub struct Fake {
    pub info: RuntimeInfo,
    pub calls: Arc<Calls>,
    on_predict: Arc<OnPredict>,
}

#[derive(Default)]
pub struct Calls {
    pub load: AtomicUsize,
    pub start: AtomicUsize,
    pub fork: AtomicUsize,
    pub predict: AtomicUsize,
}

impl Fake {
    pub fn new() -> Self {
        Self::predicting(|_, _, _| Ok(Status::Ok))
    }

    pub fn predicting(
        on_predict: impl Fn(usize, &Query, &dyn ModelService) -> Result<Status> + Send + Sync + 'static,
    ) -> Self {
        let confinement = Confinement::default();
        let info = RuntimeInfo {
            confinement: Some(confinement),
            can_fork: true,
            can_share: false,
            starts_cheaply: false,
        };
        Self { info, calls: Arc::default(), on_predict: Arc::new(on_predict) }
    }

    pub fn count(&self, which: fn(&Calls) -> &AtomicUsize) -> usize {
        which(&self.calls).load(SeqCst)
    }
}

impl Program for Fake {
    fn info(&self) -> ProgramInfo {
        ProgramInfo { kind: AdapterKind::Component, hash: "fake".into(), engine: "fake" }
    }

    fn bytes(&self) -> Option<&[u8]> {
        Some(b"fake")
    }

    fn imports(&self) -> &[Import] {
        &[]
    }

    fn load(&self, _: Setup, _: Timeouts, _: &dyn Fn()) -> Result<Box<dyn Runtime>> {
        self.calls.load.fetch_add(1, SeqCst);
        Ok(Box::new(self.clone()))
    }
}

impl Runtime for Fake {
    fn info(&self) -> RuntimeInfo {
        self.info
    }

    fn start(&self) -> Result<Box<dyn Instance + '_>> {
        self.calls.start.fetch_add(1, SeqCst);
        Ok(Box::new(FakeInstance { fake: self, life: Vec::new(), is_settled: true }))
    }

    fn refuses(&self, _: Probe) -> Result<bool> {
        Ok(false)
    }
}

#[derive(Clone)]
struct FakeInstance<'a> {
    fake: &'a Fake,
    life: Vec<String>,
    is_settled: bool,
}

impl Instance for FakeInstance<'_> {
    fn ingest(
        &mut self,
        events: &mut dyn Iterator<Item = Event>,
        _: &dyn ModelService,
    ) -> Result<()> {
        let mark = |event: &Event| if event.statement.is_some() { "+statement" } else { "" };
        self.life.extend(events.map(|event| format!("{}{}", event.event_id, mark(&event))));
        self.is_settled = false;
        Ok(())
    }

    fn consolidate(&mut self, _: &dyn ModelService) -> Result<()> {
        self.life.push("consolidate".into());
        self.is_settled = false;
        Ok(())
    }

    fn settle(&mut self, _: &dyn ModelService) -> Result<()> {
        self.is_settled = true;
        Ok(())
    }

    fn fork(&self) -> Result<Box<dyn Instance + '_>> {
        assert!(self.fake.info.can_fork && self.is_settled);
        self.fake.calls.fork.fetch_add(1, SeqCst);
        Ok(Box::new(self.clone()))
    }

    fn predict(&mut self, query: Query, models: &dyn ModelService) -> Result<Outcome> {
        let earlier = self.fake.calls.predict.fetch_add(1, SeqCst);
        self.life.extend(query.request.as_ref().map(|_| "request".to_owned()));
        let result = match (self.fake.on_predict)(earlier, &query, models)? {
            Status::Ok => Ok(Prediction {
                answer: Some(self.life.join(" ")),
                cited_event_ids: vec!["e1".into()],
                ..Prediction::default()
            }),
            status => {
                Err(Failure { status, phase: Some(Phase::Predict), message: "it failed".into() })
            }
        };
        let (log, history_log, timings) = Default::default();
        Ok(Outcome { result, meters: Meters::default(), log, history_log, timings })
    }
}
