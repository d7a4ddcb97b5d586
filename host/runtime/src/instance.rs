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
    /// None if the runtime confines nothing.
    pub confinement: Option<Confinement>,
    /// Whether [`Instance::fork`] works.
    pub can_fork: bool,
    /// Whether an instance can go on after a query, unless that ended with [`Status::Trap`].
    ///
    /// [`Status::Trap`]: longarc_timeline::Status::Trap
    pub can_share: bool,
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

    /// This is the instance's last call, unless its runtime can share it.
    fn predict(&mut self, query: Query, models: &dyn ModelService) -> Result<Outcome>;
}

/// Answers one instance's model requests.
pub trait ModelService {
    /// An error stops the run. What the adapter should hear goes inside the reply.
    fn serve(&self, call: ExportCall, request: ModelRequest) -> Result<ModelReply>;
}
