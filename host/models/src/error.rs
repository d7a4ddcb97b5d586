use std::error::Error;
use std::fmt;

/// No usable reply can be had for now. The run stops, and can be resumed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unavailable(pub String);

impl fmt::Display for Unavailable {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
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
