//! Makes a PDF that was ordered, with one of its sources at hand at a time.

use std::io::{self, BufReader};

use anyhow::ensure;
use sheaf_app::{
    files::{Binding, Excerpt, FileAddress, Outcome, is_intact, sha256},
    ports::PortError,
};
use sheaf_check::{Binder, Checker};
use tempfile::NamedTempFile;

use crate::{Answer, Inspector};

impl Inspector {
    pub(crate) async fn bind(
        &self,
        address: FileAddress,
        binding: Binding,
    ) -> Result<Answer, PortError> {
        let pdf = NamedTempFile::new_in(&self.scratch)?;
        let outcome = if self.fill(&pdf, binding).await? {
            self.store(&address.product(), &pdf).await?;
            Outcome::Made {
                size: pdf.as_file().metadata()?.len(),
                sha256: sha256(BufReader::new(pdf.reopen()?))?,
            }
        } else {
            Outcome::Failed
        };
        self.write_json(&address.outcome(), &outcome).await?;
        Ok(Answer::Outcome)
    }

    /// False if a source has gone, or does not open.
    async fn fill(&self, pdf: &NamedTempFile, binding: Binding) -> Result<bool, PortError> {
        let pages = binding.excerpts.iter().map(|it| it.leaves.len()).sum();
        let mut binder = Binder::new(pdf.reopen()?, binding.finish, pages)?;
        for excerpt in binding.excerpts {
            let Some(source) = self.fetch(&excerpt.key).await? else {
                return Ok(false);
            };
            let add = move |checker: &mut Checker| {
                add(checker, &mut binder, &source, &excerpt).map(|()| binder)
            };
            binder = match self.with_checker(add).await? {
                Ok(binder) => binder,
                // A full disk is no fault of the file, and may pass.
                Err(error) if error.is::<io::Error>() => return Err(PortError::other(error)),
                Err(error) => {
                    tracing::warn!(%error, "a PDF could not be made");
                    return Ok(false);
                }
            };
        }
        if let Some(page) = &binding.signature {
            binder.add_signature_page(page)?;
        }
        binder.close(&binding.title)?;
        Ok(true)
    }
}

fn add(
    checker: &mut Checker,
    binder: &mut Binder,
    source: &NamedTempFile,
    excerpt: &Excerpt,
) -> anyhow::Result<()> {
    let is_intact = is_intact(&excerpt.content, BufReader::new(source.reopen()?))?;
    ensure!(is_intact, "a file's bytes are not those that were received");
    checker.bind(binder, source.path(), &excerpt.leaves)
}
