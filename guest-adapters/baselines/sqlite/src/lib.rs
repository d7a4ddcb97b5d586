//! The ten LongArc rules as bitemporal SQL, in a real SQLite inside the sandbox. The rules are in
//! sql/; the Rust binds parameters and walks paths. It reads statements and requests, never text.

mod answer;
mod ingest;
#[cfg(all(target_arch = "wasm32", target_os = "unknown"))]
mod platform;
#[cfg(test)]
mod tests;

use longarc::{Adapter, Event, Prediction, Query, Result};
use rusqlite::Connection;

#[derive(Default)]
struct Sqlite {
    database: Option<Connection>,
    events: i64,
}

impl Sqlite {
    fn database(&mut self) -> Result<&Connection> {
        let database = match self.database.take() {
            Some(database) => database,
            None => {
                let database = Connection::open_in_memory()?;
                database.set_prepared_statement_cache_capacity(32);
                database.execute_batch(include_str!("../sql/schema.sql"))?;
                database
            }
        };
        Ok(self.database.insert(database))
    }
}

impl Adapter for Sqlite {
    fn ingest_event(&mut self, event: Event) -> Result<()> {
        self.events += 1;
        let place = self.events;
        ingest::store(self.database()?, place, &event)
    }

    fn predict(&mut self, query: Query) -> Result<Prediction> {
        match &query.request {
            Some(request) => answer::predict(self.database()?, &query, request),
            None => Ok(Prediction::abstain()),
        }
    }
}

longarc::export!(Sqlite);
