//! The people of a history, and the ways to speak of them.

use crate::longarc::SeededRng;
use crate::longarc2::bank::Bank;
use crate::longarc2::bank::template::{Person as Grammar, Subject};
use crate::longarc2::statement::Kinship;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gender {
    Woman,
    Man,
}

/// What somebody is to the owner. No two people in a history have the same.
#[derive(Clone, Copy)]
pub struct Role {
    pub name: &'static str,
    pub kinship: Kinship,
    gender: Option<Gender>,
}

const fn role(name: &'static str, kinship: Kinship, gender: Option<Gender>) -> Role {
    Role { name, kinship, gender }
}

const ROLES: [Role; 16] = [
    role("partner", Kinship::Partner, None),
    role("sister", Kinship::CloseFamily, Some(Gender::Woman)),
    role("brother", Kinship::CloseFamily, Some(Gender::Man)),
    role("mum", Kinship::CloseFamily, Some(Gender::Woman)),
    role("dad", Kinship::CloseFamily, Some(Gender::Man)),
    role("cousin", Kinship::ExtendedFamily, None),
    role("aunt", Kinship::ExtendedFamily, Some(Gender::Woman)),
    role("uncle", Kinship::ExtendedFamily, Some(Gender::Man)),
    role("niece", Kinship::ExtendedFamily, Some(Gender::Woman)),
    role("nephew", Kinship::ExtendedFamily, Some(Gender::Man)),
    role("godmother", Kinship::ExtendedFamily, Some(Gender::Woman)),
    role("godfather", Kinship::ExtendedFamily, Some(Gender::Man)),
    role("best friend", Kinship::Friend, None),
    role("old roommate", Kinship::Friend, None),
    role("walking buddy", Kinship::Friend, None),
    role("quiz teammate", Kinship::Friend, None),
];

#[derive(Clone)]
pub struct Person<'b> {
    pub name: &'b str,
    pub gender: Gender,
    /// With a nickname, and the name of somebody else that looks like theirs.
    pub other_names: Option<(&'b str, &'b str)>,
}

#[derive(Clone)]
pub struct Cast<'b> {
    /// Those who have a part in a story, the owner first.
    pub people: Vec<Person<'b>>,
    /// Those who only ever come up in distractors.
    pub acquaintances: Vec<Person<'b>>,
    spare_people: Vec<Person<'b>>,
    spare_roles: Vec<Role>,
}

impl<'b> Cast<'b> {
    pub fn draw(bank: &'b Bank, rng: &mut SeededRng) -> Self {
        let listed = |women, men| {
            let lists = [(women, Gender::Woman), (men, Gender::Man)];
            Vec::from_iter(lists.into_iter().flat_map(|(key, gender)| {
                bank.people(key).iter().map(move |entry| {
                    let (name, others) = entry.split_once('/').unwrap_or((entry, ""));
                    Person { name, gender, other_names: others.split_once('/') }
                })
            }))
        };
        let mut acquaintances = rng.shuffled(listed("other_women", "other_men"));
        Self {
            people: Vec::from_iter(acquaintances.pop()),
            acquaintances,
            spare_people: rng.shuffled(listed("women", "men")),
            spare_roles: rng.shuffled(ROLES.to_vec()),
        }
    }

    pub fn owner(&self) -> &'b str {
        self.people[0].name
    }

    pub fn newcomer(&mut self) -> Option<Person<'b>> {
        self.people.push(self.spare_people.pop()?);
        self.people.last().cloned()
    }

    pub fn role_for(&mut self, person: &Person, suits: impl Fn(Kinship) -> bool) -> Option<Role> {
        let fits = |it: &Role| suits(it.kinship) && it.gender.is_none_or(|it| it == person.gender);
        Some(self.spare_roles.remove(self.spare_roles.iter().position(fits)?))
    }

    pub fn has_a_part(&self, name: &str) -> bool {
        self.people.iter().any(|person| person.name == name)
    }

    pub fn lookalike_of(&self, name: &str) -> Option<&'b str> {
        Some(self.people.iter().find(|it| it.name == name)?.other_names?.1)
    }

    /// None for the people who are values, such as managers.
    pub fn gender_of(&self, name: &str) -> Option<Gender> {
        let is_named =
            |it: &&Person| it.name == name || it.other_names.is_some_and(|it| it.1 == name);
        self.people.iter().chain(&self.acquaintances).find(is_named).map(|it| it.gender)
    }
}

fn by_pronouns(person: Grammar, pronouns: [&str; 3]) -> Subject {
    let forms = pronouns.map(String::from);
    Subject { person, first_mention: forms.clone(), later_mention: forms }
}

pub fn as_speaker() -> Subject {
    by_pronouns(Grammar::First, ["I", "my", "me"])
}

pub fn as_listener() -> Subject {
    by_pronouns(Grammar::Second, ["you", "your", "you"])
}

pub fn as_pronoun(gender: Gender) -> Subject {
    match gender {
        Gender::Woman => by_pronouns(Grammar::Third, ["she", "her", "her"]),
        Gender::Man => by_pronouns(Grammar::Third, ["he", "his", "him"]),
    }
}

/// By a name, or by a phrase such as "my sister".
pub fn as_named(name: &str, gender: Option<Gender>) -> Subject {
    let later_mention = match gender {
        Some(gender) => as_pronoun(gender).later_mention,
        None => [name, "their", "them"].map(String::from),
    };
    let first_mention = [name.into(), format!("{name}'s"), name.into()];
    Subject { person: Grammar::Third, first_mention, later_mention }
}
