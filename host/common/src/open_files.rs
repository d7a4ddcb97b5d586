//! The limit on open files, which is mostly 1,024 unless a program asks for more.

/// Enough for the most requests that may be in flight, each with the instances that wait for it.
#[cfg(unix)]
const WANTED: u64 = 8_192;

/// Raises the limit as far as is useful and allowed, and returns it.
#[cfg(unix)]
pub fn raise_open_file_limit() -> usize {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let [current, allowed] = [current, maximum].map(|limit| limit.unwrap_or(WANTED).min(WANTED));
    let is_raised = current < allowed
        && setrlimit(Resource::Nofile, Rlimit { current: Some(allowed), maximum }).is_ok();
    (if is_raised { allowed } else { current }) as usize
}

#[cfg(not(unix))]
pub fn raise_open_file_limit() -> usize {
    usize::MAX
}
