use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use longarc_sandbox::ComponentFile;
use longarc_scoring::Score;

use crate::{AdapterKind, AdapterRecord, PredictionLine};

macro_rules! baselines {
    ($($name:literal),+) => {
        [$(($name, include_bytes!(concat!("../../../guest-adapters/baselines/built/", $name, ".wasm")))),+]
    };
}

/// The built-in components, by name.
pub const BASELINES: [(&str, &[u8]); 6] =
    baselines!("sqlite", "bm25", "recency", "lww", "full-context", "rag");

const ORACLE: &str = "oracle";

/// Whatever answers a run's queries.
pub enum Adapter {
    Component {
        name: String,
        file: ComponentFile,
        path: Option<PathBuf>,
    },
    /// Not an adapter: the host hands the scorer its own gold, to check it.
    Oracle,
    Elsewhere(Elsewhere),
}

/// Predictions that a system made outside the sandbox.
pub struct Elsewhere {
    pub name: String,
    /// By query id, citing the dataset's own event ids. A query that is not here counts as wrong.
    pub predictions: HashMap<String, PredictionLine>,
    /// Has the last word on each score, as when the file brought its own verdicts.
    pub amend: Box<dyn Fn(&mut Score) + Send + Sync>,
}

impl Adapter {
    /// A built-in adapter's name, or else the path of a component.
    pub fn find(name_or_path: &Path) -> Result<Self> {
        if name_or_path == Path::new(ORACLE) {
            return Ok(Self::Oracle);
        }
        if let Some(&(name, bytes)) = BASELINES.iter().find(|b| name_or_path == Path::new(b.0)) {
            let file = ComponentFile::from_bytes(bytes)?;
            return Ok(Self::Component { name: name.to_owned(), file, path: None });
        }
        if !name_or_path.exists() {
            let names = BASELINES.map(|(name, _)| name).join(", ");
            bail!(
                "there is no file {}; give a .wasm component or a built-in adapter: {names}, {ORACLE}",
                name_or_path.display()
            );
        }
        Self::read(name_or_path)
    }

    pub fn read(path: &Path) -> Result<Self> {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self::Component { name, file: ComponentFile::read(path)?, path: Some(path.to_owned()) })
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Component { name, .. } | Self::Elsewhere(Elsewhere { name, .. }) => name,
            Self::Oracle => ORACLE,
        }
    }

    pub fn component(&self) -> Option<&ComponentFile> {
        match self {
            Self::Component { file, .. } => Some(file),
            _ => None,
        }
    }

    pub(crate) fn record(&self) -> AdapterRecord {
        let kind = match self {
            Self::Component { .. } => AdapterKind::Component,
            Self::Oracle => AdapterKind::Oracle,
            Self::Elsewhere(_) => AdapterKind::Elsewhere,
        };
        let hash = self.component().map(ComponentFile::hash);
        AdapterRecord { name: self.name().to_owned(), hash, kind }
    }
}
