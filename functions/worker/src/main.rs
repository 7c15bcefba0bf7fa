//! Runs jobs, and takes in what S3 and SES report. This is the only function that may send mail.

mod dispatch;
mod restoration;

use std::sync::Arc;

use lambda_runtime::{LambdaEvent, service_fn};
use sheaf_app::{jobs::Worker, ports::SystemClock};
use sheaf_aws::{
    AlarmTarget, Pace, Scheduler, Ses, UsagePlan,
    lambda::{Error, Rota, Stack, Trigger, setting},
};
use sheaf_outbound::Http;

use self::{dispatch::Dispatcher, restoration::Restoration};

#[tokio::main]
async fn main() -> Result<(), Error> {
    let stack = Stack::join()?;
    let table = Arc::new(stack.table()?);
    let pace = Pace::new(table.clone(), Arc::new(SystemClock));
    let mailer = Ses::new(
        &stack.account,
        setting("SHEAF_MAIL_FROM")?,
        setting("SHEAF_MAIL_SET")?,
        pace,
    );
    let outbound = if setting("SHEAF_ALLOW_PRIVATE_TARGETS")? {
        Http::anywhere()
    } else {
        Http::public_only()
    };
    let worker = Worker::new(stack.app().await?, Arc::new(mailer))
        .with_metering(Arc::new(UsagePlan::new(
            &stack.account,
            setting("SHEAF_USAGE_PLAN")?,
        )))
        .with_outbound(Arc::new(outbound));
    let target = AlarmTarget {
        group: setting("SHEAF_ALARM_GROUP")?,
        function: setting("SHEAF_ALARM_FUNCTION")?,
        role: setting("SHEAF_ALARM_ROLE")?,
    };
    let dispatcher = Dispatcher {
        worker,
        alarms: Scheduler::new(&stack.account, target),
        rota: Rota::new(
            &stack.account,
            table,
            Arc::new(SystemClock),
            setting("AWS_LAMBDA_FUNCTION_NAME")?,
        ),
        restoration: Restoration::new(stack.table()?),
    };
    lambda_runtime::run(service_fn(|event: LambdaEvent<Trigger>| {
        dispatcher.handle(event.payload)
    }))
    .await
}
