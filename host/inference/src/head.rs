//! From a text's hidden states to its vector, or from a pair's to its score.

use anyhow::Result;

use crate::weights::{Linear, Weights};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Pooling {
    FirstToken,
    Mean,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum HeadConfig {
    Embedding { pooling: Pooling, normalizes: bool },
    Relevance { has_sigmoid: bool },
}

pub(crate) enum Head {
    Embedding { pooling: Pooling, normalizes: bool },
    Relevance { pooler: Box<Linear>, classifier: Box<Linear>, has_sigmoid: bool },
}

impl Head {
    pub fn load(config: HeadConfig, weights: &Weights<'_>, width: usize) -> Result<Self> {
        let linear =
            |name: &str, outputs| weights.linear(&[name.to_owned()], width, outputs).map(Box::new);
        Ok(match config {
            HeadConfig::Embedding { pooling, normalizes } => {
                Self::Embedding { pooling, normalizes }
            }
            HeadConfig::Relevance { has_sigmoid } => Self::Relevance {
                pooler: linear("pooler.dense", width)?,
                classifier: linear("classifier", 1)?,
                has_sigmoid,
            },
        })
    }

    pub fn apply(&self, states: &[f32], width: usize) -> Vec<f32> {
        let mut result = Vec::new();
        match self {
            Self::Embedding { pooling, normalizes } => {
                result = pooling.apply(states, width);
                if *normalizes {
                    let length = result.iter().map(|it| it * it).sum::<f32>().sqrt().max(1e-12);
                    result.iter_mut().for_each(|number| *number /= length);
                }
            }
            Self::Relevance { pooler, classifier, has_sigmoid } => {
                let mut pooled = Vec::new();
                pooler.apply(&states[..width], &mut pooled);
                pooled.iter_mut().for_each(|number| *number = number.tanh());
                classifier.apply(&pooled, &mut result);
                if *has_sigmoid {
                    result[0] = (1.0 + (-result[0]).exp()).recip();
                }
            }
        }
        result
    }
}

impl Pooling {
    fn apply(self, states: &[f32], width: usize) -> Vec<f32> {
        let column = |place: usize| states[place..].iter().step_by(width).copied();
        let pooled = |place| match self {
            Self::FirstToken => states[place],
            Self::Mean => column(place).sum::<f32>() / (states.len() / width) as f32,
            Self::Max => column(place).fold(f32::NEG_INFINITY, f32::max),
        };
        (0..width).map(pooled).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pooling_works_down_the_columns() {
        let states = [1.0, -2.0, 3.0, -4.0];
        let pooled =
            [Pooling::FirstToken, Pooling::Mean, Pooling::Max].map(|it| it.apply(&states, 2));
        assert_eq!(pooled, [[1.0, -2.0], [2.0, -3.0], [3.0, -2.0]]);
    }
}
