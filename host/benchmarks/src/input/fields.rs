//! Types for the fields of records.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{
    DeserializeOwned, Error, IgnoredAny, IntoDeserializer, MapAccess, Unexpected, Visitor,
};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

/// A string, or a number exactly as it is written: `2.50` stays `2.50`.
///
/// Serde buffers the content of flattened and untagged types, so it cannot be used inside those.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Text(pub String);

impl Text {
    /// Its value if it is a whole number, be it saved as `3`, `"3"` or `3.0`.
    pub fn whole_number<T: std::str::FromStr>(&self) -> Option<T> {
        let text = self.0.trim();
        text.strip_suffix(".0").unwrap_or(text).parse().ok()
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let raw = Box::<RawValue>::deserialize(deserializer)?;
        let json = raw.get();
        let found = match json.as_bytes().first() {
            Some(b'"') => {
                return serde_json::from_str(json).map(Self).map_err(|_| {
                    Error::custom("this string has half of a \\u surrogate pair; remove that half")
                });
            }
            Some(b'-' | b'0'..=b'9') => return Ok(Self(json.to_owned())),
            Some(b'[') => "array",
            Some(b'{') => "object",
            _ => json,
        };
        Err(Error::invalid_type(Unexpected::Other(found), &"a string or a number"))
    }
}

/// One of an enum's lower-case names, in any case and with any blank space around it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Label<T>(pub T);

impl<'de, T: DeserializeOwned> Deserialize<'de> for Label<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?.trim().to_lowercase();
        T::deserialize(name.into_deserializer()).map(Self)
    }
}

/// An object whose keys are data. A plain map would keep the last of two equal keys in silence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entries<T>(pub BTreeMap<String, T>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Entries<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Object<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Object<T> {
            type Value = Entries<T>;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("an object")
            }

            fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Self::Value, M::Error> {
                let mut entries = BTreeMap::new();
                while let Some(key) = map.next_key::<String>()? {
                    match entries.entry(key) {
                        Entry::Vacant(entry) => entry.insert(map.next_value()?),
                        Entry::Occupied(entry) => {
                            return Err(Error::custom(format!(
                                "duplicate field `{}`",
                                entry.key()
                            )));
                        }
                    };
                }
                Ok(Entries(entries))
            }
        }

        deserializer.deserialize_map(Object(PhantomData))
    }
}

pub(super) struct Keys(pub Vec<String>);

impl<'de> Deserialize<'de> for Keys {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Object;

        impl<'de> Visitor<'de> for Object {
            type Value = Keys;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("an object")
            }

            fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Keys, M::Error> {
                let mut keys = Vec::new();
                while let Some((key, IgnoredAny)) = map.next_entry()? {
                    keys.push(key);
                }
                Ok(Keys(keys))
            }
        }

        deserializer.deserialize_map(Object)
    }
}
