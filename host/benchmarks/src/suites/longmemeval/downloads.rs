use crate::download::{Contents, Download};

macro_rules! variant {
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
            pins: include_str!("pins.txt"),
            contents: Contents::Pinned,
        }
    };
}

pub(super) const DOWNLOADS: &[Download] = &[
    variant!("longmemeval-oracle", "longmemeval_oracle.json"),
    variant!("longmemeval-s", "longmemeval_s_cleaned.json"),
    variant!("longmemeval-m", "longmemeval_m_cleaned.json"),
];
