//! Whether the scenarios that a stopped run finished can stand.

use std::path::Path;

use anyhow::{Result, bail};
use longarc_models::recording::Reader;
use longarc_models::{Unavailable, recording};

use crate::folder::{RECORDING, SCORES};
use crate::journal::Journal;
use crate::{Inputs, ModelUsage};

/// Empties the journal if its scenarios would make a run that fails `verify`.
pub(crate) fn check(folder: &Path, journal: &mut Journal, inputs: &Inputs) -> Result<()> {
    let Some(earlier) = journal.resumed_from() else { return Ok(()) };
    let path = folder.join(RECORDING);
    let (settings, recording) = (&inputs.settings, Reader::open(&path)?);
    let (mut is_lost, mut is_outdated) = (false, earlier.prices != inputs.prices);
    if let Some(first) = journal.scenarios().next().transpose()? {
        is_outdated |=
            first.scores.iter().any(|it| inputs.dataset.benchmark.has_fewer_measures(it));
    }
    if settings.uses_models() {
        // A run makes its recording before it makes that file.
        is_lost = !path.exists() && folder.join(SCORES).exists();
        for finished in journal.scenarios() {
            let finished = finished?;
            let ModelUsage { ingest, query, .. } = finished.scenario.spent.model_usage;
            let has_calls = ingest.calls + query.calls > 0;
            let used = finished.recorded_replies.max(has_calls.into());
            is_lost |= recording.count_uses(&finished.scenario.scenario_id)? < used;
            is_outdated |= has_calls && finished.recorded_replies == 0;
        }
    }
    drop(recording);
    // What was counted at other prices, or by 0.1.0, is counted again from the recording.
    if is_lost || is_outdated {
        journal.restart(inputs)?;
    }
    if is_lost {
        // With the file in place, the next resumption finds nothing lost.
        recording::set_spending(&path, recording::spending(&path)?.unwrap_or_default())?;
        bail!(Unavailable::new(format!(
            "{} is missing or has lost replies, so the run must start again; another --resume does \
             that, and pays anew for any reply that the per-user recording lacks",
            path.display()
        )));
    }
    Ok(())
}
