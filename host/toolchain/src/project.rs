use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use crate::language::Folders;
use crate::receipt::Receipt;
use crate::{Language, NativeCommand, python, toml_file, tool};

const MANIFEST: &str = "longarc.toml";
/// The newest layout of a project, and of its SDK, that this release can build.
const FORMAT: u32 = 1;
const STATE_FOLDER: &str = ".longarc";

#[derive(Deserialize)]
struct Manifest {
    format: u32,
    language: Option<String>,
}

/// A folder with an adapter's source.
pub struct Project {
    folder: PathBuf,
    wheels: Option<PathBuf>,
    pub language: &'static Language,
}

impl Project {
    pub fn open(folder: &Path) -> Result<Self> {
        ensure!(
            folder.is_dir(),
            "{} is not a folder; give an adapter project, such as `longarc-host new` makes",
            folder.display()
        );
        let language = match declared_language(&folder.join(MANIFEST))? {
            Some(language) => language,
            None => detect_language(folder)?,
        };
        Ok(Self { folder: folder.canonicalize()?, wheels: None, language })
    }

    /// Has builds take the WASI wheels in `folder` instead of compiling them.
    pub fn take_wheels_from(&mut self, folder: &Path) -> Result<()> {
        ensure!(
            folder.is_dir(),
            "{} is not a folder; give --wheels the folder that holds the .whl files",
            folder.display()
        );
        self.wheels = Some(folder.canonicalize()?);
        Ok(())
    }

    /// The folder's own name, even when it was given as `.`.
    pub fn name(&self) -> String {
        self.folder.file_name().unwrap_or("adapter".as_ref()).to_string_lossy().into_owned()
    }

    /// Where the latest component is kept.
    pub fn component_path(&self) -> PathBuf {
        self.state("adapter.wasm")
    }

    /// What runs the project as an ordinary process, with no build.
    pub fn native_command(&self) -> Result<NativeCommand> {
        ensure!(
            self.language.name == python::LANGUAGE.name,
            "--native runs Python projects, and this one is in {}; build it, or use --command",
            self.language.name
        );
        NativeCommand::of(&self.folder)
    }

    /// Builds the component, and returns it.
    pub fn build(&self) -> Result<Vec<u8>> {
        let _lock = tool::lock(&self.state("lock"))?;
        self.build_from(Receipt::begin(&self.folder)?)
    }

    /// Returns the latest component, unless a file's content has changed since it was built. Then
    /// it calls `announce` and builds.
    pub fn build_if_changed(&self, announce: impl FnOnce()) -> Result<Vec<u8>> {
        let _lock = tool::lock(&self.state("lock"))?;
        let receipt = Receipt::begin(&self.folder)?;
        if receipt.matches(&self.folder, &self.state("receipt.json")) {
            return tool::read(&self.component_path());
        }
        announce();
        self.build_from(receipt)
    }

    fn build_from(&self, receipt: Receipt) -> Result<Vec<u8>> {
        tool::write(&self.state(".gitignore"), "*\n")?;
        let work = self.state(self.language.name);
        fs::create_dir_all(&work).with_context(|| format!("cannot create {}", work.display()))?;
        let folders =
            Folders { project: &self.folder, work: &work, wheels: self.wheels.as_deref() };
        let mut built = (self.language.build)(&folders)?;
        write_atomically(&self.component_path(), &built.component)?;
        built.other_inputs.push(self.component_path());
        receipt.finish(&self.folder, built.other_inputs, &self.state("receipt.json"))?;
        Ok(built.component)
    }

    fn state(&self, name: &str) -> PathBuf {
        self.folder.join(STATE_FOLDER).join(name)
    }
}

fn declared_language(path: &Path) -> Result<Option<&'static Language>> {
    if !path.exists() {
        return Ok(None);
    }
    let shown = path.display();
    let manifest: Manifest = toml_file::parse(&shown, &tool::read(path)?)?;
    ensure!(
        manifest.format <= FORMAT,
        "{shown} has format {}, and this release builds formats up to {FORMAT}; upgrade longarc-host",
        manifest.format
    );
    let known = |name: String| {
        Language::named(&name).with_context(|| {
            format!("{shown} names the language `{name}`; use one of {}", Language::names())
        })
    };
    manifest.language.map(known).transpose()
}

fn detect_language(folder: &Path) -> Result<&'static Language> {
    let mut found = Language::ALL
        .iter()
        .filter(|language| language.markers.iter().any(|marker| folder.join(marker).is_file()));
    match (found.next(), found.next()) {
        (Some(language), None) => Ok(language),
        (Some(one), Some(other)) => bail!(
            "{} could be in {} or {}; give it a {MANIFEST} with the lines `format = {FORMAT}` and \
             `language = \"{1}\"`",
            folder.display(),
            one.name,
            other.name
        ),
        (None, _) => {
            let markers: Vec<_> =
                Language::ALL.iter().flat_map(|one| one.markers).copied().collect();
            bail!(
                "{} is not an adapter project: it has none of {MANIFEST}, {}; start one with \
                 `longarc-host new`",
                folder.display(),
                markers.join(", ")
            )
        }
    }
}

/// Replaces a file in one step, so that nobody sees half of it and a failure keeps the old one.
pub fn write_atomically(path: &Path, content: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        // Renaming over a link, or a device such as /dev/null, would replace it.
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        if path.exists() && !path.is_file() {
            return fs::write(path, content);
        }
        let folder = path.parent().ok_or(io::ErrorKind::InvalidFilename)?;
        fs::create_dir_all(folder)?;
        // With a new file's usual permissions, not a temporary file's private ones.
        let mut file =
            tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
        file.write_all(content)?;
        file.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
