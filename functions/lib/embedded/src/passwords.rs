//! Argon2id, with the crate's defaults: 19 MiB and two passes.

use std::sync::Arc;

use argon2::{
    Algorithm, Argon2, Block, Params, Version,
    password_hash::{
        self,
        phc::{Output, PasswordHash, Salt},
    },
};
use async_trait::async_trait;
use sheaf_app::ports::{Passwords, PortError};
use tokio::sync::Mutex;

use crate::blocking;

const ALGORITHM: Algorithm = Algorithm::Argon2id;
const VERSION: Version = Version::V0x13;

/// Hashes take turns in one piece of memory. An allocator would keep a piece for each thread that had ever
/// hashed, and a flood of sign-ins would take every processor.
#[derive(Default)]
pub struct Argon2Passwords {
    memory: Arc<Mutex<Vec<Block>>>,
}

impl Argon2Passwords {
    async fn derive(
        &self,
        password: &str,
        salt: Salt,
        params: Params,
    ) -> password_hash::Result<Output> {
        let password = password.to_owned();
        let mut memory = self.memory.clone().lock_owned().await;
        blocking(move || {
            memory.resize(params.block_count(), Block::new());
            let mut output = [0; Params::DEFAULT_OUTPUT_LEN];
            let argon2 = Argon2::new(ALGORITHM, VERSION, params);
            argon2.hash_password_into_with_memory(
                password.as_bytes(),
                &salt,
                &mut output,
                &mut memory[..],
            )?;
            Ok(Output::new(&output)?)
        })
        .await
    }
}

#[async_trait]
impl Passwords for Argon2Passwords {
    async fn hash(&self, password: &str) -> Result<String, PortError> {
        let mut random = [0; Salt::RECOMMENDED_LENGTH];
        getrandom::fill(&mut random).map_err(PortError::other)?;
        let salt = Salt::new(&random).map_err(PortError::other)?;
        let hash = PasswordHash {
            algorithm: ALGORITHM.ident(),
            version: Some(VERSION.into()),
            params: Params::DEFAULT.try_into().map_err(PortError::other)?,
            salt: Some(salt),
            hash: Some(
                self.derive(password, salt, Params::DEFAULT)
                    .await
                    .map_err(PortError::other)?,
            ),
        };
        Ok(hash.to_string())
    }

    async fn verify(&self, password: &str, hash: Option<&str>) -> Result<bool, PortError> {
        let Some(hash) = hash else {
            return self.hash(password).await.map(|_| false);
        };
        let stored = PasswordHash::new(hash).map_err(PortError::other)?;
        let params = Params::try_from(&stored).map_err(PortError::other)?;
        let salt = stored
            .salt
            .ok_or_else(|| PortError::other("a password's hash has no salt"))?;
        let derived = self
            .derive(password, salt, params)
            .await
            .map_err(PortError::other)?;
        // Outputs compare in constant time.
        Ok(stored.hash == Some(derived))
    }
}
