//! The loaded models. Those that are fetched may be missing, and the check then does what it can.

use std::path::{Path, PathBuf};

use crate::kinds::Embedder;
use crate::models;
use crate::vision::{Reader, Recogniser, Runtime, Surveyor};

pub struct Networks {
    folder: PathBuf,
    runtime: Option<Runtime>,
    /// `None` without ONNX Runtime.
    pub vision: Option<Vision>,
    embedder: Option<Embedder>,
}

/// The networks that look at pictures.
pub struct Vision {
    pub surveyor: Surveyor,
    pub reader: Reader,
    pub recogniser: Option<Recogniser>,
}

impl Networks {
    pub fn new(folder: &Path) -> Self {
        let mut networks = Self {
            folder: folder.to_owned(),
            runtime: None,
            vision: None,
            embedder: None,
        };
        networks.load_missing();
        networks
    }

    /// Picks up models that were fetched since the last try.
    pub fn load_missing(&mut self) {
        fill(&mut self.runtime, || Runtime::load(&self.folder));
        let Some(runtime) = &self.runtime else {
            return;
        };
        fill(&mut self.vision, || {
            Ok(Vision {
                surveyor: Surveyor::load(runtime)?,
                reader: Reader::load(runtime)?,
                recogniser: None,
            })
        });
        // The check works without it, and the attempt to fetch it has said that it is missing.
        let has_recogniser = self.folder.join(models::RECOGNISER.file).exists();
        if has_recogniser && let Some(vision) = &mut self.vision {
            fill(&mut vision.recogniser, || {
                Recogniser::load(runtime, &self.folder)
            });
        }
    }

    /// Loaded when first needed, since most wordings are in the catalogue.
    pub fn embedder(&mut self) -> Option<&mut Embedder> {
        let runtime = self.runtime.as_ref()?;
        fill(&mut self.embedder, || Embedder::load(runtime, &self.folder));
        self.embedder.as_mut()
    }
}

fn fill<T>(slot: &mut Option<T>, load: impl FnOnce() -> anyhow::Result<T>) {
    if slot.is_none() {
        let model = std::any::type_name::<T>();
        *slot = load()
            .inspect_err(|error| tracing::warn!(model, %error, "could not be loaded"))
            .ok();
    }
}
