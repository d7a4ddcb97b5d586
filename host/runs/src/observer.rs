use longarc_runtime::{Confinement, HostFault};

use crate::Counts;

/// Hears how a run is getting on, from many threads.
pub trait Observer: Sync {
    fn compiling(&self) {}
    /// Comes before anything is spent. `resumed` of the queries are finished already.
    fn starting(&self, _counts: Counts, _resumed: u64, _confinement: Option<Confinement>) {}
    fn answered(&self, _queries: u64) {}
    fn judged(&self, _queries: u64) {}
    /// Asked between queries. A reason ends the run as resumable.
    fn reason_to_stop(&self) -> Option<HostFault> {
        None
    }
}

pub struct Unobserved;

impl Observer for Unobserved {}
