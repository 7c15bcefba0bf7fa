//! A workspace may ask for a mailed code before a link opens, so that a link that has strayed is not enough.

use jiff::{SignedDuration, Timestamp};
use sheaf_domain::{
    ids::RequestId,
    request::{self, Person, Request},
    violation::Violation,
};

use super::token::LinkToken;
use crate::{App, Result, auth::Limit};

pub const PASS_LIFE: SignedDuration = SignedDuration::from_hours(30 * 24);
const PURPOSE: &str = "pass";
/// The window is a code's life, so whoever is refused another has one that works.
const MAILS: Limit = Limit {
    name: "code mails",
    attempts: 2,
    window: request::Link::CODE_LIFE,
};
/// Of short codes. When they are used up, long ones are mailed, so a guesser shuts out nobody.
const GUESSES: Limit = Limit {
    name: "code guesses",
    attempts: 10,
    window: SignedDuration::from_hours(6),
};
const SAME_GUESS: Limit = Limit {
    name: "code guess",
    attempts: 1,
    window: request::Link::CODE_LIFE,
};

/// Holds a link, and has given the code if one is asked for.
#[derive(Clone)]
pub struct LinkHolder(LinkToken);

impl std::ops::Deref for LinkHolder {
    type Target = LinkToken;

    fn deref(&self) -> &LinkToken {
        &self.0
    }
}

impl App {
    /// `passes` are what the browser was given for codes that it has entered.
    pub async fn link_holder(&self, link: LinkToken, passes: &[String]) -> Result<LinkHolder> {
        let is_for_this_link = |pass: &String| {
            let opened = self.secret.open_value::<(String, Timestamp)>(PURPOSE, pass);
            opened.is_some_and(|(name, ends_at)| name == link.name() && self.now() < ends_at)
        };
        if passes.iter().any(is_for_this_link)
            || !self
                .records
                .fetch(link.scope.workspace())
                .await?
                .settings
                .require_code
        {
            return Ok(LinkHolder(link));
        }
        Err(Violation::CodeRequired.into())
    }

    pub async fn mail_code(&self, link: &LinkToken) -> Result<()> {
        let request = self.read_request(link.scope, link.request).await?;
        // Where none is asked for, a link must not be a way to cause mail.
        let has_a_form = request.forms_owed_by(link.person).next().is_some();
        if !has_a_form && self.link_holder(link.clone(), &[]).await.is_ok() {
            return Err(Violation::LinkStillWorks.into());
        }
        let guesses = self.window(GUESSES, link.name()).await?;
        let length = if GUESSES.left_in(&guesses) == 0 {
            request::Link::LONG_CODE
        } else {
            request::Link::SHORT_CODE
        };
        if link
            .admit(&request, self.now())?
            .link
            .has_fresh_code(length, self.now())
        {
            return Ok(());
        }
        self.spend(MAILS, &format!("{} {length}", link.name()))
            .await?;
        let issue = |request: &mut Request, now| {
            link.admit(request, now)?;
            Ok(request.issue_code(link.person, length, now)?)
        };
        self.edit(link.scope, link.request, link.actor(), issue)
            .await
            .map(drop)
    }

    /// Gives a pass, for the browser to keep.
    pub async fn enter_code(&self, link: &LinkToken, typed: &str) -> Result<String> {
        self.with_code(link, typed, |request, _| {
            request.spend_code(link.person);
            Ok(())
        })
        .await?;
        Ok(self
            .secret
            .seal_value(PURPOSE, &(link.name(), self.now() + PASS_LIFE)))
    }

    /// Makes a change if the code is right. The change spends it.
    pub(super) async fn with_code(
        &self,
        link: &LinkToken,
        typed: &str,
        change: impl Fn(&mut Request, Timestamp) -> Result<(), Violation>,
    ) -> Result<()> {
        let digits: String = typed.chars().filter(char::is_ascii_digit).collect();
        let request = self.read_request(link.scope, link.request).await?;
        let person = link.admit(&request, self.now())?;
        let code = self
            .code_for(request.id, person)
            .ok_or(Violation::WrongCode)?;
        if digits.len() != code.len() {
            return Err(Violation::WrongCode.into());
        }
        if code.len() == request::Link::SHORT_CODE {
            count_guess(self, link, &code, &digits).await?;
        }
        if digits != code {
            return Err(Violation::WrongCode.into());
        }
        let spend = |request: &mut Request, now| {
            self.code_for(request.id, link.admit(request, now)?)
                .filter(|code| *code == digits)
                .ok_or(Violation::WrongCode)?;
            Ok(change(request, now)?)
        };
        self.edit(link.scope, link.request, link.actor(), spend)
            .await
            .map(drop)
    }

    pub(crate) fn code_for(&self, request: RequestId, person: &Person) -> Option<String> {
        let number = self.records.derived_id::<uuid::Uuid>(&(
            request,
            person.link.nonce,
            person.link.code_issued_at(self.now())?,
        ));
        let length = person.link.code_digits;
        Some(format!(
            "{:0length$}",
            number.as_u128() % 10_u128.pow(length as u32)
        ))
    }
}

/// The same guess at the same code counts once, since reloading a page sends it again.
async fn count_guess(app: &App, link: &LinkToken, code: &str, guess: &str) -> Result<()> {
    app.records
        .retrying(|| async {
            let (all, same) = futures::try_join!(
                app.window(GUESSES, link.name()),
                app.window(SAME_GUESS, format!("{} {code} {guess}", link.name()))
            )?;
            if SAME_GUESS.left_in(&same) == 0 {
                return Ok(());
            }
            let mut change = app.records.change();
            change.spend(GUESSES, &all)?;
            change.spend(SAME_GUESS, &same)?;
            change.commit().await
        })
        .await
}

impl LinkToken {
    fn name(&self) -> String {
        format!("{} {}", self.request, self.nonce)
    }
}
