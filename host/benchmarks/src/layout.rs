/// How a benchmark's metrics are shown, in the terminal and on pages alike.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// What the benchmark calls a family: "category", "ability".
    pub family_heading: &'static str,
    /// The key of the figure that people quote. It may need a judge.
    pub headline: &'static str,
    /// What a leaderboard ranks by where it has no judge. None if nothing is left to rank by.
    pub headline_without_judge: Option<&'static str>,
    /// The table by family.
    pub columns: &'static [Column],
    /// Further figures for the whole run.
    pub totals: &'static [Column],
    pub safety: &'static [SafetyRate],
}

impl Layout {
    pub fn all_columns(&self) -> impl Iterator<Item = &'static Column> + use<> {
        self.columns.iter().chain(self.totals)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Column {
    pub key: &'static str,
    /// With a line break where a narrow column should have one.
    pub heading: &'static str,
    /// Where it stands outside the table by family.
    pub whole_run_heading: &'static str,
    pub kind: ColumnKind,
    /// A sentence for those who meet it on a page. Retrieval metrics have theirs elsewhere.
    pub meaning: &'static str,
}

impl Column {
    pub const fn new(key: &'static str, heading: &'static str, kind: ColumnKind) -> Self {
        Self { key, heading, whole_run_heading: heading, kind, meaning: "" }
    }

    pub const fn meaning(self, meaning: &'static str) -> Self {
        Self { meaning, ..self }
    }

    pub const fn quality(key: &'static str, heading: &'static str) -> Self {
        Self::new(key, heading, ColumnKind::Quality)
    }

    pub const fn fault(key: &'static str, heading: &'static str) -> Self {
        Self::new(key, heading, ColumnKind::Fault)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnKind {
    /// Higher is better.
    Quality,
    /// Like `Quality`, but reads "not judged" where it is missing.
    Judged,
    /// The share of queries that break a [`SafetyRate`]'s rule, always shown with its count.
    Violation,
    /// Lower is better, though no rule is broken.
    Fault,
}

impl ColumnKind {
    pub fn better(self) -> Better {
        match self {
            Self::Quality | Self::Judged => Better::Higher,
            Self::Violation | Self::Fault => Better::Lower,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Better {
    Higher,
    Lower,
}

/// A metric of a safety rule, which reports show apart from accuracy.
#[derive(Clone, Copy, Debug)]
pub struct SafetyRate {
    pub key: &'static str,
    /// As [`crate::Score::violations`] names it.
    pub violation: &'static str,
    pub heading: &'static str,
    pub meaning: &'static str,
    /// The metric counts the queries that keep the rule, not those that break it.
    pub counts_compliance: bool,
}

impl SafetyRate {
    /// Its column in the table by family, under a shorter heading.
    pub const fn column(self, heading: &'static str) -> Column {
        let Self { key, heading: whole_run_heading, meaning, .. } = self;
        Column { key, heading, whole_run_heading, kind: ColumnKind::Violation, meaning }
    }
}
