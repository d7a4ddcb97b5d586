use longarc::model::{EmbedRequest, ModelError};
use longarc::{Error, Result};
use retrieval::{Turn, best_first, dot, model_input, prefix, unit};

/// The host divides a batch further, and sends its parts side by side.
const BATCH_TEXTS: usize = 1024;

/// A unit vector for each turn, searched exhaustively by cosine.
pub struct Vectors {
    rows: Vec<Vec<f32>>,
    /// How much of a text is embedded. Models refuse what passes their window.
    pub characters: usize,
}

impl Default for Vectors {
    fn default() -> Self {
        Self { rows: Vec::new(), characters: 2000 }
    }
}

impl Vectors {
    /// Embeds the turns that have no vector yet.
    pub fn catch_up(&mut self, turns: &[Turn]) -> Result<()> {
        for batch in turns[self.rows.len()..].chunks(BATCH_TEXTS) {
            let texts = batch.iter().map(|turn| model_input(turn, self.characters));
            self.rows.extend(embed(EmbedRequest::documents(texts))?);
        }
        Ok(())
    }

    /// The positions of the turns nearest to a text, nearest first.
    pub fn search(&self, text: &str, count: usize) -> Result<Vec<usize>> {
        let text = prefix(text.trim(), self.characters);
        if text.is_empty() {
            return Ok(Vec::new());
        }
        let wanted = embed(EmbedRequest::query(text))?.concat();
        Ok(best_first(self.rows.iter().map(|row| dot(row, &wanted)).enumerate(), count))
    }
}

fn embed(request: EmbedRequest) -> Result<Vec<Vec<f32>>> {
    let vectors = request.send().map_err(|error| match error {
        ModelError::TooLong => {
            "a text is too long for the embedding model; lower --option embed-characters".into()
        }
        other => Error::from(other),
    })?;
    Ok(vectors.into_iter().map(unit).collect())
}
