//! Quantities as people type and read them.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

/// A size such as `256MiB`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bytes(pub u64);

const BINARY_UNITS: [(&str, u64); 3] = [("GiB", 1 << 30), ("MiB", 1 << 20), ("KiB", 1 << 10)];

impl FromStr for Bytes {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
        let unit = match text[number.len()..].to_ascii_lowercase().as_str() {
            "" | "b" => Some(1),
            "k" | "kib" => Some(1 << 10),
            "m" | "mib" => Some(1 << 20),
            "g" | "gib" => Some(1 << 30),
            "kb" => Some(1_000),
            "mb" => Some(1_000_000),
            "gb" => Some(1_000_000_000),
            _ => None,
        };
        unit.and_then(|unit| scaled(number, unit)).map(Self).ok_or("write a size such as 256MiB")
    }
}

impl fmt::Display for Bytes {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match BINARY_UNITS.into_iter().find(|&(_, size)| self.0 >= size) {
            Some((unit, size)) if self.0.is_multiple_of(size) => {
                write!(formatter, "{}{unit}", self.0 / size)
            }
            Some((unit, size)) => write!(formatter, "{:.1}{unit}", self.0 as f64 / size as f64),
            None => write!(formatter, "{}B", self.0),
        }
    }
}

/// A whole number above zero, such as `3e9` or `3_000_000_000`.
pub fn count(text: &str) -> Result<u64, &'static str> {
    scaled(text, 1).ok_or("write a number above zero, such as 3e9")
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let millis = scaled(text.trim_end_matches('s'), 1_000);
    millis.map(Duration::from_millis).ok_or("write a number of seconds above zero, such as 300")
}

fn scaled(number: &str, unit: u64) -> Option<u64> {
    let amount = number.trim().replace('_', "").parse::<f64>().ok()? * unit as f64;
    // Wasmtime counts fuel in a signed integer, and no other quantity comes near this.
    (1.0..=1e18).contains(&amount).then_some(amount as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_take_the_usual_spellings() {
        for (text, bytes) in
            [("256MiB", 256 << 20), ("1.5g", 3 << 29), ("2 MB", 2_000_000), ("64", 64)]
        {
            assert_eq!(text.parse(), Ok(Bytes(bytes)));
        }
        for text in ["", "MiB", "-1", "0", "1TiB", "1,5G", "inf", "1e30"] {
            assert!(text.parse::<Bytes>().is_err(), "{text}");
        }
        assert_eq!([Bytes(1 << 30), Bytes(1536)].map(|size| size.to_string()), ["1GiB", "1.5KiB"]);
    }

    #[test]
    fn counts_take_exponents_and_underscores() {
        assert_eq!([count("3e9"), count("3_000_000_000")], [Ok(3_000_000_000); 2]);
        assert!(count("NaN").is_err());
        assert_eq!(seconds("0.5s"), Ok(Duration::from_millis(500)));
    }
}
