use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use crate::backend::{Backend, Service};
use crate::endpoint::{Address, Endpoint};
use crate::{Prices, RunBudget, Shutdown, Usage};

const DEFAULT_IN_FLIGHT: usize = 16;
const DEFAULT_DEADLINE: Duration = Duration::from_secs(600);
const DEFAULT_RETRIES: u32 = 8;

pub(crate) type Backends = BTreeMap<(Service, String), Box<dyn Backend>>;

#[derive(Clone)]
pub(crate) enum Location {
    Endpoint(Box<Address>),
    #[cfg(feature = "local-models")]
    Local(Arc<longarc_inference::LocalModel>),
}

/// All about models that cannot change a result: where replies come from, and at what price.
#[derive(Clone)]
pub struct EndpointConfig {
    /// By model name. A model without one is served from recordings alone.
    pub(crate) locations: BTreeMap<(Service, String), Location>,
    /// The models whose token counts do not show whether a prompt was cut.
    pub(crate) undercounting: BTreeSet<String>,
    pub prices: Prices,
    pub(crate) in_flight: usize,
    /// For one try of one request, from connecting to the last byte.
    pub(crate) deadline: Duration,
    pub(crate) retries: u32,
    pub run_budget: RunBudget,
    /// What the earlier runs of the same command took from the budget.
    pub spent_elsewhere: Usage,
    pub shutdown: Shutdown,
    /// How many texts the local models have worked through.
    pub local_texts: Arc<AtomicU64>,
    /// Recordings that are only read.
    pub(crate) sources: Vec<PathBuf>,
    /// The recording that keeps replies from run to run.
    pub(crate) shared: Option<PathBuf>,
}

impl EndpointConfig {
    /// Reads `recordings` and nothing else, and never writes them. A missing one counts as empty.
    pub fn offline(recordings: Vec<PathBuf>) -> Self {
        Self {
            locations: BTreeMap::new(),
            undercounting: BTreeSet::new(),
            prices: Prices::default(),
            in_flight: DEFAULT_IN_FLIGHT,
            deadline: DEFAULT_DEADLINE,
            retries: DEFAULT_RETRIES,
            run_budget: RunBudget::default(),
            spent_elsewhere: Usage::default(),
            shutdown: Shutdown::default(),
            local_texts: Arc::default(),
            sources: recordings,
            shared: None,
        }
    }

    /// The most requests that may be under way at once, over all endpoints.
    pub fn in_flight(&self) -> usize {
        self.in_flight
    }

    /// Also reads `recording`, ahead of the others.
    pub fn reading(mut self, recording: PathBuf) -> Self {
        self.sources.insert(0, recording);
        self
    }

    /// The back end of each model that has a location.
    pub(crate) fn backends(&self) -> io::Result<Backends> {
        let connect = |((service, name), location): (&(Service, String), &Location)| {
            let backend: Box<dyn Backend> = match location {
                Location::Endpoint(address) => Box::new(Endpoint::new(name, address, self)?),
                #[cfg(feature = "local-models")]
                Location::Local(model) => Box::new(crate::local::Local::new(
                    name,
                    model.clone(),
                    self.local_texts.clone(),
                )),
            };
            Ok(((*service, name.clone()), backend))
        };
        self.locations.iter().map(connect).collect()
    }
}
