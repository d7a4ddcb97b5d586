use longarc::{Event, Instant, Passage, Prediction, Query, Role, Statement};

/// Where a turn that is given as the answer is cut off.
const QUOTE_CHARACTERS: usize = 500;

pub struct Turn {
    pub event_id: String,
    pub known_at: Instant,
    pub speaker: String,
    pub role: Role,
    pub text: String,
    /// The value of the fact that it states, on the structured track.
    pub value: Option<String>,
}

impl From<Event> for Turn {
    fn from(event: Event) -> Self {
        let Event { event_id, known_at, speaker, role, text, statement, .. } = event;
        let value = statement.as_ref().and_then(Statement::fact).map(|fact| fact.value.clone());
        Self { event_id, known_at, speaker, role, text, value }
    }
}

impl Turn {
    /// Such as `[2024-02-29] Ana: I moved to Porto.`
    pub fn dated_line(&self) -> String {
        format!("[{}] {}: {}", self.known_at.date_naive(), self.speaker, self.text)
    }

    pub fn passage(&self) -> Passage {
        Passage::new(self.dated_line(), [&self.event_id])
    }
}

/// The prediction of a baseline that retrieves and does not reason. It cites all the turns, which
/// come best first, and answers with the first value among them, or on text with the first turn.
pub fn recalled(turns: &[&Turn], query: &Query) -> Prediction {
    let answer = match query.request {
        Some(_) => turns.iter().find_map(|turn| turn.value.as_deref()),
        None => turns.first().map(|turn| prefix(&turn.text, QUOTE_CHARACTERS)),
    };
    let mut prediction = answer.map_or_else(Prediction::abstain, Prediction::answer);
    if query.wants_context() {
        prediction.context = turns.iter().map(|turn| turn.passage()).collect();
    }
    prediction.citing(turns.iter().map(|turn| &turn.event_id))
}

/// At most the first `characters` of a text.
pub fn prefix(text: &str, characters: usize) -> &str {
    text.char_indices().nth(characters).map_or(text, |(end, _)| &text[..end])
}
