//! Whose fault an error is, and who may hear what about it.

use std::io;
use std::path::Path;

use longarc_models::Unavailable;
use longarc_runs::is_resumable;
use longarc_sandbox::HostFault;

use crate::folder::Folder;

const MAX_FAILURE_CHARACTERS: usize = 500;
pub(super) const OVERDUE: &str = "it ran past this leaderboard's limit";
const HIDDEN_FAILURE: &str = "it failed on the hidden split";
const SERVER_FAILURE: &str = "the server could not finish it; submit it again, or ask the operator";

/// The stops that are resumable for `run`, but that an adapter brings on itself. They have no type
/// of their own, so each is known by a phrase.
const SELF_INFLICTED: [&str; 4] =
    ["the watchdog ended", "ran out of fuel", "has spent its --run-budget", OVERDUE];
const FULL_DISK: [&str; 2] = ["free some space", "free some disk space"];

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
        let host_fault = error.downcast_ref::<HostFault>().map(|it| it.0.as_str());
        let text = host_fault.or(error.downcast_ref::<Unavailable>().map(|it| it.0.as_str()));
        let text = text.unwrap_or_default();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
        let is_storage = error.chain().any(|it| it.is::<io::Error>() || it.is::<rusqlite::Error>());
        match is_resumable(error) {
            true if says(&SELF_INFLICTED) => Self::Submission,
            true if is_storage || error.is::<Unavailable>() || says(&FULL_DISK) => Self::Outage,
            true => Self::Unclear,
            false if is_storage => Self::Outage,
            false => Self::Submission,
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
        let host = |text: &str| anyhow!(HostFault(text.into()));
        for (error, expected) in [
            (anyhow!("`configure` failed: free some space"), Blame::Submission),
            (host("cannot write in x (No space left); free some space"), Blame::Outage),
            (anyhow!(io::Error::from(io::ErrorKind::StorageFull)).context("saving"), Blame::Outage),
            (anyhow!(Unavailable("the endpoint answered 503".into())), Blame::Outage),
            (host("the watchdog ended a call").context("at query q1"), Blame::Submission),
            (host("a worker died, perhaps for lack of memory"), Blame::Unclear),
        ] {
            assert_eq!(Blame::of(&error), expected, "{error:#}");
        }
    }

    #[test]
    fn an_outage_does_not_show_the_servers_addresses() {
        let error = anyhow!(Unavailable("cannot reach http://models.internal".into()));
        let fault = Fault::public(&error, &Folder("board".into()));
        assert_eq!(fault.for_everyone, SERVER_FAILURE);
        assert!(fault.for_operator.contains("models.internal"));
    }
}
