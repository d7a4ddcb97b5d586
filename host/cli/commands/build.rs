use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use longarc_toolchain::{Project, write_atomically};

use crate::commands::Exit;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// The project's folder
    #[arg(default_value = ".")]
    dir: PathBuf,

    /// Where to write the component [default: DIR/adapter.wasm]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Take the WASI builds of Python packages, such as NumPy, from here instead of compiling them
    #[arg(long, value_name = "DIR")]
    wheels: Option<PathBuf>,
}

impl Args {
    pub fn execute(self) -> Result<Exit> {
        let mut project = Project::open(&self.dir)?;
        if let Some(wheels) = &self.wheels {
            project.take_wheels_from(wheels)?;
        }
        let output = self.output.unwrap_or_else(|| self.dir.join("adapter.wasm"));
        let shown = output.display().to_string();
        ensure!(!output.is_dir(), "{shown} is a folder; give -o the name of a file");
        ensure!(
            !holds_something_else(&output),
            "{shown} exists and is not WebAssembly; remove it, or give -o another name"
        );
        let component = project.build()?;
        write_atomically(&output, &component)?;
        let size = indicatif::HumanBytes(component.len() as u64);
        terminal::print(format_args!("built {} ({size})", terminal::printable(&shown)))?;
        Ok(Exit::Success)
    }
}

/// Keeps a slip such as `-o adapter.py` from destroying the source.
fn holds_something_else(path: &Path) -> bool {
    let mut start = Vec::new();
    path.is_file()
        && File::open(path).and_then(|file| file.take(4).read_to_end(&mut start)).is_ok()
        && !b"\0asm".starts_with(&start)
}
