//! Keeps a thread, its instance and that instance's forks on one CPU.
//!
//! Left alone, the kernel sends each of them to another CPU, where nothing that it needs is cached,
//! and then every message between them costs an interrupt.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::platform;

/// The CPUs that threads may claim. By default there are none.
#[derive(Default)]
pub struct Cpus {
    all: Vec<usize>,
    free: Mutex<Vec<usize>>,
}

/// The thread that claimed it runs there and nowhere else, until it drops this.
pub struct Cpu<'a> {
    pub(crate) number: usize,
    cpus: &'a Cpus,
}

impl Cpus {
    /// None unless `jobs` fill every CPU, as a job could else be tied to a busy one while another
    /// stands idle.
    pub fn filled_by(jobs: usize) -> Self {
        let all = platform::allowed_cpus();
        if all.len() == jobs {
            Self { free: Mutex::new(all.clone()), all }
        } else {
            Self::default()
        }
    }

    /// The one that this thread is on, if that is free.
    pub fn claim(&self) -> Option<Cpu<'_>> {
        let number = {
            let (mut free, current) = (self.free(), platform::current_cpu());
            match free.iter().position(|&cpu| Some(cpu) == current) {
                Some(index) => free.swap_remove(index),
                None => free.pop()?,
            }
        };
        platform::keep_to(None, &[number]);
        Some(Cpu { number, cpus: self })
    }

    fn free(&self) -> MutexGuard<'_, Vec<usize>> {
        self.free.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Cpu<'_> {
    fn drop(&mut self) {
        platform::keep_to(None, &self.cpus.all);
        self.cpus.free().push(self.number);
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn each_cpu_is_claimed_once_and_the_thread_is_set_free_again() {
        let allowed = platform::allowed_cpus();
        assert!(Cpus::filled_by(allowed.len() + 1).claim().is_none());

        let cpus = Cpus::filled_by(allowed.len());
        let claimed: Vec<_> = std::iter::from_fn(|| cpus.claim()).collect();
        let mut numbers: Vec<_> = claimed.iter().map(|cpu| cpu.number).collect();
        assert_eq!(platform::allowed_cpus(), numbers[numbers.len() - 1..]);
        numbers.sort_unstable();
        assert_eq!(numbers, allowed);
        drop(claimed);
        assert_eq!(platform::allowed_cpus(), allowed);
        assert!(cpus.claim().is_some());
    }
}
