//! Where the mail server is, and how to get in.

use lettre::{
    Address,
    transport::smtp::{
        self, SMTP_PORT, SUBMISSION_PORT, SUBMISSIONS_PORT,
        authentication::{Credentials, DEFAULT_MECHANISMS},
        client::{AsyncSmtpConnection, TlsParameters},
        extension::ClientId,
    },
};
use percent_encoding::percent_decode_str;
use sheaf_app::ports::PortError;
use url::Url;

pub struct Server {
    pub user: String,
    password: Option<String>,
    host: String,
    port: u16,
    tls: Tls,
    /// The URL's path, which names this machine to the server.
    greeting: Option<String>,
}

enum Tls {
    Off,
    IfOffered(TlsParameters),
    Required(TlsParameters),
    FromTheStart(TlsParameters),
}

impl Server {
    pub fn parse(url: &str) -> Result<Self, PortError> {
        let url = Url::parse(url).map_err(PortError::other)?;
        if url.fragment().is_some() {
            return Err(PortError::other("write a # in the password as %23"));
        }
        let host = url
            .host_str()
            .ok_or_else(|| PortError::other("it names no host"))?
            .trim_matches(['[', ']']);
        let is_local = host == "localhost"
            || host
                .parse()
                .is_ok_and(|ip: std::net::IpAddr| ip.is_loopback());
        let parameters = || TlsParameters::new(host.to_owned()).map_err(PortError::other);
        let (tls, usual_port) = match (url.scheme(), url.query().unwrap_or_default()) {
            ("smtp", "") if is_local => (Tls::Off, SMTP_PORT),
            ("smtp", "" | "tls=required") => (Tls::Required(parameters()?), SUBMISSION_PORT),
            ("smtp", "tls=opportunistic") => (Tls::IfOffered(parameters()?), SUBMISSION_PORT),
            ("smtps", "" | "tls=required" | "tls=opportunistic") => {
                (Tls::FromTheStart(parameters()?), SUBMISSIONS_PORT)
            }
            ("smtp" | "smtps", _) => {
                return Err(PortError::other(
                    "its only options are tls=required and tls=opportunistic",
                ));
            }
            _ => return Err(PortError::other("it must start with smtps:// or smtp://")),
        };
        let decode = |text| {
            percent_decode_str(text)
                .decode_utf8()
                .map(String::from)
                .map_err(PortError::other)
        };
        Ok(Self {
            user: decode(url.username())?,
            password: url.password().map(decode).transpose()?,
            host: host.to_owned(),
            port: url.port().unwrap_or(usual_port),
            tls,
            greeting: Some(url.path().trim_matches('/').to_owned()).filter(|name| !name.is_empty()),
        })
    }

    /// Some relays know their customer by this name, and refuse a bare IP address.
    pub fn greeting_for(&self, from: &Address) -> ClientId {
        ClientId::Domain(self.greeting.as_deref().unwrap_or(from.domain()).to_owned())
    }

    pub async fn connect(&self, name: &ClientId) -> Result<AsyncSmtpConnection, smtp::Error> {
        let wrapper = if let Tls::FromTheStart(tls) = &self.tls {
            Some(tls.clone())
        } else {
            None
        };
        let address = (self.host.as_str(), self.port);
        let mut connection =
            AsyncSmtpConnection::connect_tokio1(address, None, name, wrapper, None).await?;
        match &self.tls {
            Tls::Required(tls) => connection.starttls(tls.clone(), name).await?,
            Tls::IfOffered(tls) if connection.can_starttls() => {
                connection.starttls(tls.clone(), name).await?
            }
            _ => {}
        }
        if let Some(password) = &self.password {
            connection
                .auth(
                    DEFAULT_MECHANISMS,
                    &Credentials::new(self.user.clone(), password.clone()),
                )
                .await?;
        }
        Ok(connection)
    }
}
