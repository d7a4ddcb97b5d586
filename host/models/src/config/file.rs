use anyhow::{Result, anyhow, ensure};

use super::Config;

const FORMAT: u32 = 1;

impl Config {
    /// Reads the text of a TOML file.
    pub fn parse(text: &str) -> Result<Self> {
        let text = &text.replace("\r\n", "\n").replace('\r', "\n");
        // The parser's own report quotes the line, where someone may have pasted a key.
        let locate = |error: toml::de::Error| {
            let start = error.span().map_or(0, |span| span.start);
            let line = text.bytes().take(start).filter(|&byte| byte == b'\n').count() + 1;
            let message = error.message().trim().replace('\n', "; ");
            let message = match (message.find("string \""), message.rfind('"')) {
                (Some(from), Some(to)) => {
                    format!("{}string{}", &message[..from], &message[to + 1..])
                }
                _ => message,
            };
            anyhow!("line {line}: {message}")
        };
        let table: toml::Table = toml::from_str(text).map_err(locate)?;
        ensure!(!table.is_empty(), "it sets nothing; fill it in, or drop --models");
        let format = table.get("format").and_then(toml::Value::as_integer).unwrap_or_default();
        ensure!(
            format <= FORMAT.into(),
            "it has format {format}, and this version reads {FORMAT}; upgrade longarc-host"
        );
        toml::from_str(text).map_err(locate)
    }
}
