//! What a submitter may ask for.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use longarc_sandbox::ComponentFile;
use serde::Serialize;

use crate::board_set::BoardSet;
use crate::refusal::{Code, refuse};

pub(crate) const MAX_NAME_CHARACTERS: usize = 60;
const MAX_OPTIONS: usize = 32;
const MAX_OPTION_BYTES: usize = 1_024;

/// A submission that has passed every check that needs no compiler.
pub(crate) struct Submission {
    pub board: String,
    pub name: String,
    pub options: BTreeMap<String, String>,
    pub share_component: bool,
    pub component_hash: String,
    pub component_bytes: u32,
}

/// A submission as it arrives.
#[derive(Clone, Default, Serialize)]
pub(crate) struct Request {
    pub board: Option<String>,
    pub name: Option<String>,
    pub file_name: Option<String>,
    /// Each as `KEY=VALUE`.
    pub options: Vec<String>,
    pub share_component: bool,
}

impl Request {
    /// Takes one of a form's text fields.
    pub fn set(&mut self, field: &str, value: String) -> Result<()> {
        match (field, value.as_str()) {
            ("board", _) if self.board.is_none() => self.board = Some(value),
            ("name", _) if self.name.is_none() => self.name = Some(value),
            ("option", _) => self.options.push(value),
            ("options", lines) => {
                let lines = lines.lines().map(str::trim).filter(|line| !line.is_empty());
                self.options.extend(lines.map(str::to_owned));
            }
            ("share_component", "true" | "false") => self.share_component = value == "true",
            ("share_component", _) => refuse!(Invalid, "share_component must be true or false"),
            _ => refuse!(
                Invalid,
                "the field {field:?} is unknown or repeated; send token, component, board, \
                 name, option and share_component"
            ),
        }
        Ok(())
    }

    pub fn check(self, board_set: &BoardSet, component: Vec<u8>) -> Result<Submission> {
        let board = self.board.unwrap_or_else(|| "structured".into());
        if board_set.open_board(&board).is_none() {
            let ids: Vec<_> = board_set.open_boards.iter().map(|it| it.board.id.as_str()).collect();
            refuse!(Invalid, "board" => "That board takes no entries. Choose another.";
                "there is no board {board:?}; choose from {}", ids.join(", "));
        }
        let unusable = |error: anyhow::Error| {
            let at_form = format!("That file cannot be entered: {error:#}.");
            Code::Invalid
                .because(format!("cannot use the file: {error:#}"))
                .at_form(Some("component"), at_form)
        };
        if component.is_empty() && self.file_name.as_deref() == Some("") {
            refuse!(Invalid, "component" => "Choose the .wasm file of your adapter."; "the form has no file");
        }
        let component = ComponentFile::from_bytes(component).map_err(unusable)?;
        component.check_world().map_err(unusable)?;
        let stem = self.file_name.as_deref().and_then(|name| Path::new(name).file_stem()?.to_str());
        let name = self.name.as_deref().filter(|name| !name.trim().is_empty()).or(stem);
        let name = check_name(name.unwrap_or_default())?;
        let options = parse_options(&self.options)?;

        if !options.is_empty() && !component.has_lifecycle() {
            refuse!(Invalid, "options" => "This adapter takes no options. Leave the box empty.";
                "the adapter takes no options, as it does not export `lifecycle`");
        }
        Ok(Submission {
            board,
            name,
            options,
            share_component: self.share_component,
            component_hash: component.hash(),
            component_bytes: component.bytes().len().try_into()?,
        })
    }
}

pub(crate) fn too_large(limit_bytes: u64) -> String {
    format!(
        "the component is over this leaderboard's limit of {} MiB (upload_mib); build without debug \
         information or bundle less data",
        limit_bytes >> 20
    )
}

/// Of an entry or a submitter.
pub(crate) fn check_name(name: &str) -> Result<String> {
    let name = name.trim();
    if !(1..=MAX_NAME_CHARACTERS).contains(&name.chars().count()) {
        refuse!(
            Invalid, "name" => "Give the entry a name of up to {MAX_NAME_CHARACTERS} characters.";
            "give a name of 1 to {MAX_NAME_CHARACTERS} characters (MAX_NAME_CHARACTERS)"
        );
    }
    let steers = |c| matches!(c, '\u{200b}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}');
    if let Some(found) = name.chars().find(|&c| c.is_control() || steers(c)) {
        refuse!(Invalid, "name" => "The name has an invisible character in it. Type it afresh.";
            "the name has the control character U+{:04X}; remove it", found as u32);
    }
    Ok(name.to_owned())
}

fn parse_options(given: &[String]) -> Result<BTreeMap<String, String>> {
    if given.len() > MAX_OPTIONS {
        refuse!(
            Invalid, "options" => "An entry can have up to {MAX_OPTIONS} options. Remove some.";
            "there are {} options; the limit is {MAX_OPTIONS} (MAX_OPTIONS)",
            given.len()
        );
    }
    let mut options = BTreeMap::new();
    for option in given {
        if option.len() > MAX_OPTION_BYTES {
            refuse!(
                Invalid, "options" => "One of the options is too long. Each can have {MAX_OPTION_BYTES} bytes.";
                "an option is over {MAX_OPTION_BYTES} bytes (MAX_OPTION_BYTES); shorten it"
            );
        }
        let Some((key, value)) = option.split_once('=').filter(|(key, _)| !key.is_empty()) else {
            refuse!(Invalid, "options" => "The line “{option}” needs a name, an equals sign and a value, as in top-k=20.";
                "cannot read the option {option:?}; write KEY=VALUE");
        };
        if options.insert(key.to_owned(), value.to_owned()).is_some() {
            refuse!(Invalid, "options" => "The option “{key}” is there twice. Keep one.";
                "the option {key:?} is given twice; keep one");
        }
    }
    Ok(options)
}
