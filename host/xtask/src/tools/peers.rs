//! The harnesses that the benchmark compares with.

use anyhow::Result;

use super::{Environment, python};

const PACKAGES: [&str; 5] = [
    "inspect-ai==0.3.298",
    "rank-bm25==0.2.2",
    "onnxruntime==1.32.0",
    "tokenizers==1.0.1",
    "huggingface-hub==2.8.0",
];

pub fn provide() -> Result<Environment> {
    let programs = python::environment("peers", &PACKAGES)?;
    Ok(vec![("LONGARC_PEERS_PYTHON", programs.join("python").into())])
}
