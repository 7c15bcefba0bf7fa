//! `sheaf mcp`: carries MCP between a host's stdio and a Sheaf server, which alone decides anything.
//!
//! It adds only what needs this machine's disk: saving a download, and attaching a file by its path.

use std::{
    fs::{self, File},
    io::{self, BufRead, Read, Write},
    path::PathBuf,
    sync::Mutex,
    time::Duration,
};

use anyhow::{Context, bail};
use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};
use sheaf_app::PublicUrl;
use sheaf_domain::{attachment::MAX_ATTACHMENT_BYTES, media, tool::Tool};

const VERSION_IN_META: &str = "io.modelcontextprotocol/protocolVersion";
const PATIENCE: Duration = Duration::from_secs(30 * 60);

#[derive(clap::Args)]
pub struct McpArgs {
    /// Where Sheaf is served
    #[arg(long, env = "SHEAF_URL")]
    url: PublicUrl,
    /// Where downloads are saved [default: the Downloads folder]
    #[arg(long, value_name = "DIR", env = "SHEAF_DOWNLOADS")]
    downloads: Option<PathBuf>,
}

struct Relay {
    args: McpArgs,
    key: String,
    http: ureq::Agent,
    /// What the handshake settled on, for revisions that have one.
    version: Mutex<Option<String>>,
}

impl McpArgs {
    pub fn run(self) -> anyhow::Result<()> {
        // Not a flag, which any process list would show.
        let key = std::env::var("SHEAF_API_KEY")
            .context("set SHEAF_API_KEY to a key from the dashboard")?;
        let http = sheaf_outbound::agent_config()
            .timeout_global(Some(PATIENCE))
            .build()
            .new_agent();
        let relay = Relay {
            args: self,
            key: key.trim().to_owned(),
            http,
            version: Mutex::default(),
        };
        std::thread::scope(|calls| {
            for line in io::stdin().lock().lines() {
                let line = line?;
                let relay = &relay;
                // A call that waits for a decision must not hold up the others.
                calls.spawn(move || {
                    relay
                        .answer(&line)
                        .map(|answer| writeln!(io::stdout().lock(), "{answer}"))
                });
            }
            Ok(())
        })
    }
}

impl Relay {
    fn answer(&self, line: &str) -> Option<Value> {
        let failure = |id: &Value, code: i32, message: String| json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": message } });
        let mut call = match serde_json::from_str(line) {
            Ok(call @ Value::Object(_)) => call,
            _ if line.trim().is_empty() => return None,
            _ => {
                return Some(failure(
                    &Value::Null,
                    -32700,
                    "This is not a JSON-RPC message.".to_owned(),
                ));
            }
        };
        // The server keeps no session, so a notification has nothing to act on there.
        call.get("method")?;
        let id = call.get("id")?.clone();
        Some(
            self.relay(&mut call)
                .unwrap_or_else(|error| failure(&id, -32603, format!("{error:#}"))),
        )
    }

    fn relay(&self, call: &mut Value) -> anyhow::Result<Value> {
        let tool = call["params"]["name"].as_str().and_then(Tool::named);
        if tool == Some(Tool::UploadAttachment) {
            read_attachment(&mut call["params"]["arguments"])?;
        }
        let mut answer = self.post(call)?;
        let Some(result) = answer.get_mut("result") else {
            return Ok(answer);
        };
        match call["method"].as_str() {
            Some("initialize") => {
                *self.version.lock().expect("no holder panics") =
                    result["protocolVersion"].as_str().map(str::to_owned)
            }
            Some("tools/list") => result["tools"]
                .as_array_mut()
                .into_iter()
                .flatten()
                .for_each(offer_path),
            _ if tool == Some(Tool::DownloadDocuments) => self.save_download(result)?,
            _ => {}
        }
        Ok(answer)
    }

    fn post(&self, call: &Value) -> anyhow::Result<Value> {
        let negotiated = self.version.lock().expect("no holder panics").clone();
        let headers = [
            ("x-api-key", Some(self.key.as_str())),
            ("content-type", Some("application/json")),
            ("accept", Some("application/json, text/event-stream")),
            (
                "mcp-protocol-version",
                call["params"]["_meta"][VERSION_IN_META]
                    .as_str()
                    .or(negotiated.as_deref()),
            ),
            ("mcp-method", call["method"].as_str()),
            ("mcp-name", call["params"]["name"].as_str()),
        ];
        let given = headers
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?)));
        let request = given.fold(
            self.http.post(self.args.url.to("/agent/mcp")),
            |request, (name, value)| request.header(name, value),
        );
        let mut response = request
            .send(call.to_string())
            .with_context(|| format!("cannot reach Sheaf at {}", self.args.url))?;
        let body = response.body_mut().read_to_string()?;
        match serde_json::from_str::<Value>(&body) {
            Ok(answer) if answer.get("jsonrpc").is_some() => Ok(answer),
            Ok(problem) if problem["detail"].is_string() => {
                bail!("{}", problem["detail"].as_str().unwrap_or_default())
            }
            _ => bail!("Sheaf answered {}", response.status()),
        }
    }

    fn save_download(&self, result: &mut Value) -> anyhow::Result<()> {
        let Some(url) = result["structuredContent"]["url"].as_str() else {
            return Ok(());
        };
        let response = self
            .http
            .get(url)
            .config()
            .http_status_as_error(true)
            .build()
            .call()?;
        let folder = self
            .args
            .downloads
            .clone()
            .or_else(|| Some(std::env::home_dir()?.join("Downloads")))
            .context("set SHEAF_DOWNLOADS")?;
        fs::create_dir_all(&folder)?;
        // The name ends in a few random letters, so that no file is ever overwritten.
        let name = media::file_name(
            result["structuredContent"]["file_name"]
                .as_str()
                .unwrap_or_default(),
        );
        let (stem, ending) = media::split_extension(&name);
        let mut file = tempfile::Builder::new()
            .prefix(&format!("{stem} "))
            .suffix(if ending == Some("pdf") {
                ".pdf"
            } else {
                ".zip"
            })
            .tempfile_in(&folder)?;
        io::copy(&mut response.into_body().into_reader(), &mut file)?;
        result["structuredContent"]["url"] = Value::Null;
        result["structuredContent"]["path"] = json!(std::path::absolute(file.keep()?.1)?);
        result["content"] =
            json!([{ "type": "text", "text": result["structuredContent"].to_string() }]);
        Ok(())
    }
}

fn offer_path(tool: &mut Value) {
    if tool["name"] == Tool::UploadAttachment.name() {
        let about = "A file on this machine, in place of name and content_base64.";
        tool["inputSchema"]["properties"]["path"] =
            json!({ "type": "string", "description": about });
        tool["inputSchema"]["required"] = json!([]);
    }
}

fn read_attachment(arguments: &mut Value) -> anyhow::Result<()> {
    let Some(path) = arguments
        .get("path")
        .and_then(Value::as_str)
        .map(str::to_owned)
    else {
        return Ok(());
    };
    let mut bytes = Vec::new();
    // One byte too many is enough for the server to refuse it in its own words.
    let limit = MAX_ATTACHMENT_BYTES as u64 + 1;
    File::open(&path)
        .and_then(|file| file.take(limit).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {path}"))?;
    *arguments =
        json!({ "name": media::file_name(&path), "content_base64": STANDARD.encode(bytes) });
    Ok(())
}
