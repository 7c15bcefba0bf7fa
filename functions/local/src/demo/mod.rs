//! `sheaf demo`: a throwaway workspace with something on every page. No mail leaves it.

mod firm;
mod page;
mod papers;

use jiff::tz::TimeZone;
use sheaf_app::App;
use sheaf_embedded::Argon2Passwords;

use self::firm::Firm;
use crate::serve::ServeArgs;

const EMAIL: &str = "you@example.com";

#[derive(clap::Args)]
pub struct DemoArgs {
    /// The address and port to listen on
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080")]
    listen: String,
}

impl DemoArgs {
    pub async fn run(self) -> anyhow::Result<()> {
        let folder = tempfile::Builder::new().prefix("sheaf-demo-").tempdir()?;
        ServeArgs::throwaway(folder.path(), self.listen)
            .run_with(fill)
            .await
    }
}

async fn fill(app: &App) -> anyhow::Result<()> {
    let passwords = Argon2Passwords::default();
    let password = uuid::Uuid::new_v4().simple().to_string().split_off(20);
    let zone = Some(TimeZone::system())
        .filter(|zone| zone.iana_name().is_some())
        .unwrap_or(TimeZone::UTC);
    app.add_user(&passwords, "Example & Co", EMAIL, &password, zone)
        .await?;
    let who = app
        .signed_in(&app.sign_in(&passwords, EMAIL, &password, &[]).await?)
        .await?;
    let link = Firm { app, who }.fill().await?;
    println!(
        "\nSign in at {} as {EMAIL}, with the password {password}\nA client's own page is at {link}\nIt is all deleted when you stop it.\n",
        app.url()
    );
    Ok(())
}
