//! Reading the SDK's errors.

use std::{error::Error, iter};

use aws_smithy_runtime_api::client::{orchestrator::HttpResponse, result::SdkError};
use aws_smithy_types::error::metadata::ProvideErrorMetadata;
use sheaf_app::ports::PortError;

pub(crate) type SdkFailure<E> = SdkError<E, HttpResponse>;

/// Keeps the error's code and drops its message, in which AWS quotes addresses and keys.
pub(crate) fn fault<E: ProvideErrorMetadata>(call: &str, failure: &SdkFailure<E>) -> PortError {
    match (failure.code(), failure.raw_response()) {
        (Some(code), _) => PortError::other(format!("{call}: {code}")),
        (None, Some(response)) => PortError::other(format!("{call}: status {}", response.status())),
        (None, None) => PortError::other(format!("{call}: {failure}")),
    }
}

/// The service read the call and turned it down. After a 5xx, it may have acted all the same.
pub(crate) fn was_refused<E>(failure: &SdkFailure<E>) -> bool {
    failure
        .raw_response()
        .is_some_and(|response| response.status().is_client_error())
}

/// No connection was made, so the service never saw the call.
pub(crate) fn never_left<E: Error + 'static>(failure: &SdkFailure<E>) -> bool {
    let causes = iter::successors(failure.source(), |&cause| cause.source());
    let mut transport =
        causes.filter_map(|cause| cause.downcast_ref::<hyper_util::client::legacy::Error>());
    matches!(failure, SdkError::ConstructionFailure(_)) || transport.any(|error| error.is_connect())
}
