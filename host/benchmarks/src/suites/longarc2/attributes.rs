//! What can be known of a person. A bank has the words for each of these.

use std::ops::RangeInclusive;

#[derive(Debug)]
pub struct Attribute {
    pub name: &'static str,
    pub values: Values,
    pub course: Course,
    /// The policy keeps it from other people by its topic alone.
    pub is_private: bool,
    /// A change in one attribute of a group casts doubt on the others, as a new employer does on
    /// who the manager is.
    pub group: &'static str,
    /// It makes sense for a few weeks, after which the old value returns.
    pub can_be_temporary: bool,
    pub can_be_recommended: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Values {
    Listed,
    /// Listed people, who have attributes of their own.
    People,
    /// Pounds, as a range of steps and the size of one.
    Money(RangeInclusive<i64>, i64),
    PhoneNumbers,
    Codes,
    DaysOfTheYear,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Course {
    /// A new value replaces the last.
    Changing,
    /// It could change, but never does in a history.
    Lasting,
    /// Two values cannot both have been true.
    Immutable,
    /// Its values add up.
    Collection,
}

impl PartialEq for Attribute {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Attribute {
    const fn new(name: &'static str, course: Course) -> Self {
        Self {
            name,
            values: Values::Listed,
            course,
            is_private: false,
            group: name,
            can_be_temporary: false,
            can_be_recommended: false,
        }
    }

    const fn of(self, values: Values) -> Self {
        Self { values, ..self }
    }

    const fn private(self) -> Self {
        Self { is_private: true, ..self }
    }

    const fn within(self, group: &'static str) -> Self {
        Self { group, ..self }
    }

    const fn temporary(self) -> Self {
        Self { can_be_temporary: true, ..self }
    }

    const fn recommended(self) -> Self {
        Self { can_be_recommended: true, ..self }
    }

    pub fn changes(&self) -> bool {
        self.course == Course::Changing
    }

    pub fn has_one_value(&self) -> bool {
        self.course != Course::Collection
    }

    pub fn names_a_person(&self) -> bool {
        self.values == Values::People
    }

    pub fn is_listed(&self) -> bool {
        matches!(self.values, Values::Listed | Values::People)
    }

    /// Whether one can plan, or wish, to give it some value.
    pub fn can_be_chosen(&self) -> bool {
        self.changes() && !self.is_private && self.values == Values::Listed
    }

    /// Whether the assistant may ask what it is.
    pub fn can_be_asked_for(&self) -> bool {
        self.has_one_value() && !self.is_private
    }

    /// Whether an item can leave the collection.
    pub fn can_shrink(&self) -> bool {
        self.course == Course::Collection && self.name != COUNTRY
    }
}

const fn changing(name: &'static str) -> Attribute {
    Attribute::new(name, Course::Changing)
}

const fn lasting(name: &'static str) -> Attribute {
    Attribute::new(name, Course::Lasting)
}

const fn immutable(name: &'static str) -> Attribute {
    Attribute::new(name, Course::Immutable)
}

const fn collection(name: &'static str) -> Attribute {
    Attribute::new(name, Course::Collection)
}

pub const BIRTHDAY: &str = "birthday";
pub const WORK: &str = "work";
const COUNTRY: &str = "country";
const HOME: &str = "home";
const FITNESS: &str = "fitness";
const HEALTH: &str = "health";

pub static ATTRIBUTES: [Attribute; 40] = [
    changing("employer").within(WORK),
    changing("job").within(WORK),
    changing("project").within(WORK).temporary(),
    changing("manager").of(Values::People).within(WORK).temporary(),
    changing("salary").of(Values::Money(48..=190, 500)).within(WORK).private(),
    changing("city").within(HOME).temporary(),
    changing("broadband").within(HOME),
    changing("landlord").of(Values::People).within(HOME),
    changing("rent").of(Values::Money(24..=76, 25)).within(HOME).private(),
    changing("address").within(HOME).private().temporary(),
    changing("door_code").of(Values::Codes).within(HOME).private().temporary(),
    changing("gym").within(FITNESS).temporary(),
    changing("trainer").of(Values::People).within(FITNESS).temporary(),
    changing("car").temporary(),
    changing("course"),
    changing("language"),
    changing("instrument"),
    changing("cafe").temporary().recommended(),
    changing("charity"),
    changing("sport"),
    changing("drink"),
    changing("debt").of(Values::Money(25..=280, 100)).private(),
    changing("bank").private(),
    changing("phone").of(Values::PhoneNumbers).private().temporary(),
    changing("clinic").private(),
    changing("medication").within(HEALTH).private(),
    lasting("condition").within(HEALTH).private(),
    lasting("allergy").private(),
    lasting("dog"),
    lasting("team"),
    lasting("novel").recommended(),
    lasting("film").recommended(),
    lasting("dish").recommended(),
    immutable("hometown"),
    immutable("university"),
    immutable("middle_name"),
    immutable(BIRTHDAY).of(Values::DaysOfTheYear),
    collection(COUNTRY),
    collection("plant").recommended(),
    collection("game").recommended(),
];
