//! Fetching an assistant's metadata, from a server on loopback.
#![expect(clippy::unwrap_used, reason = "a panic is how a test fails")]

use std::{
    io::{BufRead, BufReader, ErrorKind, Write},
    net::TcpListener,
    thread,
};

use sheaf_app::ports::Fetcher;
use sheaf_outbound::Http;

/// Gives the address of a server that answers once.
fn answering(head: &'static str, body: &'static str) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}/client.json", listener.local_addr().unwrap());
    thread::spawn(move || {
        let (mut line, _) = listener.accept().unwrap();
        BufReader::new(&line)
            .lines()
            .find(|header| header.as_ref().unwrap().is_empty());
        write!(
            line,
            "HTTP/1.1 {head}\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        )
        .unwrap();
    });
    address
}

#[tokio::test]
async fn only_a_small_and_direct_answer_counts() {
    let fetch = async |head, body| Http::anywhere().fetch(&answering(head, body), 8).await;
    assert_eq!(fetch("200 OK", "{}").await.unwrap(), b"{}");
    assert!(fetch("200 OK", "more than eight bytes").await.is_err());
    assert!(
        fetch("403 Forbidden", "{}")
            .await
            .unwrap_err()
            .contains("403")
    );
    assert!(
        fetch("302 Found\r\nLocation: /other", "{}")
            .await
            .unwrap_err()
            .contains("302")
    );
}

#[tokio::test]
async fn by_default_a_private_address_is_never_called() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    for scheme in ["http", "https"] {
        let address = format!("{scheme}://{}/client.json", listener.local_addr().unwrap());
        assert!(Http::public_only().fetch(&address, 8).await.is_err());
    }
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}
