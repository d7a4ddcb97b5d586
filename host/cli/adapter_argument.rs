use std::path::Path;

use anyhow::Result;
use longarc_runs::Adapter;

/// The adapter that an `ADAPTER` argument names.
pub fn resolve(argument: &Path) -> Result<Adapter> {
    Adapter::find(argument)
}
