//! Calls a model without end, though every call is refused.

use longarc::model::ChatRequest;
use longarc::{Prediction, Result};

fn misbehave() -> Result<Prediction> {
    loop {
        let _ = ChatRequest::new().user("Again?").send();
    }
}

hostile::on_cue!(misbehave);
