//! Where a firm, its people, its clients and its templates are stored.

use sheaf_domain::{
    attachment::Attachment,
    client::Client,
    ids::{AttachmentId, ClientId, KeyId, MemberId, TemplateId},
    key::ApiKey,
    search,
    template::Template,
    workspace::{Member, Workspace},
};
use uuid::Uuid;

use crate::store::{RecordKey, RecordRange, Scope, tables};
use crate::stored::{AddressRecord, Counts, Subscription};

tables! {
    WORKSPACE: Workspace = "firm";
    MEMBERS: Member = "members";
    DEVICES: Vec<Subscription> = "devices";
    API_KEYS: ApiKey = "keys";
    ADDRESSES: AddressRecord = "address";
    CLIENTS: Client = "clients";
    CLIENT_NAMES: Client = "client-names";
    CLIENT_WORDS: Client = "client-words";
    TEMPLATES: Template = "templates";
    ATTACHMENTS: Attachment = "attachments";
    USAGE: Counts = "usage";
}

impl Scope {
    pub fn workspace(self) -> RecordKey<Workspace> {
        WORKSPACE.of(self).key("workspace")
    }

    pub fn member(self, id: MemberId) -> RecordKey<Member> {
        MEMBERS.of(self).key(id)
    }

    pub fn members(self) -> RecordRange<Member> {
        MEMBERS.of(self).all()
    }

    pub fn devices(self, member: MemberId) -> RecordKey<Vec<Subscription>> {
        DEVICES.of(self).key(member)
    }

    pub fn key(self, id: KeyId) -> RecordKey<ApiKey> {
        API_KEYS.of(self).key(id)
    }

    pub fn keys(self) -> RecordRange<ApiKey> {
        API_KEYS.of(self).all().reversed()
    }

    pub fn address(self, address_hash: &str) -> RecordKey<AddressRecord> {
        ADDRESSES.of(self).under(address_hash).key("address")
    }

    pub fn client(self, id: ClientId) -> RecordKey<Client> {
        CLIENTS.of(self).key(id)
    }

    pub fn client_by_name(self, client: &Client) -> RecordKey<Client> {
        let name = search::words(client.recipient.display_name()).join("-");
        CLIENT_NAMES
            .of(self)
            .key(format_args!("{name:.60}#{}", client.id))
    }

    pub fn clients_by_name(self) -> RecordRange<Client> {
        CLIENT_NAMES.of(self).all()
    }

    /// Spread by first letter, since every client has several words.
    pub fn client_search_entry(self, word: &str, client: ClientId) -> RecordKey<Client> {
        CLIENT_WORDS
            .of(self)
            .under(format_args!("{word:.1}"))
            .key(format_args!("{word}#{client}"))
    }

    pub fn client_search(self, start: &str) -> RecordRange<Client> {
        CLIENT_WORDS
            .of(self)
            .under(format_args!("{start:.1}"))
            .starting(start)
    }

    pub fn template(self, id: TemplateId) -> RecordKey<Template> {
        TEMPLATES.of(self).key(id)
    }

    pub fn templates(self) -> RecordRange<Template> {
        TEMPLATES.of(self).all()
    }

    pub fn attachment(self, id: AttachmentId) -> RecordKey<Attachment> {
        ATTACHMENTS.of(self).key(id)
    }

    pub fn attachments(self) -> RecordRange<Attachment> {
        ATTACHMENTS.of(self).all()
    }

    pub fn usage_entry(self, id: Uuid) -> RecordKey<Counts> {
        USAGE.of(self).key(id)
    }

    pub fn usage(self) -> RecordRange<Counts> {
        USAGE.of(self).all()
    }
}
