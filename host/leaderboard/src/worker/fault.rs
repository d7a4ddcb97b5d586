//! Whose fault an error is, and who may hear what about it.

use std::io;
use std::path::Path;

use longarc_models::Unavailable;
use longarc_runs::is_resumable;
use longarc_runtime::{FaultCause, HostFault};

use crate::folder::Folder;

const MAX_FAILURE_CHARACTERS: usize = 500;
const HIDDEN_FAILURE: &str = "it failed on the hidden split";
const SERVER_FAILURE: &str = "the server could not finish it; submit it again, or ask the operator";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Blame {
    Submission,
    /// Such as a worker that died, which either side may have caused.
    Unclear,
    /// The disk, the database or a model endpoint.
    Outage,
}

impl Blame {
    pub fn retries(self) -> u32 {
        match self {
            Self::Submission => 0,
            Self::Unclear => 3,
            // About a day.
            Self::Outage => 36,
        }
    }

    fn of(error: &anyhow::Error) -> Self {
        if let Some(unavailable) = error.downcast_ref::<Unavailable>() {
            return if unavailable.is_over_budget { Self::Submission } else { Self::Outage };
        }
        let is_storage = error.chain().any(|it| it.is::<io::Error>() || it.is::<rusqlite::Error>());
        match error.downcast_ref::<HostFault>().map(|fault| fault.cause) {
            Some(FaultCause::Overrun) => Self::Submission,
            Some(FaultCause::Storage) => Self::Outage,
            _ if is_storage => Self::Outage,
            Some(FaultCause::Unknown) => Self::Unclear,
            None => Self::Submission,
        }
    }
}

#[derive(Debug)]
pub(super) struct Fault {
    pub blame: Blame,
    pub for_everyone: String,
    /// For the server's log, which may well be shipped elsewhere.
    pub for_operator: String,
}

impl Fault {
    /// For an error that came before anything hidden was read.
    pub fn public(error: &anyhow::Error, folder: &Folder) -> Self {
        let blame = Blame::of(error);
        let whole: String = format!("{error:#}").chars().take(MAX_FAILURE_CHARACTERS).collect();
        let for_everyone = match blame {
            // What follows the cause is advice on flags, which a submitter cannot pass.
            Blame::Submission if is_resumable(error) => {
                whole.split("; ").next().unwrap_or_default().replace("--run-budget-", "budget in ")
            }
            Blame::Submission => {
                let seasons = folder.0.join("seasons").display().to_string();
                whole.replace(&seasons, "seasons")
            }
            _ => SERVER_FAILURE.to_owned(),
        };
        Self { blame, for_everyone, for_operator: whole.replace('\n', " ") }
    }

    /// Whatever the error was, it says the same. The error goes to the file `details`, beside the
    /// other secrets.
    pub fn hidden(error: &anyhow::Error, details: &Path) -> Self {
        // With a full disk there is nowhere safe to say more.
        let _ = std::fs::write(details, format!("{error:#}\n"));
        Self {
            blame: Blame::of(error),
            for_everyone: HIDDEN_FAILURE.to_owned(),
            for_operator: format!("{HIDDEN_FAILURE}; see {}", details.display()),
        }
    }

    pub fn server(error: &anyhow::Error) -> Self {
        let for_everyone = SERVER_FAILURE.to_owned();
        Self { blame: Blame::Outage, for_everyone, for_operator: format!("{error:#}") }
    }

    pub fn panic() -> Self {
        Self { blame: Blame::Unclear, ..Self::server(&anyhow::anyhow!("the worker panicked")) }
    }
}

#[cfg(test)]
mod tests {
    use anyhow::anyhow;

    use super::*;

    #[test]
    fn only_what_an_adapter_caused_is_its_fault() {
        for (error, expected) in [
            (anyhow!("`configure` failed: free some space"), Blame::Submission),
            (anyhow!(HostFault::storage("cannot write in x")), Blame::Outage),
            (anyhow!(io::Error::from(io::ErrorKind::StorageFull)).context("saving"), Blame::Outage),
            (anyhow!(Unavailable::new("the endpoint answered 503".into())), Blame::Outage),
            (
                anyhow!(HostFault::overrun("the watchdog ended a call")).context("at query q1"),
                Blame::Submission,
            ),
            (anyhow!(HostFault::new("a worker died")), Blame::Unclear),
            (anyhow!(Unavailable::over_budget("spent".into())), Blame::Submission),
        ] {
            assert_eq!(Blame::of(&error), expected, "{error:#}");
        }
    }

    #[test]
    fn an_outage_does_not_show_the_servers_addresses() {
        let error = anyhow!(Unavailable::new("cannot reach http://models.internal".into()));
        let fault = Fault::public(&error, &Folder("board".into()));
        assert_eq!(fault.for_everyone, SERVER_FAILURE);
        assert!(fault.for_operator.contains("models.internal"));
    }
}
