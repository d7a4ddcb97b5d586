use std::fmt::Display;

use anyhow::{Result, anyhow};
use serde::de::DeserializeOwned;

/// An error names the file and the line.
pub(crate) fn parse<T: DeserializeOwned>(name: impl Display, bytes: &[u8]) -> Result<T> {
    let text = str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    let text = text.ok_or_else(|| anyhow!("{name} is not UTF-8; save it in that encoding"))?;
    toml::from_str(text).map_err(|error| {
        let start = error.span().map_or(0, |span| span.start);
        let line = 1 + text.bytes().take(start).filter(|&byte| byte == b'\n').count();
        anyhow!("{name}:{line}: {}", error.message())
    })
}
