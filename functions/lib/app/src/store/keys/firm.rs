//! The keys of a firm's people, clients, templates, bulk work, webhooks and usage.

use jiff::civil::Date;
use sheaf_domain::{
    client::Client,
    ids::{
        AttachmentId, BulkId, ClientId, EventId, InvitationId, JobId, MemberId, RecurrenceId,
        RequestId, TemplateId, WebhookId,
    },
    search,
};
use uuid::Uuid;

use super::Scope;
use super::key;
use super::starting;
use super::whole;
use crate::ports::{ItemKey, Range};

impl Scope {
    pub fn workspace(self) -> ItemKey {
        key(self.at("firm"), "workspace")
    }

    pub fn member(self, id: MemberId) -> ItemKey {
        key(self.at("members"), id)
    }

    pub fn members(self) -> Range {
        whole(self.at("members"))
    }

    pub fn client(self, id: ClientId) -> ItemKey {
        key(self.at("clients"), id)
    }

    pub fn client_request(self, client: ClientId, request: RequestId) -> ItemKey {
        key(self.at(format_args!("client#{client}")), request)
    }

    pub fn client_requests(self, client: ClientId) -> Range {
        whole(self.at(format_args!("client#{client}"))).reversed()
    }

    pub fn client_by_name(self, client: &Client) -> ItemKey {
        let name = search::words(client.recipient.display_name()).join("-");
        key(self.at("client-names"), format!("{name:.60}#{}", client.id))
    }

    pub fn clients_by_name(self) -> Range {
        whole(self.at("client-names"))
    }

    pub fn client_search_entry(self, word: &str, client: ClientId) -> ItemKey {
        key(self.of_word("client", word), format!("{word}#{client}"))
    }

    pub fn client_search(self, start_of_word: &str) -> Range {
        starting(self.of_word("client", start_of_word), start_of_word)
    }

    pub fn address(self, address_hash: &str) -> ItemKey {
        key(self.at(format_args!("address#{address_hash}")), "address")
    }

    pub fn template(self, id: TemplateId) -> ItemKey {
        key(self.at("templates"), id)
    }

    pub fn templates(self) -> Range {
        whole(self.at("templates"))
    }

    pub fn attachment(self, id: AttachmentId) -> ItemKey {
        key(self.at("attachments"), id)
    }

    pub fn attachments(self) -> Range {
        whole(self.at("attachments"))
    }

    pub fn bulks(self) -> Range {
        whole(self.at("bulks")).reversed()
    }

    pub fn all_bulk_rows(self) -> Range {
        whole(self.at("bulk-rows"))
    }

    pub fn recurrence(self, id: RecurrenceId) -> ItemKey {
        key(self.at("recurrences"), id)
    }

    pub fn recurrences(self) -> Range {
        whole(self.at("recurrences"))
    }

    pub fn bulk(self, id: BulkId) -> ItemKey {
        key(self.at("bulks"), id)
    }

    pub fn bulk_rows(self, id: BulkId) -> ItemKey {
        key(self.at("bulk-rows"), id)
    }

    pub fn invitation(self, id: InvitationId) -> ItemKey {
        key(self.at("invitations"), id)
    }

    pub fn invitations(self) -> Range {
        whole(self.at("invitations"))
    }

    pub fn webhook(self, id: WebhookId) -> ItemKey {
        key(self.at("webhooks"), id)
    }

    pub fn webhooks(self) -> Range {
        whole(self.at("webhooks"))
    }

    pub fn delivery(self, id: WebhookId, event: EventId) -> ItemKey {
        key(self.at(format_args!("webhook#{id}")), event)
    }

    pub fn deliveries(self, id: WebhookId) -> Range {
        whole(self.at(format_args!("webhook#{id}"))).reversed()
    }

    pub fn usage_entry(self, id: Uuid) -> ItemKey {
        key(self.at("usage"), id)
    }

    pub fn usage(self) -> Range {
        whole(self.at("usage"))
    }

    pub fn mail_counts_from(self, day: Date) -> Range {
        Range {
            first: day.to_string(),
            ..whole(self.at("mail-count"))
        }
    }

    pub fn devices(self, member: MemberId) -> ItemKey {
        key(self.at("devices"), member)
    }

    pub fn notice_mark(self, job: JobId) -> ItemKey {
        key(self.at(format_args!("notice#{job}")), "notice")
    }

    pub fn build_order(self, object_digest: &str) -> ItemKey {
        key(self.at(format_args!("order#{object_digest}")), "order")
    }

    pub fn idempotency(self, key_hash: &str) -> ItemKey {
        key(self.at(format_args!("once#{key_hash}")), "once")
    }

    pub fn mail_count(self, day: Date, lane: u32) -> ItemKey {
        key(self.at("mail-count"), format!("{day}#{lane}"))
    }

    pub fn mail_counts_on(self, day: Date) -> Range {
        starting(self.at("mail-count"), &day.to_string())
    }

    pub fn failed_job(self, id: JobId) -> ItemKey {
        key(self.at("failed-jobs"), id)
    }

    pub fn failed_jobs(self) -> Range {
        whole(self.at("failed-jobs"))
    }
}
