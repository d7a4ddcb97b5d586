use std::error::Error;
use std::fmt;

/// No usable reply can be had for now. The run stops, and can be resumed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unavailable {
    /// The run has spent its own budget, and no endpoint is at fault.
    pub is_over_budget: bool,
    reason: String,
}

impl Unavailable {
    pub fn new(reason: String) -> Self {
        Self { is_over_budget: false, reason }
    }

    pub fn over_budget(reason: String) -> Self {
        Self { is_over_budget: true, reason }
    }
}

impl fmt::Display for Unavailable {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.reason)
    }
}

impl Error for Unavailable {}

/// An offline run made a request that none of its recordings holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NotRecorded {
    pub model: String,
}

impl fmt::Display for NotRecorded {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "no recording has the reply of model {:?} to this request; name one that has it with \
             --recording, or run without --offline",
            self.model
        )
    }
}

impl Error for NotRecorded {}
