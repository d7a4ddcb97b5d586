//! A pack holds the files of the standard library or of the dependencies, compressed and with their
//! bytecode. Making one is slow, so packs are kept between builds. The SDK's packing.py has the format.

use std::ops::Range;
use std::path::Path;

use anyhow::{Result, bail};
use wasm_encoder::{DataSection, Encode, Module, RawSection};
use wasmparser::{DataKind, ExportSectionReader, Parser, Payload};

use super::componentizer::Componentizer;
use super::sdk;
use crate::tool;

const READER: &str = "_longarc_packs.cpython-314-wasm32-wasi.so";
const STAGED: &str = "packs";

/// Packs the packages in `scratch`/stage/packages, or the standard library if there are none.
pub(super) fn make(componentizer: &Componentizer, scratch: &Path) -> Result<Vec<u8>> {
    let stage = scratch.join("stage");
    sdk::stage_guest(&stage)?;
    componentizer.pack(&stage, scratch)
}

/// Of what makes a pack.
pub(super) fn maker(componentizer: &Componentizer) -> String {
    format!("{}\n{}", componentizer.version, sdk::packing_sources())
}

pub(super) fn of_standard_library(componentizer: &Componentizer) -> Result<Vec<u8>> {
    let folder = tool::install_once("python-bytecode", &maker(componentizer), |folder| {
        tool::write(&folder.join(sdk::PACK), make(componentizer, tempfile::tempdir()?.path())?)
    })?;
    tool::read(&folder.join(sdk::PACK))
}

/// Writes `packs` one after another, with a zero at the end, and the module that will read them.
pub(super) fn stage(stage: &Path, packs: &[Vec<u8>]) -> Result<()> {
    tool::write(&stage.join(STAGED), [packs.concat(), vec![0; 4]].concat())?;
    tool::write(&stage.join(READER), reader("", "unreachable")?)
}

/// Gives the reader in `component` its packs. componentize-py would have dropped them, so until
/// now the guest has read the staged file.
pub(super) fn embed(component: &[u8], stage: &Path) -> Result<Vec<u8>> {
    let copy = "(memory.init $packs (local.get 0) (local.get 1) (local.get 2))";
    let filled = fill(&reader(r#"(data $packs "")"#, copy)?, &tool::read(&stage.join(STAGED))?)?;
    let old = find_reader(component)?;
    let mut old_length = Vec::new();
    old.len().encode(&mut old_length);

    let mut result = component[..old.start - old_length.len()].to_vec();
    filled.as_slice().encode(&mut result);
    result.extend(&component[old.end..]);
    Ok(result)
}

fn reader(segment: &str, copy: &str) -> Result<Vec<u8>> {
    let text = include_str!("packs.wat").replace("(;SEGMENT;)", segment).replace("(;COPY;)", copy);
    Ok(wat::parse_str(text)?)
}

/// `module` with `content` in its passive segment.
fn fill(module: &[u8], content: &[u8]) -> Result<Vec<u8>> {
    let mut filled = Module::new();
    for payload in Parser::new(0).parse_all(module) {
        let payload = payload?;
        if let Payload::DataSection(segments) = payload {
            let mut section = DataSection::new();
            for segment in segments {
                let segment = segment?;
                match segment.kind {
                    DataKind::Passive => section.passive(content.iter().copied()),
                    // The saved memory already has it.
                    DataKind::Active { .. } => section.passive([]),
                };
            }
            filled.section(&section);
        } else if let Some((id, range)) = payload.as_section() {
            filled.section(&RawSection { id, data: &module[range] });
        }
    }
    Ok(filled.finish())
}

fn find_reader(component: &[u8]) -> Result<Range<usize>> {
    let is_reader = |exports: &ExportSectionReader| {
        exports.clone().into_iter().flatten().any(|one| one.name == "PyInit__longarc_packs")
    };
    let mut module = 0..0;
    for payload in Parser::new(0).parse_all(component) {
        match payload? {
            Payload::ModuleSection { unchecked_range, .. } => module = unchecked_range,
            Payload::ExportSection(exports) if is_reader(&exports) => return Ok(module),
            _ => {}
        }
    }
    bail!("componentize-py left out the SDK's module `_longarc_packs`; install its version 0.25.1")
}
