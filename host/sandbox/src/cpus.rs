//! Keeps a thread, an instance and its forks on one CPU.
//!
//! Left alone, the kernel sends each fork to another CPU, where nothing that it needs is cached,
//! and then every message to or from it costs an interrupt.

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

    pub fn claim(&self) -> Option<Cpu<'_>> {
        let number = self.free().pop()?;
        platform::keep_to(&[number]);
        Some(Cpu { number, cpus: self })
    }

    fn free(&self) -> MutexGuard<'_, Vec<usize>> {
        self.free.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Cpu<'_> {
    fn drop(&mut self) {
        platform::keep_to(&self.cpus.all);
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
        assert!(claimed.iter().rev().map(|cpu| &cpu.number).eq(&allowed));
        assert_eq!(platform::allowed_cpus(), allowed[..1]);
        drop(claimed);
        assert_eq!(platform::allowed_cpus(), allowed);
        assert!(cpus.claim().is_some());
    }
}
