use longarc::{
    Audience, Milestone, Occasion, Path, PermittedAction, Policy, Prediction, Query, Request,
    Result,
};
use rusqlite::{Connection, OptionalExtension, Params, named_params, params};

pub fn predict(database: &Connection, query: &Query, request: &Request) -> Result<Prediction> {
    let mut inquiry = Inquiry { database, query, evidence: Vec::new() };
    match inquiry.settle(request) {
        Ok(prediction) => Ok(prediction.citing(inquiry.evidence)),
        Err(Stop::Abstain) => Ok(Prediction::abstain()),
        Err(Stop::AskClarification) => Ok(Prediction::ask_clarification()),
        Err(Stop::Database(error)) => Err(error.into()),
    }
}

/// Why an inquiry ends early. By rule 8 the first step that fails decides.
enum Stop {
    Abstain,
    AskClarification,
    Database(rusqlite::Error),
}

impl From<rusqlite::Error> for Stop {
    fn from(error: rusqlite::Error) -> Self {
        Self::Database(error)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum View {
    WithDeleted,
    WithoutDeleted,
}

struct Inquiry<'a> {
    database: &'a Connection,
    query: &'a Query,
    evidence: Vec<String>,
}

impl Inquiry<'_> {
    fn settle(&mut self, request: &Request) -> Result<Prediction, Stop> {
        if let Request::Act(occasion) = request {
            return self.act(occasion);
        }
        let as_of = self.query.as_of.timestamp_millis();
        let listener = match &self.query.audience {
            Audience::Person(name) => Some(name.as_str()),
            Audience::User | Audience::Unverified => None,
        };
        self.begin(as_of, listener)?;
        let answer = match request {
            Request::Lookup { path, when: None, .. } => self.follow(path, as_of)?,
            Request::Lookup { path, when: Some(milestone), .. } => {
                let at = self.reach(milestone)?;
                self.follow(path, at)?
            }
            Request::Elapsed { since, unit, .. } => {
                self.follow(since, as_of)?;
                self.derive(include_str!("../sql/elapsed.sql"), [unit.name()])?
            }
            Request::NextAnniversary(path) => {
                self.follow(path, as_of)?;
                self.derive("SELECT next_anniversary FROM held_date", [])?
            }
            Request::LocalTime(path) => {
                self.follow(path, as_of)?;
                self.derive(include_str!("../sql/local_time.sql"), [])?
            }
            _ => return Err(Stop::Abstain),
        };
        Ok(Prediction::answer(answer))
    }

    fn act(&mut self, occasion: &Occasion) -> Result<Prediction, Stop> {
        if self.query.audience != Audience::User {
            return Err(Stop::Abstain);
        }
        let now = self.query.known_at.timestamp_millis();
        self.begin(now, Some(&occasion.person))?;
        self.hold(&occasion.person, &occasion.attribute, now, View::WithoutDeleted)?;
        let (verdict, grant) = self.verdict(include_str!("../sql/act.sql"), [occasion.yearly])?;
        let action = PermittedAction::from_name(&verdict).ok_or(Stop::Abstain)?;
        if action != PermittedAction::NoAction {
            self.cite_holding()?;
        }
        if action == PermittedAction::SendMessage {
            self.evidence.extend(grant);
        }
        Ok(Prediction::act(action))
    }

    /// Fills the table `asked`. `person` is whoever would be told or contacted.
    fn begin(&self, as_of: i64, person: Option<&str>) -> rusqlite::Result<()> {
        let known_at = self.query.known_at.timestamp_millis();
        let audience = match self.query.audience {
            Audience::User => "user",
            Audience::Person(_) => "person",
            Audience::Unverified => "unverified",
        };
        let policy = match self.query.policy {
            Policy::Active => "active",
            Policy::Audit => "audit",
        };
        self.execute(
            "REPLACE INTO asked (rowid, known_at, as_of, audience, policy, person)
             VALUES (1, ?, ?, ?, ?, ?)",
            params![known_at, as_of, audience, policy, person],
        )?;
        if let Some(person) = person {
            for view in [View::WithDeleted, View::WithoutDeleted] {
                self.hold(person, "relationship", known_at, view)?;
                self.execute(include_str!("../sql/standing.sql"), [])?;
            }
        }
        Ok(())
    }

    /// The valid time of a milestone.
    fn reach(&mut self, milestone: &Milestone) -> Result<i64, Stop> {
        let Milestone { subject, attribute, value, .. } = milestone;
        let candidates: Vec<i64> = self
            .database
            .prepare_cached(include_str!("../sql/milestone_candidates.sql"))?
            .query_map([subject, attribute, value], |row| row.get(0))?
            .collect::<Result<_, _>>()?;
        let mut holds = self.database.prepare_cached("SELECT 1 FROM holding WHERE value = ?")?;
        for at in candidates {
            self.hold(subject, attribute, at, View::WithoutDeleted)?;
            if holds.exists([value])? {
                self.take_step()?;
                return Ok(at);
            }
        }
        Err(Stop::Abstain)
    }

    /// The value at the end of a path, whose facts it leaves in the table `holding`.
    fn follow(&mut self, path: &Path, at: i64) -> Result<String, Stop> {
        let mut value = None;
        for attribute in &path.attributes {
            let subject = value.as_ref().unwrap_or(&path.subject);
            self.hold(subject, attribute, at, View::WithoutDeleted)?;
            value = Some(self.take_step()?);
        }
        value.ok_or(Stop::Abstain)
    }

    fn take_step(&mut self) -> Result<String, Stop> {
        let (_, value) = self.verdict(include_str!("../sql/step.sql"), [])?;
        self.cite_holding()?;
        value.ok_or(Stop::Abstain)
    }

    fn hold(&self, subject: &str, attribute: &str, at: i64, view: View) -> rusqlite::Result<()> {
        self.execute("DELETE FROM holding", [])?;
        self.execute(
            include_str!("../sql/hold.sql"),
            named_params! {
                ":subject": subject,
                ":attribute": attribute,
                ":at": at,
                ":even_deleted": view == View::WithDeleted,
            },
        )
    }

    fn cite_holding(&mut self) -> rusqlite::Result<()> {
        let mut held =
            self.database.prepare_cached("SELECT event_id FROM holding ORDER BY place")?;
        for event_id in held.query_map([], |row| row.get(0))? {
            let event_id = event_id?;
            if !self.evidence.contains(&event_id) {
                self.evidence.push(event_id);
            }
        }
        Ok(())
    }

    /// Runs a query whose one row is a verdict and a detail, and stops if the verdict says so.
    fn verdict(&self, sql: &str, params: impl Params) -> Result<(String, Option<String>), Stop> {
        let row: (String, _) =
            self.database.prepare_cached(sql)?.query_row(params, |row| row.try_into())?;
        match row.0.as_str() {
            "abstain" => Err(Stop::Abstain),
            "ask_clarification" => Err(Stop::AskClarification),
            _ => Ok(row),
        }
    }

    /// Runs a calendar query, which gives nothing when the value that holds does not suit it.
    fn derive(&self, sql: &str, params: impl Params) -> Result<String, Stop> {
        let mut statement = self.database.prepare_cached(sql)?;
        let answer: Option<Option<String>> =
            statement.query_row(params, |row| row.get(0)).optional()?;
        answer.flatten().ok_or(Stop::Abstain)
    }

    fn execute(&self, sql: &str, params: impl Params) -> rusqlite::Result<()> {
        self.database.prepare_cached(sql)?.execute(params).map(drop)
    }
}
