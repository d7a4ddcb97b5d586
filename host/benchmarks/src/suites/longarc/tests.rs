mod damage;
mod design;
mod files;
mod parser;
mod reading;
mod text_track;

use super::*;
use crate::{Dataset, Question, Scenario};

fn all(dataset: &Dataset) -> Vec<Scenario> {
    dataset.scenarios().unwrap().map(Result::unwrap).collect()
}

fn recipe(seed: u64, split: Split) -> Recipe {
    Recipe::new(Seed::from_number(seed), split)
}

fn gold(question: &Question) -> &LongArcGold {
    let crate::Gold::LongArc(gold) = &question.gold else { panic!("not LongArc gold") };
    gold
}
