use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use longarc_runtime::Import;
use wasmparser::{ComponentTypeRef, Parser, Payload, TypeBounds};

use crate::imports::{WIT_PACKAGE, describe_import, is_on_track};

pub const MAX_COMPONENT_BYTES: u64 = 256 << 20;

/// A WebAssembly component, read but not yet compiled.
#[derive(Debug)]
pub struct ComponentFile {
    bytes: Cow<'static, [u8]>,
    hash: blake3::Hash,
    imports: Vec<Import>,
    exports: Vec<String>,
}

impl ComponentFile {
    pub fn read(path: &Path) -> Result<Self> {
        let read = || {
            let file = File::open(path)?;
            let too_large = || {
                format!(
                    "it is over the limit of {} MiB for a component; build without debug \
                     information or bundle less data",
                    MAX_COMPONENT_BYTES >> 20
                )
            };
            ensure!(file.metadata()?.len() <= MAX_COMPONENT_BYTES, too_large());
            let mut bytes = Vec::new();
            file.take(MAX_COMPONENT_BYTES + 1).read_to_end(&mut bytes)?;
            ensure!(bytes.len() as u64 <= MAX_COMPONENT_BYTES, too_large());
            Self::from_bytes(bytes)
        };
        read().with_context(|| format!("cannot use {}", path.display()))
    }

    pub fn from_bytes(bytes: impl Into<Cow<'static, [u8]>>) -> Result<Self> {
        let bytes = bytes.into();
        check_header(&bytes)?;
        let (imports, exports) = outermost_names(&bytes).map_err(|error| {
            anyhow::anyhow!("it is damaged or cut short ({error}); build or copy it again")
        })?;
        Ok(Self { hash: blake3::hash(&bytes), bytes, imports, exports })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// BLAKE3, in hexadecimal.
    pub fn hash(&self) -> String {
        self.hash.to_string()
    }

    pub fn imports(&self) -> &[Import] {
        &self.imports
    }

    pub fn has_lifecycle(&self) -> bool {
        self.export_version("lifecycle").is_some_and(|version| is_on_track(version, "1."))
    }

    /// Refuses a component that is not an adapter for this host, or that wants more than it gives.
    pub fn check_world(&self) -> Result<()> {
        match self.export_version("memory") {
            Some(version) if is_on_track(version, "1.") => {}
            Some(version) => bail!(
                "the adapter was built for {WIT_PACKAGE}@{version}, and this host has version 1; \
                 rebuild it against this host's wit/adapter.wit, or upgrade longarc-host"
            ),
            None => bail!(
                "the component exports {} instead of {WIT_PACKAGE}/memory; build it for the \
                 `adapter` or `minimal` world of wit/adapter.wit",
                self.exports.first().map_or("nothing", String::as_str)
            ),
        }
        match self.imports.iter().find(|import| !import.allowed) {
            Some(Import { name, gets, .. }) => bail!("forbidden import {name}; {gets}"),
            None => Ok(()),
        }
    }

    fn export_version(&self, interface: &str) -> Option<&str> {
        let wanted = format!("{WIT_PACKAGE}/{interface}");
        self.exports.iter().find_map(|export| {
            let (name, version) = export.split_once('@').unwrap_or((export, "(no version)"));
            (name == wanted).then_some(version)
        })
    }
}

fn check_header(bytes: &[u8]) -> Result<()> {
    const BUILD: &str = "`longarc-host build DIR` makes one";
    if Parser::is_component(bytes) {
        Ok(())
    } else if bytes.is_empty() {
        bail!("it is empty, not a WebAssembly component; {BUILD}")
    } else if Parser::is_core_wasm(bytes) {
        bail!(
            "it is a core WebAssembly module, not a component; build for wasm32-wasip2, or wrap \
             it with `wasm-tools component new`"
        )
    } else if wasmtime::Engine::detect_precompiled(bytes).is_some() {
        bail!(
            "it is precompiled native code, which cannot be checked; give the .wasm component \
             that it was compiled from"
        )
    } else {
        bail!("it is not a WebAssembly component; {BUILD}")
    }
}

fn outermost_names(bytes: &[u8]) -> wasmparser::Result<(Vec<Import>, Vec<String>)> {
    let (mut imports, mut exports) = (Vec::new(), Vec::new());
    let mut depth = 0_usize;
    for payload in Parser::new(0).parse_all(bytes) {
        match payload? {
            Payload::Version { .. } => depth += 1,
            Payload::End(_) => depth -= 1,
            Payload::ComponentImportSection(section) if depth == 1 => {
                for import in section {
                    let import = import?;
                    // A world's `use` imports a second name for a type, which grants nothing.
                    if !matches!(import.ty, ComponentTypeRef::Type(TypeBounds::Eq(_))) {
                        imports.push(describe_import(import.name.name));
                    }
                }
            }
            Payload::ComponentExportSection(section) if depth == 1 => {
                for export in section {
                    exports.push(export?.name.name.to_owned());
                }
            }
            _ => {}
        }
    }
    Ok((imports, exports))
}
