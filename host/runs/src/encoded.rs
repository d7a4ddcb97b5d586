//! A finished scenario as JSON, made once for both the journal and the folder's files.

use serde::Serialize;

use crate::Finished;

/// The lines that a scenario adds to each file.
pub(crate) struct Encoded {
    pub scenario: Vec<u8>,
    pub predictions: Vec<u8>,
    pub scores: Vec<u8>,
}

impl Encoded {
    pub fn new(Finished { scenario, predictions, scores }: &Finished) -> serde_json::Result<Self> {
        Ok(Self {
            scenario: json_lines(&[scenario])?,
            predictions: json_lines(predictions)?,
            scores: json_lines(scores)?,
        })
    }

    /// The [`Finished`] itself, as one line.
    pub fn whole(&self) -> Vec<u8> {
        let parts = [
            ("{\"scenario\":", &self.scenario),
            (",\"predictions\":[", &self.predictions),
            ("],\"scores\":[", &self.scores),
        ];
        let length = parts.iter().map(|(key, lines)| key.len() + lines.len()).sum::<usize>();
        let mut whole = Vec::with_capacity(length + END.len());
        for (key, lines) in parts {
            whole.extend(key.bytes());
            // JSON escapes any line break within a value.
            let lines = lines.trim_ascii_end().iter();
            whole.extend(lines.map(|&byte| if byte == b'\n' { b',' } else { byte }));
        }
        whole.extend(END);
        whole
    }
}

const END: &[u8] = b"]}\n";

pub(crate) fn json_lines(values: &[impl Serialize]) -> serde_json::Result<Vec<u8>> {
    let mut lines = Vec::new();
    for value in values {
        serde_json::to_writer(&mut lines, value)?;
        lines.push(b'\n');
    }
    Ok(lines)
}

#[cfg(test)]
mod tests {
    use longarc_scoring::score_scenario;
    use longarc_suites::Benchmark;
    use longarc_suites::longarc::{Split, builtin};

    use super::*;
    use crate::{PredictionLine, ScenarioLine, Spent};

    #[test]
    fn the_parts_add_up_to_the_json_of_the_whole() {
        let mut source = builtin(Split::Dev).scenarios().unwrap().next().unwrap().unwrap();
        for queries in [3, 1, 0] {
            source.questions.truncate(queries);
            let line = PredictionLine { log: "two\nlines\n".into(), ..PredictionLine::default() };
            let scores =
                score_scenario(Benchmark::LongArc, &source, &vec![line.attempt(); queries]);
            let scenario = ScenarioLine {
                scenario_id: source.id.clone(),
                position: 0,
                events: 0,
                spent: Spent::default(),
                cutoffs: Vec::new(),
                queries: Vec::new(),
                excerpt: Vec::new(),
            };
            let finished = Finished { scenario, predictions: vec![line; queries], scores };
            let whole = String::from_utf8(Encoded::new(&finished).unwrap().whole()).unwrap();
            assert_eq!(whole, serde_json::to_string(&finished).unwrap() + "\n");
        }
    }
}
