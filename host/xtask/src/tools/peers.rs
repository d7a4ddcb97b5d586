//! The harnesses that the benchmark compares with.

use anyhow::Result;

use super::{Environment, python};

const PACKAGES: [&str; 2] = ["inspect-ai==0.3.298", "rank-bm25==0.2.2"];

pub fn provide() -> Result<Environment> {
    let programs = python::environment("peers", &PACKAGES)?;
    Ok(vec![("LONGARC_PEERS_PYTHON", programs.join("python").into())])
}
