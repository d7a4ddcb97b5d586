//! The libraries that the tests run in the sandbox, on a native Python of the component's version.

use std::process::Command;

use anyhow::Result;

use super::{Environment, conda_forge, install_once};
use crate::process::Run;

const PACKAGES: [&str; 7] = [
    "mem0ai==2.2.1",
    "numpy==2.5.5",
    "openai==3.76.1",
    "pydantic==2.14.4",
    "qdrant-client==1.21.0",
    "rank-bm25==0.2.2",
    "regex==2026.12.28",
];

pub fn provide() -> Result<Environment> {
    let python = conda_forge::install("cpython-3.14", &["python=3.14"])?.join("python3");
    let environment = install_once("native-libraries", &PACKAGES.join(" "), |folder| {
        Command::new(python).args(["-m", "venv"]).arg(folder).run()?;
        let install = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check"];
        Command::new(folder.join("bin/python")).args(install).args(PACKAGES).run()
    })?;
    Ok(vec![("LONGARC_NATIVE_PYTHON", environment.join("bin/python").into())])
}
