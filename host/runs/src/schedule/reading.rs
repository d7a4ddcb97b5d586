//! Has the run's reader answer from what was recalled.

use anyhow::Result;
use longarc_models::{Caller, Recalled};
use longarc_timeline::{Prediction, Query};

pub(super) fn read(
    prediction: &mut Prediction,
    query: &Query,
    recalled: &Recalled,
    caller: &Caller,
) -> Result<()> {
    let read = caller.read(query, recalled)?;
    prediction.answer = read.answer;
    prediction.abstained = read.abstained;
    prediction.action_taken = read.action_taken;
    prediction.extras.0.extend(read.extras.0);
    Ok(())
}
