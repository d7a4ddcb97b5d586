use std::path::PathBuf;

use longarc_benchmarks::ImportedPredictions;
use longarc_runtime::{AdapterKind, Program};

use crate::{AdapterRecord, Isolation};

/// Whatever answers a run's queries.
pub struct Adapter {
    pub name: String,
    /// What `run.json` gives as `engine`: the program's, or else the host's own.
    pub engine: &'static str,
    pub source: PredictionSource,
}

pub enum PredictionSource {
    Program {
        program: Box<dyn Program>,
        /// The file that it was read from.
        path: Option<PathBuf>,
    },
    /// The host hands the scorer its own gold, to check it.
    Oracle,
    /// A query that has no prediction there counts as wrong.
    Imported(Box<ImportedPredictions>),
}

impl Adapter {
    pub fn of_program(
        name: impl Into<String>,
        program: impl Program + 'static,
        path: Option<PathBuf>,
    ) -> Self {
        let engine = program.info().engine;
        let source = PredictionSource::Program { program: Box::new(program), path };
        Self { name: name.into(), engine, source }
    }

    pub fn program(&self) -> Option<&dyn Program> {
        match &self.source {
            PredictionSource::Program { program, .. } => Some(program.as_ref()),
            PredictionSource::Oracle | PredictionSource::Imported(_) => None,
        }
    }

    pub(crate) fn record(&self, isolation: Isolation) -> AdapterRecord {
        let kind = match &self.source {
            PredictionSource::Program { program, .. } => program.info().kind,
            PredictionSource::Oracle => AdapterKind::Oracle,
            PredictionSource::Imported(_) => AdapterKind::Imported,
        };
        let hash = self.program().map(|program| program.info().hash);
        let isolation = if isolation == Isolation::Auto { Isolation::Shared } else { isolation };
        let isolation = (kind == AdapterKind::Process).then_some(isolation);
        AdapterRecord { name: self.name.clone(), hash, kind, isolation }
    }
}
