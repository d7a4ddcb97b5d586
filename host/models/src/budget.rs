//! What a run has paid, and whether it may send one more request.
//!
//! Each request reserves the most that it could cost. The next is sent only if the budget would
//! still not be spent should all of those come true, so only the last one sent can pass it.

use std::collections::{BTreeMap, HashMap};

use parking_lot::{Condvar, Mutex};

use crate::backend::Service;
use crate::usage::Price;
use crate::{Cost, Tokens, Unavailable, Usage};

/// What a run may take from endpoints, resumptions included. Recorded replies are free.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RunBudget {
    pub calls: Option<u64>,
    pub tokens: Option<u64>,
    pub cost: Option<Cost>,
}

impl RunBudget {
    /// The refusal, if `spent` leaves no room for another request.
    fn refuse(self, spent: Usage) -> Option<Unavailable> {
        let Self { calls, tokens, cost } = self;
        let (unit, limit) = if let Some(limit) = calls.filter(|&limit| spent.calls >= limit) {
            ("calls", limit.to_string())
        } else if let Some(limit) = tokens.filter(|&limit| spent.tokens() >= limit) {
            ("tokens", limit.to_string())
        } else {
            let limit = cost.filter(|&limit| spent.cost.unwrap_or_default() >= limit)?;
            ("cost", f64::from(limit).to_string())
        };
        Some(Unavailable::over_budget(format!(
            "the run has spent its --run-budget-{unit} of {limit}; raise it"
        )))
    }

    /// What is left of it after `spent`.
    pub fn less(self, spent: Usage) -> Self {
        let paid = f64::from(spent.cost.unwrap_or_default());
        Self {
            calls: self.calls.map(|limit| limit.saturating_sub(spent.calls)),
            tokens: self.tokens.map(|limit| limit.saturating_sub(spent.tokens())),
            cost: self.cost.map(|limit| (f64::from(limit) - paid).max(0.0).into()),
        }
    }

    /// One of so many equal parts.
    pub fn share(self, parts: u64) -> Self {
        Self {
            calls: self.calls.map(|limit| limit / parts),
            tokens: self.tokens.map(|limit| limit / parts),
            cost: self.cost.map(|limit| (f64::from(limit) / parts as f64).into()),
        }
    }

    pub fn is_spent_by(self, spent: Usage) -> bool {
        self.refuse(spent).is_some()
    }
}

/// What can be told of a request's tokens before it is sent.
#[derive(Clone, Copy)]
pub(crate) struct RequestSize {
    pub estimated_prompt: u64,
    pub at_most: Tokens,
}

/// What the endpoint bills for one try.
#[derive(Clone, Copy)]
pub(crate) enum Charge {
    Nothing,
    Reported(Tokens),
    /// It may have done the work, and did not say how much.
    Unknown,
}

#[derive(Clone, Copy)]
pub(crate) struct Payee<'a> {
    pub service: Service,
    pub model: &'a str,
    pub price: Option<Price>,
}

pub(crate) struct Ledger {
    budget: RunBudget,
    /// By the earlier runs that share the budget.
    spent_elsewhere: Usage,
    state: Mutex<LedgerState>,
    settled: Condvar,
}

#[derive(Default)]
struct LedgerState {
    spent: Usage,
    reserved: BTreeMap<u64, Reservation>,
    /// The largest counts that each model has reported.
    largest: HashMap<(Service, String), Tokens>,
}

struct Reservation {
    /// None until the model's first reply has shown how it counts.
    at_most: Option<Usage>,
    /// What is charged if no count comes back.
    presumed: Usage,
}

impl Ledger {
    pub fn new(budget: RunBudget, spent_elsewhere: Usage, spent: Usage) -> Self {
        let state = Mutex::new(LedgerState { spent, ..LedgerState::default() });
        Self { budget, spent_elsewhere, state, settled: Condvar::new() }
    }

    pub fn has_budget(&self) -> bool {
        self.budget != RunBudget::default()
    }

    /// Waits until the budget has room, and returns the number under which to [`Self::settle`].
    pub fn reserve(&self, payee: Payee<'_>, size: RequestSize) -> Result<u64, Unavailable> {
        let mut state = self.state.lock();
        loop {
            let spent = self.spent_elsewhere + state.spent;
            if let Some(refusal) = self.budget.refuse(spent) {
                return Err(refusal);
            }
            let at_worst =
                state.reserved.values().try_fold(spent, |sum, it| Some(sum + it.at_most?));
            if at_worst.is_some_and(|at_worst| !self.budget.is_spent_by(at_worst)) {
                break;
            }
            self.settled.wait(&mut state);
        }
        let known = state.largest.get(&(payee.service, payee.model.to_owned())).copied();
        let largest = known.unwrap_or_default();
        let usage = |tokens| Usage::of_call(Some(tokens), payee.price);
        let counts_tokens = self.budget.tokens.is_some() || self.budget.cost.is_some();
        let at_most =
            (known.is_some() || !counts_tokens).then(|| size.at_most.max(largest.doubled()));
        let presumed = Tokens { prompt: size.estimated_prompt, completion: 0 }.max(largest);
        let presumed = Usage { unmetered_calls: 1, ..usage(presumed) };
        let number = state.reserved.last_key_value().map_or(0, |(last, _)| last + 1);
        state.reserved.insert(number, Reservation { at_most: at_most.map(usage), presumed });
        Ok(number)
    }

    /// `charge` is None if the request was not sent after all.
    pub fn settle(&self, number: u64, payee: Payee<'_>, charge: Option<Charge>) {
        let mut state = self.state.lock();
        let presumed = state.reserved.remove(&number).map(|it| it.presumed).unwrap_or_default();
        let (usage, reported) = match charge {
            None => (Usage::default(), None),
            Some(Charge::Nothing) => (Usage::of_call(Some(Tokens::default()), payee.price), None),
            Some(Charge::Reported(it)) => (Usage::of_call(Some(it), payee.price), Some(it)),
            Some(Charge::Unknown) => (presumed, Some(Tokens::default())),
        };
        state.spent += usage;
        if let Some(tokens) = reported {
            let largest = state.largest.entry((payee.service, payee.model.to_owned())).or_default();
            *largest = largest.max(tokens);
        }
        self.settled.notify_all();
    }

    /// What the run will have paid if it is killed now.
    pub fn owed(&self) -> Usage {
        let state = self.state.lock();
        state.reserved.values().fold(state.spent, |sum, reservation| sum + reservation.presumed)
    }
}
