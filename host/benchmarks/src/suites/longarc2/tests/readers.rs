//! What a perfect reader scores, given one choice of turns or another.

use std::collections::HashSet;

use longarc_models::prompt::estimate_tokens;

use super::*;
use crate::SourceEvent;
use crate::longarc::Seed;

const BUDGET_TOKENS: u64 = 4096;

fn on_turns(history: &History, place: usize, turns: &HashSet<usize>) -> Prediction {
    read(history, place, |said| said.telling.turns.iter().all(|turn| turns.contains(turn)))
}

fn on_evidence(history: &History, place: usize) -> Prediction {
    let evidence = &gold(&history.scenario.questions[place]).evidence;
    let turns =
        history.scenario.events.iter().enumerate().filter(|it| evidence.contains(&it.1.event_id));
    on_turns(history, place, &turns.map(|it| it.0).collect())
}

fn assert_perfect(name: &str, histories: impl Iterator<Item = History>) {
    let (mut count, mut sums) = (0.0, [0.0; 2]);
    for history in histories {
        sums[0] += accuracy(&summary([&history], |history, place| read(history, place, |_| true)));
        sums[1] += accuracy(&summary([&history], on_evidence));
        count += 1.0;
    }
    assert_eq!(
        figure(format_args!("{name}, a perfect reader of all turns"), sums[0] / count),
        100.0
    );
    assert_eq!(
        figure(format_args!("{name}, a perfect reader of the evidence"), sums[1] / count),
        100.0
    );
}

#[test]
fn a_perfect_reader_needs_only_the_evidence() {
    for tier in Tier::ALL {
        assert_perfect(&format!("tier {tier}"), histories(Split::All, tier));
    }
}

#[test]
fn it_is_so_on_ten_fresh_seeds() {
    let tiers = if fresh_seed().is_some() { &Tier::ALL[..] } else { &[Tier::S] };
    for seed in (fresh_seed().unwrap_or(1)..).take(10) {
        let of_tier = |&tier| sized(Recipe::new(Seed::from_number(seed), Split::All, tier));
        assert_perfect(&format!("seed {seed}"), tiers.iter().flat_map(of_tier));
    }
}

fn visible(history: &History, place: usize) -> &[SourceEvent] {
    history.scenario.events_known_at(history.scenario.questions[place].query.known_at)
}

fn within_budget(history: &History, ranking: impl Iterator<Item = usize>) -> HashSet<usize> {
    let mut spent = 0;
    let fits = |&turn: &usize| {
        spent += estimate_tokens(&history.scenario.events[turn].text);
        spent <= BUDGET_TOKENS
    };
    ranking.take_while(fits).collect()
}

#[test]
fn keyword_search_loses_ground_with_each_tier() {
    let with_bm25 = |history: &History, place| {
        let mut index = retrieval::Index::default();
        visible(history, place).iter().for_each(|event| index.add(&[&event.speaker, &event.text]));
        let ranking = index.search(&history.scenario.questions[place].query.text, 1000);
        on_turns(history, place, &within_budget(history, ranking.into_iter()))
    };
    let [s, m, l] = Tier::ALL.map(|tier| {
        let summary = summary(histories(Split::Test, tier), with_bm25);
        figure(format_args!("tier {tier}, BM25 and a perfect reader"), accuracy(&summary))
    });
    assert!(s > m + 5.0 && m > l, "{s} {m} {l}");
}

#[test]
fn the_newest_turns_are_worth_no_more_than_a_constant() {
    let newest = |history: &History, place| {
        on_turns(history, place, &within_budget(history, (0..visible(history, place).len()).rev()))
    };
    for tier in [Tier::M, Tier::L] {
        let histories = Vec::from_iter(histories(Split::Test, tier));
        let got = figure(
            format_args!("tier {tier}, the last tokens"),
            accuracy(&summary(&histories, newest)),
        );
        let constant = figure(
            format_args!("tier {tier}, the best constant"),
            shortcuts::best_constant(&histories).0,
        );
        assert!(got <= constant + 5.0, "{got} {constant}");
    }
}
