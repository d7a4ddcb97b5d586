//! Makes a scenario of each conversation that a question names, and one of all for the others.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::Result;
use longarc_timeline::Instant;
use unicode_normalization::UnicodeNormalization;

use super::chats::{Conversation, Message};
use super::evidence::TurnFinder;
use super::questions::Asked;
use super::{CustomGold, answers};
use crate::conversation::{History, Turn, UNDATED};
use crate::{Scenario, UNDELIVERED};

const ALL_CHATS: &str = "all-chats";

/// A conversation with its turns named, dated and in order.
struct Chat<'a> {
    name: String,
    is_dated: bool,
    turns: Vec<ChatTurn<'a>>,
}

pub(super) struct ChatTurn<'a> {
    pub event_id: String,
    /// What else evidence may call it.
    pub other_names: Vec<String>,
    pub date: Instant,
    pub message: &'a Message<Instant>,
}

/// A name without what differs when it is typed again, or passes through a spreadsheet.
pub(super) fn name_key(name: &str) -> String {
    let name = name.trim().nfkc().collect::<String>().to_lowercase();
    name.strip_suffix(".0").filter(|it| it.parse::<u64>().is_ok()).unwrap_or(&name).to_owned()
}

pub(super) fn scenarios(
    conversations: &[Conversation],
    asked: &[Asked],
    notes: &mut Vec<String>,
) -> Result<Vec<Scenario>> {
    let mut by_name = HashMap::<String, Vec<usize>>::new();
    for (place, Conversation { id, title, .. }) in conversations.iter().enumerate() {
        for name in HashSet::<String>::from_iter(title.iter().chain([id]).map(|it| name_key(it))) {
            by_name.entry(name).or_default().push(place);
        }
    }
    let mut ids = HashSet::new();
    let has_own_ids = spoken(conversations).all(|message| {
        message
            .id
            .as_ref()
            .is_some_and(|id| !id.starts_with(UNDELIVERED) && ids.insert(name_key(id)))
    });
    let chat = |conversation: &'_ Conversation| {
        let title = conversation.title.as_ref().filter(|it| by_name[&name_key(it)].len() == 1);
        title.unwrap_or(&conversation.id).clone()
    };
    let chats: Vec<_> =
        conversations.iter().map(|it| Chat::new(chat(it), it, has_own_ids)).collect();
    notes.insert(0, describe(conversations, &chats));

    let mut groups = BTreeMap::<Option<usize>, Vec<&Asked>>::new();
    for question in asked {
        let place =
            question.conversation.as_ref().map(|name| find(name, &by_name, &chats, question));
        let only = (chats.len() == 1).then_some(0);
        groups.entry(place.transpose()?.or(only)).or_default().push(question);
    }
    if asked.is_empty() {
        groups.extend((0..chats.len()).map(|place| (Some(place), Vec::new())));
    }
    let scenario = |(place, questions): (Option<usize>, Vec<&Asked>)| match place {
        Some(place) => scenario(&chats[place].name, &chats[place..=place], &questions),
        None => scenario(ALL_CHATS, &chats, &questions),
    };
    groups.into_iter().map(scenario).collect()
}

fn spoken(conversations: &[Conversation]) -> impl Iterator<Item = &Message<Instant>> {
    conversations.iter().flat_map(|it| &it.messages).filter(|message| !message.text.is_empty())
}

fn find(
    name: &str,
    by_name: &HashMap<String, Vec<usize>>,
    chats: &[Chat],
    question: &Asked,
) -> Result<usize> {
    let names = |places: &mut dyn Iterator<Item = usize>| {
        Vec::from_iter(places.take(5).map(|place| format!("{:?}", chats[place].name))).join(", ")
    };
    match by_name.get(&name_key(name)).map_or(&[][..], Vec::as_slice) {
        [place] => Ok(*place),
        [] => Err(question.error(format!(
            "the chats have no conversation {name:?}; they have names such as {}",
            names(&mut (0..chats.len()))
        ))),
        several => Err(question.error(format!(
            "several conversations are called {name:?}; give the id of one: {}",
            names(&mut several.iter().copied())
        ))),
    }
}

impl<'a> Chat<'a> {
    /// A turn without a date has that of the turn before it, or else the first that there is.
    fn new(name: String, conversation: &'a Conversation, has_own_ids: bool) -> Self {
        let mut ids = HashSet::new();
        let is_labelled = spoken(std::slice::from_ref(conversation))
            .all(|message| message.id.as_ref().is_some_and(|id| ids.insert(name_key(id))));
        let first_date = conversation.messages.iter().find_map(|message| message.date);
        let (mut turns, mut date) = (Vec::new(), first_date.unwrap_or(UNDATED));
        for (number, message) in (1..).zip(&conversation.messages) {
            date = message.date.unwrap_or(date);
            let label = message.id.clone().filter(|_| is_labelled).unwrap_or(format!("{number}"));
            let full = format!("{name}:{label}");
            let event_id = if has_own_ids { label.clone() } else { full.clone() };
            let other_names = [label, full].into_iter().chain(message.id.clone()).collect();
            turns.push(ChatTurn { event_id, other_names, date, message });
        }
        turns.retain(|turn| !turn.message.text.is_empty());
        turns.sort_by_key(|turn| turn.date);
        Self { name, is_dated: first_date.is_some(), turns }
    }
}

fn scenario(id: &str, chats: &[Chat], questions: &[&Asked]) -> Result<Scenario> {
    let mut turns: Vec<(usize, &ChatTurn)> = (chats.iter().enumerate())
        .flat_map(|(place, chat)| chat.turns.iter().map(move |turn| (place, turn)))
        .collect();
    turns.sort_by_key(|(_, turn)| turn.date);
    // Without a session of its own, a turn belongs to its conversation's day.
    let session_of = |&(place, turn): &(usize, &ChatTurn)| {
        (place, turn.message.session.clone().ok_or(turn.date.date()))
    };
    let sessions = turns.chunk_by(|one, next| session_of(one) == session_of(next)).zip(1..);
    let events = sessions.flat_map(|(session, number)| {
        session.iter().map(move |(_, ChatTurn { event_id, date, message, .. })| {
            let Message { speaker, role, text, .. } = message;
            let (id, speaker, text) = (event_id.clone(), speaker.clone(), text.clone());
            (number, *date, Turn { id, speaker, role: *role, text })
        })
    });
    let mut history = History::of_turns(id.to_owned(), events).expect("every chat has a turn");

    let finder = TurnFinder::new(turns.iter().map(|&(_, turn)| turn).collect());
    for question in questions {
        if let Some(Chat { name, .. }) =
            chats.iter().find(|it| question.date.is_some() && !it.is_dated)
        {
            return Err(question.error(format!(
                "it has a date, but conversation {name:?} has none, so the past cannot be told \
                 from the future; date the chats, or leave this date out"
            )));
        }
        let date = question.date.unwrap_or(history.end());
        let evidence = finder.evidence(question, date)?;
        let gold = CustomGold {
            is_unanswerable: answers::means_no_answer(&question.answers[0]),
            answer: question.answers[0].clone(),
            other_answers: question.answers[1..].to_vec(),
            evidence: history.evidence(&evidence),
        };
        let Asked { id, category, text, .. } = question;
        history.ask_at(id.clone(), category, text.clone(), (date, date), gold);
    }
    let blind = questions.iter().filter(|it| it.date.is_some_and(|date| date < turns[0].1.date));
    for Asked { id, .. } in blind {
        history.note(format!("Question {id} is dated before the first turn, and so sees nothing."));
    }
    Ok(history.finish())
}

fn describe(conversations: &[Conversation], chats: &[Chat]) -> String {
    let turns = spoken(conversations).count();
    let plural = |count: usize| if count == 1 { "" } else { "s" };
    let mut note = format!(
        "The chats have {} conversation{} with {turns} turn{}",
        chats.len(),
        plural(chats.len()),
        plural(turns)
    );
    let dated = chats.iter().filter(|chat| chat.is_dated);
    let days = || dated.clone().flat_map(|chat| &chat.turns).map(|turn| turn.date.date());
    if let Some((first, last)) = days().min().zip(days().max()) {
        note += &format!(", from {first} to {last}");
    }
    let undated = chats.len() - dated.count();
    if undated > 0 {
        note += &format!(
            ". Conversations without dates, for which {} stands in: {undated}",
            UNDATED.date()
        );
    }
    let empty = conversations.iter().map(|it| it.messages.len()).sum::<usize>() - turns;
    if empty > 0 {
        note += &format!(". Messages without text, which are left out: {empty}");
    }
    note + "."
}
