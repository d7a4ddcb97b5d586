use serde::{Deserialize, Serialize};

/// Which of the kernel's protections a worker is under.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Confinement {
    pub landlock: bool,
    pub seccomp: bool,
}

/// Something harmless that a confined process must be unable to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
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
}
