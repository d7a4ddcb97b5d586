//! What a model reads of a turn, and the arithmetic of its vectors.

use crate::{Turn, prefix};

/// The speaker and the text, cut to at most `characters`.
pub fn model_input(turn: &Turn, characters: usize) -> String {
    prefix(&format!("{}: {}", turn.speaker, turn.text), characters).to_owned()
}

/// The vector scaled to length 1.
pub fn unit(mut vector: Vec<f32>) -> Vec<f32> {
    let length = dot(&vector, &vector).sqrt().max(f32::MIN_POSITIVE);
    vector.iter_mut().for_each(|component| *component /= length);
    vector
}

/// The cosine, if both are unit vectors.
pub fn dot(left: &[f32], right: &[f32]) -> f32 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}
