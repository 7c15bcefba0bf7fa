//! Where each thing lies in file storage, which is all that the check can see.

use sheaf_domain::ids::{AttachmentId, FileId, RequestId, WorkspaceId};
pub use sheaf_domain::request::Inspection;
use uuid::Uuid;

use crate::ports::ObjectKey;
use jiff::SignedDuration;
use sha2::{Digest, Sha256};
use sheaf_domain::request::Content;
use std::io::{self, BufRead};

/// How long a PUT has to begin. It may take longer to end.
pub(crate) const TICKET_LIFE: SignedDuration = SignedDuration::from_mins(15);

pub(crate) const LINK_LIFE: SignedDuration = SignedDuration::from_mins(5);

pub const UPLOADS: &str = "uploads";
pub const CHECK_INPUTS: &str = "briefs";
pub const FINDINGS: &str = "findings";
pub const PREVIEWS: &str = "previews";
pub const ORDERS: &str = "orders";
pub const PRODUCTS: &str = "products";
pub const OUTCOMES: &str = "outcomes";
pub const ARCHIVES: &str = "archives";
pub const ATTACHMENTS: &str = "attachments";

/// What the check is told to make, and what it makes. None of it is the only copy of anything.
const MADE: [&str; 3] = [ORDERS, PRODUCTS, OUTCOMES];
const OF_A_FILE: [&str; 7] = [
    UPLOADS,
    CHECK_INPUTS,
    FINDINGS,
    PREVIEWS,
    ORDERS,
    PRODUCTS,
    OUTCOMES,
];

/// Names one file across all workspaces. A document's PDF has such a name too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileAddress {
    pub workspace: WorkspaceId,
    pub request: RequestId,
    pub file: FileId,
}

impl FileAddress {
    /// Reads a key that lies directly in `folder`, as a storage event gives it.
    pub fn parse(folder: &str, key: &str) -> Option<Self> {
        match key.split('/').collect::<Vec<_>>()[..] {
            [first, workspace, request, file] if first == folder => Some(Self {
                workspace: workspace.parse().ok()?,
                request: request.parse().ok()?,
                file: file.parse().ok()?,
            }),
            _ => None,
        }
    }

    /// The uploaded bytes.
    pub fn original(self) -> ObjectKey {
        self.under(UPLOADS)
    }

    /// What the check is asked, as a [`sheaf_domain::findings::CheckInput`] in JSON. Gone once it has answered.
    pub fn check_input(self) -> ObjectKey {
        self.under(CHECK_INPUTS)
    }

    /// The check's answer, as an [`Inspection`] in JSON. Gone once it is recorded.
    pub fn findings(self) -> ObjectKey {
        self.under(FINDINGS)
    }

    /// A JPEG of one page, counted from 1.
    pub fn preview(self, page: usize) -> ObjectKey {
        ObjectKey(format!("{}/{page}", self.under(PREVIEWS)))
    }

    /// A JPEG of one page, too small to read. It is all that a client's link may serve of an upload.
    pub fn thumbnail(self, page: usize) -> ObjectKey {
        let folder = self.under(PREVIEWS);
        ObjectKey(match page {
            1 => format!("{folder}/thumbnail"),
            _ => format!("{folder}/thumbnail-{page}"),
        })
    }

    /// An [`Order`](super::Order) in JSON. Writing it sets the check to work.
    pub fn order(self) -> ObjectKey {
        self.under(ORDERS)
    }

    /// The PDF that was ordered.
    pub fn product(self) -> ObjectKey {
        self.under(PRODUCTS)
    }

    /// One of the files in a zip or a saved mail, counted from 0.
    pub fn entry(self, position: usize) -> ObjectKey {
        ObjectKey(format!("{}/{position}", self.under(PRODUCTS)))
    }

    /// An [`Outcome`](super::Outcome) in JSON, written after the product.
    pub fn outcome(self) -> ObjectKey {
        self.under(OUTCOMES)
    }

    pub(crate) fn made(self) -> [ObjectKey; 3] {
        MADE.map(|folder| self.under(folder))
    }

    /// The start of each sheet, as a list of [`sheaf_domain::findings::Sheet`] in JSON.
    pub fn table(self) -> ObjectKey {
        ObjectKey(format!("{}/table", self.under(PREVIEWS)))
    }

    pub(crate) fn everything(self) -> [ObjectKey; 7] {
        OF_A_FILE.map(|folder| self.under(folder))
    }

    fn under(self, folder: &str) -> ObjectKey {
        ObjectKey(format!(
            "{folder}/{}/{}/{}",
            self.workspace, self.request, self.file
        ))
    }
}

pub(crate) fn attachment(workspace: WorkspaceId, id: AttachmentId) -> ObjectKey {
    ObjectKey(format!("{ATTACHMENTS}/{workspace}/{id}"))
}

/// Every folder that is a request's own. An export of the workspace holds its bytes too.
pub(crate) fn of_request(workspace: WorkspaceId, request: RequestId) -> Vec<ObjectKey> {
    let folders = OF_A_FILE.into_iter().chain([ARCHIVES]);
    folders
        .map(|folder| ObjectKey(format!("{folder}/{workspace}/{request}")))
        .collect()
}

/// The folders of a request's zips and PDFs, which can be made again.
pub(crate) fn copies(workspace: WorkspaceId, request: RequestId) -> [ObjectKey; 4] {
    [ORDERS, PRODUCTS, OUTCOMES, ARCHIVES]
        .map(|folder| ObjectKey(format!("{folder}/{workspace}/{request}")))
}

/// A zip of several requests lies among the exports, which any erasure destroys.
pub(crate) fn selection(workspace: WorkspaceId, digest: &str) -> ObjectKey {
    ObjectKey(format!("{}/{digest}", exports(workspace)))
}

pub(crate) fn exports(workspace: WorkspaceId) -> ObjectKey {
    ObjectKey(format!("{ARCHIVES}/{workspace}/export"))
}

pub(crate) fn export(workspace: WorkspaceId, id: Uuid) -> ObjectKey {
    ObjectKey(format!("{}/{id}", exports(workspace)))
}

pub(crate) fn trail(workspace: WorkspaceId, through: u64) -> ObjectKey {
    ObjectKey(format!("{ARCHIVES}/{workspace}/trail/{through}"))
}

pub(crate) fn archive(workspace: WorkspaceId, request: RequestId, digest: &str) -> ObjectKey {
    ObjectKey(format!("{ARCHIVES}/{workspace}/{request}/{digest}"))
}

/// Whether these are the very bytes that were received.
pub fn is_intact(content: &Content, bytes: impl BufRead) -> io::Result<bool> {
    Ok(sha256(bytes)? == content.sha256)
}

pub fn sha256(mut bytes: impl BufRead) -> io::Result<String> {
    let mut hash = Sha256::new();
    while let chunk @ [_, ..] = bytes.fill_buf()? {
        hash.update(chunk);
        let length = chunk.len();
        bytes.consume(length);
    }
    Ok(hex::encode(hash.finalize()))
}
