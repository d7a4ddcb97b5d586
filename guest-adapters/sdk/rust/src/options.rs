use std::fmt::Display;
use std::str::FromStr;

use crate::{Extras, Result};

/// The `--option NAME=VALUE` pairs of a run.
#[derive(Clone, Debug, Default)]
pub struct Options {
    untaken: Extras,
    known_names: Vec<String>,
}

impl Options {
    /// Parses and removes an option. If it was given twice, the last value counts.
    pub fn take<T: FromStr<Err: Display>>(&mut self, name: &str) -> Result<Option<T>> {
        self.known_names.push(name.to_owned());
        let Some((_, value)) = self.untaken.0.extract_if(.., |(key, _)| key == name).last() else {
            return Ok(None);
        };
        match value.parse() {
            Ok(parsed) => Ok(Some(parsed)),
            Err(error) => Err(format!("option `{name}` cannot be `{value}`: {error}").into()),
        }
    }

    /// Removes every option that is left.
    pub fn take_all(&mut self) -> Extras {
        std::mem::take(&mut self.untaken)
    }

    /// Fails if an option is left. The SDK calls this after `configure`.
    pub fn finish(self) -> Result<()> {
        let Some((name, _)) = self.untaken.iter().next() else { return Ok(()) };
        let known = match self.known_names.as_slice() {
            [] => "no options".to_owned(),
            names => format!("`{}`", names.join("`, `")),
        };
        Err(format!("unknown option `{name}`; this adapter takes {known}").into())
    }
}

impl<N: Into<String>, V: Into<String>> FromIterator<(N, V)> for Options {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(pairs: I) -> Self {
        Self { untaken: pairs.into_iter().collect(), known_names: Vec::new() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_value_counts() {
        let mut options = Options::from_iter([("depth", "1"), ("depth", "2")]);
        assert_eq!(options.take::<u8>("depth").unwrap(), Some(2));
        assert_eq!(options.take::<u8>("width").unwrap(), None);
        options.finish().unwrap();
    }

    #[test]
    fn a_bad_value_is_named() {
        let error = Options::from_iter([("depth", "deep")]).take::<u8>("depth").unwrap_err();
        assert!(error.to_string().starts_with("option `depth` cannot be `deep`: "), "{error}");
    }

    #[test]
    fn an_unknown_option_lists_the_known_ones() {
        let mut options = Options::from_iter([("dpeth", "1")]);
        let message = |options: &Options| options.clone().finish().unwrap_err().to_string();
        assert_eq!(message(&options), "unknown option `dpeth`; this adapter takes no options");
        options.take::<u8>("depth").unwrap();
        assert_eq!(message(&options), "unknown option `dpeth`; this adapter takes `depth`");
    }
}
