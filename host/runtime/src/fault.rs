use std::fmt;

/// A failure of the host, such as the watchdog or the system's memory. It is never a score.
#[derive(Debug)]
pub struct HostFault {
    pub cause: FaultCause,
    message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultCause {
    /// The adapter took more than the operator allows, and would again.
    Overrun,
    /// A file could not be written.
    Storage,
    Unknown,
}

impl HostFault {
    pub fn new(message: impl Into<String>) -> Self {
        Self { cause: FaultCause::Unknown, message: message.into() }
    }

    pub fn overrun(message: impl Into<String>) -> Self {
        Self { cause: FaultCause::Overrun, message: message.into() }
    }

    pub fn storage(message: impl Into<String>) -> Self {
        Self { cause: FaultCause::Storage, message: message.into() }
    }
}

impl fmt::Display for HostFault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for HostFault {}
