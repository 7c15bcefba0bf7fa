//! The resources of the stack that a function runs in, as its environment names them.

use std::{env, fmt::Display, str::FromStr, sync::Arc};

use aws_credential_types::Credentials;
use sheaf_app::{App, exports::ArchiveDelivery, ports::PortError, usage::Plan};

use crate::{Account, Bucket, Table};

pub struct Stack {
    pub account: Account,
}

impl Stack {
    /// Also starts the log: one JSON object a line, with the id of the invocation in its spans.
    pub fn join() -> Result<Self, PortError> {
        tracing_subscriber::fmt()
            .json()
            .flatten_event(true)
            .with_current_span(false)
            .init();
        let credentials = Credentials::new(
            setting::<String>("AWS_ACCESS_KEY_ID")?,
            setting::<String>("AWS_SECRET_ACCESS_KEY")?,
            env::var("AWS_SESSION_TOKEN").ok(),
            None,
            "Lambda",
        );
        Ok(Self {
            account: Account::new(
                setting("AWS_REGION")?,
                credentials,
                env::var("AWS_ENDPOINT_URL").ok(),
            ),
        })
    }

    pub fn table(&self) -> Result<Table, PortError> {
        Ok(Table::new(&self.account, setting("SHEAF_TABLE")?))
    }

    pub fn bucket(&self) -> Result<Bucket, PortError> {
        Ok(Bucket::new(&self.account, setting("SHEAF_BUCKET")?))
    }

    pub async fn app(&self) -> Result<App, PortError> {
        let table = Arc::new(self.table()?);
        let bucket = Arc::new(self.bucket()?);
        let secret = self
            .account
            .secret(&setting::<String>("SHEAF_SECRET_ARN")?)
            .await?;
        let app = App::new(table, bucket, secret, setting("SHEAF_PUBLIC_URL")?);
        Ok(app
            .with_archives(ArchiveDelivery::Stored)
            .with_metered_keys()
            .with_plan(plan()?))
    }
}

fn plan() -> Result<Plan, PortError> {
    let limit = |name| setting::<u64>(name).map(|limit| Some(limit).filter(|&limit| limit > 0));
    Ok(Plan {
        requests_a_month: limit("SHEAF_MAX_REQUESTS_A_MONTH")?,
        mails_a_day: Some(setting("SHEAF_MAX_MAILS_A_DAY")?),
        storage_bytes: limit("SHEAF_MAX_STORAGE_MB")?.map(|megabytes| megabytes << 20),
    })
}

pub fn setting<T: FromStr<Err: Display>>(name: &str) -> Result<T, PortError> {
    let value = env::var(name).map_err(|_| PortError::other(format!("{name} is not set")))?;
    value
        .parse()
        .map_err(|error| PortError::other(format!("{name}: {error}")))
}
