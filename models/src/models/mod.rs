//! The files that the check needs at run time, pinned by SHA-256, and the folder that holds them.

#[cfg(feature = "fetch")]
mod fetch;

use std::path::{Path, PathBuf};
use std::{env, fmt};

#[cfg(feature = "fetch")]
pub use fetch::{FetchError, fetch};

#[derive(Clone, Copy, Debug)]
pub struct Model {
    /// Its name in the model folder, and at its source.
    pub file: &'static str,
    pub purpose: &'static str,
    pub sha256: &'static str,
    pub source: Source,
}

#[derive(Clone, Copy, Debug)]
pub enum Source {
    /// The address of the folder that holds the file.
    Hub(&'static str),
    /// A requirement for `pip download`.
    Wheel(&'static str),
}

pub(crate) const RUNTIME: Model = {
    let (file, sha256) = if cfg!(target_os = "macos") {
        (
            "libonnxruntime.1.28.0.dylib",
            "cadd9517e089d197e5d381bc31813875eb8addce8712bac501645fea8008800c",
        )
    } else if cfg!(windows) {
        (
            "onnxruntime.dll",
            "3d6bd02dc137b9a1dfdac045a52b147ffb920bb06ab812b08fc8e14279859855",
        )
    } else if cfg!(target_arch = "aarch64") {
        (
            "libonnxruntime.so.1.28.0",
            "23a37c2994bc273e1d59a4f49af6cba5bf1cfbc29f04907ec27df375aba50a7d",
        )
    } else {
        (
            "libonnxruntime.so.1.28.0",
            "aa4079d18f4ea7a5f3a94d80cd4bbe0f2740436626622d64d793803a20381083",
        )
    };
    // Later releases send telemetry unless told not to.
    Model {
        file,
        purpose: "ONNX Runtime",
        sha256,
        source: Source::Wheel("onnxruntime==1.28.0"),
    }
};

pub(crate) const RECOGNISER: Model = Model {
    file: "PP-OCRv6_rec_small.onnx",
    purpose: "the model that rereads doubtful lines",
    sha256: "6f327246b50388f3c176ae304bd95767ea6dc0c9ae92153ef8cbe210b3c14884",
    source: Source::Hub(
        "https://www.modelscope.cn/models/RapidAI/RapidOCR/resolve/v3.10.0/onnx/PP-OCRv6/rec",
    ),
};

pub(crate) const EMBEDDER: Model = Model {
    file: "model_quantized.onnx",
    purpose: "the model that matches wordings by meaning",
    sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    source: Source::Hub(
        "https://huggingface.co/Xenova/all-MiniLM-L6-v2/resolve/751bff37182d3f1213fa05d7196b954e230abad9/onnx",
    ),
};

pub(crate) const TOKENIZER: Model = Model {
    file: "tokenizer.json",
    purpose: "the vocabulary for matching wordings by meaning",
    sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    source: Source::Hub(
        "https://huggingface.co/Xenova/all-MiniLM-L6-v2/resolve/751bff37182d3f1213fa05d7196b954e230abad9",
    ),
};

/// `SHEAF_MODELS`, or else those that came beside the program, or else a folder in the user's cache.
pub fn folder() -> PathBuf {
    let chosen = env::var_os("SHEAF_MODELS")
        .filter(|folder| !folder.is_empty())
        .map(PathBuf::from);
    let beside =
        || Some(env::current_exe().ok()?.with_file_name("models")).filter(|folder| folder.is_dir());
    chosen.or_else(beside).unwrap_or_else(|| {
        dirs::cache_dir()
            .unwrap_or_default()
            .join("sheaf")
            .join("models")
    })
}

/// The models that `folder` lacks.
pub fn missing(folder: &Path) -> Vec<Model> {
    wanted()
        .filter(|model| !folder.join(model.file).is_file())
        .collect()
}

pub(crate) fn runtime_library(folder: &Path) -> PathBuf {
    own_runtime().unwrap_or_else(|| folder.join(RUNTIME.file))
}

fn own_runtime() -> Option<PathBuf> {
    env::var_os("ORT_DYLIB_PATH")
        .filter(|path| !path.is_empty())
        .map(PathBuf::from)
}

fn wanted() -> impl Iterator<Item = Model> {
    own_runtime()
        .is_none()
        .then_some(RUNTIME)
        .into_iter()
        .chain([EMBEDDER, TOKENIZER, RECOGNISER])
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.file, self.purpose)
    }
}
