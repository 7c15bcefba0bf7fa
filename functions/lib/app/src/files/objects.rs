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
pub const ARCHIVES: &str = "archives";
pub const ATTACHMENTS: &str = "attachments";

/// Names one file across all workspaces.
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

    /// A JPEG of the first page, too small to read. It is all that a client's link may serve of an upload.
    pub fn thumbnail(self) -> ObjectKey {
        ObjectKey(format!("{}/thumbnail", self.under(PREVIEWS)))
    }

    /// The start of each sheet, as a list of [`sheaf_domain::findings::Sheet`] in JSON.
    pub fn table(self) -> ObjectKey {
        ObjectKey(format!("{}/table", self.under(PREVIEWS)))
    }

    pub(crate) fn everything(self) -> [ObjectKey; 4] {
        [UPLOADS, CHECK_INPUTS, FINDINGS, PREVIEWS].map(|folder| self.under(folder))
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
pub(crate) fn of_request(workspace: WorkspaceId, request: RequestId) -> [ObjectKey; 5] {
    [UPLOADS, CHECK_INPUTS, FINDINGS, PREVIEWS, ARCHIVES]
        .map(|folder| ObjectKey(format!("{folder}/{workspace}/{request}")))
}

/// The folder of a request's zips.
pub(crate) fn archives(workspace: WorkspaceId, request: RequestId) -> ObjectKey {
    ObjectKey(format!("{ARCHIVES}/{workspace}/{request}"))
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
pub fn is_intact(content: &Content, mut bytes: impl BufRead) -> io::Result<bool> {
    let mut hash = Sha256::new();
    while let chunk @ [_, ..] = bytes.fill_buf()? {
        hash.update(chunk);
        let length = chunk.len();
        bytes.consume(length);
    }
    Ok(hex::encode(hash.finalize()) == content.sha256)
}
