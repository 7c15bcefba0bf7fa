//! ONNX Runtime, loaded from the model folder.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use anyhow::anyhow;
use ort::environment::Environment;
use ort::session::Session;

use crate::models;

#[derive(Clone)]
pub struct Runtime(Environment);

impl Runtime {
    /// The library allows one environment in a process, so every checker shares the first.
    pub fn load(folder: &Path) -> anyhow::Result<Self> {
        static SHARED: Mutex<Option<Runtime>> = Mutex::new(None);
        let library = models::runtime_library(folder).canonicalize()?;
        let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(runtime) = &*shared {
            return Ok(runtime.clone());
        }
        let environment = ort::init_from(library)?.with_telemetry(false).build()?;
        Ok(shared.insert(Self(environment)).clone())
    }

    /// One thread for each session: the inputs are small, and the server needs the other cores.
    pub fn session(&self, model: &[u8]) -> anyhow::Result<Session> {
        let plain = |error| anyhow!("{error}");
        let builder = Session::builder(&self.0)?
            .with_intra_threads(1)
            .map_err(plain)?;
        // Hardly two inputs have the same shape, so plans made for one only hold on to memory.
        Ok(builder
            .with_memory_pattern(false)
            .map_err(plain)?
            .commit_from_memory(model)?)
    }
}
