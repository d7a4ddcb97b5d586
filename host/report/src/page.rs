//! What every page has: one file, whose policy allows its own style and script and nothing else.

use std::io::{self, Write};

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use minijinja::value::Serde;
use minijinja::{Environment, Value};
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::wording::{thousands, visible};

/// Design tokens and basics, light and dark.
pub const STYLESHEET: &str = include_str!("../assets/base.css");

/// What every page's own scripts may use, and the sorting of its tables.
pub(crate) const SHARED_SCRIPTS: [&str; 2] =
    [include_str!("../assets/dom.js"), include_str!("../assets/sort.js")];

pub(crate) struct Page {
    templates: Environment<'static>,
    style: String,
    script: String,
    policy: String,
}

impl Page {
    /// `modules` may import from those before them, each import on one line.
    pub fn new(template: &'static str, styles: &[&str], modules: &[&str]) -> Self {
        // A browser hashes the text with its line ends normalised, whatever the checkout made them.
        let joined = |files: &[&str]| {
            let lines = files.iter().flat_map(|file| file.lines());
            lines.filter(|line| !line.starts_with("import ")).collect::<Vec<_>>().join("\n")
        };
        let style = joined(&[&[STYLESHEET], styles].concat());
        let script = joined(modules);
        let policy = policy(&style, &script);
        Self {
            templates: compile(template).expect("the templates are valid"),
            style,
            script,
            policy,
        }
    }

    /// Everything up to the end of the template. Data may follow, and then [`Self::close`].
    pub fn open(&self, out: &mut impl Write, title: &str, content: &impl Serialize) -> Result<()> {
        let body = self.templates.get_template("body.html")?.render(Value::from(Serde(content)))?;
        // The templates have no control characters but line breaks, so others came with the data.
        let body = body.lines().map(visible).collect::<Vec<_>>().join("\n");
        let title = visible(title).replace('&', "&amp;").replace('<', "&lt;");
        Ok(write!(
            out,
            "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"{}\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>{title}</title>\n<link rel=\"icon\" href=\"data:,\">\n\
             <style>{}</style>\n</head>\n<body>\n{body}\n",
            self.policy, self.style
        )?)
    }

    pub fn close(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "<script type=\"module\">{}</script>\n</body>\n</html>", self.script)
    }

    /// A page that has no data for its script.
    pub fn render(&self, title: &str, content: &impl Serialize) -> Result<String> {
        let mut html = Vec::new();
        self.open(&mut html, title, content)?;
        self.close(&mut html)?;
        Ok(String::from_utf8(html)?)
    }
}

fn compile(body: &'static str) -> Result<Environment<'static>> {
    let mut environment = Environment::new();
    environment.add_template("parts.html", include_str!("../templates/parts.html"))?;
    environment.add_template("body.html", body)?;
    environment.add_filter("thousands", thousands);
    environment.add_filter("words", |name: &str| visible(name).replace('_', " "));
    environment.add_filter("sentence", sentence);
    Ok(environment)
}

fn policy(style: &str, script: &str) -> String {
    let source = |text: &str| format!("'sha256-{}'", BASE64_STANDARD.encode(Sha256::digest(text)));
    format!(
        "default-src 'none'; style-src {}; script-src {}; img-src data:; base-uri 'none'; \
         form-action 'none'",
        source(style),
        source(script),
    )
}

/// Without a `<`, no text in it can end a script element.
pub(crate) fn script_json(data: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(data)?.replace('<', "\\u003c"))
}

/// An element that holds some [`script_json`] for the page's script.
pub(crate) fn data_element(class: &str, json: &str) -> String {
    format!("<script type=\"application/json\" class=\"{class}\">{json}</script>\n")
}

fn sentence(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}
