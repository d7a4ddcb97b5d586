use std::ffi::CString;
use std::fs::File;
use std::io;
use std::os::unix::ffi::OsStringExt;

use longarc_runtime::Probe;
use rustix::net::{AddressFamily, SocketType};

use crate::platform::own_executable;

pub(crate) fn is_refused(probe: Probe) -> bool {
    match probe {
        Probe::OpenFile => File::open("/dev/null").is_err(),
        Probe::MakeSocket => {
            rustix::net::socket(AddressFamily::INET, SocketType::STREAM, None).is_err()
        }
        Probe::StartProgram => print_own_version().is_err(),
        Probe::SignalAnotherProcess => {
            let parent = rustix::process::getppid().unwrap_or(rustix::process::Pid::INIT);
            rustix::process::test_kill_process(parent).is_err()
        }
    }
}

/// Calls `execv` directly: `Command` would fail at an earlier system call and prove less.
fn print_own_version() -> io::Result<()> {
    let path = own_executable().unwrap_or_else(|_| "/proc/self/exe".into());
    let program = CString::new(path.into_os_string().into_vec()).unwrap_or_default();
    let arguments = [program.as_ptr(), c"--version".as_ptr(), std::ptr::null()];
    #[allow(unsafe_code, reason = "there is no safe execv")]
    // SAFETY: the strings end in NUL, the list ends in null, and both outlive the call.
    unsafe {
        libc::execv(program.as_ptr(), arguments.as_ptr());
    }
    Err(io::Error::last_os_error())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn probes_succeed_without_confinement() {
        for probe in [Probe::OpenFile, Probe::MakeSocket, Probe::SignalAnotherProcess] {
            assert!(!is_refused(probe), "{probe:?}");
        }
    }
}
