//! Where a leaderboard keeps its files.
//!
//! A file is complete and on disk before the store refers to it, so a crash can leave files that
//! nothing refers to, but never the reverse.

use std::collections::HashSet;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use longarc_benchmarks::longarc2::Tier;
use tempfile::TempDir;

pub(crate) const DATABASE: &str = "leaderboard.sqlite";
const LOCK: &str = "server.lock";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Split {
    Public,
    Hidden,
}

impl Split {
    pub const BOTH: [Self; 2] = [Self::Public, Self::Hidden];

    pub fn name(self) -> &'static str {
        match self {
            Self::Public => "public",
            Self::Hidden => "hidden",
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Folder(pub PathBuf);

impl Folder {
    pub fn existing(path: &Path) -> Result<Self> {
        ensure!(
            path.join(DATABASE).exists(),
            "{} holds no leaderboard; give its folder with --dir, or start one with `longarc-host \
             serve`",
            path.display()
        );
        Ok(Self(path.to_owned()))
    }

    /// Makes what is missing, for its owner's eyes alone, as the folder holds the secret seed.
    pub fn create(path: &Path) -> Result<Self> {
        let folder = Self(path.to_owned());
        let create = || {
            let mut builder = fs::DirBuilder::new();
            let mut options = File::options();
            #[cfg(unix)]
            {
                std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
                std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
            }
            for part in [folder.components(), folder.seasons(), folder.uploads()] {
                builder.recursive(true).create(part)?;
            }
            // Closing a file drops this process's SQLite locks on it, so never open a live one.
            match options.write(true).create_new(true).open(folder.database()) {
                Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
                _ => Ok(()),
            }
        };
        create().with_context(|| format!("cannot write in {}", path.display()))?;
        Ok(folder)
    }

    /// Keeps other servers out for as long as the file stays open.
    pub fn lock(&self) -> Result<File> {
        let shown = self.0.display();
        let file = File::create(self.0.join(LOCK));
        let file = file.with_context(|| format!("cannot write in {shown}"))?;
        match file.try_lock() {
            Ok(()) => Ok(file),
            Err(TryLockError::WouldBlock) => {
                bail!("another server is using {shown}; stop it, or choose another --dir")
            }
            Err(TryLockError::Error(error)) => {
                bail!("cannot lock {shown} ({error}); choose a --dir on a local file system")
            }
        }
    }

    pub fn database(&self) -> PathBuf {
        self.0.join(DATABASE)
    }

    pub fn uploads(&self) -> PathBuf {
        self.0.join("uploads")
    }

    fn components(&self) -> PathBuf {
        self.0.join("components")
    }

    pub fn component(&self, hash: &str) -> PathBuf {
        self.components().join(format!("{hash}.wasm"))
    }

    fn seasons(&self) -> PathBuf {
        self.0.join("seasons")
    }

    pub fn hidden_data(&self, season: u32, tier: Option<Tier>) -> PathBuf {
        self.seasons().join(season.to_string()).join(hidden_file(tier))
    }

    pub fn entry(&self, season: u32, id: u32) -> PathBuf {
        self.seasons().join(season.to_string()).join("entries").join(id.to_string())
    }

    pub fn run(&self, season: u32, id: u32, split: Split) -> PathBuf {
        self.entry(season, id).join(split.name())
    }

    /// Removes every upload, component and entry's folder but those in `kept`.
    pub fn sweep(&self, kept: &HashSet<PathBuf>) {
        let entries =
            children(&self.seasons()).flat_map(|season| children(&season.join("entries")));
        let all = entries.chain(children(&self.components())).chain(children(&self.uploads()));
        for path in all.filter(|path| !kept.contains(path)) {
            // What stays costs only space, and is tried again at the next start.
            let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
        }
    }

    /// Makes a file, or a folder's files, and the way to them survive a power cut.
    pub fn sync(&self, path: &Path) -> io::Result<()> {
        let above = path.ancestors().take_while(|above| above.starts_with(&self.0));
        for path in children(path).chain(above.map(Path::to_owned)) {
            if cfg!(unix) || path.is_file() {
                File::open(path)?.sync_all()?;
            }
        }
        Ok(())
    }
}

/// `tier` is None for LongArc itself.
pub(crate) fn hidden_file(tier: Option<Tier>) -> String {
    tier.map_or("hidden.jsonl".into(), |tier| format!("longarc-2/{tier}.jsonl"))
}

pub(crate) fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|child| child.path())
}

/// Has `fill` make a folder, which appears at `out` whole or not at all.
pub(crate) fn write_new<T>(out: &Path, fill: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
    let shown = out.display();
    ensure!(
        !out.is_file() && children(out).next().is_none(),
        "{shown} is in use; choose a new or empty folder for --out"
    );
    let parent = out.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let staging =
        fs::create_dir_all(parent).and_then(|()| TempDir::with_prefix_in(".longarc-", parent));
    let staging = staging.with_context(|| format!("cannot write in {}", parent.display()))?;
    let draft = staging.path().join("draft");
    let filled = fill(&draft).with_context(|| format!("cannot write {shown}"))?;
    fs::rename(draft, out).with_context(|| format!("cannot write {shown}"))?;
    Ok(filled)
}

pub(crate) fn copy(from: &Path, to: &Path) -> Result<()> {
    let copied = to.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::copy(from, to));
    copied.map(drop).with_context(|| format!("cannot copy {}", from.display()))
}
