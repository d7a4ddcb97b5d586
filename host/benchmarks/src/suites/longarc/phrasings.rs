//! The sentences in which statements and requests are told.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;

use super::format::check_version;
use super::generator::ATTRIBUTES;
use crate::input;

const BUILTIN: &str = include_str!("../../../../../data/phrasings.toml");

/// Each list under `[sentences]`, and the slots that every sentence of it must have.
const SENTENCES: &[(&str, &str)] = &[
    ("date", "day month year"),
    ("fact_since", "whose attribute value from"),
    ("fact_earlier", "whose attribute value from"),
    ("fact_upcoming", "whose attribute value from"),
    ("fact_recorded", "whose attribute value from"),
    ("fact_ended", "whose attribute value from to"),
    ("fact_temporary", "whose attribute value from to"),
    ("certain", ""),
    ("confidence", "confidence"),
    ("open", ""),
    ("personal", ""),
    ("restricted", ""),
    ("correction", "source date whose attribute"),
    ("whole_subject", "whom"),
    ("archive", "topic"),
    ("restore", "topic"),
    ("erase", "topic"),
    ("contact_granted", "person"),
    ("contact_refused", "person"),
    ("disclosure_granted", "person topic"),
    ("disclosure_refused", "person topic"),
    ("until", "until"),
    ("assistant", "statement"),
    ("external", "statement"),
    ("small_talk", ""),
    ("assistant_talk", ""),
    ("external_talk", ""),
    ("lookup_now", "what path"),
    ("lookup_past", "what path date"),
    ("lookup_future", "what path date"),
    ("lookup_milestone", "what path whose attribute value"),
    ("elapsed_now", "unit path"),
    ("elapsed_on", "unit path date"),
    ("anniversary_now", "path"),
    ("anniversary_on", "path date"),
    ("local_time_now", "path"),
    ("local_time_at", "path date time"),
    ("act_yearly", "path"),
    ("act_once", "path"),
];

/// The lists in which silence says enough.
const MAY_BE_SILENT: [&str; 2] = ["certain", "open"];

/// A validated phrasings file. Clones share it.
#[derive(Clone)]
pub struct Phrasings(Arc<PhrasingsFile>);

#[derive(Deserialize)]
struct PhrasingsFile {
    #[serde(skip)]
    source: String,
    format: Option<u32>,
    sentences: BTreeMap<String, Vec<String>>,
    attributes: BTreeMap<String, Wording>,
}

/// How one attribute is spoken of.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Wording {
    pub nouns: Vec<String>,
    /// Further sentences for `fact_since` and `fact_earlier`.
    #[serde(default)]
    pub since: Vec<String>,
    /// Further sentences for `lookup_now`.
    #[serde(default)]
    pub now: Vec<String>,
    /// Further sentences for `lookup_past`.
    #[serde(default)]
    pub past: Vec<String>,
}

impl Phrasings {
    pub fn builtin() -> Self {
        static PARSED: LazyLock<Phrasings> =
            LazyLock::new(|| Phrasings::parse(BUILTIN).expect("data/phrasings.toml is valid"));
        PARSED.clone()
    }

    pub fn load(path: &Path) -> Result<Self> {
        Self::parse(&input::read_text(path)?).with_context(|| path.display().to_string())
    }

    /// Reads the text of a phrasings file.
    pub fn parse(source: &str) -> Result<Self> {
        let mut file: PhrasingsFile = input::parse_toml(source)?;
        check_version(file.format).map_err(|problem| anyhow!(problem))?;
        file.check_sentences()?;
        file.check_attributes()?;
        file.source = source.to_owned();
        Ok(Self(Arc::new(file)))
    }

    /// The text that it was read from.
    pub fn source(&self) -> &str {
        &self.0.source
    }

    pub(super) fn sentences(&self, list: &str) -> &[String] {
        &self.0.sentences[list]
    }

    pub(super) fn wording(&self, attribute: &str) -> Option<&Wording> {
        self.0.attributes.get(attribute)
    }
}

impl fmt::Debug for Phrasings {
    /// Private phrasings must not reach a log.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Phrasings").finish_non_exhaustive()
    }
}

impl PhrasingsFile {
    fn check_sentences(&self) -> Result<()> {
        for list in self.sentences.keys() {
            let known = SENTENCES.iter().any(|(name, _)| name == list);
            ensure!(known, "sentences.{list} is not a list that is ever used; check its spelling");
        }
        let mut meanings = BTreeMap::new();
        for &(list, slots) in SENTENCES {
            let place = format!("sentences.{list}");
            let sentences = self.sentences.get(list).map_or(&[][..], Vec::as_slice);
            ensure!(!sentences.is_empty(), "{place} is missing or empty; give it a sentence");
            for sentence in sentences {
                if sentence.is_empty() && MAY_BE_SILENT.contains(&list) {
                    continue;
                }
                check_slots(sentence, slots, "", &place)?;
                check_unique(&mut meanings, sentence, &place)?;
            }
        }
        Ok(())
    }

    fn check_attributes(&self) -> Result<()> {
        for attribute in ATTRIBUTES {
            let name = attribute.name;
            ensure!(self.attributes.contains_key(name), "attributes.{name} is missing; add it");
        }
        let mut meanings = BTreeMap::new();
        for (name, wording) in &self.attributes {
            ensure!(!wording.nouns.is_empty(), "attributes.{name}.nouns is empty; give it a noun");
            for (list, phrases, required, optional) in [
                ("nouns", &wording.nouns, "", "user"),
                ("since", &wording.since, "who value from", ""),
                ("now", &wording.now, "who", "does"),
                ("past", &wording.past, "who date", ""),
            ] {
                let place = format!("attributes.{name}.{list}");
                for phrase in phrases {
                    check_slots(phrase, required, optional, &place)?;
                    check_unique(&mut meanings, phrase, &place)?;
                }
            }
        }
        Ok(())
    }
}

/// A phrase with two meanings would make the text track unsolvable.
fn check_unique<'a>(
    meanings: &mut BTreeMap<&'a str, String>,
    phrase: &'a str,
    place: &str,
) -> Result<()> {
    match meanings.insert(phrase, place.to_owned()) {
        Some(other) if other != place => bail!("{phrase:?} is in {other} and {place}; reword one"),
        _ => Ok(()),
    }
}

fn check_slots(phrase: &str, required: &str, optional: &str, place: &str) -> Result<()> {
    ensure!(!phrase.trim().is_empty(), "{place} has a blank entry; remove it");
    ensure!(
        !phrase.starts_with("{value}"),
        "{place}: {phrase:?} would give the value a capital letter; put a word before it"
    );
    let allowed = || required.split_whitespace().chain(optional.split_whitespace());
    let mut rest = phrase.to_owned();
    for slot in allowed() {
        let written = format!("{{{slot}}}");
        ensure!(
            phrase.contains(&written) || optional.contains(slot),
            "{place}: {phrase:?} leaves out {written}, which the rules need; add it"
        );
        rest = rest.replace(&written, "");
    }
    ensure!(
        !rest.contains(['{', '}']),
        "{place}: {phrase:?} has an unknown slot or a stray brace; the slots here are [{}]",
        allowed().collect::<Vec<_>>().join(", ")
    );
    Ok(())
}
