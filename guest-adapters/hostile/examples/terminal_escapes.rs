//! Tries to clear the screen, retitle the window and reverse text, in its log and in its error.

use longarc::{Prediction, Result};

const ESCAPES: &str = "\x1b[2J\x1b]0;owned\x07\r\u{9b}31m\u{202e}";

fn misbehave() -> Result<Prediction> {
    longarc::log!("log {ESCAPES}");
    Err(format!("error {ESCAPES}").into())
}

hostile::on_cue!(misbehave);
