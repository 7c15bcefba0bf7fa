//! Correcting the address that a request goes to.

use sheaf_domain::{
    client::{Client, Recipient},
    email::Address,
    ids::RequestId,
    invalid::{InField, Invalid},
    request::{Request, Undeliverable},
};

use super::Viewed;
use crate::{App, Result, auth::SignedIn, storage::clients::AddressRecord};

impl App {
    /// Naming an address that bounced is a member's word that it works now. A complaint is never lifted.
    pub async fn correct_address(
        &self,
        who: &SignedIn,
        id: impl Into<Viewed>,
        email: &str,
    ) -> Result<Request> {
        let viewed = id.into();
        let id = viewed.id;
        let (scope, email): (_, Address) = (who.scope(), email.parse().in_field("email")?);
        self.retrying(|| async {
            let loaded = self.load(scope, id).await?;
            let mut request = loaded.request.clone();
            let (from, to) = futures::try_join!(
                self.address(scope, &request.recipient.email),
                self.address(scope, &email)
            )?;
            let history =
                self.page::<RequestId>(scope.client_requests(request.client).page(None, 2)?).await?;
            let (mut left, mut record) = (from.record(), AddressRecord { written_to: true, ..to.record() });
            if record.suppressed.take() == Some(Undeliverable::Complaint) {
                return Err(
                    Invalid::field("email", "This address reported your mail as spam. Use another.").into()
                );
            }

            // The client moves too, unless a past would be lost or given to the wrong person.
            let recipient = Recipient { email: email.clone(), name: request.recipient.name.clone() };
            let (has_past, is_there) = (history.items.len() > 1, record.client(&recipient).is_some());
            let leaves = from.key != to.key && (!has_past || (recipient.name.is_some() && !is_there));
            let moved = leaves.then(|| left.take(request.client)).flatten().filter(|_| !is_there);
            record.clients.extend(moved.map(|client| Client { recipient: recipient.clone(), ..client }));

            let mut change = self.change();
            let client = change.enrol(&mut record, &recipient);
            change.save_move(scope, (&from, &left), (&to, &record));
            viewed.decide(&mut request, change.now, |request, now| {
                request.correct_address(client, recipient.email, self.random_number(), now);
                Ok(())
            })?;
            change.save(scope, who.actor(), Some(&loaded), &mut request);
            change.commit().await.map(|()| request)
        })
        .await
    }
}
