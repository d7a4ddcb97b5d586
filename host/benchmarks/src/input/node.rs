//! Walks through JSON whose layout is not known beforehand.

use std::fmt::Display;

use anyhow::{Error, Result};
use serde::Deserialize;
use serde_json::value::RawValue;
use unicode_normalization::UnicodeNormalization;

use super::{Entries, Record, Text};

/// A value in a record. It knows its place, so that errors can say so.
#[derive(Clone)]
pub(crate) struct Node<'a> {
    record: &'a Record,
    path: String,
    json: &'a RawValue,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Object,
    Array,
    Null,
    /// A string, a number or a boolean.
    Scalar,
}

/// An object's keys and values, in the file's order.
pub(crate) struct Members<'a>(pub Vec<(String, Node<'a>)>);

/// A key without what differs between `question_id`, `questionId` and `Question ID`.
pub(crate) fn bare_name(key: &str) -> String {
    key.nfkc().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl<'a> Node<'a> {
    pub fn root(record: &'a Record) -> Result<Self> {
        Ok(Self { record, path: String::new(), json: record.parse()? })
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn kind(&self) -> Kind {
        match self.json.get().as_bytes().first() {
            Some(b'{') => Kind::Object,
            Some(b'[') => Kind::Array,
            Some(b'n') => Kind::Null,
            _ => Kind::Scalar,
        }
    }

    pub fn parse<T: Deserialize<'a>>(&self) -> Result<T> {
        self.record.parse_part(&self.path, self.json)
    }

    /// A string, or a number or a boolean as it is written.
    pub fn text(&self) -> Result<String> {
        match self.json.get() {
            word @ ("true" | "false") => Ok(word.to_owned()),
            _ => self.parse().map(|Text(text)| text),
        }
    }

    pub fn members(&self) -> Result<Members<'a>> {
        let mut entries = Vec::from_iter(self.parse::<Entries<&RawValue>>()?.0);
        entries.sort_by_key(|(_, json)| json.get().as_ptr());
        let dot = if self.path.is_empty() { "" } else { "." };
        let member = |(key, json)| {
            let node = self.child(format!("{}{dot}{key}", self.path), json);
            (key, node)
        };
        Ok(Members(entries.into_iter().map(member).collect()))
    }

    pub fn items(&self) -> Result<Vec<Self>> {
        let item = |(index, json)| self.child(format!("{}[{index}]", self.path), json);
        Ok(self.parse::<Vec<&RawValue>>()?.into_iter().enumerate().map(item).collect())
    }

    /// Its items if it is an array, and otherwise itself.
    pub fn one_or_many(&self) -> Result<Vec<Self>> {
        if self.kind() == Kind::Array { self.items() } else { Ok(vec![self.clone()]) }
    }

    /// The value at a path of keys with dots between them.
    pub fn at(&self, path: &str) -> Result<Option<Self>> {
        if self.kind() != Kind::Object {
            return Ok(None);
        }
        let members = self.members()?;
        match (members.named(&[path]), path.split_once('.')) {
            (None, Some((first, rest))) => {
                members.named(&[first]).map_or(Ok(None), |it| it.at(rest))
            }
            (whole, _) => Ok(whole.cloned()),
        }
    }

    pub fn error(&self, problem: impl Display) -> Error {
        self.record.error_in(self.json.get(), &self.path, problem)
    }

    fn child(&self, path: String, json: &'a RawValue) -> Self {
        Self { record: self.record, path, json }
    }

    fn is_blank(&self) -> bool {
        let string = self.json.get().strip_prefix('"').and_then(|it| it.strip_suffix('"'));
        self.kind() == Kind::Null || string.is_some_and(|it| it.trim().is_empty())
    }
}

impl<'a> Members<'a> {
    /// The value under the first of `names` that is a key, however that is spelled.
    pub fn named(&self, names: &[&str]) -> Option<&Node<'a>> {
        self.all_named(names).next().map(|(_, node)| node)
    }

    /// Like [`Self::named`], but a value that is null or blank counts as missing.
    pub fn filled(&self, names: &[&str]) -> Option<&Node<'a>> {
        self.all_filled(names).next().map(|(_, node)| node)
    }

    pub fn all_filled(&self, names: &[&str]) -> impl Iterator<Item = &(String, Node<'a>)> {
        self.all_named(names).filter(|(_, node)| !node.is_blank())
    }

    /// The text of [`Self::filled`], without blank space around it.
    pub fn text(&self, names: &[&str]) -> Result<Option<String>> {
        self.filled(names).map(|node| Ok(node.text()?.trim().to_owned())).transpose()
    }

    pub fn keys(&self) -> Vec<&str> {
        self.0.iter().map(|(key, _)| key.as_str()).collect()
    }

    fn all_named(&self, names: &[&str]) -> impl Iterator<Item = &(String, Node<'a>)> {
        let keys: Vec<String> = self.0.iter().map(|(key, _)| bare_name(key)).collect();
        let positions = names.iter().filter_map(move |name| {
            let name = bare_name(name);
            keys.iter().position(|key| *key == name)
        });
        positions.map(|position| &self.0[position])
    }
}
