//! One Sheaf for one test.

mod agent;
mod caller;
mod check;
mod device;
mod parts;
mod passwords;
pub mod samples;
mod sent;

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use axum::Router;
use jiff::{SignedDuration, Timestamp, tz::TimeZone};
use serde_json::{Value, json};
use sheaf_app::{
    App,
    exports::ArchiveDelivery,
    files::{FileAddress, UPLOADS},
    jobs::Worker,
    ports::{Clock, ObjectKey},
    usage::Plan,
};
use sheaf_embedded::{Argon2Passwords, DataFolder, FileFolder, Sqlite, transfer_routes};
use sheaf_web::{Route, SignIn, Site};
use tempfile::TempDir;
use tokio::sync::mpsc;
use walkdir::WalkDir;

use self::parts::{AlarmList, ManualClock, Outbox, Receiver, WatchedStore};
pub use self::{
    agent::{Key, proposal},
    caller::{Caller, Reply},
    device::{Device, attribute},
    parts::Mishap,
    sent::{PDF, Sent},
};

pub const ORIGIN: &str = "https://sheaf.test";
/// Every test runs under a path prefix, so a link that forgets it fails.
pub const BASE: &str = "https://sheaf.test/live";
pub const OWNER: &str = "owner@firm.test";
pub const CLIENT: &str = "client@example.test";
pub const PASSWORD: &str = "correct horse battery";
/// The least that the settings page must post.
pub const SETTINGS_FORM: [(&str, &str); 8] = [
    ("name", "Renamed Firm"),
    ("time_zone", "Europe/London"),
    ("opens", "9"),
    ("closes", "17"),
    ("working_days", "1"),
    ("colour", "#14624a"),
    ("language", "en"),
    ("approval_hours", "24"),
];

pub const SECOND: SignedDuration = SignedDuration::from_secs(1);
pub const MINUTE: SignedDuration = SignedDuration::from_mins(1);
pub const HOUR: SignedDuration = SignedDuration::from_hours(1);
pub const DAY: SignedDuration = SignedDuration::from_hours(24);

pub struct World {
    pub app: App,
    pub worker: Worker,
    pub files: Arc<FileFolder>,
    pub store: Arc<WatchedStore>,
    pub outbox: Arc<Outbox>,
    pub receiver: Arc<Receiver>,
    pub routes: Vec<Route>,
    pub folder: TempDir,
    router: Router,
    clock: Arc<ManualClock>,
    alarms: AlarmList,
    arrived: Mutex<mpsc::UnboundedReceiver<ObjectKey>>,
}

pub struct Options {
    pub start: &'static str,
    pub archives: ArchiveDelivery,
    pub plan: Plan,
    /// A data folder to start from a copy of.
    pub from: Option<PathBuf>,
    /// Calls go to [`BASE`] whatever it is.
    pub public_url: &'static str,
}

impl Default for Options {
    /// A Monday morning in London, in winter, so that local time is UTC.
    fn default() -> Self {
        Self {
            start: "2027-01-04T10:00:00Z",
            archives: ArchiveDelivery::Streamed,
            plan: Plan::default(),
            from: None,
            public_url: BASE,
        }
    }
}

impl World {
    pub async fn new() -> Self {
        Self::with(Options::default()).await
    }

    pub async fn with(options: Options) -> Self {
        let world = Self::empty(options);
        world.add_user("Test Firm", OWNER).await;
        world
    }

    pub fn empty(options: Options) -> Self {
        let folder = TempDir::new().unwrap();
        if let Some(original) = &options.from {
            for file in WalkDir::new(original)
                .into_iter()
                .flatten()
                .filter(|entry| entry.file_type().is_file())
            {
                let copy = folder
                    .path()
                    .join(file.path().strip_prefix(original).unwrap());
                fs::create_dir_all(copy.parent().unwrap()).unwrap();
                fs::copy(file.path(), copy).unwrap();
            }
        }
        let data = DataFolder::open(folder.path()).unwrap();
        let secret = data.secret().unwrap();
        let clock = Arc::new(ManualClock::at(options.start.parse().unwrap()));
        let outbox = Arc::new(Outbox::new(clock.clone()));
        let store = Arc::new(WatchedStore::new(Sqlite::open(&data.database()).unwrap()));
        let files = Arc::new(FileFolder::new(
            data,
            secret.clone(),
            BASE.parse().unwrap(),
            clock.clone(),
        ));
        let app = App::new(
            store.clone(),
            files.clone(),
            secret,
            options.public_url.parse().unwrap(),
        );
        let app = app
            .with_clock(clock.clone())
            .with_fetcher(Arc::new(parts::Publisher))
            .with_archives(options.archives)
            .with_plan(options.plan);
        let receiver = Arc::new(Receiver::default());
        let (arrivals, arrived) = mpsc::unbounded_channel();
        let site = Site::new(app.clone())
            .clients()
            .agents()
            .members(SignIn::Password(Arc::new(
                passwords::RememberedPasswords::default(),
            )));
        Self {
            worker: Worker::new(app.clone(), outbox.clone()).with_outbound(receiver.clone()),
            routes: site.routes().to_vec(),
            router: site
                .with_storage(transfer_routes(files.clone(), arrivals))
                .router(),
            alarms: AlarmList::default(),
            arrived: arrived.into(),
            app,
            files,
            store,
            outbox,
            receiver,
            folder,
            clock,
        }
    }

    pub async fn add_user(&self, firm: &str, email: &str) {
        let london = TimeZone::get("Europe/London").unwrap();
        self.app
            .add_user(&Argon2Passwords::default(), firm, email, PASSWORD, london)
            .await
            .unwrap();
    }

    pub fn nobody(&self) -> Caller {
        Caller::new(self.router.clone())
    }

    pub async fn sign_in(&self, email: &str) -> Caller {
        let reply = self
            .nobody()
            .post(
                "/v1/session",
                json!({ "email": email, "password": PASSWORD }),
            )
            .await
            .is(200);
        self.nobody()
            .with("cookie", reply.cookie())
            .with("origin", self.app.url().origin())
    }

    /// A fresh session each time, since tests let days pass.
    pub async fn owner(&self) -> Caller {
        self.sign_in(OWNER).await
    }

    pub async fn stranger(&self) -> Caller {
        self.add_user("Other Firm", "owner@other.test").await;
        self.sign_in("owner@other.test").await
    }

    pub fn now(&self) -> Timestamp {
        self.clock.now()
    }

    /// As a faulty clock does: either way, and with no alarm ringing.
    pub fn set_clock(&self, time: Timestamp) {
        self.clock.set(time);
    }

    /// Does what is due, as a deployed stack would: storage events, and a wake for each job row written.
    pub async fn settle(&self) {
        while let Some(address) = self.next_arrival() {
            self.worker.on_upload(address).await.unwrap();
        }
        while let Some(row) = self.store.next_job_row() {
            self.worker.wake(row, &self.alarms).await.unwrap();
        }
    }

    /// Takes the next storage event. A test that drops it has lost it.
    pub fn next_arrival(&self) -> Option<FileAddress> {
        self.arrived
            .lock()
            .unwrap()
            .try_recv()
            .ok()
            .and_then(|key| FileAddress::parse(UPLOADS, &key.0))
    }

    /// Lets time pass, with every alarm ringing at its moment.
    pub async fn pass(&self, time: SignedDuration) {
        let until = self.now() + time;
        self.settle().await;
        while let Some((at, row)) = self.alarms.next_by(until) {
            self.clock.move_to(at);
            self.worker.wake(row, &self.alarms).await.unwrap();
            self.settle().await;
        }
        self.clock.move_to(until);
    }

    /// Lets time pass with nothing running, and then sweeps.
    pub async fn outage(&self, time: SignedDuration) {
        self.clock.move_to(self.now() + time);
        while self.worker.sweep().await.unwrap() > 0 {}
    }

    pub fn back_up(&self, to: &Path) {
        let copied = DataFolder::at(self.folder.path())
            .unwrap()
            .back_up(to, &mut || Ok(()))
            .unwrap();
        assert_eq!(copied.damaged, Vec::<PathBuf>::new());
    }

    /// All that the database's files hold, live or not.
    pub fn stored_text(&self) -> String {
        let files = ["sheaf.db", "sheaf.db-wal"]
            .map(|name| fs::read(self.folder.path().join(name)).unwrap());
        String::from_utf8_lossy(&files.concat()).into_owned()
    }

    /// The types of the workspace's audit events, oldest first.
    pub async fn audited(&self) -> Vec<String> {
        let events = self.owner().await.all("/v1/audit").await;
        events
            .iter()
            .rev()
            .map(|event| text(&event["type"]))
            .collect()
    }
}

pub fn ask(titles: &[&str]) -> Value {
    json!({
        "recipient": { "email": CLIENT, "name": "Test Client" },
        "deadline": "2027-06-30",
        "documents": titles.iter().map(|title| json!({ "title": title })).collect::<Vec<_>>(),
    })
}

/// `base` with the fields of `changes` put over it.
pub fn but(mut base: Value, changes: Value) -> Value {
    base.as_object_mut()
        .unwrap()
        .extend(changes.as_object().unwrap().clone());
    base
}

pub fn text(value: &Value) -> String {
    value
        .as_str()
        .unwrap_or_else(|| panic!("{value} is not text"))
        .to_owned()
}
