use anyhow::Result;
use longarc_timeline::model::{ExportCall, ModelReply, ModelRequest};
use longarc_timeline::{Event, Query};

use crate::{Confinement, Outcome, Probe};

/// One adapter, loaded with its options and limits.
pub trait Runtime: Sync {
    fn info(&self) -> RuntimeInfo;

    /// An instance that has seen nothing. Many threads call this at once.
    fn start(&self) -> Result<Box<dyn Instance + '_>>;

    /// Tries something from where the adapter runs, and says whether that was refused.
    fn refuses(&self, probe: Probe) -> Result<bool>;
}

#[derive(Clone, Copy, Debug)]
pub struct RuntimeInfo {
    pub confinement: Confinement,
    /// Whether [`Instance::fork`] works.
    pub can_fork: bool,
    /// Whether starting an instance costs less than forking one.
    pub starts_cheaply: bool,
}

/// One running adapter.
///
/// It may put its work off until `settle` or `predict`. An `Err` stops the run, and is never the
/// adapter's own failure: that arrives in the [`Outcome`] of every later query.
pub trait Instance: Send + Sync {
    fn ingest(
        &mut self,
        events: &mut dyn Iterator<Item = Event>,
        models: &dyn ModelService,
    ) -> Result<()>;

    fn consolidate(&mut self, models: &dyn ModelService) -> Result<()>;

    /// Finishes all work that was put off.
    fn settle(&mut self, models: &dyn ModelService) -> Result<()>;

    /// A copy of this settled instance. Neither sees what the other does next.
    fn fork(&self) -> Result<Box<dyn Instance + '_>>;

    /// Asks the one query that this instance will ever see.
    fn predict(self: Box<Self>, query: Query, models: &dyn ModelService) -> Result<Outcome>;
}

/// Answers one instance's model requests.
pub trait ModelService {
    /// An error stops the run. What the adapter should hear goes inside the reply.
    fn serve(&self, call: ExportCall, request: ModelRequest) -> Result<ModelReply>;
}
