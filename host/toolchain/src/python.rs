use anyhow::{Result, bail};

use crate::language::{Built, Folders, Language};

pub(crate) const LANGUAGE: Language = Language {
    name: "python",
    test_command: "python3 -m unittest",
    main_file: "adapter.py",
    markers: &["pyproject.toml"],
    build,
};

fn build(_folders: &Folders) -> Result<Built> {
    bail!("Python projects cannot be built yet")
}
