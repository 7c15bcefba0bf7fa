//! Alarms as one-time schedules of EventBridge Scheduler.

use std::time::Duration;

use async_trait::async_trait;
use aws_sdk_scheduler::{
    Client,
    error::ProvideErrorMetadata,
    types::{
        ActionAfterCompletion, FlexibleTimeWindow, FlexibleTimeWindowMode, RetryPolicy, Target,
    },
};
use jiff::{SignedDuration, Timestamp};
use sheaf_app::ports::{Alarms, ItemKey, PortError};
use sheaf_domain::ids::JobId;

use crate::{Account, failure::fault, lambda::WorkerCall};

const PATIENCE: Duration = Duration::from_secs(5);
/// Scheduler promises nothing for a time that has passed.
const SOONEST: SignedDuration = SignedDuration::from_secs(5);
/// By then a sweep has found the job.
const WORTH_RINGING_SECONDS: i32 = 900;

pub struct AlarmTarget {
    pub group: String,
    /// The ARN of the worker.
    pub function: String,
    /// The ARN of a role that may invoke it.
    pub role: String,
}

pub struct Scheduler {
    client: Client,
    target: AlarmTarget,
}

impl Scheduler {
    pub fn new(account: &Account, target: AlarmTarget) -> Self {
        Self {
            client: Client::new(&account.config(PATIENCE)),
            target,
        }
    }
}

#[async_trait]
impl Alarms for Scheduler {
    async fn set(&self, job: JobId, row: &ItemKey, at: Timestamp) -> Result<(), PortError> {
        // Schedules drop the fraction of a second, and this one must not ring early.
        let rings_at =
            (at + SignedDuration::from_nanos(999_999_999)).max(Timestamp::now() + SOONEST);
        let target = Target::builder()
            .arn(&self.target.function)
            .role_arn(&self.target.role)
            .input(
                serde_json::to_string(&WorkerCall::Wake { row: row.clone() })
                    .map_err(PortError::other)?,
            )
            .retry_policy(
                RetryPolicy::builder()
                    .maximum_event_age_in_seconds(WORTH_RINGING_SECONDS)
                    .build(),
            );
        let on_time = FlexibleTimeWindow::builder().mode(FlexibleTimeWindowMode::Off);
        let call = self
            .client
            .create_schedule()
            .group_name(&self.target.group)
            .name(format!("{job}.{}", at.as_second()))
            .schedule_expression(rings_at.strftime("at(%Y-%m-%dT%H:%M:%S)").to_string())
            .schedule_expression_timezone("UTC")
            .flexible_time_window(on_time.build().map_err(PortError::other)?)
            .action_after_completion(ActionAfterCompletion::Delete)
            .target(target.build().map_err(PortError::other)?);
        match call.send().await {
            Err(failure) if failure.code() != Some("ConflictException") => {
                Err(fault("CreateSchedule", &failure))
            }
            _ => Ok(()),
        }
    }
}
