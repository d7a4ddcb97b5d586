//! Which CPUs a thread may use. It changes only speed, so failures go unreported.

use std::process::Child;

#[cfg(target_os = "linux")]
use rustix::thread::{CpuSet, Pid, sched_getaffinity, sched_getcpu, sched_setaffinity};

/// Those of the calling thread. Empty where that cannot be known.
pub(crate) fn allowed_cpus() -> Vec<usize> {
    #[cfg(target_os = "linux")]
    if let Ok(set) = sched_getaffinity(None) {
        return (0..CpuSet::MAX_CPU).filter(|&cpu| set.is_set(cpu)).collect();
    }
    Vec::new()
}

pub(crate) fn current_cpu() -> Option<usize> {
    cfg_select! {
        target_os = "linux" => Some(sched_getcpu()),
        _ => None,
    }
}

/// Ties `child`, or else the calling thread.
#[cfg(target_os = "linux")]
pub(crate) fn keep_to(child: Option<&Child>, cpus: &[usize]) {
    let mut set = CpuSet::new();
    cpus.iter().for_each(|&cpu| set.set(cpu));
    let _ = sched_setaffinity(child.map(Pid::from_child), &set);
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn keep_to(_child: Option<&Child>, _cpus: &[usize]) {}
