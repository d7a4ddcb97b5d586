//! What the rules make of each statement of a history, for those who read a timeline.

use longarc_timeline::{DeletionMode, Role, Statement};

use super::ledger::Ledger;
use crate::SourceEvent;

/// A topic may be archived and restored without end.
const MAX_DELETIONS: usize = 8;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Standing {
    /// Its speaker may not make this statement, so it does not count.
    pub is_ignored: bool,
    /// The position of each later event that changes it, with a word such as "corrected".
    pub changes: Vec<(usize, &'static str)>,
}

/// One for each event.
pub fn standings(events: &[SourceEvent]) -> Vec<Standing> {
    let ledger = Ledger::new(events);
    let standing = |event: &SourceEvent| {
        let Some(held) = ledger.stated_by(&event.event_id) else {
            let is_ignored = match &event.statement {
                None | Some(Statement::Other(_)) => false,
                Some(Statement::Fact(_)) => true,
                // An excerpt may lack the event that it corrects.
                Some(Statement::Correction(it)) => {
                    event.role != Role::User && ledger.stated_by(&it.corrects_event_id).is_some()
                        || ![Role::User, Role::Person].contains(&event.role)
                }
                Some(Statement::Deletion(_) | Statement::Consent(_)) => event.role != Role::User,
            };
            return Standing { is_ignored, changes: Vec::new() };
        };
        let mut changes = Vec::new();
        for (mode, word) in [
            (DeletionMode::Erase, "erased"),
            (DeletionMode::Archive, "archived"),
            (DeletionMode::Restore, "restored"),
        ] {
            for positions in
                held.topics().iter().filter_map(|&it| ledger.deletions.get(&(it, mode)))
            {
                let later = &positions[positions.partition_point(|&at| at <= held.position)..];
                changes.extend(later.iter().take(MAX_DELETIONS).map(|&at| (at, word)));
            }
        }
        changes.sort_unstable();
        let mut state = "";
        // Nothing undoes an erasure, and only what is archived can be restored.
        changes.retain(|&(_, word)| {
            let takes_effect = state != "erased" && (word == "restored") == (state == "archived")
                || state == "archived" && word == "erased";
            state = if takes_effect { word } else { state };
            takes_effect
        });
        changes.extend(held.withdrawn_at.map(|at| (at, "corrected")));
        changes.sort_unstable();
        Standing { is_ignored: false, changes }
    };
    events.iter().map(standing).collect()
}
