//! The words in which histories are told: topics, frames, values and names.

mod keys;
pub mod template;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;

use super::attributes::ATTRIBUTES;
use crate::input;
use crate::longarc::{SeededRng, Split, check_version};
use template::{Subject, Template};

/// A story may need this many values of one attribute, with some left for other people.
const MIN_VALUES: usize = 12;
const MIN_NAMES: usize = 20;
pub const ERRANDS: &str = "errand";

macro_rules! files {
    ($folder:literal: $($name:literal),*) => {
        [$(include_str!(concat!("../../../../../data/longarc-2/", $folder, "/", $name, ".toml"))),*]
    };
}

static DEV: LazyLock<Arc<Bank>> = LazyLock::new(|| {
    builtin(&files!("dev": "attributes", "frames", "values", "topics-desk", "topics-home"))
});
static TEST: LazyLock<Arc<Bank>> = LazyLock::new(|| {
    builtin(&files!("test": "attributes", "frames", "values", "topics-errands", "topics-ideas"))
});

fn builtin(files: &[&str]) -> Arc<Bank> {
    let added = files.iter().try_fold(Bank::default(), |bank, text| bank.with(text));
    Arc::new(added.and_then(Bank::complete).expect("the built-in banks are valid"))
}

#[derive(Clone, Debug, Default)]
pub struct Bank {
    /// By table, and then by key.
    frames: HashMap<&'static str, HashMap<&'static str, Vec<Template>>>,
    pub topics: BTreeMap<String, Topic>,
    /// By `values.` or `people.` and a key. An entry is a name, and others after slashes.
    lists: BTreeMap<String, Vec<String>>,
}

#[derive(Clone, Debug)]
pub struct Topic {
    /// A session takes one, which fills the slots of the exchanges.
    pub cases: Vec<BTreeMap<String, Template>>,
    /// The user's turn and the assistant's. The first opens the topic, and any others may follow.
    pub exchanges: Vec<[Template; 2]>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TopicEntry {
    #[serde(default)]
    cases: Vec<BTreeMap<String, String>>,
    exchanges: Vec<[String; 2]>,
}

/// An operator's own words, each list of which takes the place of the built-in one.
#[derive(Clone, Debug)]
pub struct PrivateBank {
    source: String,
    dev: Arc<Bank>,
    test: Arc<Bank>,
}

impl PrivateBank {
    pub fn load(path: &Path) -> Result<Self> {
        Self::parse(&input::read_text(path)?).with_context(|| path.display().to_string())
    }

    pub fn parse(source: &str) -> Result<Self> {
        let over = |bank: &Bank| bank.clone().with(source)?.complete().map(Arc::new);
        Ok(Self { source: source.into(), dev: over(&DEV)?, test: over(&TEST)? })
    }

    pub fn source(&self) -> &str {
        &self.source
    }
}

impl Bank {
    /// Validation is told in dev's words, so that test's stay unseen.
    pub fn of(split: Split, private: Option<&PrivateBank>) -> &Self {
        match split {
            Split::Test => private.map_or_else(|| &*TEST, |it| &it.test),
            _ => private.map_or_else(|| &*DEV, |it| &it.dev),
        }
    }

    fn with(mut self, text: &str) -> Result<Self> {
        let mut file: toml::Table = input::parse_toml(text)?;
        let format = file.remove("format").map(toml::Value::try_into).transpose();
        check_version(format.context("`format` must be a number")?).map_err(|why| anyhow!(why))?;
        ensure!(!file.is_empty(), "it has no frames, values or topics; add some");
        for (table, entries) in file {
            let toml::Value::Table(entries) = entries else {
                bail!("`{table}` must be a table of lists, under a line such as [{table}]");
            };
            for (key, entry) in entries {
                self.add(&table, &key, entry).with_context(|| format!("{table}.{key}"))?;
            }
        }
        Ok(self)
    }

    fn add(&mut self, table: &str, key: &str, entry: toml::Value) -> Result<()> {
        let plain = |error: toml::de::Error| anyhow!(error.message().trim().to_owned());
        if table == "topics" {
            self.topics.insert(key.into(), Topic::new(entry.try_into().map_err(plain)?)?);
            return Ok(());
        }
        let (texts, name): (Vec<String>, _) =
            (entry.try_into().map_err(plain)?, format!("{table}.{key}"));
        if let Some((_, least, parts)) = lists().find(|list| list.0 == name) {
            check_list(&texts, least, parts)?;
            self.lists.insert(name, texts);
            return Ok(());
        }
        let (table, key, slots) = keys::all()
            .find(|known| (known.0, known.1) == (table, key))
            .context("there is no such key; data/longarc-2/dev has all that there are")?;
        ensure!(!texts.is_empty(), "it is empty; add a frame, or leave the key out");
        let frames = texts.iter().map(|text| parsed(text, |it| keys::check_slots(it, slots)));
        self.frames.entry(table).or_default().insert(key, frames.collect::<Result<_>>()?);
        Ok(())
    }

    fn complete(self) -> Result<Self> {
        for (table, key, _) in keys::all() {
            let is_there = self.frames.get(table).is_some_and(|keys| keys.contains_key(key));
            ensure!(is_there, "{table}.{key} is missing");
        }
        for (name, ..) in lists() {
            ensure!(self.lists.contains_key(&name), "{name} is missing");
        }
        for name in ATTRIBUTES.iter().map(|attribute| attribute.name) {
            ensure!(
                self.frames(name, "remark").len() == self.frames(name, "response").len(),
                "{name}.remark and {name}.response go in pairs; give both, with as many frames each"
            );
        }
        let people = self.lists.iter().filter(|(name, _)| name.starts_with("people."));
        check_distinct(people.flat_map(|(_, entries)| entries))?;
        Ok(self)
    }

    pub fn frames(&self, table: &str, key: &str) -> &[Template] {
        &self.frames[table][key]
    }

    /// One of the frames under a key, filled in.
    pub fn say(
        &self,
        rng: &mut SeededRng,
        (table, key): (&str, &str),
        subject: Option<&Subject>,
        slots: &[(&str, &str)],
    ) -> String {
        let frames = self.frames(table, key);
        frames[rng.below(frames.len())].fill(rng, subject, slots)
    }

    pub fn values(&self, key: &str) -> &[String] {
        &self.lists[&format!("values.{key}")]
    }

    pub fn people(&self, key: &str) -> &[String] {
        &self.lists[&format!("people.{key}")]
    }
}

/// The name under which an entry of a list is spoken of.
pub fn spoken(entry: &str) -> &str {
    entry.split('/').next().unwrap_or(entry)
}

/// Each list's name, its fewest entries, and the parts of an entry where their number is fixed.
fn lists() -> impl Iterator<Item = (String, usize, Option<usize>)> {
    let listed = ATTRIBUTES.iter().filter(|it| it.is_listed()).map(|it| it.name);
    let values = listed.chain([ERRANDS]).map(|key| (format!("values.{key}"), MIN_VALUES, None));
    let people = [("women", 3), ("men", 3), ("other_women", 1), ("other_men", 1)];
    values.chain(people.map(|(key, parts)| (format!("people.{key}"), MIN_NAMES, Some(parts))))
}

fn check_list(entries: &[String], least: usize, parts: Option<usize>) -> Result<()> {
    ensure!(entries.len() >= least, "it has {} entries; give at least {least}", entries.len());
    for entry in entries {
        let is_named = entry.split('/').all(|name| name.contains(char::is_alphanumeric));
        ensure!(is_named, "{entry:?} has a name with no letter or digit; fill it in");
        if let Some(parts) = parts.filter(|&parts| entry.split('/').count() != parts) {
            let form = if parts == 1 { "one name" } else { "name/nickname/look-alike" };
            bail!("{entry:?} is not {form}; write it so");
        }
    }
    check_distinct(entries)
}

fn check_distinct<'a>(entries: impl IntoIterator<Item = &'a String>) -> Result<()> {
    let mut seen = HashSet::new();
    for name in entries.into_iter().flat_map(|entry| entry.split('/')) {
        ensure!(seen.insert(name.to_lowercase()), "the name {name:?} is there twice; change one");
    }
    Ok(())
}

fn parsed(text: &str, check: impl Fn(&Template) -> Result<()>) -> Result<Template> {
    let checked = Template::parse(text).and_then(|it| check(&it).map(|()| it));
    checked.with_context(|| format!("{text:?}"))
}

impl Topic {
    fn new(TopicEntry { mut cases, exchanges }: TopicEntry) -> Result<Self> {
        ensure!(!exchanges.is_empty(), "it has no exchanges; add some");
        cases.resize_with(cases.len().max(1), BTreeMap::new);
        let turn = |text: &String| {
            ensure!(!text.trim().is_empty(), "it has an empty turn; fill it in");
            parsed(text, |turn| {
                let is_lacking = |slot: &&str| cases.iter().any(|case| !case.contains_key(*slot));
                match turn.slots(false).into_iter().find(is_lacking) {
                    Some(slot) => bail!("not every case has `{slot}`; add it"),
                    None => Ok(()),
                }
            })
        };
        let slot = |(name, text): (&String, &String)| {
            Ok((name.clone(), parsed(text, |it| keys::check_slots(it, ""))?))
        };
        let exchanges = exchanges.iter().map(|[said, reply]| Ok([turn(said)?, turn(reply)?]));
        Ok(Self {
            exchanges: exchanges.collect::<Result<_>>()?,
            cases: cases
                .iter()
                .map(|case| case.iter().map(slot).collect())
                .collect::<Result<_>>()?,
        })
    }
}
