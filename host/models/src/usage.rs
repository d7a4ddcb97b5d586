use std::collections::BTreeMap;
use std::ops::{Add, AddAssign, Sub};

use serde::{Deserialize, Serialize};

/// What was asked of models. A reply from a recording counts as it did when it was paid for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    pub calls: u64,
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
    /// Calls for which the endpoint reported no usage. Tokens and cost leave them out.
    pub unmetered_calls: u64,
    /// None without prices.
    pub cost: Option<Cost>,
}

impl Usage {
    pub(crate) fn of_call(tokens: Option<Tokens>, price: Option<Price>) -> Self {
        let known = tokens.unwrap_or_default();
        Self {
            calls: 1,
            prompt_tokens: known.prompt,
            completion_tokens: known.completion,
            unmetered_calls: tokens.is_none().into(),
            cost: price.map(|price| price.of(known)),
        }
    }

    pub fn tokens(&self) -> u64 {
        self.prompt_tokens.saturating_add(self.completion_tokens)
    }
}

impl Add for Usage {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        self += other;
        self
    }
}

impl Sub for Usage {
    type Output = Self;

    fn sub(self, part: Self) -> Self {
        Self {
            calls: self.calls.saturating_sub(part.calls),
            prompt_tokens: self.prompt_tokens.saturating_sub(part.prompt_tokens),
            completion_tokens: self.completion_tokens.saturating_sub(part.completion_tokens),
            unmetered_calls: self.unmetered_calls.saturating_sub(part.unmetered_calls),
            cost: self
                .cost
                .map(|cost| Cost(cost.0.saturating_sub(part.cost.unwrap_or_default().0))),
        }
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.calls += other.calls;
        self.prompt_tokens = self.prompt_tokens.saturating_add(other.prompt_tokens);
        self.completion_tokens = self.completion_tokens.saturating_add(other.completion_tokens);
        self.unmetered_calls += other.unmetered_calls;
        if let Some(cost) = other.cost {
            let sum = self.cost.get_or_insert_default();
            sum.0 = sum.0.saturating_add(cost.0);
        }
    }
}

/// An amount in the currency of the prices. It is kept in billionths, so that a sum does not
/// depend on its order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "f64", into = "f64")]
pub struct Cost(u64);

const BILLION: f64 = 1e9;

impl From<f64> for Cost {
    fn from(amount: f64) -> Self {
        Self((amount * BILLION).round() as u64)
    }
}

impl From<Cost> for f64 {
    fn from(cost: Cost) -> Self {
        cost.0 as f64 / BILLION
    }
}

/// The usage that an endpoint reported.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens {
    pub prompt: u64,
    pub completion: u64,
}

impl Tokens {
    /// The larger of each count.
    pub(crate) fn max(self, other: Self) -> Self {
        Self {
            prompt: self.prompt.max(other.prompt),
            completion: self.completion.max(other.completion),
        }
    }

    pub(crate) fn doubled(self) -> Self {
        self + self
    }
}

impl Add for Tokens {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            prompt: self.prompt.saturating_add(other.prompt),
            completion: self.completion.saturating_add(other.completion),
        }
    }
}

/// By model name. The judges' are apart, since a run can be judged later and at other prices.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Prices {
    pub models: BTreeMap<String, Price>,
    pub judges: BTreeMap<String, Price>,
}

impl Prices {
    pub fn is_empty(&self) -> bool {
        self.models.is_empty() && self.judges.is_empty()
    }

    pub(crate) fn of(&self, model: &str, is_judge: bool) -> Option<Price> {
        if is_judge { &self.judges } else { &self.models }.get(model).copied()
    }
}

/// Per million tokens.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Price {
    pub input: f64,
    #[serde(default)]
    pub output: f64,
}

impl Price {
    fn of(self, tokens: Tokens) -> Cost {
        ((tokens.prompt as f64 * self.input + tokens.completion as f64 * self.output) / 1e6).into()
    }
}
