//! What a page says of the action before it. Notices are named in the address and worded here, so that a link
//! cannot put words on a page.

#[derive(Clone, Copy)]
pub struct PageNotice {
    pub text: &'static str,
    /// The action was not carried out.
    pub is_undone: bool,
}

pub fn named(name: &str) -> Option<PageNotice> {
    let undone = undone(name).map(|text| PageNotice {
        text,
        is_undone: true,
    });
    undone.or_else(|| {
        done(name).map(|text| PageNotice {
            text,
            is_undone: false,
        })
    })
}

fn undone(name: &str) -> Option<&'static str> {
    Some(match name {
        "stale" => "Nothing was sent, because this has changed since you saw it. Look at it again.",
        "issued_before" => {
            "This key was issued a moment ago, so no second one was. It cannot be shown again: if you did not copy it, revoke it and issue another."
        }
        "signed_in_again" => "You are signed in again. Now make your passkey.",
        "recovered" => {
            "You signed in with a recovery code. Add a passkey on this device within 15 minutes, and remove any that you have lost."
        }
        "signed_out_acting" => {
            "Your session had ended, so what you pressed was not done. Press it again when you are ready."
        }
        "signed_out_deciding" => {
            "Your session had ended, so your answer was not given: nothing was approved or rejected. Decide again."
        }
        _ => return None,
    })
}

fn done(done: &str) -> Option<&'static str> {
    Some(match done {
        "welcome" => {
            "Welcome to Sheaf. Check your firm's name and time zone, then send your first request."
        }
        "settings_saved" => "The settings are saved.",
        "logo_saved" => "The logo is saved.",
        "logo_removed" => "The logo is removed.",
        "name_saved" => "Your name is saved.",
        "tools_saved" => "The key's tools are saved, and hold from its next call.",
        "template_saved" => "The template is saved.",
        "webhook_added" => "The webhook is added.",
        "webhook_removed" => "The webhook is removed, and is told of nothing more.",
        "cadence_saved" => "The reminder days are saved.",
        "deadline_saved" => {
            "The deadline is moved. The client sees it on their page and in the next reminder."
        }
        "document_added" => "The document is added.",
        "document_saved" => {
            "The document is saved. The client sees it on their page and in the next reminder."
        }
        "document_removed" => "The document is removed, and is no longer asked for.",
        "question_added" => "The question is added.",
        "question_saved" => {
            "The question is saved. The client sees it on their page and in the next reminder."
        }
        "question_removed" => "The question is removed, and is no longer asked.",
        "replied" => "Your answer is on their page, and a mail with it is queued.",
        "replied_on_page" => "Your answer is on their page. No new mail was sent.",
        "dismissed" => "The message is off Needs you. The client is not told.",
        "noted" => "The note is saved. Only your firm's members see it.",
        "note_deleted" => "The note is deleted.",
        "none_selected" => "No request was ticked, so nothing was done.",
        "sent_before" => "That draft has been sent. This is its request.",
        "bulk_stopped" => "It is stopped. What had gone stays sent.",
        "repeat_ended" => "It no longer repeats. The requests that it has sent stay as they are.",
        "client_added" => "They are on your list of clients. No mail was sent.",
        "client_saved" => "The client's details are saved.",
        "merged_before" => "The other record had already gone, so nothing more was merged.",
        "merged" => "The two are one client now, with all of their requests.",
        "draft" => "Draft saved. Nothing has been sent.",
        "discarded" => "Draft discarded.",
        "sent" => "Request sent.",
        "undone_late" => {
            "Verdict undone. The client had already been told of it by mail, so write to them if they should ignore that."
        }
        "mailed_before" => "That mail has just gone, or is about to, so no second one was sent.",
        "address_mailed" => {
            "The address is corrected, and a mail that asks there for what is still owed is queued."
        }
        "client_moved" => {
            "The address is corrected for this client and all of their requests. The old links have stopped working, and a mail is queued for each request that still needs something."
        }
        "address_saved" => "That is the address now. No mail was needed for this request.",
        "dealt_with" => {
            "Marked as dealt with, and taken off Needs you. What is owed is still under Waiting."
        }
        "mailed" => "The mail is queued. Whether it has gone shows under Mail.",
        "repeat_saved" => "The repeating send is saved. Nothing goes before its next round.",
        "repeat_saved_twice" => {
            "The repeating send is saved. Some of its clients are in another one too: open it to see which."
        }
        "sorted" => "Sorted. The files are under their documents in a moment.",
        "set_aside" => "It is set aside, and stays among the originals.",
        "arranged" => "The pages are saved as you put them.",
        "new_link" => "The old link has stopped working, and a new one is on its way.",
        "template_deleted" => "Template deleted. Requests that were sent from it stay as they are.",
        "invited" => "The invitation is on its way. Its link works for seven days.",
        "invited_by_link" => {
            "Invited, but no mail goes out. Pass on their link yourself. It works for seven days."
        }
        "uninvited" => "Invitation withdrawn. Its link no longer works.",
        "role" => "Their role is changed.",
        "signed_out" => "They are signed out everywhere.",
        "member_removed" => "They are removed. Their requests and repeating sends pass to you.",
        "password" => "Password changed. You are signed out everywhere else.",
        "passkey_added" => "The passkey is added.",
        "passkey_removed" => "The passkey is removed, and Sheaf no longer takes it.",
        "passkeys_required" => "Every member now needs a passkey.",
        "passkeys_optional" => {
            "Passkeys are optional now. Those who have one are still asked for it."
        }
        "authenticator_added" => "The app is set up. Signing in asks for its code from now on.",
        "session_ended" => "That session has ended.",
        "granted" => "Permission granted. Within its limits, the ticked tools no longer ask.",
        "permission_withdrawn" => "Permission withdrawn. Every mail now waits for a yes.",
        "key_revoked" => "The key is revoked, and what it had pending is cancelled.",
        "approved" => "Approved.",
        "rejected" => "Rejected. Nothing was done, and the agent is told.",
        "client_erased" => {
            "The client is being erased, with their requests and files. They leave this list when all of it has gone."
        }
        "erased" => "Erased. The files are being destroyed now.",
        "retried" => "Sheaf is trying those tasks again.",
        _ => return None,
    })
}
