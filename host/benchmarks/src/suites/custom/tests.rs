use std::fs;
use std::io::Write;

use longarc_timeline::Role;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;
use crate::testing::*;

const QUESTIONS: &str = "question,answer,conversation,date,evidence
Where does she live?,Porto,ines,2024-03-13,1
And now?,Braga,,,live in Braga; ines:2
";

fn turns() -> String {
    fs::read_to_string(sample("chats/turns.csv")).unwrap()
}

/// The first file has the questions, and the others are a folder of chats.
fn opened(files: &[(&str, &[u8])], dates: Option<DateOrder>) -> Result<(Vec<Scenario>, String)> {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(name, content)| fs::write(folder.path().join(name), content).unwrap());
    let chats =
        if files.len() == 2 { folder.path().join(files[1].0) } else { folder.path().into() };
    let dataset =
        open(&chats, &QuestionFile { path: Some(folder.path().join(files[0].0)), dates })?;
    Ok((dataset.scenarios()?.collect::<Result<_>>()?, dataset.notes.join("\n")))
}

fn with(questions: &str, name: &str, chats: &str) -> Result<Vec<Scenario>> {
    Ok(opened(&[("q.csv", questions.as_bytes()), (name, chats.as_bytes())], None)?.0)
}

fn texts(chats: Value) -> Vec<String> {
    let scenarios = with("question,answer\nWhy?,So", "chats.json", &chats.to_string()).unwrap();
    scenarios[0].events.iter().map(|it| format!("{}: {}", it.speaker, it.text)).collect()
}

#[test]
fn a_question_sees_its_conversation_or_all_and_with_a_date_only_the_past() {
    let scenarios = with(QUESTIONS, "turns.csv", &turns()).unwrap();
    let [all, ines] = &scenarios[..] else { panic!("{scenarios:?}") };
    assert_eq!(
        ids_and_sessions(all),
        [("ines:1", 1), ("ines:2", 1), ("tomas:1", 2), ("ines:3", 3)]
    );
    assert_eq!(all.questions[0].gold.evidence(), ["ines:2", "ines:3"]);
    assert_eq!(all.events_known_at(all.questions[0].query.known_at).len(), 4);
    assert_eq!((ines.id.as_str(), ines.events.len()), ("ines", 3));
    assert_eq!(ines.events_known_at(ines.questions[0].query.known_at).len(), 2);
    assert_eq!(ines.questions[0].gold.evidence(), ["ines:1"]);
}

#[test]
fn every_layout_of_the_same_chats_gives_the_same_scenarios() {
    let clean = with(QUESTIONS, "turns.csv", &turns()).unwrap();
    let ines = json!([
        {"role": "user", "content": "I moved to Porto.", "timestamp": 1_709_649_000},
        {"Role": "AI", "Content": [{"type": "text", "text": "Enjoy it, and the trams."}], "date": "5 March 2024 14:31"},
        {"from": "human", "value": "Now I live in Braga.", "date": "2024-03-20", "time": "09:00"},
    ]);
    let tomas = json!([{"role": "user", "content": "I play the cello."}]);
    let named = [
        json!({"id": "ines", "messages": ines}),
        json!({"title": "tomas", "date": "2024-03-10T08:00:00Z", "messages": tomas}),
    ];
    for (name, chats) in [
        ("a.json", json!(named).to_string()),
        ("a.json", json!({"conversations": named}).to_string()),
        ("a.jsonl", format!("{}\n{}\n", named[0], named[1])),
    ] {
        assert_eq!(with(QUESTIONS, name, &chats).unwrap(), clean, "{chats}");
    }
    let (ines, tomas) =
        (ines.to_string(), "speaker\ttext\tdate\nuser\tI play the cello.\t10.3.2024 8:00");
    let folder = [("q.csv", QUESTIONS), ("ines.json", &ines), ("tomas.tsv", tomas)];
    assert_eq!(opened(&folder.map(|(name, it)| (name, it.as_bytes())), None).unwrap().0, clean);
}

#[test]
fn a_table_is_read_as_people_save_it() {
    let clean = with(QUESTIONS, "turns.csv", &turns()).unwrap();
    let semicolons =
        QUESTIONS.replace("live in Braga; ines:2", "\"live in Braga; ines:2\"").replace(',', ";");
    for questions in [
        format!(
            "\u{feff}sep=;\r\nQuestions, June\r\n;;;;\r\n{}",
            semicolons.replace('\n', "\r\n\r\n")
        ),
        QUESTIONS
            .replace(',', "\t")
            .replace("date", " Ask At ")
            .replace("answer", "Expected Answer"),
        QUESTIONS.replace("2024-03-13,1", "45364,1.0").replace(",ines,", ", INES ,"),
        QUESTIONS.replace("2024-03-13", "3/13/2024").replace('\n', ",,\n"),
        QUESTIONS.replace("live in Braga; ines:2", "\"['ines:3', 'ines:2']\""),
    ] {
        assert_eq!(with(&questions, "turns.csv", &turns()).unwrap(), clean, "{questions}");
    }
    let lines = r#"{"question": "Where does she live?", "answer": "Porto", "conversation": "ines", "askAt": "2024-03-13", "evidence": 1}
        {"Question": "And now?", "Answer": ["Braga"], "date": null, "evidence": ["ines:2", "ines:3"]}"#;
    let files = [("q.jsonl", lines.as_bytes()), ("turns.csv", &turns().into_bytes())];
    assert_eq!(opened(&files, None).unwrap().0, clean);
}

#[test]
fn a_workbook_gives_its_cells_as_they_were_typed() {
    let workbook = fs::read(sample("questions.xlsx")).unwrap();
    let files = [("q.xlsx", &workbook[..]), ("turns.csv", &turns().into_bytes())];
    let scenarios = opened(&files, None).unwrap().0;
    let answers =
        |scenario: &Scenario| Vec::from_iter(scenario.questions.iter().map(|it| it.gold.summary()));
    assert_eq!(answers(&scenarios[0]), ["0.3", "15.5%"]);
    assert_eq!(answers(&scenarios[1]), ["00123", "2023-05-07", "14:30", "TRUE", "2019"]);
    assert_eq!(scenarios[0].questions[0].query.known_at.to_string(), "2024-03-06T09:30:00Z");
    assert_eq!(scenarios[1].questions[4].query.known_at.to_string(), "2024-03-06T00:00:00Z");
}

#[test]
fn an_ambiguous_date_takes_a_flag_or_another_date_that_settles_it() {
    let asked = |dates: [&str; 2], order| {
        let questions = format!("question,answer,date\nA?,a,{}\nB?,b,{}", dates[0], dates[1]);
        let files = [("q.csv", questions.as_bytes()), ("turns.csv", &turns().into_bytes())];
        let first = |(scenarios, notes): (Vec<Scenario>, _)| {
            format!("{} {notes}", scenarios[0].questions[0].query.known_at)
        };
        opened(&files, order).map_or_else(|error| error.to_string(), first)
    };
    for (dates, order, expected) in [
        (
            ["04/05/2024", ""],
            None,
            "row 2: date: \"04/05/2024\" is ambiguous: it could be 4 May 2024 or 5 April",
        ),
        (["04/05/2024", ""], Some(DateOrder::MonthFirst), "2024-04-05T"),
        (["04/05/2024", "13/05/2024"], None, "2024-05-04T"),
        (
            ["04/05/2024", "13/05/2024"],
            None,
            "Dates in q.csv are day-first, as \"13/05/2024\" shows",
        ),
        (
            ["05/13/2024", "13/05/2024"],
            None,
            "row 3: date: \"13/05/2024\" is day-first, but \"05/13/2024\"",
        ),
        (
            ["13/05/2024", ""],
            Some(DateOrder::MonthFirst),
            "is day-first, but --dates is month-first",
        ),
    ] {
        let outcome = asked(dates, order);
        assert!(outcome.contains(expected), "{outcome}");
    }
}

#[test]
fn faults_are_refused_with_their_row() {
    for (old, new, expected) in [
        ("answer", "reply", "q.csv has no header row with `question` and `answer`"),
        ("date", "Answer", "row 1: two columns are called \"answer\""),
        ("\nAnd now?,Braga", "\n\nAnd now?,", "row 4: it has no `answer`"),
        ("Porto", "#N/A", "row 2: a formula gives #N/A"),
        ("Porto", "Porto, Portugal", "row 2 has more cells than the header"),
        ("Porto", "\"Porto", "row 2: a quotation mark is never closed"),
        (",ines,", ",inez,", "row 2: the chats have no conversation \"inez\""),
        ("2024-03-13", "soon", "row 2: date: \"soon\" is not a date"),
        (
            "2024-03-13,1",
            "2024-03-13,3",
            "row 2: evidence: \"3\" is from 2024-03-20T09:00:00Z, after",
        ),
        ("ines:2", "1", "row 3: evidence: \"1\" could be turn \"ines:1\" or \"tomas:1\""),
        ("live in Braga", "live near Porto", "no turn has the id or the words \"live near Porto\""),
    ] {
        let message =
            with(&QUESTIONS.replacen(old, new, 1), "turns.csv", &turns()).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    let undated = with("question,answer,date\nA?,a,2024-01-01", "a.csv", "role,text\nuser,Hi");
    assert!(undated.unwrap_err().to_string().contains("conversation \"a\" has none"));
}

#[test]
fn speakers_dates_and_ids_are_optional() {
    let chats = "[{\"content\": \"One\"}, {\"speaker\": \"Bo\", \"content\": \"Two\"}]\n\
                 [{\"role\": \"assistant\", \"content\": null}, {\"role\": \"user\", \"name\": \"Ana\", \"content\": \"Three\"}]";
    let scenario = &with("question,answer\nWhy?,So", "a.jsonl", chats).unwrap()[0];
    assert_eq!(ids_and_sessions(scenario), [("a-1:1", 1), ("a-1:2", 1), ("a-2:2", 2)]);
    let speakers = Vec::from_iter(scenario.events.iter().map(|it| (it.speaker.as_str(), it.role)));
    assert_eq!(speakers, [("user", Role::User), ("Bo", Role::Person), ("Ana", Role::User)]);

    let own_ids =
        &with("question,answer,evidence\nWhy?,So,M7", "a.csv", "id,role,text\nm7,user,Hi").unwrap()
            [0];
    assert_eq!(own_ids.questions[0].gold.evidence(), ["m7"]);
}

fn chatgpt_export() -> Value {
    let node = |parent: &str, role: &str, time: u64, content: Value| json!({"parent": parent, "message": {"author": {"role": role}, "create_time": 1_700_000_000 + time, "content": content}});
    let text = |text: &str| json!({"content_type": "text", "parts": [text]});
    let mut call = node("kept", "assistant", 2, text("search(trams)"));
    call["message"]["recipient"] = "web".into();
    json!([{"title": "Trip", "current_node": "reply", "mapping": {
        "root": {"parent": null, "message": null},
        "kept": node("root", "user", 9, json!({"parts": [{"asset_pointer": "file-1"}, "Kept"]})),
        "later": node("root", "user", 50, text("Edited, then abandoned")),
        "call": call,
        "result": node("call", "tool", 3, text("Ten results")),
        "thought": node("result", "assistant", 4, json!({"content_type": "thoughts", "thoughts": []})),
        "reply": node("thought", "assistant", 5, text("Reply")),
    }}])
}

#[test]
fn an_export_gives_what_the_user_saw_on_the_branch_that_they_kept() {
    let mut chatgpt = chatgpt_export();
    assert_eq!(texts(chatgpt.clone()), ["user: Kept", "assistant: Reply"]);
    chatgpt[0]["mapping"]["root"]["parent"] = "reply".into();
    let circle = with(QUESTIONS, "a.json", &chatgpt.to_string()).unwrap_err().to_string();
    assert!(circle.contains("each other's parents"), "{circle}");

    let message = |id: &str, parent: &str, sender: &str, minute: u8| {
        let content = json!([{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": id}]);
        let time = format!("2025-01-01T10:0{minute}:00Z");
        json!({"uuid": id, "parent_message_uuid": parent, "sender": sender, "text": "Hm", "content": content, "created_at": time})
    };
    let messages = [
        ("ask", "0", "human", 1),
        ("retry", "ask", "assistant", 3),
        ("first", "ask", "assistant", 2),
    ];
    let mut claude = json!([{"uuid": "u", "name": "", "chat_messages": messages.map(|(a, b, c, d)| message(a, b, c, d))}]);
    assert_eq!(texts(claude.clone()), ["user: ask", "assistant: retry"]);
    claude[0]["current_leaf_message_uuid"] = "first".into();
    assert_eq!(texts(claude), ["user: ask", "assistant: first"]);
    let older = json!([{"chat_messages": [{"sender": "human", "text": "A"}, {"sender": "assistant", "text": "B", "content": []}]}]);
    assert_eq!(texts(older), ["user: A", "assistant: B"]);
}

#[test]
fn an_export_is_read_from_its_archive_or_its_folder() {
    let (questions, chats) = (&b"question,answer\nWhy?,So"[..], chatgpt_export().to_string());
    let files =
        [("q.csv", questions), ("conversations-000.json", chats.as_bytes()), ("user.json", b"{}")];
    let (unpacked, notes) = opened(&files, None).unwrap();
    assert!(notes.contains("Not read as chats: user.json."), "{notes}");

    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, content) in &files[1..] {
        archive
            .start_file(format!("export/{name}"), zip::write::SimpleFileOptions::default())
            .unwrap();
        archive.write_all(content).unwrap();
    }
    let archive = archive.finish().unwrap().into_inner();
    assert_eq!(opened(&[files[0], ("export.zip", &archive)], None).unwrap().0, unpacked);
}

#[test]
fn answers_are_compared_by_their_words() {
    for (answer, response, expected) in [
        ("Porto", "She lives in PORTO.", (0.4, true)),
        ("Porto", "Portobello", (0.0, false)),
        ("the red bikes", "A red bike’s", (1.0, true)),
        ("1200.5", "1,200.50", (1.0, true)),
        ("2023-05-07", "May 7th, 2023", (1.0, true)),
        ("5", "0.5 or 15", (0.0, false)),
        ("慢慢", "叫慢慢。", (0.8, true)),
        ("A", "a", (1.0, true)),
        ("in the garden", crate::text_scoring::REFUSAL, (0.0, false)),
        ("Not mentioned.", crate::text_scoring::REFUSAL, (1.0, true)),
        ("not mentioned", "Not Ana", (0.0, false)),
    ] {
        let is_unanswerable = answers::means_no_answer(answer);
        let gold = CustomGold {
            answer: answer.into(),
            other_answers: vec![],
            is_unanswerable,
            evidence: vec![],
        };
        assert_eq!(answers::compare(&gold, response), expected, "{answer} and {response}");
    }
}
