//! The SDK that goes into a component. It is always this release's, never the project's copy, so
//! it always fits the componentize-py that this release asks for.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use crate::tool;

macro_rules! embed {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../../../guest-adapters/sdk/python/", $name)))),*]
    };
}

const PUBLIC: &[(&str, &str)] = embed![
    "longarc/__init__.py",
    "longarc/adapters/__init__.py",
    "longarc/adapters/base.py",
    "longarc/llm.py",
    "longarc/models.py",
    "longarc/profiling.py",
    "longarc/testing.py",
];

const GUEST: &[(&str, &str)] = embed![
    "_longarc_guest/__init__.py",
    "_longarc_guest/bytecode.py",
    "_longarc_guest/collector.py",
    "_longarc_guest/environment.py",
    "_longarc_guest/event_loop.py",
    "_longarc_guest/exports.py",
    "_longarc_guest/failure.py",
    "_longarc_guest/file_tree.py",
    "_longarc_guest/files.py",
    "_longarc_guest/host_models.py",
    "_longarc_guest/http_clients.py",
    "_longarc_guest/inbound.py",
    "_longarc_guest/libraries.py",
    "_longarc_guest/main.py",
    "_longarc_guest/open_files.py",
    "_longarc_guest/options.py",
    "_longarc_guest/outbound.py",
    "_longarc_guest/packing.py",
    "_longarc_guest/packs.py",
    "_longarc_guest/patches.py",
    "_longarc_guest/placeholders.py",
    "_longarc_guest/sqlite_files.py",
    "_longarc_guest/stand_ins/_bz2.py",
    "_longarc_guest/stand_ins/_ssl.py",
    "_longarc_guest/stand_ins/fcntl.py",
    "_longarc_guest/startup.py",
    "_longarc_guest/threads.py",
    "_longarc_guest/values.py",
];

const NATIVE: &[(&str, &str)] = embed![
    "_longarc_native/__init__.py",
    "_longarc_native/channel.py",
    "_longarc_native/host_models.py",
    "_longarc_native/inbound.py",
    "_longarc_native/main.py",
];

pub(super) const MAIN_MODULE: &str = "_longarc_guest.main";
pub(super) const PACKING_MODULE: &str = "_longarc_guest.packing";
/// What that module writes into the stage.
pub(super) const PACK: &str = "files.pack";

/// componentize-py links the files whose names end like this one.
const HASH_SEED: &str = "hash_seed.cpython-314-wasm32-wasi.so";

/// What startup.py is told.
#[derive(Serialize)]
pub(super) struct Settings<'a> {
    /// The class, as `module:Class`.
    pub adapter: &'a str,
    pub placeholders: &'a [(String, String)],
}

pub(super) fn stage(stage: &Path, settings: &Settings) -> Result<()> {
    for (name, source) in PUBLIC {
        tool::write(&stage.join("packages").join(name), source)?;
    }
    tool::write(&stage.join("settings.json"), serde_json::to_vec(settings)?)?;
    stage_guest(stage)
}

/// Writes the part that adapters do not import.
pub(super) fn stage_guest(stage: &Path) -> Result<()> {
    for (name, source) in GUEST {
        tool::write(&stage.join(name), source)?;
    }
    tool::write(&stage.join(HASH_SEED), wat::parse_str(include_str!("hash_seed.wat"))?)
}

/// A folder with all of the SDK, for a native Python's path.
pub(super) fn installed() -> Result<PathBuf> {
    let files = [PUBLIC, GUEST, NATIVE].concat();
    let sources: String = files.iter().map(|(_, source)| *source).collect();
    tool::install_once("python-sdk", &sources, |folder| {
        files.iter().try_for_each(|(name, source)| tool::write(&folder.join(name), source))
    })
}

pub(super) fn packing_sources() -> String {
    let is_used = |name: &str| name.ends_with("/packing.py") || name.ends_with("/bytecode.py");
    GUEST.iter().filter(|(name, _)| is_used(name)).map(|(_, source)| *source).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_module_of_the_sdk_is_embedded() {
        let sdk = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../guest-adapters/sdk/python");
        for (package, embedded) in
            [("longarc", PUBLIC), ("_longarc_guest", GUEST), ("_longarc_native", NATIVE)]
        {
            let mut found = crate::sources::list(&sdk.join(package)).unwrap();
            found.retain(|path| path.extension().is_some_and(|ending| ending == "py"));
            assert_eq!(found, embedded.iter().map(|(name, _)| sdk.join(name)).collect::<Vec<_>>());
        }
    }
}
