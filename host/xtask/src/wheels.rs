use std::path::PathBuf;

use anyhow::Result;

use crate::tools;

#[derive(clap::Args)]
pub struct Args {
    /// Where to write them
    folder: PathBuf,
}

pub fn run(args: &Args) -> Result<()> {
    let python = tools::python::programs()?.join("python");
    longarc_toolchain::write_wasi_wheels(&python, &args.folder)
}
