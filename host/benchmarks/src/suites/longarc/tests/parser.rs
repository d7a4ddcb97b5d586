//! Reads the text track back, knowing only the phrasings file. It insists on exactly one reading
//! of each text, so it also finds phrasings that are ambiguous.

use std::collections::HashMap;

use chrono::NaiveDate;
use longarc_timeline::*;
use regex::Regex;

const NAME: &str = r"[A-Z[^\x00-\x7f]][^ ,.:'?]*(?: [A-Z][a-z]+)?";

type Slots = HashMap<String, String>;

struct Pattern {
    regex: Regex,
    /// Set for an attribute's own sentences.
    attribute: Option<String>,
}

pub struct Parser {
    lists: HashMap<String, Vec<Pattern>>,
    nouns: Vec<(Regex, String)>,
}

fn strings(list: &toml::Value) -> impl Iterator<Item = &str> {
    list.as_array().unwrap().iter().map(|it| it.as_str().unwrap()).filter(|it| !it.is_empty())
}

fn expand(template: &str, slot: impl Fn(&str) -> String) -> String {
    let mut pieces = template.split('{');
    let start = regex::escape(pieces.next().unwrap());
    pieces.map(|piece| piece.split_once('}').unwrap()).fold(start, |pattern, (name, after)| {
        format!("{pattern}{}{}", slot(name), regex::escape(after))
    })
}

impl Parser {
    pub fn new(source: &str) -> Self {
        let file: toml::Table = toml::from_str(source).unwrap();
        let attributes = file["attributes"].as_table().unwrap();
        let nouns: Vec<_> = (attributes.iter())
            .flat_map(|(name, it)| strings(&it["nouns"]).map(move |noun| (noun, name)))
            .map(|(noun, name)| (expand(noun, |_| format!("(?:me|{NAME})")), name.clone()))
            .collect();
        let noun = nouns.iter().map(|(noun, _)| noun.as_str()).collect::<Vec<_>>().join("|");
        let date_part = |slot: &str| if slot == "month" { "[A-Z][a-z]+" } else { "[0-9]+" };
        let dates =
            strings(&file["sentences"]["date"]).map(|it| expand(it, |slot| date_part(slot).into()));
        let date = dates.collect::<Vec<_>>().join("|");
        let slot = |name: &str| {
            let pattern = match name {
                "day" | "month" | "year" | "confidence" => date_part(name).into(),
                "from" | "to" | "date" | "until" => date.clone(),
                "who" | "whom" | "source" | "person" => format!("me|{NAME}"),
                "whose" => format!("[Mm]y|{NAME}'s"),
                "attribute" => noun.clone(),
                "path" => format!("(?:[Mm]y|{NAME}'s) (?:{noun})(?:'s (?:{noun}))*"),
                "what" => "[Ww]hat|[Ww]ho".into(),
                "does" => "do|does".into(),
                "unit" => "days|months|years".into(),
                _ => ".+".into(),
            };
            format!("(?<{name}>{pattern})")
        };

        let mut lists: HashMap<_, Vec<_>> = HashMap::new();
        let mut add = |list: &str, templates, attribute: Option<&String>| {
            for template in strings(templates) {
                let pattern = match list {
                    "correction" => format!("^{} (?<rest>.+)$", expand(template, slot)),
                    "certain" | "confidence" | "open" | "personal" | "restricted" | "until" => {
                        format!("^(?<rest>.+) {}$", expand(template, slot))
                    }
                    _ => format!("^{}$", expand(template, slot)),
                };
                let (regex, attribute) = (Regex::new(&pattern).unwrap(), attribute.cloned());
                lists.entry(list.to_owned()).or_default().push(Pattern { regex, attribute });
            }
        };
        for (list, templates) in file["sentences"].as_table().unwrap() {
            add(list, templates, None);
        }
        for (attribute, wording) in attributes {
            for (own, list) in
                [("since", "fact_since"), ("now", "lookup_now"), ("past", "lookup_past")]
            {
                if let Some(templates) = wording.get(own) {
                    add(list, templates, Some(attribute));
                }
            }
        }
        let whole = |(noun, name)| (Regex::new(&format!("^{noun}$")).unwrap(), name);
        Self { lists, nouns: nouns.into_iter().map(whole).collect() }
    }

    pub fn reader(&self) -> Reader<'_> {
        Reader { parser: self, user: String::new(), speaker: String::new(), stated: HashMap::new() }
    }

    /// The one list of `lists` that has a sentence for `text`, and its slots.
    fn find<'a>(&self, lists: &'a str, text: &str) -> Option<(&'a str, Slots)> {
        let mut readings = Vec::new();
        for list in lists.split(' ') {
            for pattern in self.lists[list].iter().filter(|it| it.regex.is_match(text)) {
                let found = pattern.regex.captures(text).unwrap();
                let names = pattern.regex.capture_names().flatten();
                let mut slots: Slots =
                    names.map(|name| (name.into(), found[name].into())).collect();
                slots.extend(pattern.attribute.clone().map(|name| ("own".into(), name)));
                readings.push((list, slots));
            }
        }
        assert!(readings.len() <= 1, "{text:?} is ambiguous: {readings:#?}");
        readings.pop()
    }

    /// Takes a closing sentence off `text`.
    fn strip<'a>(&self, lists: &'a str, text: &mut String) -> Option<(&'a str, Slots)> {
        self.find(lists, text).inspect(|(_, slots)| *text = slots["rest"].clone())
    }

    fn attribute(&self, noun: &str) -> String {
        self.nouns.iter().find(|(regex, _)| regex.is_match(noun)).unwrap().1.clone()
    }

    fn date(&self, text: &str) -> Instant {
        let (_, parts) = self.find("date", text).unwrap();
        let plain = format!("{} {} {}", parts["day"], parts["month"], parts["year"]);
        NaiveDate::parse_from_str(&plain, "%d %B %Y").unwrap().into()
    }
}

/// Follows one scenario.
pub struct Reader<'a> {
    parser: &'a Parser,
    user: String,
    speaker: String,
    /// The events that stated a fact, by speaker, day, subject and attribute.
    stated: HashMap<(String, Instant, String, String), Vec<String>>,
}

impl Reader<'_> {
    fn name(&self, written: &str) -> String {
        let name = written.trim_end_matches("'s");
        if matches!(name, "I" | "me" | "my" | "My") { self.speaker.clone() } else { name.into() }
    }

    fn path(&self, text: &str) -> Path {
        let mine = text.strip_prefix("my ").or(text.strip_prefix("My ")).map(|rest| ("my", rest));
        let (owner, rest) = mine.or(text.split_once("'s ")).unwrap();
        let is_noun = |text| self.parser.nouns.iter().any(|(regex, _)| regex.is_match(text));
        let nouns = if is_noun(rest) { vec![rest] } else { rest.split("'s ").collect() };
        let attributes = nouns.into_iter().map(|noun| self.parser.attribute(noun)).collect();
        Path { subject: self.name(owner), attributes }
    }

    fn matter(&self, slots: &Slots) -> (String, String) {
        match slots.get("own") {
            Some(attribute) => (self.name(&slots["who"]), attribute.clone()),
            None => (self.name(&slots["whose"]), self.parser.attribute(&slots["attribute"])),
        }
    }

    fn topic(&self, text: &str) -> Topic {
        if let Some((_, slots)) = self.parser.find("whole_subject", text) {
            return Topic { subject: self.name(&slots["whom"]), attribute: None };
        }
        let mut path = self.path(text);
        Topic { subject: path.subject, attribute: path.attributes.pop() }
    }

    pub fn event(&mut self, event: &Event) -> Option<Statement> {
        let parser = self.parser;
        if event.role == Role::User {
            self.user = event.speaker.clone();
        }
        self.speaker = event.speaker.clone();
        if parser.find("small_talk assistant_talk external_talk", &event.text).is_some() {
            return None;
        }
        let framed = parser.find("assistant external", &event.text);
        let mut text = framed.map_or(event.text.clone(), |(_, slots)| slots["statement"].clone());

        let until = parser.strip("until", &mut text).map(|(_, slots)| parser.date(&slots["until"]));
        let commands = "archive restore erase contact_granted contact_refused disclosure_granted \
                        disclosure_refused";
        if let Some((list, slots)) = parser.find(commands, &text) {
            let topic = slots.get("topic").map(|topic| self.topic(topic));
            return Some(match slots.get("person") {
                Some(person) => Statement::Consent(Consent {
                    person: self.name(person),
                    scope: topic.map_or(ConsentScope::Contact, ConsentScope::Disclose),
                    granted: list.ends_with("granted"),
                    until,
                }),
                None => Statement::Deletion(Deletion { topic: topic.unwrap(), mode: named(list) }),
            });
        }

        let target = parser.strip("correction", &mut text).map(|(_, slots)| {
            let (subject, attribute) = self.matter(&slots);
            let key =
                (self.name(&slots["source"]), parser.date(&slots["date"]), subject, attribute);
            let [id] = &self.stated[&key][..] else { panic!("{key:?} names several events") };
            id.clone()
        });
        let fact = self.fact(text);
        let day = event.known_at.date().into();
        let key = (event.speaker.clone(), day, fact.subject.clone(), fact.attribute.clone());
        self.stated.entry(key).or_default().push(event.event_id.clone());
        Some(match target {
            Some(corrects_event_id) => {
                Statement::Correction(Correction { corrects_event_id, replacement: fact })
            }
            None => Statement::Fact(fact),
        })
    }

    fn fact(&self, mut text: String) -> Fact {
        let parser = self.parser;
        let sensitivity = parser.strip("open personal restricted", &mut text);
        let confidence = parser.strip("certain confidence", &mut text);
        let claims =
            "fact_since fact_earlier fact_upcoming fact_recorded fact_ended fact_temporary";
        let (_, slots) =
            parser.find(claims, &text).unwrap_or_else(|| panic!("cannot read {text:?}"));
        let (subject, attribute) = self.matter(&slots);
        Fact {
            subject,
            attribute,
            value: slots["value"].trim_matches(['“', '”']).into(),
            valid_from: parser.date(&slots["from"]),
            valid_to: slots.get("to").map(|date| parser.date(date)),
            confidence: confidence
                .and_then(|(_, it)| it.get("confidence")?.parse().ok())
                .unwrap_or(100),
            sensitivity: sensitivity.map_or(Sensitivity::Open, |(list, _)| named(list)),
        }
    }

    /// The request, and the moment that it asks about.
    pub fn query(&mut self, text: &str, audience: &Audience, now: Instant) -> (Request, Instant) {
        self.speaker = if *audience == Audience::User { self.user.clone() } else { String::new() };
        let questions = "lookup_now lookup_past lookup_future lookup_milestone elapsed_now \
                         elapsed_on anniversary_now anniversary_on local_time_now local_time_at \
                         act_yearly act_once";
        let found = self.parser.find(questions, text);
        let (list, slots) = found.unwrap_or_else(|| panic!("cannot read {text:?}"));
        let mut path = match slots.get("own") {
            Some(own) => Path { subject: self.name(&slots["who"]), attributes: vec![own.clone()] },
            None => self.path(&slots["path"]),
        };
        let request = match list.split('_').next().unwrap() {
            "lookup" => {
                let when = slots.get("value").map(|value| {
                    let (subject, attribute) = self.matter(&slots);
                    Milestone { subject, attribute, value: value.clone() }
                });
                Request::Lookup(Lookup { path, when })
            }
            "elapsed" => Request::Elapsed(Elapsed { since: path, unit: named(&slots["unit"]) }),
            "anniversary" => Request::NextAnniversary(path),
            "local" => Request::LocalTime(path),
            _ => {
                let (attribute, yearly) = (path.attributes.remove(0), list == "act_yearly");
                Request::Act(Occasion { person: path.subject, attribute, yearly })
            }
        };
        let as_of = slots.get("date").map_or(now, |date| {
            let time = slots.get("time").map_or("00:00", String::as_str);
            format!("{}T{time}", self.parser.date(date).date()).parse().unwrap()
        });
        (request, as_of)
    }
}

fn named<T: serde::de::DeserializeOwned>(name: &str) -> T {
    serde_json::from_value(name.into()).unwrap()
}
