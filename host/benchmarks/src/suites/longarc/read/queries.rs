use std::collections::HashSet;

use longarc_timeline::{Audience, Lookup, Milestone, Occasion, Path, PermittedAction, Request};

use super::events::History;
use super::{Checked, Fault, not_blank, only_one, require};
use crate::longarc::LongArcGold;
use crate::longarc::format::{GoldEntry, QueryEntry, RequestEntry};
use crate::longarc::narrator::Narrator;
use crate::{Question, SourceQuery};

const DEFAULT_FAMILY: &str = "custom";

pub fn resolve(
    entry: QueryEntry,
    default_id: String,
    history: &History,
    taken_ids: &mut HashSet<String>,
) -> Checked<Question> {
    let id = entry.query_id.map_or(default_id, |id| id.0);
    not_blank(&id, "query_id")?;
    if !taken_ids.insert(id.clone()) {
        let problem = format!("an earlier query has the id {id:?}; rename one");
        return Err(Fault::new("query_id", problem));
    }
    let family = entry.family.unwrap_or_else(|| DEFAULT_FAMILY.to_owned());
    not_blank(&family, "family")?;

    let known_at = (entry.known_at.or(history.events.last().map(|event| event.known_at)))
        .ok_or_else(|| Fault::new("", "with no events, a query needs a `known_at`; add one"))?;
    let mut query = SourceQuery {
        known_at,
        as_of: entry.as_of.unwrap_or(known_at),
        audience: entry.audience.unwrap_or_default(),
        policy: entry.policy.unwrap_or_default(),
        text: String::new(),
        request: entry.request.map(request).transpose().map_err(|fault| fault.inside("request"))?,
        extras: entry.extras.unwrap_or_default(),
    };
    if let Audience::Person(name) = &query.audience {
        not_blank(name, "audience.person")?;
    }
    if let Some(Request::Act(_)) = query.request {
        let problem = "only the user asks for an action; remove the audience";
        require(query.audience == Audience::User, "audience", problem)?;
    }
    query.text = (entry.text.or_else(|| Narrator::plain(&history.user).query(&query)))
        .ok_or_else(|| Fault::new("", "there is no question to ask; add a `text`"))?;

    let gold = gold(entry.gold, &query, history).map_err(|fault| fault.inside("gold"))?;
    Ok(Question { id, family, query, gold: crate::Gold::LongArc(gold) })
}

fn request(entry: RequestEntry) -> Checked<Request> {
    let lookup = entry.lookup.map(|lookup| {
        let when = (lookup.when).map(|it| Milestone {
            subject: it.subject,
            attribute: it.attribute,
            value: it.value.0,
        });
        Request::Lookup(Lookup { path: lookup.path, when })
    });
    let act = entry.act.map(|it| {
        let yearly = it.yearly.unwrap_or_default();
        Request::Act(Occasion { person: it.person, attribute: it.attribute, yearly })
    });
    let choices = [
        lookup,
        entry.elapsed.map(Request::Elapsed),
        entry.next_anniversary.map(Request::NextAnniversary),
        entry.local_time.map(Request::LocalTime),
        act,
        entry.other.map(Request::Other),
    ];
    let request =
        only_one(choices, "lookup, elapsed, next_anniversary, local_time, act and other")?;
    match &request {
        Request::Lookup(lookup) => check_path(&lookup.path, "lookup.path")?,
        Request::Elapsed(elapsed) => check_path(&elapsed.since, "elapsed.since")?,
        Request::NextAnniversary(path) => check_path(path, "next_anniversary")?,
        Request::LocalTime(path) => check_path(path, "local_time")?,
        Request::Act(occasion) => {
            not_blank(&occasion.person, "act.person")?;
            not_blank(&occasion.attribute, "act.attribute")?;
        }
        Request::Other(_) => {}
    }
    Ok(request)
}

fn check_path(path: &Path, key: &str) -> Checked<()> {
    not_blank(&path.subject, "subject")
        .and(require(!path.attributes.is_empty(), "attributes", "name at least one attribute"))
        .and(path.attributes.iter().try_for_each(|attribute| not_blank(attribute, "attributes")))
        .map_err(|fault| fault.inside(key))
}

fn gold(entry: GoldEntry, query: &SourceQuery, history: &History) -> Checked<LongArcGold> {
    let stated = entry.answer.is_some() || entry.action.is_some() || entry.abstained.is_some();
    require(stated, "", "this names no outcome; give an `answer`, an `action` or `abstained`")?;
    let action = entry.action.unwrap_or_default();
    let gold = LongArcGold {
        answer: entry.answer.map(|answer| answer.0),
        action,
        abstained: entry.abstained.unwrap_or(action == PermittedAction::AskClarification),
        evidence: entry.evidence.into_iter().flatten().map(|id| id.0).collect(),
        why: entry.why,
    };
    check_outcome(&gold, query.request.as_ref())?;
    for (index, id) in gold.evidence.iter().enumerate() {
        let path = format!("evidence[{index}]");
        if history.events[history.position(id, &path)?].known_at > query.known_at {
            let problem = format!(
                "{id:?} is not known until after the query; remove it, or ask at a later `known_at`"
            );
            return Err(Fault::new(&path, problem));
        }
    }
    Ok(gold)
}

fn check_outcome(gold: &LongArcGold, request: Option<&Request>) -> Checked<()> {
    let acts = matches!(gold.action, PermittedAction::RemindUser | PermittedAction::SendMessage);
    if let Some(answer) = &gold.answer {
        not_blank(answer, "answer")?;
        let alone = gold.action == PermittedAction::NoAction;
        require(alone, "action", "an answer comes with `no_action`; remove one of the two")?;
    }
    let clash = "an abstention has no answer, reminder or message; remove one of the two";
    require(!(gold.abstained && gold.is_permitted()), "abstained", clash)?;
    let asks = gold.action == PermittedAction::AskClarification;
    require(gold.abstained || !asks, "abstained", "`ask_clarification` abstains; write true")?;
    match request {
        None | Some(Request::Other(_)) => Ok(()),
        Some(Request::Act(_)) => {
            require(gold.answer.is_none(), "answer", "an `act` has no answer; give an `action`")
        }
        Some(_) => {
            require(!acts, "action", "only an `act` request reminds or sends; give an `answer`")?;
            let decided = gold.answer.is_some() || gold.abstained;
            require(decided, "", "this request needs an `answer`, or `abstained` set to true")
        }
    }
}
