//! Argon2, with each answer remembered. Tests sign in thousands of times, and hashing would be most of their work.

use std::{collections::HashMap, sync::Mutex};

use async_trait::async_trait;
use sheaf_app::ports::{Passwords, PortError};
use sheaf_embedded::Argon2Passwords;

#[derive(Default)]
pub struct RememberedPasswords {
    argon2: Argon2Passwords,
    verdicts: Mutex<HashMap<(String, Option<String>), bool>>,
}

#[async_trait]
impl Passwords for RememberedPasswords {
    async fn hash(&self, password: &str) -> Result<String, PortError> {
        self.argon2.hash(password).await
    }

    async fn verify(&self, password: &str, hash: Option<&str>) -> Result<bool, PortError> {
        let question = (password.to_owned(), hash.map(str::to_owned));
        if let Some(&verdict) = self.verdicts.lock().unwrap().get(&question) {
            return Ok(verdict);
        }
        let verdict = self.argon2.verify(password, hash).await?;
        self.verdicts.lock().unwrap().insert(question, verdict);
        Ok(verdict)
    }
}
