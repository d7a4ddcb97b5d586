use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use longarc_benchmarks::{BuiltinSuite, Dataset};
use longarc_runtime::AdapterKind;
use memchr::memmem;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::{
    CHECKSUM_BYTES, DATA, FORMAT, MANIFEST, MAX_BUNDLE_BYTES, Manifest, Part, RUN_FILES,
    RUN_FOLDER, checksum,
};
use crate::folder::{COMPONENT, RECORD, RECORDING};
use crate::journal::json_line;
use crate::merge::check_intact;
use crate::plan::Plan;
use crate::{RunFolder, RunRecord, Selection};

const NO_LICENCE: &str = "none stated";

/// What goes into a bundle beside the run.
pub struct Contents<'a> {
    /// None to leave it out.
    pub component: Option<&'a Path>,
    /// None for built-in data, or to leave the data out.
    pub data: Option<&'a Dataset>,
    /// The terms of what is the author's own: the component, and any data of theirs.
    pub licence: Option<&'a str>,
    /// Texts that must not be in it, each after the words with which to name it.
    pub secrets: &'a [(String, String)],
}

/// Writes the bundle whole or not at all.
pub fn write(run: &RunFolder, contents: &Contents, path: &Path) -> Result<Manifest> {
    let inputs = &run.record.inputs;
    ensure!(
        matches!(inputs.adapter.kind, AdapterKind::Component | AdapterKind::Oracle),
        "this run was made outside the sandbox, so a stranger cannot repeat it; share its folder instead"
    );
    check_intact(run)?;
    if let Some(data) = contents.data {
        ensure!(
            Plan::new(data, &Selection::default(), None)?.dataset_hash == inputs.dataset.hash,
            "{} is not the data of this run; give that with --data, or add --no-data",
            data.name
        );
    }
    let component = contents.component.filter(|_| inputs.adapter.hash.is_some());
    if let Some(missing) = component.filter(|path| !path.exists()) {
        bail!("{} is missing; restore it", missing.display());
    }
    let source = |name| {
        if name == COMPONENT { component.map(Path::to_owned) } else { Some(run.path.join(name)) }
    };
    let sources =
        RUN_FILES.iter().filter_map(|&name| Some((name, source(name).filter(|it| it.exists())?)));
    let (files, sources): (Vec<_>, Vec<_>) = sources.unzip();
    let manifest = manifest(&run.record, contents, &files);

    let cannot = || format!("cannot write {}; choose another --out", path.display());
    let folder = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(".".as_ref());
    let mut draft = tempfile::Builder::new().make_in(folder, create_new).with_context(cannot)?;
    let zip = ZipWriter::new(BufWriter::new(draft.as_file().try_clone()?));
    let mut archive =
        Archive { zip, secrets: contents.secrets, name: String::new(), tail: Vec::new(), bytes: 0 };
    archive.start(MANIFEST.into())?.write_all(&serde_json::to_vec_pretty(&manifest)?)?;
    for (name, source) in files.into_iter().zip(sources) {
        let entry = archive.start(format!("{RUN_FOLDER}/{name}"))?;
        match name {
            RECORD => entry.write_all(&serde_json::to_vec_pretty(&without_paths(&run.record))?)?,
            _ => drop(io::copy(&mut File::open(source)?, entry)?),
        }
    }
    if let Some(data) = contents.data {
        let entry = archive.start(DATA.into())?;
        for scenario in data.scenarios()? {
            entry.write_all(&json_line(&scenario?)?)?;
        }
    }
    archive.zip.set_comment("0".repeat(CHECKSUM_BYTES as usize))?;
    archive.zip.finish()?.flush().with_context(cannot)?;
    let sum = checksum(draft.as_file_mut())?;
    draft
        .write_all(sum.as_bytes())
        .and_then(|()| draft.as_file().sync_data())
        .with_context(cannot)?;
    draft.persist(path).with_context(cannot)?;
    Ok(manifest)
}

/// With the usual permissions, which a temporary file would not have.
fn create_new(path: &Path) -> io::Result<File> {
    File::options().read(true).write(true).create_new(true).open(path)
}

fn manifest(record: &RunRecord, contents: &Contents, files: &[&str]) -> Manifest {
    let dataset = &record.inputs.dataset;
    let own = contents.licence.unwrap_or(NO_LICENCE);
    let of_data = dataset.benchmark.info().licence.unwrap_or(own);
    let part = |path: &str, holds: &str, licence: &str| Part {
        path: path.into(),
        holds: holds.into(),
        licence: licence.into(),
    };
    let mut parts = vec![part(
        RUN_FOLDER,
        "the results, with questions, gold and excerpts of the data",
        of_data,
    )];
    for (name, holds, licence) in [
        (COMPONENT, "the component that ran", own),
        (RECORDING, "the models' replies, with prompts that quote the data", of_data),
    ] {
        parts.extend(
            files.contains(&name).then(|| part(&format!("{RUN_FOLDER}/{name}"), holds, licence)),
        );
    }
    let holds = format!("all of {}, as parsed", dataset.name);
    parts.extend(contents.data.map(|_| part(DATA, &holds, of_data)));

    let mut how_to_verify = "longarc-host verify FILE".to_owned();
    if record.inputs.adapter.hash.is_some() && !files.contains(&COMPONENT) {
        how_to_verify += " --adapter PATH";
    }
    let is_builtin = dataset.path.is_none() && BuiltinSuite::named(&dataset.name).is_some();
    if contents.data.is_none() && !is_builtin {
        how_to_verify += " --data PATH";
        if dataset.questions.is_some() {
            how_to_verify += " --questions FILE";
        }
    }
    Manifest { format: FORMAT, parts, how_to_verify }
}

/// A file's name stays, since it tells that the data is not built in.
fn without_paths(record: &RunRecord) -> RunRecord {
    let mut record = record.clone();
    let dataset = &mut record.inputs.dataset;
    let of_questions = dataset.questions.iter_mut().flat_map(|questions| &mut questions.path);
    for path in dataset.path.iter_mut().chain(of_questions) {
        *path = PathBuf::from(path.file_name().unwrap_or_default());
    }
    record
}

/// Refuses what it is given if that has a secret, or passes the limit.
struct Archive<'a, W: Write + Seek> {
    zip: ZipWriter<W>,
    secrets: &'a [(String, String)],
    name: String,
    /// The end of what was written, in which a secret may have begun.
    tail: Vec<u8>,
    bytes: u64,
}

impl<W: Write + Seek> Archive<'_, W> {
    fn start(&mut self, name: String) -> Result<&mut Self> {
        self.zip.start_file(&name, SimpleFileOptions::DEFAULT.large_file(true))?;
        (self.name, self.tail) = (name, Vec::new());
        Ok(self)
    }

    fn check(&mut self, bytes: &[u8]) -> Result<()> {
        self.bytes += bytes.len() as u64;
        ensure!(
            self.bytes <= MAX_BUNDLE_BYTES,
            "the bundle would unpack to more than {MAX_BUNDLE_BYTES} bytes (MAX_BUNDLE_BYTES); add --no-data"
        );
        self.tail.extend_from_slice(bytes);
        let is_there =
            |(_, text): &&(String, String)| memmem::find(&self.tail, text.as_bytes()).is_some();
        if let Some((what, _)) = self.secrets.iter().find(is_there) {
            bail!(
                "{} holds {what}; take it out of the adapter or its options, and run again",
                self.name
            );
        }
        let longest = self.secrets.iter().map(|(_, text)| text.len()).max().unwrap_or(0);
        self.tail.drain(..self.tail.len().saturating_sub(longest));
        Ok(())
    }
}

impl<W: Write + Seek> Write for Archive<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.check(bytes).map_err(io::Error::other)?;
        self.zip.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.zip.flush()
    }
}
