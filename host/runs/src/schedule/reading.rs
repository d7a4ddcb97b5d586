//! Has the run's reader answer from what was recalled.

use anyhow::Result;
use longarc_models::Caller;
use longarc_timeline::{Passage, Prediction, Query};

/// The reader answers from the prediction's context, or else from the events that it `cited`.
pub(super) fn read(
    prediction: &mut Prediction,
    query: &Query,
    cited: impl FnOnce(&Prediction) -> Vec<Passage>,
    caller: &Caller,
) -> Result<()> {
    let read = if prediction.context.is_empty() {
        caller.read(query, &cited(prediction))?
    } else {
        caller.read(query, &prediction.context)?
    };
    prediction.answer = read.answer;
    prediction.abstained = read.abstained;
    prediction.action_taken = read.action_taken;
    prediction.extras.0.extend(read.extras.0);
    Ok(())
}
