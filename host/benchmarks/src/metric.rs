//! Finds what a metric's key means, whether a layout names it or a run's flags made it.

use crate::{Benchmark, Better, Column, ColumnKind, Cutoffs, Score, Summary, errata, retrieval};

#[derive(Clone, Debug, PartialEq)]
pub struct Metric {
    pub key: String,
    pub heading: String,
    pub kind: ColumnKind,
    pub meaning: String,
}

impl From<&Column> for Metric {
    fn from(column: &Column) -> Self {
        let heading = column.whole_run_heading.replace('\n', " ");
        Self {
            key: column.key.to_owned(),
            heading,
            kind: column.kind,
            meaning: column.meaning.into(),
        }
    }
}

impl Metric {
    /// Whether it is of the turns that were cited, and says nothing of the answer.
    pub fn is_of_ranking(&self) -> bool {
        retrieval::is_of_ranking(&self.key)
    }

    /// The last rank that counts, where it ranks turns.
    pub fn last_rank(&self) -> Option<usize> {
        self.key.rsplit_once("_at_").filter(|_| retrieval::counts_turns(&self.key))?.1.parse().ok()
    }
}

impl Benchmark {
    /// None if the suite has no such metric, at any cutoff.
    pub fn metric(self, key: &str) -> Option<Metric> {
        let shown = self.layout().all_columns().find(|column| column.key == key).map(Metric::from);
        let of_retrieval = || {
            let number = Vec::from_iter(key.split('_').find_map(|word| word.parse().ok()));
            let cutoffs = Cutoffs { ranks: number.clone(), tokens: number };
            self.retrieval_metrics(&cutoffs).into_iter().find(|metric| metric.key == key)
        };
        let explained = |shown: Metric| match shown.meaning.as_str() {
            "" => {
                Metric { meaning: of_retrieval().map(|it| it.meaning).unwrap_or_default(), ..shown }
            }
            _ => shown,
        };
        shown.map(explained).or_else(of_retrieval).or_else(|| errata::metric(self, key))
    }

    /// Which way a metric is better.
    pub fn better(self, key: &str) -> Option<Better> {
        self.metric(key).map(|metric| metric.kind.better())
    }

    pub fn retrieval_metrics(self, cutoffs: &Cutoffs) -> Vec<Metric> {
        (self.info().retrieval_metrics)(cutoffs)
    }

    /// Whether 0.1.0 made this score, without the figures of retrieval that came later.
    pub fn has_fewer_measures(self, score: &Score) -> bool {
        self.metric(retrieval::OWN_ANSWERS).is_some()
            && !score.measures.contains_key(retrieval::OWN_ANSWERS)
    }

    /// What is shown for a whole run below the table's columns, if the run has it.
    pub fn further_metrics(self, cutoffs: &Cutoffs) -> Vec<Metric> {
        // Safety rates are shown apart.
        let totals = self.layout().totals.iter().filter(|it| it.kind != ColumnKind::Violation);
        let totals = totals.filter_map(|column| self.metric(column.key));
        let mut metrics: Vec<_> = totals.collect();
        let keys = cutoffs.shown_keys().into_iter().chain(errata::shown_keys(self));
        for metric in keys.filter_map(|key| self.metric(&key)) {
            if !metrics.contains(&metric)
                && self.layout().all_columns().all(|it| it.key != metric.key)
            {
                metrics.push(metric);
            }
        }
        metrics
    }

    /// The key of the figure that these runs lead with. It is the benchmark's headline, unless no
    /// judge gave that, or all of the runs only retrieve, so that their answers say nothing.
    pub fn leading_metric(self, runs: &[&Summary]) -> Option<&'static str> {
        let all_have = |key: &str| runs.iter().all(|run| run.metrics.contains_key(key));
        let only_retrieve = runs.iter().all(|run| run.only_retrieves());
        let measured = self.layout().columns.iter().filter(|column| all_have(column.key));
        let priority = |column: &&Column| match column.key == self.layout().headline {
            true if column.kind == ColumnKind::Judged => 0,
            _ if only_retrieve
                && [retrieval::RECALL.key, retrieval::COMPLETE.key].contains(&column.key) =>
            {
                1
            }
            true => 2,
            false => 3,
        };
        measured.min_by_key(priority).map(|column| column.key)
    }
}

impl Summary {
    /// Whether no answer is more than a quotation of what was retrieved.
    pub fn only_retrieves(&self) -> bool {
        self.metrics.get(retrieval::OWN_ANSWERS) == Some(&0.0)
    }
}
