//! Where each benchmark lives, and which files it has.

use anyhow::{Context, Result};

/// A line for each file whose content is known: its SHA-256, its size and its path.
const PINS: &str = include_str!("pins.txt");

/// Something that can be downloaded: one file, or one folder of them.
#[derive(Clone, Copy, Debug)]
pub struct Download {
    pub name: &'static str,
    /// The file or folder that it becomes, below the output folder and below a mirror's URL.
    pub path: &'static str,
    pub licence: &'static str,
    pub authors: &'static str,
    /// The official URL of `path`, at a fixed revision.
    pub(super) url: &'static str,
    contents: Contents,
}

#[derive(Clone, Copy, Debug)]
enum Contents {
    /// The pinned files at or below `path`.
    Pinned,
    /// A BEAM tier with this many conversations, for which few hashes or none are known.
    BeamTier(u32),
}

pub(super) struct File {
    /// What follows the download's `path` and `url`: nothing, or a slash and more.
    pub suffix: String,
    pub pin: Option<Pin>,
    /// Not every BEAM conversation has a truncated chat.
    pub optional: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Pin {
    pub sha256: &'static str,
    pub bytes: u64,
}

const NON_COMMERCIAL: &str = "CC BY-NC 4.0 (credit the authors; no commercial use)";

macro_rules! longmemeval {
    ($name:literal, $file:literal) => {
        Download {
            name: $name,
            path: concat!("longmemeval/", $file),
            licence: "MIT",
            authors: "Di Wu, Hongwei Wang, Wenhao Yu, Yuwei Zhang, Kai-Wei Chang and Dong Yu",
            url: concat!(
                "https://huggingface.co/datasets/xiaowu0162/longmemeval-cleaned/resolve/",
                "98d7416c24c778c2fee6e6f3006e7a073259d48f/",
                $file
            ),
            contents: Contents::Pinned,
        }
    };
}

macro_rules! beam {
    ($name:literal, $tier:literal, $contents:expr) => {
        Download {
            name: $name,
            path: concat!("beam/chats/", $tier),
            licence: "none stated in the repository; the authors' Hugging Face release is \
                      reported to be CC BY-SA 4.0",
            authors: "Mohammad Tavakoli, Alireza Salemi, Carrie Ye, Mohamed Abdalla, Hamed Zamani \
                      and J Ross Mitchell",
            url: concat!(
                "https://raw.githubusercontent.com/mohammadtavakoli78/BEAM/",
                "b2a3ee8ba12d68f83143dda191097dc3e028ddd3/chats/",
                $tier
            ),
            contents: $contents,
        }
    };
}

pub const DOWNLOADS: &[Download] = &[
    Download {
        name: "locomo",
        path: "locomo/locomo10.json",
        licence: NON_COMMERCIAL,
        authors: "Adyasha Maharana, Dong-Ho Lee, Sergey Tulyakov, Mohit Bansal, Francesco \
                  Barbieri and Yuwei Fang",
        url: "https://raw.githubusercontent.com/snap-research/locomo/\
              3eb6f2c585f5e1699204e3c3bdf7adc5c28cb376/data/locomo10.json",
        contents: Contents::Pinned,
    },
    Download {
        name: "locomo-errata",
        path: "locomo/audit/errors.json",
        licence: NON_COMMERCIAL,
        authors: "dial481",
        url: "https://raw.githubusercontent.com/dial481/locomo-audit/\
              9493fb4b4af4256ed17a18e8fd0b3cfdeec29539/errors.json",
        contents: Contents::Pinned,
    },
    longmemeval!("longmemeval-oracle", "longmemeval_oracle.json"),
    longmemeval!("longmemeval-s", "longmemeval_s_cleaned.json"),
    longmemeval!("longmemeval-m", "longmemeval_m_cleaned.json"),
    beam!("beam-100k", "100K", Contents::Pinned),
    beam!("beam-500k", "500K", Contents::BeamTier(35)),
    beam!("beam-1m", "1M", Contents::BeamTier(35)),
    beam!("beam-10m", "10M", Contents::BeamTier(10)),
    Download {
        name: "touchstone",
        path: "touchstone",
        licence: "MIT",
        authors: "the Sivon Team and Qi Shengdong",
        url: "https://raw.githubusercontent.com/qishengdong/touchstone-longmemeval/\
              b8d98472c7b73f5951342c482a3306c451826f9c",
        contents: Contents::Pinned,
    },
];

impl Download {
    pub fn named(name: &str) -> Result<Self> {
        let found = DOWNLOADS.iter().find(|download| download.name.eq_ignore_ascii_case(name));
        found.copied().with_context(|| {
            let names: Vec<_> = DOWNLOADS.iter().map(|download| download.name).collect();
            format!("there is no dataset {name:?}; choose one of {}", names.join(", "))
        })
    }

    pub(super) fn files(&self) -> Vec<File> {
        let Contents::BeamTier(conversations) = self.contents else {
            let pinned = |(suffix, pin): (&str, Pin)| File {
                suffix: suffix.into(),
                pin: Some(pin),
                optional: false,
            };
            return self.pins().map(pinned).collect();
        };
        let names = [
            ("chat.json", false),
            ("chat_trunecated.json", true),
            ("probing_questions/probing_questions.json", false),
        ];
        let file = |number: u32, (name, optional): (&str, bool)| {
            let suffix = format!("/{number}/{name}");
            let pin = self.pins().find(|&(pinned, _)| pinned == suffix).map(|(_, pin)| pin);
            File { suffix, pin, optional }
        };
        (1..=conversations).flat_map(|number| names.map(|name| file(number, name))).collect()
    }

    fn pins(&self) -> impl Iterator<Item = (&'static str, Pin)> {
        PINS.lines().filter_map(|line| {
            let mut fields = line.split(' ');
            let pin = Pin { sha256: fields.next()?, bytes: fields.next()?.parse().ok()? };
            Some((fields.next()?.strip_prefix(self.path)?, pin))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pin_belongs_to_one_download() {
        let counts = |download: &Download| {
            let files = download.files();
            (files.len(), files.iter().filter(|file| file.pin.is_some()).count())
        };
        let counts: Vec<_> = DOWNLOADS.iter().map(counts).collect();
        assert_eq!(counts[..5], [(1, 1); 5]);
        assert_eq!(counts[5..], [(50, 50), (105, 2), (105, 0), (30, 0), (6, 6)]);
        assert_eq!(counts.iter().map(|count| count.1).sum::<usize>(), PINS.lines().count());
    }
}
