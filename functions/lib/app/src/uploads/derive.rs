//! Making the files that nobody sends. The check makes their bytes, and they are then received as uploads are.

use jiff::{SignedDuration, Timestamp};
use sheaf_domain::{
    event::Actor,
    findings::Finish,
    media::{self, MAX_FILE_BYTES},
    request::{File, Origin, Request, Upload},
    violation::Violation,
};

use super::check_input;
use crate::{
    App, Error, Result,
    error::IfFound,
    files::{Binding, Excerpt, FileAddress, Order, Outcome, objects},
    jobs::Worker,
    ports::ObjectKey,
    store::Scope,
};

/// An order that has no outcome after this is placed again, and after the other it is given up.
const ORDER_AGAIN: SignedDuration = SignedDuration::from_mins(4);
const PATIENCE: SignedDuration = SignedDuration::from_mins(30);

impl Worker {
    /// The check has made a PDF, or failed to.
    pub async fn on_outcome(&self, address: FileAddress) -> Result<()> {
        let app = &self.app;
        let request = app
            .read_request(Scope(address.workspace), address.request)
            .await
            .if_found()?;
        if request
            .as_ref()
            .is_some_and(|it| it.upload(address.file).is_some())
        {
            return app.derive(address).await.map(drop);
        }
        // An erasure takes the order away, and must not be outlived by what was being made.
        if request.is_none() || app.files.read(&address.order(), None).await?.is_none() {
            app.erase_made(address).await?;
        }
        Ok(())
    }
}

impl App {
    /// Gives the time at which to look again, if the check has yet to answer.
    pub(crate) async fn derive(&self, address: FileAddress) -> Result<Option<Timestamp>> {
        let request = self
            .read_request(Scope(address.workspace), address.request)
            .await?;
        let Some((upload, origin)) = request
            .upload(address.file)
            .and_then(|it| Some((it, it.origin.as_ref()?)))
        else {
            return Ok(None);
        };
        let product = match (origin, self.outcome(address).await?) {
            (&Origin::Entry { of, position }, _) => Some(
                FileAddress {
                    file: of,
                    ..address
                }
                .entry(position),
            ),
            (_, Some(Outcome::Made { .. })) => Some(address.product()),
            (_, None) if self.now() < upload.announced_at + PATIENCE => {
                let binding = binding(address, &request, upload, origin)?;
                self.place_order(address, &Order::Bind(binding)).await?;
                return Ok(Some(self.now() + ORDER_AGAIN));
            }
            (_, None | Some(Outcome::Failed)) => None,
        };
        if let Some(product) = &product {
            self.take_in(address, &request, upload, product).await?;
        }
        match self.receive(address, request).await {
            Err(Error::Violation(why)) => self.discard(address, why).await?,
            received => drop(received?),
        }
        if let Some(product) = &product {
            self.files.erase(product).await?;
        }
        self.erase_made(address).await.map(|()| None)
    }

    /// Only the worker writes among the uploads, so that the check can overwrite none.
    async fn take_in(
        &self,
        address: FileAddress,
        request: &Request,
        upload: &Upload,
        product: &ObjectKey,
    ) -> Result<()> {
        let (made, there) = futures::try_join!(self.files.read(product, None), async {
            self.files.read(&address.original(), None).await
        })?;
        if let Some(made) =
            made.filter(|it| there.is_none() && (1..=MAX_FILE_BYTES).contains(&it.size))
        {
            self.brief_the_check(address, request, upload).await?;
            self.files.write(&address.original(), made.body).await?;
        }
        Ok(())
    }

    /// Says whether the zip or mail has more in it.
    pub(crate) async fn unpack(&self, address: FileAddress) -> Result<bool> {
        let unpack = |request: &mut Request, now| match request.unpack(
            address.file,
            || self.records.new_id(),
            now,
        ) {
            Err(Violation::NoSuchPart) => Ok(()),
            unpacked => Ok(unpacked?),
        };
        let request = self
            .edit(
                Scope(address.workspace),
                address.request,
                Actor::System,
                unpack,
            )
            .await?;
        Ok(request
            .file(address.file)
            .is_ok_and(File::has_entries_to_unpack))
    }

    pub(crate) async fn check_sorted(&self, address: FileAddress) -> Result<()> {
        let request = self
            .read_request(Scope(address.workspace), address.request)
            .await?;
        let Ok(file) = request.held_file(address.file) else {
            return Ok(());
        };
        let input = check_input(&request, file.into(), self.now())?;
        self.place_order(address, &Order::Check(input)).await
    }
}

fn binding(
    address: FileAddress,
    request: &Request,
    upload: &Upload,
    origin: &Origin,
) -> Result<Binding> {
    let (excerpt, signature) = match origin {
        Origin::Pages { of, pages } => {
            let source = request.held_file(*of)?;
            let excerpt = Excerpt {
                key: FileAddress {
                    file: *of,
                    ..address
                }
                .original(),
                content: source.content.clone(),
                leaves: pages
                    .iter()
                    .map(|&page| source.framing.leaf(page, 0))
                    .collect(),
            };
            (excerpt, None)
        }
        Origin::Signature(signature) => {
            let excerpt = Excerpt {
                key: objects::attachment(address.workspace, signature.form.id),
                content: signature.form.content.clone(),
                leaves: Vec::new(),
            };
            (excerpt, Some(request.signature_page(upload, signature)))
        }
        Origin::Entry { .. } => return Err(Error::NotFound),
    };
    Ok(Binding {
        title: media::split_extension(&upload.name).0.to_owned(),
        finish: Finish::AsItCame,
        excerpts: vec![excerpt],
        signature,
    })
}
