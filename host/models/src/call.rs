//! One call to a model, from its first try until its reply is recorded.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use parking_lot::{RwLock, RwLockReadGuard};

use crate::budget::{Charge, Payee, RequestSize};
use crate::{Gateway, Unavailable};

/// Lets a process end without losing a reply that it is paying for. Clones share their state.
#[derive(Clone, Default)]
pub struct Shutdown(Arc<ShutdownState>);

#[derive(Default)]
struct ShutdownState {
    has_begun: AtomicBool,
    /// Each call that is under way holds it for reading.
    calls: RwLock<()>,
}

impl Shutdown {
    /// No request is sent from now on. Returns whether any is under way.
    pub fn begin(&self) -> bool {
        self.0.has_begun.store(true, SeqCst);
        self.0.calls.is_locked()
    }

    pub fn has_begun(&self) -> bool {
        self.0.has_begun.load(SeqCst)
    }

    /// Returns when the replies that were under way are recorded.
    pub fn wait(&self) {
        drop(self.0.calls.write());
    }
}

pub(crate) struct Call<'a> {
    gateway: &'a Gateway,
    payee: Payee<'a>,
    under_way: Option<RwLockReadGuard<'a, ()>>,
}

impl<'a> Call<'a> {
    pub fn new(gateway: &'a Gateway, payee: Payee<'a>) -> Self {
        Self { gateway, payee, under_way: None }
    }

    /// Sends one request, if the run's budget has room for it.
    pub fn attempt<T>(
        &mut self,
        size: RequestSize,
        send: impl FnOnce() -> (T, Charge),
    ) -> Result<T, Unavailable> {
        let Self { gateway, payee, .. } = *self;
        self.under_way = None;
        self.under_way = Some(gateway.shutdown().0.calls.read());
        let reservation = gateway.ledger().reserve(payee, size)?;
        let sent = self.check_may_send().map(|()| send());
        gateway.ledger().settle(reservation, payee, sent.as_ref().ok().map(|(_, charge)| *charge));
        // The reply is worth more than the note of its price, which the next one writes again.
        let _ = gateway.save_spending();
        sent.map(|(reply, _)| reply)
    }

    fn check_may_send(&self) -> Result<(), Unavailable> {
        if self.gateway.shutdown().has_begun() {
            return Err(Unavailable::new("interrupted".to_owned()));
        }
        self.gateway.throttle().pause(Duration::ZERO)?;
        if self.gateway.ledger().has_budget() {
            self.gateway.save_spending()?;
        }
        Ok(())
    }

    /// Waits before another try, unless the run stops first.
    pub fn pause(&mut self, duration: Duration) -> Result<(), Unavailable> {
        self.under_way = None;
        self.gateway.throttle().pause(duration)
    }
}
