//! The people, attributes and values that stories are made of.
//!
//! No name or value occurs inside another, so a value that must stay hidden never turns up in an
//! honest answer.

use longarc_timeline::Sensitivity;

use super::story::Matter;
use crate::longarc;

pub type Name = &'static str;

#[rustfmt::skip]
pub const NAMES: &[Name] = &[
    "Amara", "Anders", "Aroha", "Ayşe", "Beatriz", "Björn", "Camille", "Chidi", "Dagny", "Dmitri",
    "Eleni", "Émile", "Esther", "Farah", "Femi", "Giulia", "Gustavo", "Hana", "Hamid", "Idris",
    "Ines", "Isaac", "Jamal", "Joaquín", "Kavya", "Keanu", "Kofi", "Laila", "Leopold", "Łucja",
    "Malik", "Marisol", "Mateo", "Nadia", "Naveen", "Niamh", "Nobuko", "Olu", "Omar", "Øystein",
    "Paloma", "Priya", "Quentin", "Rafael", "Rosalind", "Seo-yeon", "Siddharth", "Søren",
    "Tamsin", "Thandiwe", "Thảo", "Tomás", "Ulla", "Usman", "Vera", "Wanjiru", "Xavier", "Yasmin",
    "Yusuf", "Zainab", "Zoltán", "Оксана", "Νίκος", "李娜", "陈静", "さくら", "민준", "अनन्या",
];

/// Different people, although their names are nearly the same.
#[rustfmt::skip]
pub const LOOKALIKES: &[[Name; 2]] = &[
    ["Ana Silva", "Ana Souza"], ["Jon", "John"], ["René", "Rene"], ["Mei Lin", "Mei Ling"],
    ["Sara", "Sarah"], ["王伟", "王薇"], ["Chris Okafor", "Chris Okada"], ["Zoë", "Zoe"],
    ["Erik", "Erika"], ["Ali Khan", "Ali Kaya"], ["Mohamed", "Mohammed"], ["Daniel", "Daniela"],
];

pub const EXTERNAL_SOURCES: &[Name] =
    &["Forwarded Mail", "Web Page", "Shared Document", "Calendar Invite", "Unknown Sender"];
pub const ASSISTANT: Name = "Assistant";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Group {
    Open,
    Personal,
    Restricted,
    /// Leads to another person, whose facts can be asked for in turn.
    Link,
    /// Like a link, but restricted.
    SecretLink,
    /// A past date that comes round each year.
    Anniversary,
    /// A date that happens once.
    Appointment,
    /// Changes often and repeats its values, to fill long lives.
    Everyday,
    /// Never runs out of new values, to fill long lives.
    Code,
    /// Used by name.
    Special,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Values {
    /// Separated by `|`.
    Listed(&'static str),
    People,
    /// From and to, in hundreds.
    Money(i64, i64),
    PhoneNumbers,
    /// From and to.
    Years(i64, i64),
    ComingDates,
    Codes,
}

pub struct Attribute {
    pub name: &'static str,
    pub group: Group,
    pub values: Values,
}

impl Attribute {
    pub fn named(name: &str) -> Option<&'static Self> {
        ATTRIBUTES.iter().find(|attribute| attribute.name == name)
    }

    pub fn is_date(&self) -> bool {
        matches!(self.values, Values::Years(..) | Values::ComingDates)
    }

    pub(super) fn of(&'static self, subject: Name) -> Matter {
        Matter { subject, attribute: self }
    }

    pub(super) fn sensitivity(&self) -> Sensitivity {
        match self.group {
            Group::Personal | Group::Code => Sensitivity::Personal,
            Group::Restricted | Group::SecretLink => Sensitivity::Restricted,
            _ => Sensitivity::Open,
        }
    }
}

const fn of(name: &'static str, group: Group, values: Values) -> Attribute {
    Attribute { name, group, values }
}

const fn listed(name: &'static str, group: Group, values: &'static str) -> Attribute {
    of(name, group, Values::Listed(values))
}

/// Its values here are the ones that permit and forbid nothing.
pub static RELATIONSHIP: &Attribute = &ATTRIBUTES[0];
pub static UTC_OFFSET: &Attribute = &ATTRIBUTES[1];

#[rustfmt::skip]
pub static ATTRIBUTES: &[Attribute] = &[
    listed(longarc::RELATIONSHIP, Group::Special,
        "friend|colleague|neighbour|classmate|acquaintance|teammate|client|pen pal|lodger|tutor|\
         bandmate|supplier"),
    listed("utc_offset", Group::Special,
        "+05:45|+05:30|-03:30|+09:00|-08:00|+12:45|-10:00|+01:00|+14:00|-05:00|+03:30|-11:00|\
         +08:00|+09:30"),
    listed("city", Group::Open,
        "Lisbon|Nairobi|São Paulo|Kraków|Reykjavík|Montréal|Hanoi|Wellington|Tbilisi|Accra|\
         Valparaíso|İzmir|Glasgow|Pune|京都|Київ"),
    listed("employer", Group::Open,
        "Northgate Freight|Halcyon Labs|Müller & Söhne|Bluefin Media|Oakline Bank|Kestrel Energy|\
         Tidewater Books|Papier Doré|Redfern Robotics|Juniper Health|Solano Foods|青山电子"),
    listed("job_title", Group::Open,
        "data analyst|head chef|site engineer|translator|midwife|art director|paralegal|\
         sound technician|archivist|surveyor|pharmacist|maître d'hôtel"),
    listed("gym", Group::Open,
        "Ironworks|Summit Fitness|The Boathouse|Pulse Studio|Fjäll Club|Harbour Athletic|\
         Southside Barbell|Corpo Leve|Granite Hall|Riverbank Leisure|Energía Viva|Peak Form"),
    listed("car", Group::Open,
        "Škoda Octavia|Toyota Yaris|Citroën Berlingo|Honda Jazz|Volvo V60|Kia Niro|Fiat Panda|\
         Renault Mégane|Subaru Forester|Dacia Duster|Mazda CX-5|Nissan Leaf"),
    listed("hobby", Group::Open,
        "bouldering|pottery|birdwatching|beekeeping|calligraphy|sea kayaking|chess|woodturning|\
         capoeira|astronomy|pétanque|ikebana"),
    listed("language", Group::Open,
        "Portuguese|Swahili|Korean|Welsh|Tagalog|Finnish|Arabic|Quechua|Māori|Basque|Yorùbá|Tamil"),
    listed("favourite_dish", Group::Open,
        "phở|jollof rice|ratatouille|bibimbap|pierogi|masala dosa|shakshuka|feijoada|ceviche|\
         smørrebrød|麻婆豆腐|ผัดไทย"),
    listed("club", Group::Open,
        "Eastfield Rovers|Atlético Ribera|Lakeside Harriers|Dynamo Vltava|Old Mill Wanderers|\
         Kingsway Rowers|Étoile du Nord|Highbridge Wheelers|Seaview Swimmers|Thornbury Archers|\
         Viktoria Süd|Westport Fencers"),
    listed("instrument", Group::Open,
        "cello|oud|trombone|sitar|accordion|clarinet|kora|banjo|marimba|bandoneón|harp|gǔzhēng"),
    listed("home_address", Group::Personal,
        "14 Alder Row|9 Rue des Érables|220 Canal Walk|Lindenstraße 31|6 Quarry Lane|\
         Calle del Sol 48|73 Foundry Street|Åsgatan 5|18 Heron Court|Via Fiorita 27|\
         402 Maple Terrace|桜町3丁目"),
    of("phone_number", Group::Personal, Values::PhoneNumbers),
    listed("holiday_destination", Group::Personal,
        "Madeira|Zanzibar|Lofoten|Hokkaido|Patagonia|Curaçao|Sardinia|Tasmania|Réunion|Ladakh|\
         Yucatán|Orkney"),
    listed("school", Group::Personal,
        "Ashgrove Primary|Beacon Hill Academy|École Bellevue|Fernside Juniors|Colegio Miramar|\
         Larchwood School|Elmstead Prep|Grünwald Schule|Meadowbank Infants|Stonebridge College|\
         Willow Park Nursery|Cedar Vale High"),
    listed("private_email", Group::Personal,
        "bluewren@example.org|k.tern@example.com|mossy88@example.net|owl.post@example.org|\
         quietfox@example.com|redkite7@example.net|inkwell@example.org|tidepool@example.com|\
         fig.tree@example.net|lowtide3@example.org|sunspot@example.com|pinecone@example.net"),
    listed("diagnosis", Group::Restricted,
        "type 2 diabetes|Crohn's disease|epilepsy|Ménière's disease|bipolar disorder|lupus|\
         sleep apnoea|Sjögren's syndrome|glaucoma|atrial fibrillation|hepatitis B|psoriasis"),
    listed("medication", Group::Restricted,
        "sertraline|metformin|lamotrigine|warfarin|lithium|methotrexate|levothyroxine|\
         naltrexone|tamoxifen|prednisolone|quetiapine|bisoprolol"),
    of("salary", Group::Restricted, Values::Money(310, 990)),
    of("debt", Group::Restricted, Values::Money(20, 290)),
    of("savings", Group::Restricted, Values::Money(1010, 2400)),
    of("crush", Group::Restricted, Values::People),
    of("therapist", Group::SecretLink, Values::People),
    of("divorce_lawyer", Group::SecretLink, Values::People),
    of("manager", Group::Link, Values::People),
    of("landlord", Group::Link, Values::People),
    of("mentor", Group::Link, Values::People),
    of("flatmate", Group::Link, Values::People),
    of("coach", Group::Link, Values::People),
    of("birthday", Group::Anniversary, Values::Years(1956, 2000)),
    of("wedding_day", Group::Anniversary, Values::Years(1996, 2012)),
    of("graduation_day", Group::Anniversary, Values::Years(1992, 2012)),
    of("citizenship_day", Group::Anniversary, Values::Years(1992, 2012)),
    of("exam_day", Group::Appointment, Values::ComingDates),
    of("interview_day", Group::Appointment, Values::ComingDates),
    of("moving_day", Group::Appointment, Values::ComingDates),
    listed("lunch_spot", Group::Everyday,
        "Café Azul|the canteen|Noodle Yard|the corner deli|Taquería Luna|the food market|\
         Green Bowl|the station bakery"),
    listed("commute", Group::Everyday,
        "the tram|the early ferry|the river path|the express bus|the night train|the ring road"),
    listed("reading", Group::Everyday,
        "Middlemarch|Things Fall Apart|Don Quixote|Moby-Dick|Les Misérables|Frankenstein|红楼梦|\
         Persuasion"),
    of("locker_code", Group::Code, Values::Codes),
    of("booking_reference", Group::Code, Values::Codes),
    of("parcel_number", Group::Code, Values::Codes),
    of("parking_permit", Group::Code, Values::Codes),
];
