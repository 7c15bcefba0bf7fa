//! Lets a name resolve only to public addresses. The connection uses these very addresses, so a name that
//! answers differently the second time gains nothing.

use std::{
    io,
    net::{IpAddr, Ipv4Addr},
};

use ureq::{
    config::Config,
    http::Uri,
    unversioned::{
        resolver::{ResolvedSocketAddrs, Resolver},
        transport::NextTimeout,
    },
};

#[derive(Debug)]
pub struct PublicOnly<R>(pub R);

impl<R: Resolver> Resolver for PublicOnly<R> {
    fn resolve(
        &self,
        uri: &Uri,
        config: &Config,
        timeout: NextTimeout,
    ) -> Result<ResolvedSocketAddrs, ureq::Error> {
        let addresses = self.0.resolve(uri, config, timeout)?;
        if addresses.iter().all(|address| is_public(address.ip())) {
            return Ok(addresses);
        }
        Err(io::Error::other("the address is private").into())
    }
}

fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => match address.segments() {
            // NAT64 carries an IPv4 address.
            [0x64, 0xff9b, 0, 0, 0, 0, high, low] => {
                is_public_v4((u32::from(high) << 16 | u32::from(low)).into())
            }
            // Teredo and other special uses, documentation, and 6to4.
            [0x2001, 0..0x200 | 0xdb8, ..] | [0x2002, ..] | [0x3fff, ..] => false,
            [first, ..] => (0x2000..0x4000).contains(&first),
        },
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    let is_special = matches!(
        address.octets(),
        [0 | 224.., ..] | [100, 64..128, ..] | [192, 0, 0, _] | [198, 18 | 19, ..]
    );
    !(is_special
        || address.is_private()
        || address.is_loopback()
        || address.is_link_local()
        || address.is_documentation())
}

#[cfg(test)]
mod tests {
    use std::net::SocketAddr;

    use super::*;

    /// Answers every name with the same addresses. Nothing here connects to them.
    #[derive(Debug)]
    struct Fake(Vec<IpAddr>);

    impl Resolver for Fake {
        fn resolve(
            &self,
            _: &Uri,
            _: &Config,
            _: NextTimeout,
        ) -> Result<ResolvedSocketAddrs, ureq::Error> {
            let mut addresses = self.empty();
            self.0
                .iter()
                .for_each(|&ip| addresses.push(SocketAddr::new(ip, 443)));
            Ok(addresses)
        }
    }

    fn is_allowed(answers: &str) -> bool {
        let guard = PublicOnly(Fake(
            answers.split(' ').map(|ip| ip.parse().unwrap()).collect(),
        ));
        guard
            .resolve(
                &Uri::from_static("https://hook.example"),
                &Config::default(),
                NextTimeout::default(),
            )
            .is_ok()
    }

    #[test]
    fn public_addresses_pass() {
        for answers in [
            "1.2.3.4",
            "172.32.0.1 100.128.0.1",
            "2a00:1::1",
            "::ffff:1.2.3.4",
            "64:ff9b::102:304",
        ] {
            assert!(is_allowed(answers), "{answers}");
        }
    }

    #[test]
    fn private_addresses_are_refused_in_any_spelling_and_among_public_ones() {
        let private = "0.0.0.0 10.0.0.1 127.0.0.1 169.254.0.1 172.16.0.1 192.168.0.1 100.64.0.1 198.18.0.1 224.0.0.1 \
                       255.255.255.255 :: ::1 fe80::1 fd00::1 ff02::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: 2001::1";
        for address in private.split(' ') {
            assert!(!is_allowed(address), "{address}");
            assert!(!is_allowed(&format!("1.2.3.4 {address}")), "{address}");
        }
    }
}
