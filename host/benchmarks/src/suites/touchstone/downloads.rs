use crate::download::{Contents, Download};

pub(super) const DOWNLOADS: &[Download] = &[Download {
    name: "touchstone",
    path: "touchstone",
    licence: "MIT",
    authors: "the Sivon Team and Qi Shengdong",
    url: "https://raw.githubusercontent.com/qishengdong/touchstone-longmemeval/\
              b8d98472c7b73f5951342c482a3306c451826f9c",
    pins: include_str!("pins.txt"),
    contents: Contents::Pinned,
}];
