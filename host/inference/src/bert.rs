//! BERT's encoder.
//!
//! The texts of a batch lie end to end, with a row for each token, so no work goes into padding.
//! Only attention has to know where each text ends. Candle's ready-made BERT took twice the time
//! on LoCoMo's turns, and would add minutes to the first build.

use anyhow::{Result, ensure};
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::{Matrix, NdTensorView};
use rten_vecmath::{Gelu, Softmax};
use serde::Deserialize;

use crate::weights::{LayerNorm, Linear, Weights};

/// From `config.json`.
#[derive(Clone, Debug, Deserialize)]
pub(crate) struct BertConfig {
    pub hidden_size: usize,
    pub max_position_embeddings: usize,
    intermediate_size: usize,
    layer_norm_eps: f32,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    type_vocab_size: usize,
    vocab_size: usize,
}

/// One text, or one pair of texts.
pub(crate) struct Sequence {
    pub ids: Vec<u32>,
    /// Which text of the pair each token is from.
    pub segments: Vec<u8>,
}

pub(crate) struct Bert {
    pub config: BertConfig,
    words: Vec<f32>,
    positions: Vec<f32>,
    segments: Vec<f32>,
    norm: LayerNorm,
    layers: Vec<Layer>,
}

struct Layer {
    query_key_value: Linear,
    attention_output: Linear,
    attention_norm: LayerNorm,
    intermediate: Linear,
    output: Linear,
    output_norm: LayerNorm,
}

impl Bert {
    pub fn load(config: &BertConfig, weights: &Weights<'_>) -> Result<Self> {
        let BertConfig { hidden_size: width, intermediate_size: wide, .. } = *config;
        ensure!(
            width > 0 && wide > 0 && width.is_multiple_of(config.num_attention_heads),
            "the attention heads do not divide the hidden size"
        );
        let table = |name, rows| {
            weights.tensor(&format!("embeddings.{name}_embeddings.weight"), &[rows, width])
        };
        let norm = |name: &str| weights.layer_norm(name, width, config.layer_norm_eps);
        let layer = |number| {
            let name = |part: &str| format!("encoder.layer.{number}.{part}");
            let projections =
                ["query", "key", "value"].map(|it| name(&format!("attention.self.{it}")));
            Ok(Layer {
                query_key_value: weights.linear(&projections, width, width)?,
                attention_output: weights.linear(
                    &[name("attention.output.dense")],
                    width,
                    width,
                )?,
                attention_norm: norm(&name("attention.output"))?,
                intermediate: weights.linear(&[name("intermediate.dense")], width, wide)?,
                output: weights.linear(&[name("output.dense")], wide, width)?,
                output_norm: norm(&name("output"))?,
            })
        };
        Ok(Self {
            config: config.clone(),
            words: table("word", config.vocab_size)?,
            positions: table("position", config.max_position_embeddings)?,
            segments: table("token_type", config.type_vocab_size)?,
            norm: norm("embeddings")?,
            layers: (0..config.num_hidden_layers).map(layer).collect::<Result<_>>()?,
        })
    }

    /// Whether the model has an embedding for every part of `sequence`.
    pub fn takes(&self, Sequence { ids, segments }: &Sequence) -> bool {
        (1..=self.config.max_position_embeddings).contains(&ids.len())
            && ids.iter().all(|&id| (id as usize) < self.config.vocab_size)
            && segments.iter().all(|&segment| usize::from(segment) < self.config.type_vocab_size)
    }

    /// The last hidden state of each token.
    pub fn encode(&self, batch: &[&Sequence]) -> Vec<f32> {
        let width = self.config.hidden_size;
        let mut hidden = Vec::new();
        for Sequence { ids, segments } in batch {
            for (position, (&id, &segment)) in ids.iter().zip(segments).enumerate() {
                let rows = [
                    (&self.words, id as usize),
                    (&self.positions, position),
                    (&self.segments, segment.into()),
                ];
                let [word, position, segment] =
                    rows.map(|(table, row)| &table[row * width..][..width]);
                hidden.extend(word.iter().zip(position).zip(segment).map(|((a, b), c)| a + b + c));
            }
        }
        self.norm.apply(&mut hidden);

        let (mut projected, mut intermediate) = (Vec::new(), Vec::new());
        let mut attended = vec![0.0; hidden.len()];
        for layer in &self.layers {
            layer.query_key_value.apply(&hidden, &mut projected);
            let mut start = 0;
            for sequence in batch {
                let end = start + sequence.ids.len() * width;
                self.attend(&projected[3 * start..3 * end], &mut attended[start..end]);
                start = end;
            }
            layer.attention_output.add_to(&attended, &mut hidden);
            layer.attention_norm.apply(&mut hidden);
            layer.intermediate.apply(&hidden, &mut intermediate);
            Gelu {}.map_mut(&mut intermediate);
            layer.output.add_to(&intermediate, &mut hidden);
            layer.output_norm.apply(&mut hidden);
        }
        hidden
    }

    /// Each row of `projected` has a token's query, key and value.
    fn attend(&self, projected: &[f32], attended: &mut [f32]) {
        let width = self.config.hidden_size;
        let (tokens, head_width) =
            (attended.len() / width, width / self.config.num_attention_heads);
        let mut mixed = vec![0.0; tokens * head_width];
        let mut shares = vec![0.0; tokens * tokens];
        for column in (0..width).step_by(head_width) {
            let [query, key, value] = [0, 1, 2].map(|part| {
                let numbers = &projected[part * width + column..];
                NdTensorView::from_slice_with_strides([tokens, head_width], numbers, [3 * width, 1])
                    .expect("a head lies within its rows")
            });
            multiply(&mut shares, query, key.transposed(), (head_width as f32).sqrt().recip());
            for row in shares.chunks_exact_mut(tokens) {
                Softmax::new_mut(row).dispatch();
            }
            multiply(
                &mut mixed,
                NdTensorView::from_data([tokens, tokens], shares.as_slice()),
                value,
                1.0,
            );
            for (row, head) in attended.chunks_exact_mut(width).zip(mixed.chunks_exact(head_width))
            {
                row[column..][..head_width].copy_from_slice(head);
            }
        }
    }
}

fn multiply(output: &mut [f32], left: Matrix<'_>, right: Matrix<'_>, alpha: f32) {
    let options = GemmOptions { alpha, ..GemmOptions::default() };
    GemmExecutor::new()
        .gemm(output, GemmInputA::Unpacked(left), GemmInputB::Unpacked(right), options)
        .expect("the shapes agree");
}
