//! `sheaf serve`

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::Context;
use axum::serve::ListenerExt;
use sheaf_app::{App, PublicUrl, jobs::Worker, ports::Mailer, usage::Plan};
use sheaf_check::models;
use sheaf_embedded::{Argon2Passwords, DataFolder, MailFolder, Smtp, transfer_routes};
use sheaf_inspection::Inspector;
use sheaf_outbound::Http;
use sheaf_web::{SignIn, Site};
use tokio::{
    net::TcpListener,
    signal::unix::{SignalKind, signal},
    sync::mpsc,
};
use tokio_util::sync::CancellationToken;

use crate::{
    addresses, background, checking,
    parts::{DataArg, Parts},
};

/// How long calls and jobs under way get to end, after a signal.
const GRACE: Duration = Duration::from_secs(20);

#[derive(clap::Args)]
pub struct ServeArgs {
    #[command(flatten)]
    data: DataArg,
    /// The address and port to listen on
    #[arg(
        long,
        value_name = "ADDR",
        env = "SHEAF_LISTEN",
        default_value = "127.0.0.1:8080"
    )]
    listen: String,
    /// Where people reach Sheaf, if not at the listening address. Every link is built from it
    #[arg(long, value_name = "URL", env = "SHEAF_PUBLIC_URL")]
    public_url: Option<PublicUrl>,
    /// The mail server, like smtps://user:password@mail.example.com. Without it, mail is saved in DIR/mail
    #[arg(long, value_name = "URL", env = "SHEAF_SMTP", hide_env_values = true)]
    smtp: Option<String>,
    /// The address that mail comes from [default: the SMTP user, else the member who sent the request]
    #[arg(long, value_name = "ADDRESS", env = "SHEAF_MAIL_FROM")]
    mail_from: Option<String>,
    /// Let webhooks and push messages go to private addresses, and over plain HTTP
    #[arg(long, env = "SHEAF_ALLOW_PRIVATE_TARGETS")]
    allow_private_targets: bool,
    #[command(flatten)]
    limits: Limits,
}

#[derive(Default, clap::Args)]
#[command(next_help_heading = "Limits for each workspace (none by default)")]
struct Limits {
    #[arg(long, value_name = "COUNT", env = "SHEAF_MAX_REQUESTS_A_MONTH")]
    max_requests_a_month: Option<u64>,
    #[arg(long, value_name = "COUNT", env = "SHEAF_MAX_MAILS_A_DAY")]
    max_mails_a_day: Option<u32>,
    #[arg(long, value_name = "MB", env = "SHEAF_MAX_STORAGE_MB")]
    max_storage_mb: Option<u32>,
}

impl Limits {
    fn plan(&self) -> Plan {
        let storage_bytes = self
            .max_storage_mb
            .map(|megabytes| u64::from(megabytes) << 20);
        Plan {
            requests_a_month: self.max_requests_a_month,
            mails_a_day: self.max_mails_a_day,
            storage_bytes,
        }
    }
}

impl ServeArgs {
    /// Takes nothing from the environment, so that no mail server is ever used.
    pub fn throwaway(data: &Path, listen: String) -> Self {
        let data = DataArg {
            path: data.to_owned(),
        };
        Self {
            data,
            listen,
            public_url: None,
            smtp: None,
            mail_from: None,
            allow_private_targets: false,
            limits: Limits::default(),
        }
    }

    pub async fn run(self) -> anyhow::Result<()> {
        self.run_with(offer_setup).await
    }

    /// `first` runs once the server is up.
    pub async fn run_with(
        self,
        first: impl AsyncFnOnce(&App) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let data = self.data.open()?;
        let _claim = data
            .claim()
            .with_context(|| format!("cannot use {}", data.path().display()))?;
        let listener = TcpListener::bind(&self.listen)
            .await
            .with_context(|| format!("cannot listen on {}", self.listen))?;
        let (url, localhost) = match self.public_url.clone() {
            Some(url) => (url, None),
            None => addresses::own_urls(listener.local_addr()?)?,
        };
        let Parts { app, store, files } = Parts::open(&data, url)?;
        let (app, mailer) = self.with_mail(app.with_plan(self.limits.plan()), &data)?;
        let inspector = Inspector::new(files.clone(), &ready_models().await?, data.scratch());

        let outbound = if self.allow_private_targets {
            Http::anywhere()
        } else {
            Http::public_only()
        };
        let app = app.with_fetcher(Arc::new(outbound.clone()));
        let (app, named) = match localhost {
            Some(url) => {
                let (usual, named) = app.also_at(url.clone(), Arc::new(files.at(url)));
                (usual, Some(named))
            }
            None => (app, None),
        };
        let worker = Worker::new(app.clone(), mailer).with_outbound(Arc::new(outbound));
        worker.release_claims().await?;
        if data.is_restored() {
            println!(
                "This folder is from a backup. Mail that may have gone since then waits for a member, under “Needs you”."
            );
            worker.take_up_after_restore().await?;
            data.finish_restoring()?;
        }
        let stop = stop_on_signal()?;
        let (arrivals, arrived) = mpsc::unbounded_channel();
        files.tell(arrivals.clone());
        let jobs = tokio::spawn(background::run_jobs(worker.clone(), store, stop.clone()));
        tokio::spawn(background::seal_trails(worker.clone()));
        tokio::spawn(checking::take_uploads(
            worker,
            inspector,
            files.clone(),
            arrived,
        ));

        let sign_in = SignIn::Password(Arc::new(Argon2Passwords::default()));
        let site = |app: &App| {
            let site = Site::new(app.clone())
                .clients()
                .agents()
                .members(sign_in.clone());
            site.with_storage(transfer_routes(files.clone(), arrivals.clone()))
                .router()
        };
        greet(&app, &data);
        let (router, for_people) = match named {
            Some(named) => {
                println!("In a browser use {}, where passkeys work.", named.url());
                (addresses::by_host(site(&app), site(&named)), named)
            }
            None => (site(&app), app),
        };
        let router = router.layer(axum::middleware::from_fn(crate::unread::announce_close));
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let server =
            axum::serve(listener, router).with_graceful_shutdown(stop.clone().cancelled_owned());
        let server = tokio::spawn(server.into_future());
        first(&for_people).await?;
        let ended = async {
            server.await??;
            anyhow::Ok(jobs.await?)
        };
        tokio::select! {
            ended = ended => ended,
            () = async { stop.cancelled().await; tokio::time::sleep(GRACE).await } => Ok(()),
        }
    }

    fn with_mail(&self, app: App, data: &DataFolder) -> anyhow::Result<(App, Arc<dyn Mailer>)> {
        if let Some(url) = &self.smtp {
            return Ok((
                app,
                Arc::new(
                    Smtp::new(url, self.mail_from.as_deref())
                        .context("cannot use --smtp or --mail-from")?,
                ),
            ));
        }
        let folder = Arc::new(MailFolder::new(data.clone()));
        Ok((app.with_kept_mail(folder.clone()), folder))
    }
}

/// Sheaf still starts when a model cannot be had, and checks what it can.
async fn ready_models() -> anyhow::Result<PathBuf> {
    if let Some(gap) = sheaf_check::sandbox_gap() {
        eprintln!("{gap}");
    }
    let fetch = || {
        let folder = models::folder();
        if !models::missing(&folder).is_empty()
            && let Err(error) = models::fetch(&folder, None)
        {
            eprintln!("{error}");
        }
        folder
    };
    Ok(tokio::task::spawn_blocking(fetch).await?)
}

pub fn stop_on_signal() -> anyhow::Result<CancellationToken> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let stop = CancellationToken::new();
    let signalled = stop.clone();
    tokio::spawn(async move {
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
        signalled.cancel();
    });
    Ok(stop)
}

fn greet(app: &App, data: &DataFolder) {
    println!(
        "Sheaf is serving at {} from {}",
        app.url(),
        data.path().display()
    );
    if !app.delivers_mail() {
        println!(
            "Mail is not delivered, only saved in {}. Use --smtp to deliver it.",
            data.mail().display()
        );
    }
}

async fn offer_setup(app: &App) -> anyhow::Result<()> {
    if let Some(link) = app.setup_link().await? {
        println!("\nOpen this link to create the owner. It works once:\n{link}\n");
    }
    Ok(())
}
