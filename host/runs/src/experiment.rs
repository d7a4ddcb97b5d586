//! An experiment's folder: ordinary run folders, and a list of the cells that they fill.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use longarc_models::{Usage, recording};
use serde::{Deserialize, Serialize};

use crate::folder::{JOURNAL, RECORD, RECORDING, parse_versioned};
use crate::{Inputs, RunFolder};

const FORMAT: u32 = 1;
const MANIFEST: &str = "experiment.json";
/// Where a cell's run goes when its inputs have changed.
const REPLACED: &str = "replaced";

#[derive(Debug, Serialize, Deserialize)]
pub struct ExperimentFolder {
    #[serde(skip)]
    pub path: PathBuf,
    format: u32,
    pub cells: Vec<Cell>,
}

/// One run of one system on one dataset.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cell {
    pub system: String,
    pub dataset: String,
    pub repeat: u32,
    /// Below the experiment's folder, with `/` between its parts.
    pub folder: String,
    /// The [`Inputs::fingerprint`] that its run must have.
    pub inputs: String,
}

impl ExperimentFolder {
    /// Takes a folder that is new, empty or an experiment's.
    pub fn create(path: &Path, cells: Vec<Cell>) -> Result<Self> {
        let shown = path.display();
        let cannot = || format!("cannot write in {shown}; choose another --out");
        fs::create_dir_all(path).with_context(cannot)?;
        // Listed first, since another task of the same array may be starting here too.
        let names =
            fs::read_dir(path)?.map(|entry| Ok(entry?.file_name())).collect::<Result<Vec<_>>>()?;
        let is_empty = names.iter().all(|name| name.to_string_lossy().starts_with('.'));
        ensure!(
            is_empty || Self::open(path)?.is_some(),
            "{shown} holds other files; choose another --out"
        );

        let folder = Self { path: path.to_owned(), format: FORMAT, cells };
        let mut draft = tempfile::Builder::new()
            .make_in(path, |it| fs::File::create_new(it))
            .with_context(cannot)?;
        draft.write_all(&serde_json::to_vec_pretty(&folder)?).with_context(cannot)?;
        draft.persist(path.join(MANIFEST)).with_context(cannot)?;
        Ok(folder)
    }

    /// None if it is no experiment's folder.
    pub fn open(path: &Path) -> Result<Option<Self>> {
        let file = path.join(MANIFEST);
        if !file.is_file() {
            return Ok(None);
        }
        let read = || -> Result<Self> { parse_versioned(&fs::read_to_string(&file)?) };
        let folder = read().with_context(|| format!("cannot use {}", file.display()))?;
        let is_inside = |cell: &Cell| {
            Path::new(&cell.folder).components().all(|it| matches!(it, Component::Normal(_)))
        };
        ensure!(
            folder.cells.iter().all(is_inside),
            "{} names a folder outside; restore it",
            file.display()
        );
        Ok(Some(Self { path: path.to_owned(), ..folder }))
    }

    pub fn path_of(&self, cell: &Cell) -> PathBuf {
        self.path.join(&cell.folder)
    }

    /// None until it has finished with its present inputs.
    pub fn run_of(&self, cell: &Cell) -> Result<Option<RunFolder>> {
        finished_run(&self.path, cell)
    }

    /// Moves a run of other inputs out of the cell's way, and returns where it went.
    pub fn set_aside_if_outdated(&self, cell: &Cell) -> Result<Option<PathBuf>> {
        let path = self.path_of(cell);
        if stored_inputs(&path).is_none_or(|inputs| inputs.fingerprint() == cell.inputs) {
            return Ok(None);
        }
        let target =
            self.replaced(cell).find(|target| !target.exists()).expect("the numbers never end");
        (target.parent().map_or(Ok(()), fs::create_dir_all))
            .and_then(|()| fs::rename(&path, &target))
            .with_context(|| format!("cannot move {} to {}", path.display(), target.display()))?;
        Ok(Some(target))
    }

    /// The recordings of the cell's earlier runs, whose replies need not be paid for again.
    pub fn earlier_recordings(&self, cell: &Cell) -> Vec<PathBuf> {
        self.replaced(cell)
            .take_while(|path| path.exists())
            .map(|path| path.join(RECORDING))
            .collect()
    }

    /// What the cell's present run has paid.
    pub fn spending(&self, cell: &Cell) -> Result<Usage> {
        Ok(recording::spending(&self.path_of(cell).join(RECORDING))?.unwrap_or_default())
    }

    /// What its earlier runs paid.
    pub fn earlier_spending(&self, cell: &Cell) -> Result<Usage> {
        let spent =
            self.earlier_recordings(cell).into_iter().map(|path| recording::spending(&path));
        spent
            .into_iter()
            .try_fold(Usage::default(), |sum, next| Ok(sum + next?.unwrap_or_default()))
    }

    fn replaced(&self, cell: &Cell) -> impl Iterator<Item = PathBuf> + use<> {
        let parent = self.path.join(REPLACED).join(&cell.folder);
        (1..).map(move |number: u64| parent.join(number.to_string()))
    }
}

/// The run in an experiment's folder, which need not exist, if it has the cell's inputs.
pub fn finished_run(experiment: &Path, cell: &Cell) -> Result<Option<RunFolder>> {
    let path = experiment.join(&cell.folder);
    let run = path.join(RECORD).exists().then(|| RunFolder::open(&path)).transpose()?;
    Ok(run.filter(|run| run.record.inputs.fingerprint() == cell.inputs))
}

/// Those of a run that is finished, or under way.
fn stored_inputs(folder: &Path) -> Option<Inputs> {
    let header = || BufReader::new(fs::File::open(folder.join(JOURNAL)).ok()?).lines().next()?.ok();
    parse_versioned(&fs::read_to_string(folder.join(RECORD)).ok().or_else(header)?).ok()
}
