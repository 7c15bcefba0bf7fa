//! Calls made without an SDK crate: where there is none, and where one or two calls are not worth its build.

use std::time::{Duration, SystemTime};

use aws_sigv4::{
    http_request::{SignableBody, SignableRequest, SigningSettings, sign},
    sign::v4::SigningParams,
};
use aws_smithy_runtime_api::client::{http::HttpConnector, orchestrator::HttpRequest};
use aws_smithy_types::{body::SdkBody, byte_stream::ByteStream};
use axum::http::{Request, Response, StatusCode, header::CONTENT_TYPE};
use bytes::Bytes;
use serde::de::DeserializeOwned;
use serde_json::Value;
use sheaf_app::ports::PortError;

use crate::Account;

const PATIENCE: Duration = Duration::from_secs(5);
const BACK_OFF: [Duration; 2] = [Duration::from_millis(100), Duration::from_millis(500)];

impl Account {
    pub(crate) fn service_url(&self, service: &str) -> String {
        self.endpoint
            .clone()
            .unwrap_or_else(|| format!("https://{service}.{}.amazonaws.com", self.region))
    }

    /// Unsigned, and only once.
    pub(crate) async fn call(
        &self,
        request: Request<String>,
    ) -> Result<Response<Bytes>, PortError> {
        let request =
            HttpRequest::try_from(request.map(SdkBody::from)).map_err(PortError::other)?;
        let answer = async {
            let response = self
                .connector
                .call(request)
                .await
                .map_err(PortError::other)?;
            let (head, body) = response
                .try_into_http1x()
                .map_err(PortError::other)?
                .into_parts();
            let body = ByteStream::new(body)
                .collect()
                .await
                .map_err(PortError::other)?;
            Ok(Response::from_parts(head, body.into_bytes()))
        };
        tokio::time::timeout(PATIENCE, answer)
            .await
            .map_err(PortError::other)?
    }

    /// Tries again after throttling, an outage or a lost reply, so the call must be safe to repeat.
    pub(crate) async fn call_signed(
        &self,
        service: &str,
        mut request: Request<String>,
    ) -> Result<Response<Bytes>, PortError> {
        self.sign(service, &mut request).map_err(PortError::Other)?;
        for pause in BACK_OFF {
            match self.call(request.clone()).await {
                Ok(response) if !may_pass(response.status()) => return Ok(response),
                _ => tokio::time::sleep(pause).await,
            }
        }
        self.call(request).await
    }

    /// For a service that takes every operation as JSON at one address.
    pub(crate) async fn call_json(
        &self,
        service: &str,
        target: &str,
        input: &Value,
    ) -> Result<Response<Bytes>, PortError> {
        self.call_signed(service, self.json_request(service, target, input)?)
            .await
    }

    pub(crate) fn json_request(
        &self,
        service: &str,
        target: &str,
        input: &Value,
    ) -> Result<Request<String>, PortError> {
        Request::post(self.service_url(service))
            .header(CONTENT_TYPE, "application/x-amz-json-1.1")
            .header("x-amz-target", target)
            .body(input.to_string())
            .map_err(PortError::other)
    }

    fn sign(&self, service: &str, request: &mut Request<String>) -> Result<(), lambda_http::Error> {
        let identity = self.credentials.clone().into();
        let params = SigningParams::builder()
            .identity(&identity)
            .region(&self.region)
            .name(service)
            .time(SystemTime::now())
            .settings(SigningSettings::default())
            .build()?;
        let headers = request
            .headers()
            .iter()
            .filter_map(|(name, value)| Some((name.as_str(), value.to_str().ok()?)));
        let body = SignableBody::Bytes(request.body().as_bytes());
        let signable = SignableRequest::new(
            request.method().as_str(),
            request.uri().to_string(),
            headers,
            body,
        )?;
        sign(signable, &params.into())?
            .into_parts()
            .0
            .apply_to_request_http1x(request);
        Ok(())
    }
}

fn may_pass(status: StatusCode) -> bool {
    status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS
}

/// Whether the answer to [`Account::call_json`] is that error, whose name may come after a namespace.
pub(crate) fn is_error(response: &Response<Bytes>, name: &str) -> bool {
    let body: Value = serde_json::from_slice(response.body()).unwrap_or_default();
    body["__type"]
        .as_str()
        .is_some_and(|kind| kind.ends_with(name))
}

/// The body of a successful answer. A fault quotes none of it, since it may hold a secret.
pub(crate) fn json<T: DeserializeOwned>(
    call: &str,
    response: &Response<Bytes>,
) -> Result<T, PortError> {
    if !response.status().is_success() {
        return Err(PortError::other(format!(
            "{call}: status {}",
            response.status()
        )));
    }
    serde_json::from_slice(response.body())
        .map_err(|_| PortError::other(format!("{call}: a malformed answer")))
}
