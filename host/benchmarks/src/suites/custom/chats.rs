//! Reads conversations from lists of messages, tables of turns, exports, and folders of these.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use longarc_timeline::{Instant, Role};

use super::dates::{DateReader, WrittenDate};
use super::{QuestionFile, exports};
use crate::detect;
use crate::input::folder::{files_ending, name_of, stem_of, subfolders};
use crate::input::{self, Format, Header, Kind, Members, Node, Rows, archive, bare_name};

pub(super) const CONVERSATION_KEYS: &[&str] = &[
    "conversation_id",
    "conversation",
    "conv_id",
    "chat_id",
    "chat",
    "thread_id",
    "thread",
    "user_id",
];
const TEXT_KEYS: &[&str] = &["content", "text", "message", "utterance", "body", "value"];
const SPEAKER_KEYS: &[&str] = &["speaker", "name", "sender", "author", "from"];
const DATE_KEYS: &[&str] =
    &["timestamp", "datetime", "created_at", "create_time", "sent_at", "known_at", "date", "time"];
const SESSION_KEYS: &[&str] = &["session_id", "session"];
const TURN_ID_KEYS: &[&str] = &["id", "message_id", "turn_id", "uuid", "turn"];
const LIST_KEYS: &[&str] = &["messages", "turns", "conversations", "conversation", "chats"];
const ENDINGS: &[&str] =
    &[".json", ".jsonl", ".ndjson", ".json.gz", ".jsonl.gz", ".csv", ".tsv", ".xlsx", ".parquet"];

#[derive(Default)]
pub(super) struct Conversation {
    pub id: String,
    pub title: Option<String>,
    /// In the file's order, with the empty ones, so that they are numbered as the user counts them.
    pub messages: Vec<Message<Instant>>,
}

pub(super) struct Message<D> {
    pub id: Option<String>,
    pub speaker: String,
    pub role: Role,
    pub text: String,
    pub date: Option<D>,
    pub session: Option<String>,
}

/// A conversation, or a part of one, before its file has settled what its dates mean.
#[derive(Default)]
pub(super) struct Draft {
    pub id: Option<String>,
    pub title: Option<String>,
    pub messages: Vec<Message<WrittenDate>>,
}

pub(crate) fn is_archive(path: &Path) -> bool {
    name_of(path).to_lowercase().ends_with(".zip")
}

/// An export has other JSON files too, such as the account's. A large one has its chats in parts.
fn is_export_file(name: &str) -> bool {
    let rest = name.strip_prefix("conversations").and_then(|rest| rest.strip_suffix(".json"));
    rest.is_some_and(|rest| rest.bytes().all(|byte| byte == b'-' || byte.is_ascii_digit()))
}

fn export_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = files_ending(folder, &[".json"])?;
    files.retain(|file| is_export_file(&name_of(file)));
    Ok(files)
}

/// The first file may be the questions.
pub(super) fn is_folder_of_chats(folder: &Path) -> Result<bool> {
    let has_chats =
        |file: &PathBuf| detect::keys_in(file).is_ok_and(|keys| are_keys_of_chats(&keys));
    let (export, files) = (export_files(folder)?, files_ending(folder, ENDINGS)?);
    Ok(export.iter().take(1).chain(files.iter().take(2)).any(has_chats))
}

/// Stricter than [`read`], which is told that it has chats.
pub(super) fn are_keys_of_chats(keys: &[String]) -> bool {
    let has = |names: &[&str]| has_any(keys, names);
    let is_message = has(TEXT_KEYS) && (has(&["role"]) || has(SPEAKER_KEYS));
    let has_questions = has(&["question", "questions", "qa", "answer"]);
    !has_questions && (is_message || has(&["mapping", "chat_messages", "messages"]))
}

pub(super) fn has_any(keys: &[String], names: &[&str]) -> bool {
    keys.iter().any(|key| names.iter().any(|name| bare_name(name) == bare_name(key)))
}

/// Conversations that have the same id are one, even in different files.
pub(super) fn read(
    path: &Path,
    questions: &QuestionFile,
    notes: &mut Vec<String>,
) -> Result<Vec<Conversation>> {
    let (mut conversations, mut places) = (Vec::<Conversation>::new(), HashMap::new());
    for file in files(path, questions, notes)? {
        let mut reader = Reader {
            drafts: Vec::new(),
            loose: HashMap::new(),
            dates: DateReader::new(questions.dates),
        };
        for record in records(&file)? {
            reader.read(&Node::root(&record?)?)?;
        }
        let order = reader.dates.finish(&name_of(&file), notes)?;
        let is_unnamed = |draft: &&Draft| draft.id.is_none() && draft.title.is_none();
        let (unnamed, mut number) = (reader.drafts.iter().filter(is_unnamed).count(), 0);
        for Draft { id, title, messages } in reader.drafts {
            let id = id.or(title.clone()).unwrap_or_else(|| {
                number += 1;
                if unnamed == 1 { stem_of(&file) } else { format!("{}-{number}", stem_of(&file)) }
            });
            let place =
                *places.entry(super::histories::name_key(&id)).or_insert(conversations.len());
            if place == conversations.len() {
                conversations.push(Conversation { id, title, messages: Vec::new() });
            }
            let dated = |Message { id, speaker, role, text, date, session }: Message<
                WrittenDate,
            >| {
                Message { id, speaker, role, text, date: date.map(|it| it.meaning(order)), session }
            };
            conversations[place].messages.extend(messages.into_iter().map(dated));
        }
    }
    conversations.retain(|it| it.messages.iter().any(|message| !message.text.is_empty()));
    ensure!(!conversations.is_empty(), "{} has no message with any text; add some", path.display());
    Ok(conversations)
}

fn files(path: &Path, questions: &QuestionFile, notes: &mut Vec<String>) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let export = export_files(path)?;
    let mut files = files_ending(path, ENDINGS)?;
    let asked = questions.path.as_ref().and_then(|path| path.canonicalize().ok());
    files.retain(|file| file.canonicalize().ok() != asked);
    let mut unread = subfolders(path)?;
    if !export.is_empty() {
        unread.extend(files.extract_if(.., |file| !export.contains(file)));
    }
    if !unread.is_empty() {
        let names: Vec<_> = unread.iter().take(10).map(|it| name_of(it)).collect();
        let rest = if unread.len() > names.len() { ", and others" } else { "" };
        notes.push(format!("Not read as chats: {}{rest}.", names.join(", ")));
    }
    ensure!(
        !files.is_empty(),
        "{} has no JSON files and no tables; give a file of chats",
        path.display()
    );
    Ok(files)
}

fn records(file: &Path) -> Result<Rows> {
    if is_archive(file) {
        let parts = archive::records(file, is_export_file)?;
        let name = file.display();
        ensure!(
            !parts.is_empty(),
            "{name} has no conversations.json; unpack it, and give the chats"
        );
        return Ok(Box::new(parts.into_iter().flatten()));
    }
    if Format::of(file) == Format::Json {
        return Ok(Box::new(input::records(file)?.keeping_arrays().sharing_one_limit()));
    }
    let matches = &|names: &[String]| has_any(names, TEXT_KEYS);
    input::rows(file, &Header { matches, needs: "`content` or `text`" })
}

struct Reader {
    drafts: Vec<Draft>,
    /// The drafts of messages that stand alone, as the rows of a table do, by what they name.
    loose: HashMap<Option<String>, usize>,
    dates: DateReader,
}

impl Reader {
    fn read(&mut self, node: &Node) -> Result<()> {
        if node.kind() == Kind::Array {
            // Each list of messages is a conversation of its own.
            let outer = std::mem::take(&mut self.loose);
            node.items()?.iter().try_for_each(|item| self.read(item))?;
            self.loose = outer;
            return Ok(());
        }
        let members = node.members()?;
        if let Some(draft) = exports::read(node, &members, &mut self.dates)? {
            self.drafts.push(draft);
            return Ok(());
        }
        if let Some((_, list)) =
            members.all_filled(LIST_KEYS).find(|(_, it)| it.kind() == Kind::Array)
        {
            return self.read_list(list, &members);
        }
        ensure!(
            members.named(TEXT_KEYS).is_some() || members.named(&["tool_calls"]).is_some(),
            node.error(format!(
                "this is no message and no conversation; it needs `content` or `messages`, and its \
                 keys are {:?}",
                members.keys()
            ))
        );
        let (id, message) = (members.text(CONVERSATION_KEYS)?, self.message(&members)?);
        let place = *self.loose.entry(id.clone()).or_insert(self.drafts.len());
        if place == self.drafts.len() {
            self.drafts.push(Draft { id, ..Draft::default() });
        }
        self.drafts[place].messages.push(message);
        Ok(())
    }

    /// What the object around a list says holds for the messages that do not say otherwise.
    fn read_list(&mut self, list: &Node, around: &Members) -> Result<()> {
        let first = self.drafts.len();
        self.read(list)?;
        let mut names =
            around.all_filled(CONVERSATION_KEYS).chain(around.all_filled(&["id", "uuid"]));
        let id =
            names.find(|(_, it)| it.kind() == Kind::Scalar).map(|(_, it)| it.text()).transpose()?;
        let (title, date) = (around.text(&["title", "name"])?, self.date(around)?);
        let (session, is_one) = (around.text(SESSION_KEYS)?, self.drafts.len() == first + 1);
        for draft in &mut self.drafts[first..] {
            if is_one && draft.id.is_none() && draft.title.is_none() {
                (draft.id, draft.title) = (id.clone(), title.clone());
            }
            if let Some(opening) = draft.messages.first_mut().filter(|_| is_one) {
                opening.date = opening.date.or(date);
            }
            for message in draft.messages.iter_mut().filter(|it| it.session.is_none()) {
                message.session.clone_from(&session);
            }
        }
        Ok(())
    }

    fn message(&mut self, members: &Members) -> Result<Message<WrittenDate>> {
        let (written_role, name) = (members.text(&["role"])?, members.text(SPEAKER_KEYS)?);
        let (speaker, role) = speaker_and_role(written_role, name);
        Ok(Message {
            id: members.text(TURN_ID_KEYS)?,
            speaker,
            role,
            text: members.filled(TEXT_KEYS).map_or(Ok(String::new()), text_of)?,
            date: self.date(members)?,
            session: members.text(SESSION_KEYS)?,
        })
    }

    fn date(&mut self, members: &Members) -> Result<Option<WrittenDate>> {
        let Some((key, date)) = members.all_filled(DATE_KEYS).next() else { return Ok(None) };
        // A table may have the time of day in a column of its own.
        let time = members.text(&["time"])?.filter(|_| bare_name(key) == "date");
        self.dates.read_with_time(date, time).map(Some)
    }
}

pub(super) fn speaker_and_role(role: Option<String>, name: Option<String>) -> (String, Role) {
    let known = |word: &Option<String>| match bare_name(word.as_ref()?).as_str() {
        "user" | "human" | "me" | "customer" => Some(("user", Role::User)),
        "assistant" | "ai" | "bot" | "model" | "gpt" | "agent" => {
            Some(("assistant", Role::Assistant))
        }
        "system" | "developer" => Some(("system", Role::External)),
        "tool" | "function" => Some(("tool", Role::External)),
        _ => None,
    };
    let known =
        known(&role).or(known(&name)).map(|(usual, role)| (usual, role, known(&name).is_some()));
    match (known, name) {
        (Some((_, role, false)), Some(name)) => (name, role),
        (Some((usual, role, _)), _) => (usual.into(), role),
        (None, name) => {
            name.or(role).map_or(("user".into(), Role::User), |name| (name, Role::Person))
        }
    }
}

/// A string, or parts of which some have a `text`. Pictures and tool calls have none.
pub(super) fn text_of(content: &Node) -> Result<String> {
    let mut texts = Vec::new();
    for part in content.one_or_many()? {
        match part.kind() {
            Kind::Scalar => texts.push(part.text()?.trim().to_owned()),
            Kind::Object if content.kind() == Kind::Array => {
                texts.extend(part.members()?.text(&["text"])?)
            }
            Kind::Null => {}
            _ => bail!(part.error("expected a text, or a list of parts that have a `text`")),
        }
    }
    texts.retain(|text| !text.is_empty());
    Ok(texts.join("\n"))
}
