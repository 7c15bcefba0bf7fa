//! Checks each upload, and makes PDFs. It opens strangers' files, so it has no table, no secret, and no listing of the bucket.

use std::{env, path::PathBuf, sync::Arc};

use lambda_runtime::{LambdaEvent, service_fn};
use sheaf_aws::lambda::{Error, Occurrence, Stack, Trigger, setting};
use sheaf_inspection::Inspector;

fn main() -> Result<(), Error> {
    sheaf_check::serve_decoder_if_asked();
    serve()
}

#[tokio::main(flavor = "current_thread")]
async fn serve() -> Result<(), Error> {
    let bucket = Arc::new(Stack::join()?.bucket()?.unlisted());
    let models = setting::<PathBuf>("LAMBDA_TASK_ROOT")?.join("models");
    let inspector = Inspector::new(bucket, &models, env::temp_dir());
    lambda_runtime::run(service_fn(|event: LambdaEvent<Trigger>| {
        inspect(&inspector, event.payload)
    }))
    .await
}

async fn inspect(inspector: &Inspector, event: Trigger) -> Result<(), Error> {
    for occurrence in event.occurrences() {
        let (address, answer) = match occurrence {
            Occurrence::Uploaded(address) => (address, inspector.inspect(address).await?),
            Occurrence::Ordered(address) => (address, inspector.carry_out(address).await?),
            _ => continue,
        };
        tracing::info!(file = %address.file, ?answer, "the check has answered");
    }
    Ok(())
}
