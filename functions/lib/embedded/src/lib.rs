//! The adapters that let one process, and one folder, run a firm.

mod backup;
mod copy;
mod data;
mod durable;
mod folder;
mod mail_folder;
mod message;
mod passwords;
mod restore;
mod smtp;
mod snapshot;
mod sqlite;
mod transfers;

pub use self::{
    copy::{Copied, GoOn},
    data::DataFolder,
    folder::FileFolder,
    mail_folder::MailFolder,
    passwords::Argon2Passwords,
    restore::Restore,
    smtp::Smtp,
    sqlite::Sqlite,
    transfers::transfer_routes,
};

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    tokio::task::spawn_blocking(work)
        .await
        .unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}
