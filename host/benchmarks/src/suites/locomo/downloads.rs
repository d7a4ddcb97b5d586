use crate::download::{Contents, Download};

const NON_COMMERCIAL: &str = "CC BY-NC 4.0 (credit the authors; no commercial use)";

pub(super) const DOWNLOADS: &[Download] = &[
    Download {
        name: "locomo",
        path: "locomo/locomo10.json",
        licence: NON_COMMERCIAL,
        authors: "Adyasha Maharana, Dong-Ho Lee, Sergey Tulyakov, Mohit Bansal, Francesco \
                  Barbieri and Yuwei Fang",
        url: "https://raw.githubusercontent.com/snap-research/locomo/\
              3eb6f2c585f5e1699204e3c3bdf7adc5c28cb376/data/locomo10.json",
        pins: include_str!("pins.txt"),
        contents: Contents::Pinned,
    },
    Download {
        name: "locomo-errata",
        path: "locomo/audit/errors.json",
        licence: NON_COMMERCIAL,
        authors: "dial481",
        url: "https://raw.githubusercontent.com/dial481/locomo-audit/\
              9493fb4b4af4256ed17a18e8fd0b3cfdeec29539/errors.json",
        pins: include_str!("pins.txt"),
        contents: Contents::Pinned,
    },
];
