//! Sentence embeddings, for wordings that the catalogue does not know.

use std::fs;
use std::path::Path;

use anyhow::anyhow;
use ort::session::Session;
use ort::value::Tensor;
use tokenizers::{EncodeOptions, Tokenizer};

use crate::models;
use crate::vision::Runtime;

const MAX_TOKENS: usize = 128;
const PADDING: u32 = 0;

pub struct Embedder {
    session: Session,
    tokenizer: Tokenizer,
}

/// A unit vector.
pub struct Embedding(Vec<f32>);

impl Embedding {
    pub fn similarity(&self, other: &Self) -> f32 {
        self.0.iter().zip(&other.0).map(|(a, b)| a * b).sum()
    }
}

impl Embedder {
    pub fn load(runtime: &Runtime, folder: &Path) -> anyhow::Result<Self> {
        let tokenizer = tokenizers::from_file(folder.join(models::TOKENIZER.file))
            .map_err(|e| anyhow!("{e}"))?;
        Ok(Self {
            session: runtime.session(&fs::read(folder.join(models::EMBEDDER.file))?)?,
            tokenizer,
        })
    }

    pub fn embed(&mut self, text: &str) -> anyhow::Result<Embedding> {
        let text = &text[..text.floor_char_boundary(8 * MAX_TOKENS)];
        let encoded = self
            .tokenizer
            .encode(text, &EncodeOptions::default())
            .wait()
            .map_err(|e| anyhow!("{e}"))?;
        // The tokenizer pads, and with the padding left in, all short texts look alike.
        let tokens = encoded
            .iter()
            .flat_map(|encoding| encoding.ids())
            .take_while(|&&id| id != PADDING);
        let ids: Vec<i64> = tokens.take(MAX_TOKENS).map(|&id| id.into()).collect();
        let count = ids.len();
        let outputs = self.session.run(ort::inputs![
            "input_ids" => Tensor::from_array(([1, count], ids))?,
            "attention_mask" => Tensor::from_array(([1, count], vec![1_i64; count]))?,
            "token_type_ids" => Tensor::from_array(([1, count], vec![0_i64; count]))?,
        ])?;
        let (_, states) = outputs[0].try_extract_tensor::<f32>()?;
        let size = states.len() / count;
        let sum: Vec<f32> = (0..size)
            .map(|part| states.iter().skip(part).step_by(size).sum())
            .collect();
        let length = sum.iter().map(|part| part * part).sum::<f32>().sqrt();
        Ok(Embedding(sum.iter().map(|part| part / length).collect()))
    }
}
