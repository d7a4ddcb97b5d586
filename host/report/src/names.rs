//! Names that tell runs apart by what differs between them.

use longarc_runs::Inputs;

/// Says one thing of a run, in words such as `top-k=5`.
pub(crate) type Trait = fn(&Inputs) -> Vec<String>;

/// What makes it another system.
pub(crate) const OF_SYSTEM: [Trait; 4] = [
    |it| it.settings.options.0.iter().map(|(key, value)| format!("{key}={value}")).collect(),
    |it| it.settings.models.chat.values().cloned().collect(),
    |it| it.settings.models.embedders.values().map(|it| it.name.clone()).collect(),
    |it| it.settings.models.rerankers.values().cloned().collect(),
];
pub(crate) const READER: Trait =
    |it| Vec::from_iter(it.settings.models.reader.iter().map(|it| format!("reader {}", it.name)));
pub(crate) const SEED: Trait = |it| vec![format!("seed {}", it.settings.seed)];
pub(crate) const REPEAT: Trait = |it| vec![format!("repeat {}", it.settings.models.repeat)];

/// The adapter's name, and whatever `traits` say of it that they do not say of all its namesakes.
pub(crate) fn name(inputs: &Inputs, all: &[&Inputs], traits: &[Trait]) -> String {
    let namesakes = || all.iter().filter(|other| other.adapter.name == inputs.adapter.name);
    let own = |of: &Trait| {
        let mut words = of(inputs);
        words.retain(|word| !namesakes().all(|other| of(other).contains(word)));
        words
    };
    with_details(&inputs.adapter.name, &Vec::from_iter(traits.iter().flat_map(own)))
}

pub fn with_details(name: &str, details: &[String]) -> String {
    if details.is_empty() { name.to_owned() } else { format!("{name} ({})", details.join(", ")) }
}
