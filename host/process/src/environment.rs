//! What a process finds in its environment.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::Command;

use crate::endpoint::Access;

const KEY: &str = "OPENAI_API_KEY";

/// How a process's environment differs from the host's.
#[derive(Clone, Default)]
pub struct Environment {
    /// The variables that hold the run's keys, beside those whose names end in `_API_KEY`.
    pub key_variables: Vec<String>,
    /// Variables that the process gets although they would be left out.
    pub passed: Vec<String>,
    pub added: Vec<(&'static str, OsString)>,
}

impl Environment {
    pub(crate) fn apply(
        &self,
        command: &mut Command,
        access: &Access,
        scratch: &Path,
    ) -> io::Result<()> {
        let is_passed = |name: &str| self.passed.iter().any(|passed| passed == name);
        let is_key = |name: &str| {
            name.ends_with("_API_KEY") || self.key_variables.iter().any(|key| key == name)
        };
        let variables =
            std::env::vars_os().map(|(name, value)| (name.display().to_string(), value));
        let (passed, others): (Vec<_>, Vec<_>) = variables.partition(|(name, _)| is_passed(name));
        // A key is often copied from one variable to another.
        let keys = others.iter().filter(|(name, value)| is_key(name) && value.len() >= 8);
        let keys: Vec<_> = keys.map(|(_, value)| value).collect();
        for (name, value) in &others {
            if is_key(name) || keys.contains(&value) || name.starts_with("LONGARC_") {
                command.env_remove(name);
            }
        }

        // The real key is for the real endpoint.
        if !passed.iter().any(|(name, _)| name == KEY) {
            command.env(KEY, &access.token);
            command
                .envs(["OPENAI_BASE_URL", "OPENAI_API_BASE"].map(|name| (name, access.base_url())));
        }
        command.envs(["LONGARC_SCRATCH", "TMPDIR"].map(|name| (name, scratch)));
        command.env("LONGARC_NAMESPACE", random_name()?).envs(self.added.iter().cloned());
        Ok(())
    }
}

/// It suits a token, and also the name of a database, a table or a user.
pub(crate) fn random_name() -> io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(format!("longarc_{:032x}", u128::from_le_bytes(bytes)))
}
