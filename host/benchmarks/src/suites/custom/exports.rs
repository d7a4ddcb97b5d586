//! ChatGPT's and Claude's exports. Both keep every edit and every retry, as a tree of messages.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, ensure};

use super::chats::{Draft, Message, speaker_and_role, text_of};
use super::dates::{DateOrder, DateReader, WrittenDate};
use crate::input::{Members, Node};

struct TreeNode {
    id: String,
    parent: Option<String>,
    /// Its text is empty unless the user saw it as a message.
    message: Message<WrittenDate>,
}

/// None unless `members` are those of an export's conversation.
pub(super) fn read(
    node: &Node,
    members: &Members,
    dates: &mut DateReader,
) -> Result<Option<Draft>> {
    let mut tree = Vec::new();
    if let Some(mapping) = members.filled(&["mapping"]) {
        for (id, entry) in mapping.members()?.0 {
            tree.push(of_chatgpt(id, &entry.members()?, dates)?);
        }
    } else if let Some(messages) = members.filled(&["chat_messages"]) {
        for message in messages.items()? {
            tree.push(of_claude(&message.members()?, dates)?);
        }
    } else {
        return Ok(None);
    }
    let leaf = members.text(&["current_node", "current_leaf_message_uuid"])?;
    let mut messages = kept_branch(tree, leaf, node)?;
    messages.retain(|message| !message.text.is_empty());

    // The branch gives the order. Its clocks are those of several servers.
    let started = members.filled(&["create_time", "created_at"]).map(|it| dates.read(it));
    let mut latest = messages.iter().find_map(|it| it.date).or(started.transpose()?);
    for message in &mut messages {
        latest = [latest, message.date].into_iter().flatten().max_by_key(moment);
        message.date = latest;
    }
    let (id, title) =
        (members.text(&["conversation_id", "id", "uuid"])?, members.text(&["title", "name"])?);
    Ok(Some(Draft { id, title, messages }))
}

fn moment(date: &WrittenDate) -> i64 {
    date.meaning(DateOrder::DayFirst).millis()
}

/// The path from the root to `leaf`. Where the export names none, the user last saw the newest.
fn kept_branch(
    tree: Vec<TreeNode>,
    leaf: Option<String>,
    conversation: &Node,
) -> Result<Vec<Message<WrittenDate>>> {
    let places: HashMap<_, _> = tree.iter().map(|node| &node.id).zip(0..).collect();
    let parents: Vec<Option<usize>> =
        tree.iter().map(|node| places.get(node.parent.as_ref()?).copied()).collect();
    let inner: HashSet<usize> = parents.iter().flatten().copied().collect();
    if inner.is_empty() {
        // Claude's older exports name no parents.
        return Ok(tree.into_iter().map(|node| node.message).collect());
    }
    let leaves = (0..tree.len()).filter(|place| !inner.contains(place));
    let newest = || leaves.max_by_key(|&place| tree[place].message.date.as_ref().map(moment));
    let leaf = leaf.and_then(|id| places.get(&id).copied()).or_else(newest);
    let path = std::iter::successors(leaf, |&place| parents[place]).take(tree.len() + 1);
    let path: Vec<usize> = path.collect();
    ensure!(
        (1..=tree.len()).contains(&path.len()),
        conversation.error("its messages are each other's parents; export the chats again")
    );
    let mut messages: Vec<_> = tree.into_iter().map(|node| Some(node.message)).collect();
    Ok(path.into_iter().rev().filter_map(|place| messages[place].take()).collect())
}

fn of_chatgpt(id: String, entry: &Members, dates: &mut DateReader) -> Result<TreeNode> {
    let (mut role, mut text, mut date) = (None, String::new(), None);
    if let Some(message) = entry.filled(&["message"]) {
        let members = message.members()?;
        let inside = |outer, inner| match members.filled(&[outer]) {
            Some(object) => object.members()?.text(&[inner]),
            None => Ok(None),
        };
        role = inside("author", "role")?;
        let is_shown = matches!(role.as_deref(), Some("user" | "assistant"))
            && members.text(&["recipient"])?.is_none_or(|recipient| recipient == "all")
            && inside("metadata", "is_visually_hidden_from_conversation")?.as_deref()
                != Some("true");
        // Reasoning, code for tools and custom instructions have no `parts`.
        if let Some(parts) = message.at("content.parts")?.filter(|_| is_shown) {
            text = text_of(&parts)?;
        }
        let created =
            members.filled(&["create_time"]).filter(|it| it.parse().is_ok_and(|it: f64| it > 0.0));
        date = created.map(|it| dates.read(it)).transpose()?;
    }
    let (speaker, role) = speaker_and_role(role, None);
    let message = Message { id: Some(id.clone()), speaker, role, text, date, session: None };
    Ok(TreeNode { id, parent: entry.text(&["parent"])?, message })
}

fn of_claude(members: &Members, dates: &mut DateReader) -> Result<TreeNode> {
    // `text` has the reasoning and placeholders for tools too, so it serves only without blocks.
    let blocks =
        members.filled(&["content"]).filter(|it| it.items().is_ok_and(|it| !it.is_empty()));
    let text = blocks.or(members.filled(&["text"])).map_or(Ok(String::new()), text_of)?;
    let (speaker, role) = speaker_and_role(members.text(&["sender"])?, None);
    let date = members.filled(&["created_at"]).map(|it| dates.read(it)).transpose()?;
    let id = members.text(&["uuid"])?;
    let message = Message { id: id.clone(), speaker, role, text, date, session: None };
    Ok(TreeNode {
        id: id.unwrap_or_default(),
        parent: members.text(&["parent_message_uuid"])?,
        message,
    })
}
