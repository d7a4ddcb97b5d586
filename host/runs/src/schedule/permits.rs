use std::sync::{Condvar, Mutex, PoisonError};

use super::lock;

/// A counting semaphore.
pub(super) struct Permits {
    free: Mutex<usize>,
    freed: Condvar,
}

pub(super) struct Permit<'a>(&'a Permits);

impl Permits {
    pub fn new(count: usize) -> Self {
        Self { free: Mutex::new(count), freed: Condvar::new() }
    }

    pub fn take(&self) -> Permit<'_> {
        self.wait();
        Permit(self)
    }

    pub fn try_take(&self) -> Option<Permit<'_>> {
        let mut free = lock(&self.free);
        *free = free.checked_sub(1)?;
        Some(Permit(self))
    }

    /// Lets another thread have the caller's permit for as long as `wait` takes.
    pub fn lend<T>(&self, wait: impl FnOnce() -> T) -> T {
        self.release();
        let result = wait();
        self.wait();
        result
    }

    fn wait(&self) {
        let free = self.freed.wait_while(lock(&self.free), |free| *free == 0);
        *free.unwrap_or_else(PoisonError::into_inner) -= 1;
    }

    fn release(&self) {
        *lock(&self.free) += 1;
        self.freed.notify_one();
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        self.0.release();
    }
}
