//! llama.cpp's server and a very small model, for the tests that need a real endpoint.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::{Environment, conda_forge, first_on_path, install_once, python};
use crate::process::Run;
use crate::repository;

const CONVERTER: &str = "host/xtask/src/tools/small_model.py";
const CONVERTER_NEEDS: [&str; 4] = ["gguf==0.19.0", "huggingface_hub", "numpy", "safetensors"];
const MODEL: &str = "model.gguf";

pub fn provide() -> Result<Environment> {
    let recipe = format!("SmolLM2-135M-Instruct by {}", CONVERTER_NEEDS[0]);
    let model = install_once("small-model", &recipe, convert)?.join(MODEL);
    Ok(vec![("LONGARC_LLAMA_SERVER", server()?.into()), ("LONGARC_SMALL_MODEL", model.into())])
}

fn server() -> Result<PathBuf> {
    if let Some(server) = first_on_path(["llama-server"]) {
        return Ok(server);
    }
    let programs = conda_forge::install("llama", &["llama.cpp=*=cpu*"])
        .context("the tests need llama-server; install llama.cpp and put it on PATH")?;
    Ok(programs.join("llama-server"))
}

fn convert(folder: &Path) -> Result<()> {
    let programs = python::create_environment(&folder.join("converter"), &CONVERTER_NEEDS)?;
    let python = programs.join("python");
    Command::new(python).arg(repository().join(CONVERTER)).arg(folder.join(MODEL)).run()
}
