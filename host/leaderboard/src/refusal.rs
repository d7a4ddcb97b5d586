use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A request that is turned down. Unlike any other error, it is fit to show to whoever asked.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Refusal {
    pub code: Code,
    /// The cause and the fix, on one line.
    pub message: String,
    #[serde(skip)]
    pub at_form: Option<FormProblem>,
}

/// A refusal as it is put to a person at a form.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct FormProblem {
    /// The name of the field to change.
    pub field: Option<&'static str>,
    /// In whole sentences.
    pub text: String,
}

impl Refusal {
    pub fn at_form(self, field: Option<&'static str>, text: impl Into<String>) -> Self {
        Self { at_form: Some(FormProblem { field, text: text.into() }), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Code {
    Invalid,
    BadToken,
    NotYours,
    Secret,
    NotFound,
    WrongMethod,
    TooSlow,
    TooLarge,
    TooMany,
    ServerError,
}

impl Code {
    pub fn because(self, message: impl Into<String>) -> Refusal {
        Refusal { code: self, message: message.into(), at_form: None }
    }

    pub fn status(self) -> u16 {
        match self {
            Self::Invalid => 400,
            Self::BadToken => 401,
            Self::NotYours | Self::Secret => 403,
            Self::NotFound => 404,
            Self::WrongMethod => 405,
            Self::TooSlow => 408,
            Self::TooLarge => 413,
            Self::TooMany => 429,
            Self::ServerError => 500,
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Refusal {}

/// Returns a [`Refusal`] from a function whose error is anyhow's.
/// A field and words for a person at the form may come first.
macro_rules! refuse {
    ($code:ident, $field:literal => $at_form:literal; $($message:tt)+) => {
        return Err($crate::refusal::Code::$code.because(format!($($message)+)).at_form(Some($field), format!($at_form)).into())
    };
    ($code:ident, $($message:tt)+) => {
        return Err($crate::refusal::Code::$code.because(format!($($message)+)).into())
    };
}

pub(crate) use refuse;
