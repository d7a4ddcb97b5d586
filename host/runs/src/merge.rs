//! Joins the shards of a run into the folder that a single run would have written.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use longarc_models::recording;

use crate::difference::first_difference;
use crate::digest::ResultDigests;
use crate::finish::Results;
use crate::folder::{COMPONENT, RECORDING};
use crate::journal::{Claim, Journal, cannot_write};
use crate::{Finished, Host, Inputs, RunFolder, Spent};

pub fn merge(shards: &[RunFolder], folder: &Path) -> Result<RunFolder> {
    let inputs = whole_run(shards)?;
    shards.iter().try_for_each(check_intact)?;
    // Merging is quick, so one that was cut short is simply done again.
    let journal = match Journal::claim(folder, &inputs, crate::is_unfinished(folder))? {
        Claim::Open(journal) => journal,
        Claim::Finished(finished) => return Ok(*finished),
    };
    let mut results = Results::new(folder, inputs)?;
    let mut sources = Vec::new();
    for shard in shards {
        recording::merge(&folder.join(RECORDING), &shard.recording_path())?;
        let mut judging = Spent::default();
        judging.model_usage.judge = shard.record.spent.model_usage.judge;
        results.add_spent(judging);
        results.add_timings_of(shard);
        sources.push(shard.scenarios()?.peekable());
    }

    let spendings = shards.iter().filter_map(|shard| shard.record.host.model_spending);
    if let Some(spending) = spendings.reduce(|sum, spending| sum + spending) {
        recording::set_spending(&folder.join(RECORDING), spending)?;
    }

    // A shard that cannot be read goes first, and ends the merge.
    let position = |next: &Result<Finished>| next.as_ref().ok().map(|next| next.scenario.position);
    while let Some((_, earliest)) = (sources.iter_mut())
        .filter_map(|source| Some((position(source.peek()?), source)))
        .min_by_key(|(position, _)| *position)
        && let Some(finished) = earliest.next()
    {
        results.add(&finished?)?;
    }

    if let Ok(component) = fs::read(shards[0].component_path()) {
        fs::write(folder.join(COMPONENT), component)
            .map_err(|error| cannot_write(folder, error))?;
    }
    let seconds = shards.iter().map(|shard| shard.record.host.seconds).sum();
    let merged = results.finish(Host { seconds, ..shards[0].record.host.clone() })?;
    journal.remove();
    Ok(merged)
}

/// The inputs of the single run, if `shards` are exactly its parts.
fn whole_run(shards: &[RunFolder]) -> Result<Inputs> {
    let unsharded = |shard: &RunFolder| {
        let mut inputs = shard.record.inputs.clone();
        let part = inputs.settings.shard.take().with_context(|| {
            format!("{} is not a shard; merge runs that had --shard", shard.path.display())
        })?;
        anyhow::Ok((inputs, part))
    };
    let first = shards.first().context("there is nothing to merge")?;
    let (whole, first_part) = unsharded(first)?;
    let count = first_part.count;

    let mut seen = std::collections::BTreeMap::new();
    for shard in shards {
        let (inputs, part) = unsharded(shard)?;
        let (a, b) = (first.path.display(), shard.path.display());
        if let Some(difference) = first_difference(&whole.essence(), &inputs.essence())? {
            bail!(
                "{a} and {b} are shards of different runs: {} is {} in one and {} in the other; \
                 run every shard with the same command",
                difference.path,
                difference.left,
                difference.right
            );
        }
        let versions = [first, shard].map(|it| &it.record.host.version);
        ensure!(
            versions[0] == versions[1],
            "{a} and {b} were made by versions {} and {}, which may measure different things; run \
             every shard with the same",
            versions[0],
            versions[1]
        );
        ensure!(
            part.count == count,
            "{a} is shard {first_part} and {b} is shard {part}; run every shard with the same N"
        );
        if let Some(earlier) = seen.insert(part.index, &shard.path) {
            bail!("{} and {b} are both shard {part}; give each shard once", earlier.display());
        }
    }
    match (0..count.get()).find(|index| !seen.contains_key(index)) {
        Some(index) => bail!("shard {index}/{count} is missing; run it, and give its folder too"),
        None => Ok(whole),
    }
}

/// Shards are copied between machines, and the merged run would give damage a fresh digest.
pub(crate) fn check_intact(shard: &RunFolder) -> Result<()> {
    let record = &shard.record;
    let mut digests = ResultDigests::new(&record.inputs)?;
    for finished in shard.scenarios()? {
        let Finished { predictions, scores, .. } = finished?;
        predictions.iter().zip(&scores).try_for_each(|(line, score)| digests.add(line, score))?;
    }
    let (_, scores_digest) = digests.finish(&recording::digest(&shard.recording_path())?)?;
    ensure!(
        scores_digest == record.scores_digest,
        "{} no longer matches its digests; copy it or run it again",
        shard.path.display()
    );
    Ok(())
}
