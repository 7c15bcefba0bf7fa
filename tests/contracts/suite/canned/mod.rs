//! A loopback server that answers from a script, and can hang up instead.

mod api_gateway;
mod cognito;
mod dynamodb;
mod lambda;
mod s3;
mod secrets;
mod ses;

use std::sync::{Arc, Mutex};

use sheaf_aws::Account;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
};

use crate::emulator::account_at;

#[derive(Clone)]
enum Reply {
    With(u16, String),
    /// The call is read in full, and then the connection closes.
    Dropped,
}

struct Canned {
    address: String,
    calls: Arc<Mutex<Vec<String>>>,
}

impl Canned {
    /// Each call takes the first unused reply whose cue it contains.
    async fn new(script: impl IntoIterator<Item = (&'static str, Reply)>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let canned = Self {
            address: format!("http://{}", listener.local_addr().unwrap()),
            calls: Arc::default(),
        };
        let (mut script, calls): (Vec<_>, _) = (script.into_iter().collect(), canned.calls.clone());
        tokio::spawn(async move {
            while let Ok((mut connection, _)) = listener.accept().await {
                let Some(call) = read_call(&mut connection).await else {
                    continue;
                };
                let reply = script
                    .iter()
                    .position(|(cue, _)| call.contains(cue))
                    .map(|at| script.remove(at).1);
                calls.lock().unwrap().push(call);
                if let Some(Reply::With(status, body)) = reply {
                    let head = format!(
                        "HTTP/1.1 {status} \r\nconnection: close\r\ncontent-length: {}",
                        body.len()
                    );
                    let _ = connection
                        .write_all(format!("{head}\r\n\r\n{body}").as_bytes())
                        .await;
                }
            }
        });
        canned
    }

    fn account(&self) -> Account {
        account_at(Some(&self.address))
    }

    fn calls_with(&self, cue: &str) -> Vec<String> {
        self.calls
            .lock()
            .unwrap()
            .iter()
            .filter(|call| call.contains(cue))
            .cloned()
            .collect()
    }
}

async fn read_call(connection: &mut TcpStream) -> Option<String> {
    let mut reader = BufReader::new(connection);
    let mut head = String::new();
    while reader.read_line(&mut head).await.ok()? > "\r\n".len() {}
    let length = head
        .lines()
        .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or_default()];
    reader.read_exact(&mut body).await.ok()?;
    Some(head + &String::from_utf8_lossy(&body))
}
