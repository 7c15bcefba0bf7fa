//! A denied attempt in words. The trail holds it as a route, a tool's name, or words already.

use sheaf_domain::tool::Tool;

/// A part of a route, with what reading there is and what changing there is. The first that fits counts.
const ROUTES: &[(&str, &str, &str)] = &[
    ("}/link", "", "copy a client's link"),
    ("/notes", "read the firm's notes", "change the firm's notes"),
    ("/accept", "", "accept a file"),
    ("/refuse", "", "refuse a file"),
    ("/undo", "", "undo a verdict"),
    ("/approve", "", "approve a proposal"),
    ("/reject", "", "reject a proposal"),
    ("/approvals", "read the approvals", "decide on a proposal"),
    ("/archive", "download a request's files", ""),
    (
        "/export",
        "export the workspace or its trail",
        "export the workspace",
    ),
    ("/files", "download a file", "upload or change a file"),
    ("/review", "review files", "judge a file"),
    ("/keys", "read the keys", "issue or change a key"),
    ("/webhooks", "read the webhooks", "change the webhooks"),
    ("/members", "read the team", "change the team"),
    ("/team", "read the team", "change the team"),
    ("/invitations", "read the invitations", "change the team"),
    ("/settings", "read the settings", "change the settings"),
    ("/plan", "read the plan", "change the plan"),
    ("/audit", "read the audit trail", ""),
    ("/activity", "read the audit trail", ""),
    ("/clients", "read the list of clients", "change a client"),
    ("/templates", "read the templates", "change a template"),
    ("/drafts", "read the drafts", "change or send a draft"),
    ("/bulk", "read the bulk sends", "begin or stop a bulk send"),
    ("/requests/{", "read a request", "change a request"),
    ("/requests", "list the requests", "send a request"),
    ("/session", "sign in", "sign in"),
    ("/u/", "open a client's link", "use a client's link"),
    ("/agent/", "use the agents' API", "use the agents' API"),
];

/// To follow "tried to".
pub fn in_words(attempted: &str) -> String {
    if let Some(tool) = Tool::named(attempted) {
        return format!("use “{}”", tool.purpose());
    }
    let Some((method, path)) = attempted
        .split_once(' ')
        .filter(|(method, _)| !method.contains(char::is_lowercase))
    else {
        return attempted.to_owned();
    };
    let known = ROUTES.iter().find(|(part, ..)| path.contains(part));
    let words = known.map_or(
        "",
        |&(_, reading, changing)| if method == "GET" { reading } else { changing },
    );
    if words.is_empty() {
        "reach another part of Sheaf"
    } else {
        words
    }
    .to_owned()
}

pub fn why_not(code: &str) -> &'static str {
    match code {
        "agent-endpoint-not-allowed" => "An agent's key cannot do that.",
        "approval-requires-human" | "session-required" => "Only a signed-in member can.",
        "tool-off" => "That tool is off for this key.",
        "owners-only" => "Only an owner can.",
        "invalid-key" => "The key was revoked or had expired.",
        "wrong-password" => "The password was wrong.",
        "passkey-refused" => "The passkey or recovery code did not count.",
        "passkey-missing" => "The firm requires a passkey, and they have none.",
        "token-reused" => {
            "Its token had been used before, perhaps by a thief, so the connection has ended. Connect it again."
        }
        "cross-site-request" => "The call came from another site's page.",
        _ => "It was not allowed.",
    }
}
