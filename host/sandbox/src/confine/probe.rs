use std::ffi::CString;
use std::fs::File;
use std::io;
use std::os::unix::ffi::OsStringExt;

use rustix::net::{AddressFamily, SocketType};
use serde::{Deserialize, Serialize};

use crate::process::own_executable;

/// Something harmless that a confined process must be unable to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Probe {
    OpenFile,
    MakeSocket,
    StartProgram,
    SignalAnotherProcess,
}

impl Probe {
    pub const ALL: [Self; 4] =
        [Self::OpenFile, Self::MakeSocket, Self::StartProgram, Self::SignalAnotherProcess];

    pub fn description(self) -> &'static str {
        match self {
            Self::OpenFile => "open a file",
            Self::MakeSocket => "make a socket",
            Self::StartProgram => "start a program",
            Self::SignalAnotherProcess => "signal another process",
        }
    }

    pub(crate) fn attempt(self) -> io::Result<()> {
        match self {
            Self::OpenFile => File::open("/dev/null").map(drop),
            Self::MakeSocket => {
                Ok(rustix::net::socket(AddressFamily::INET, SocketType::STREAM, None).map(drop)?)
            }
            Self::StartProgram => Err(print_own_version()),
            Self::SignalAnotherProcess => {
                let parent = rustix::process::getppid().unwrap_or(rustix::process::Pid::INIT);
                Ok(rustix::process::test_kill_process(parent)?)
            }
        }
    }
}

/// Calls `execv` directly: `Command` would fail at an earlier system call and prove less.
fn print_own_version() -> io::Error {
    let path = own_executable().unwrap_or_else(|_| "/proc/self/exe".into());
    let program = CString::new(path.into_os_string().into_vec()).unwrap_or_default();
    let arguments = [program.as_ptr(), c"--version".as_ptr(), std::ptr::null()];
    #[allow(unsafe_code, reason = "there is no safe execv")]
    // SAFETY: the strings end in NUL, the list ends in null, and both outlive the call.
    unsafe {
        libc::execv(program.as_ptr(), arguments.as_ptr());
    }
    io::Error::last_os_error()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn probes_succeed_without_confinement() {
        for probe in [Probe::OpenFile, Probe::MakeSocket, Probe::SignalAnotherProcess] {
            assert!(probe.attempt().is_ok(), "{probe:?}");
        }
    }
}
