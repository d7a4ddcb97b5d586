//! What a child gives up, so that a bug in Wasmtime would find nothing to reach for.

use anyhow::Result;
use longarc_runtime::Confinement;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use crate::limits::NATIVE_STACK_BYTES;
use crate::role::Role;

const MAX_DESCRIPTORS: u64 = 16;
const STACK_BYTES: u64 = NATIVE_STACK_BYTES as u64;

/// Cuts what a child inherits from the coordinator. Call it before opening anything.
pub(crate) fn detach() -> Result<()> {
    die_with_parent()?;
    // It was started through /proc/self/exe, and would be listed as "exe".
    #[cfg(target_os = "linux")]
    rustix::thread::set_name(c"longarc-worker")?;
    // A fork that outlives its parent would go to process 1, which in a container may not reap it.
    #[cfg(target_os = "linux")]
    rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
    #[allow(unsafe_code, reason = "neither call has a safe wrapper")]
    // SAFETY: this process owns no descriptor above 2 yet, and has no handler for SIGCHLD.
    unsafe {
        // Forks that end are then reaped by the kernel.
        libc::signal(libc::SIGCHLD, libc::SIG_IGN);
        #[cfg(target_os = "linux")]
        if libc::syscall(libc::SYS_close_range, 3, libc::c_uint::MAX, 0) == 0 {
            return Ok(());
        }
        let open_at_most = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX).min(1 << 16);
        for descriptor in 3..open_at_most {
            libc::close(descriptor as libc::c_int);
        }
    }
    Ok(())
}

pub(super) fn die_with_parent() -> std::io::Result<()> {
    #[cfg(target_os = "linux")]
    rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL))?;
    Ok(())
}

pub(crate) fn confine(role: Role, memory_bytes: u64) -> Result<Confinement> {
    set_limit(Resource::Core, 0)?;
    set_limit(Resource::Fsize, 0)?;
    set_limit(Resource::Nofile, MAX_DESCRIPTORS)?;
    if getrlimit(Resource::Stack).current.is_some_and(|bytes| bytes < STACK_BYTES) {
        set_limit(Resource::Stack, STACK_BYTES)?;
    }
    #[cfg(target_os = "linux")]
    {
        set_limit(Resource::Data, memory_bytes)?;
        super::linux::confine(role)
    }
    #[cfg(not(target_os = "linux"))]
    {
        let _ = (role, memory_bytes);
        Ok(Confinement::default())
    }
}

fn set_limit(resource: Resource, wanted: u64) -> Result<()> {
    let limit = Some(getrlimit(resource).maximum.map_or(wanted, |most| most.min(wanted)));
    Ok(setrlimit(resource, Rlimit { current: limit, maximum: limit })?)
}
