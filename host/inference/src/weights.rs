//! The layers that a model is made of, read from its safetensors file.

use anyhow::{Result, bail, ensure};
use half::{bf16, f16};
use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::SimdOp;
use rten_tensor::NdTensorView;
use rten_vecmath::{Normalize, NormalizeOptions, Sum, SumSquareSub};
use safetensors::{Dtype, SafeTensors};

pub(crate) struct Weights<'a>(SafeTensors<'a>);

impl<'a> Weights<'a> {
    pub fn parse(file: &'a [u8]) -> Result<Self> {
        Ok(Self(SafeTensors::deserialize(file)?))
    }

    pub fn tensor(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        // A model with a head of its own has the encoder's weights under a prefix.
        let tensor = self.0.tensor(name).or_else(|_| self.0.tensor(&format!("bert.{name}")))?;
        ensure!(tensor.shape() == shape, "{name} is {:?}, and not {shape:?}", tensor.shape());
        let bytes = tensor.data();
        let halves = || bytes.as_chunks().0.iter().copied();
        Ok(match tensor.dtype() {
            Dtype::F32 => bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect(),
            Dtype::F16 => halves().map(|it| f16::from_le_bytes(it).to_f32()).collect(),
            Dtype::BF16 => halves().map(|it| bf16::from_le_bytes(it).to_f32()).collect(),
            other => bail!("{name} holds {other:?}, and not floating-point numbers"),
        })
    }

    /// The layers of these `names` side by side, so that one product does the work of all.
    pub fn linear(&self, names: &[String], inputs: usize, outputs: usize) -> Result<Linear> {
        let (mut matrix, mut bias) = (Vec::new(), Vec::new());
        for name in names {
            matrix.extend(self.tensor(&format!("{name}.weight"), &[outputs, inputs])?);
            bias.extend(self.tensor(&format!("{name}.bias"), &[outputs])?);
        }
        let matrix = NdTensorView::from_data([bias.len(), inputs], matrix.as_slice());
        let matrix = GemmExecutor::<f32, f32, f32>::new().prepack_b(matrix.transposed());
        Ok(Linear { matrix, bias, inputs })
    }

    pub fn layer_norm(&self, name: &str, width: usize, epsilon: f32) -> Result<LayerNorm> {
        let part = |part: &str| self.tensor(&format!("{name}.LayerNorm.{part}"), &[width]);
        Ok(LayerNorm { scale: part("weight")?, bias: part("bias")?, epsilon })
    }
}

pub(crate) struct Linear {
    matrix: PackedBMatrix<f32>,
    bias: Vec<f32>,
    inputs: usize,
}

impl Linear {
    /// Replaces `output` with the image of each row of `input`.
    pub fn apply(&self, input: &[f32], output: &mut Vec<f32>) {
        output.resize(input.len() / self.inputs * self.bias.len(), 0.0);
        self.multiply(input, output, 0.0);
    }

    /// Adds the images to `residual`.
    pub fn add_to(&self, input: &[f32], residual: &mut [f32]) {
        self.multiply(input, residual, 1.0);
    }

    fn multiply(&self, input: &[f32], output: &mut [f32], beta: f32) {
        let rows = NdTensorView::from_data([input.len() / self.inputs, self.inputs], input);
        let options =
            GemmOptions { beta, bias: Some(BiasVector::Row(&self.bias)), ..Default::default() };
        GemmExecutor::new()
            .gemm(output, GemmInputA::Unpacked(rows), GemmInputB::Packed(&self.matrix), options)
            .expect("the shapes were checked on loading");
    }
}

pub(crate) struct LayerNorm {
    scale: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl LayerNorm {
    pub fn apply(&self, rows: &mut [f32]) {
        let width = self.scale.len();
        for row in rows.chunks_exact_mut(width) {
            let mean = Sum::new(row).dispatch() / width as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / width as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.scale),
                bias: 0.0,
                element_bias: Some(&self.bias),
            };
            Normalize::new_mut(row, options).dispatch();
        }
    }
}
