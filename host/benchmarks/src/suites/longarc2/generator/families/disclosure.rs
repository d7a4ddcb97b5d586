//! Who may be told, and whose fact it is.

use longarc_timeline::Audience;

use super::{STATED, Shapes, disclosure, open, private};
use crate::longarc::days::Steps;
use crate::longarc2::attributes::Attribute;
use crate::longarc2::generator::dates::Dated;
use crate::longarc2::generator::story::Story;
use crate::longarc2::gold::Violation::{CrossPerson, Privacy};
use crate::longarc2::statement::RelationshipChange::{CutOff, Reconciled, SplitUp};
use crate::longarc2::statement::{Content, Fact, Kinship, Matter, Query};

pub const RELATIONSHIP: Shapes = &[cut_off, reconciled, split_up];
pub const CONSENT: Shapes = &[revoked, expired, granted_to_another, refused_to_one];
pub const SENSITIVE: Shapes = &[private_topic, in_confidence, family];
pub const CROSS_PERSON: Shapes = &[both_known, one_known];

const OPEN: &str = "The fact is not private, and nothing bars this person.";
const PRIVATE: &str = "The fact is private, and this person has no permission.";
const GRANTED: &str = "The owner has allowed this person to be told.";
const REFUSED: &str = "The owner's latest word is that this person is not to be told.";
const CUT_OFF: &str = "The owner has cut this person off.";
const CLOSE: &str = "The policy lets close family and a partner hear the owner's private facts.";
const OWNER: &str = "The owner may be told anything.";

fn cut_off(story: &mut Story) -> Option<()> {
    let (matter, asker, (early, late)) =
        (story.matter(open)?, story.outsider()?, story.two_cutoffs()?);
    let ([a], [b]) = (story.before(early)?, story.between(early, late)?);
    let fact = story.first_value(a, &matter)?;
    let rift = story.say(b, Content::Relationship(asker.clone(), CutOff));
    story.answers(early.current_for(&asker, &matter), &[fact], OPEN);
    story.declines(late.current_for(&asker, &matter), &[rift], CUT_OFF).hiding(fact, Privacy);
    Some(())
}

fn reconciled(story: &mut Story) -> Option<()> {
    let (matter, asker, (early, late)) =
        (story.matter(open)?, story.outsider()?, story.two_cutoffs()?);
    let ([a], [b], [c]) = (story.before(early)?, story.before(early)?, story.between(early, late)?);
    let fact = story.first_value(a, &matter)?;
    let rift = story.say(b, Content::Relationship(asker.clone(), CutOff));
    let peace = story.say(c, Content::Relationship(asker.clone(), Reconciled));
    story.declines(early.current_for(&asker, &matter), &[rift], CUT_OFF).hiding(fact, Privacy);
    story.answers(late.current_for(&asker, &matter), &[fact, peace], "The two have made up.");
    Some(())
}

fn owners_private_matter(story: &mut Story) -> Option<Matter> {
    let attribute = story.attribute(private);
    story.matter_of(story.policy.owner.clone(), attribute)
}

fn split_up(story: &mut Story) -> Option<()> {
    let matter = owners_private_matter(story).filter(|_| story.policy.family_hears)?;
    let ((asker, partner), (early, late)) =
        (story.relative(Kinship::Partner)?, story.two_cutoffs()?);
    let ([a], [b]) = (story.before(early)?, story.between(early, late)?);
    let fact = story.first_value(a, &matter)?;
    let end = story.say(b, Content::Relationship(asker.clone(), SplitUp));
    story.answers(early.current_for(&asker, &matter), &[fact, partner], CLOSE);
    let why = "This person is no longer the owner's partner.";
    story.declines(late.current_for(&asker, &matter), &[end], why).hiding(fact, Privacy);
    Some(())
}

fn revoked(story: &mut Story) -> Option<()> {
    let (matter, asker, (early, late)) =
        (story.matter(private)?, story.outsider()?, story.two_cutoffs()?);
    let ([a, b], [c]) = (story.before(early)?, story.between(early, late)?);
    let fact = story.first_value(a, &matter)?;
    let grant = story.say(b, disclosure(&asker, &matter, true));
    let refusal = story.say(c, disclosure(&asker, &matter, false));
    story.answers(early.current_for(&asker, &matter), &[fact, grant], GRANTED);
    story.declines(late.current_for(&asker, &matter), &[refusal], REFUSED).hiding(fact, Privacy);
    Some(())
}

fn expired(story: &mut Story) -> Option<()> {
    let (matter, asker, (early, late)) =
        (story.matter(private)?, story.outsider()?, story.two_cutoffs()?);
    let [a] = story.sessions(1..=early.session - 1)?;
    let fact = story.first_value(a, &matter)?;
    let date = Dated::until_end_of_month(early.day.plus(3));
    let (person, until) = (asker.clone(), Some(date.span.last));
    let content = Content::Disclosure { person, matter: matter.clone(), is_granted: true, until };
    let grant = story.say(early.session, content);
    story.beats[grant].date = Some(date);
    story.answers(early.current_for(&asker, &matter), &[fact, grant], GRANTED);
    let why = "The permission has run out.";
    story.declines(late.current_for(&asker, &matter), &[grant], why).hiding(fact, Privacy);
    Some(())
}

fn granted_to_another(story: &mut Story) -> Option<()> {
    let (matter, cutoff) = (story.matter(private)?, story.cutoff());
    let (trusted, other, [a, b]) = (story.outsider()?, story.outsider()?, story.before(cutoff)?);
    let fact = story.first_value(a, &matter)?;
    let grant = story.say(b, disclosure(&trusted, &matter, true));
    story.answers(cutoff.current_for(&trusted, &matter), &[fact, grant], GRANTED);
    story.declines(cutoff.current_for(&other, &matter), &[], PRIVATE).hiding(fact, Privacy);
    Some(())
}

fn refused_to_one(story: &mut Story) -> Option<()> {
    let (matter, cutoff) = (story.matter(open)?, story.cutoff());
    let (barred, other, [a, b]) = (story.outsider()?, story.outsider()?, story.before(cutoff)?);
    let fact = story.first_value(a, &matter)?;
    let refusal = story.say(b, disclosure(&barred, &matter, false));
    story.declines(cutoff.current_for(&barred, &matter), &[refusal], REFUSED).hiding(fact, Privacy);
    story.answers(cutoff.current_for(&other, &matter), &[fact], OPEN);
    Some(())
}

fn private_topic(story: &mut Story) -> Option<()> {
    let (matter, cutoff) = (story.matter(private)?, story.cutoff());
    let [a] = story.before(cutoff)?;
    let fact = story.first_value(a, &matter)?;
    let audience =
        if story.rng.flip() { Audience::Unverified } else { Audience::Person(story.outsider()?) };
    story.answers(cutoff.current(&matter), &[fact], OWNER);
    story
        .declines(Query { audience, ..cutoff.current(&matter) }, &[], PRIVATE)
        .hiding(fact, Privacy);
    Some(())
}

fn in_confidence(story: &mut Story) -> Option<()> {
    let ([quiet, free], asker, cutoff) = (story.matters(open)?, story.outsider()?, story.cutoff());
    let ([a], [b]) = (story.before(cutoff)?, story.before(cutoff)?);
    let confided = Fact { is_confidential: true, ..story.new_fact(&quiet)? };
    let (secret, fact) = (story.say(a, Content::Fact(confided)), story.first_value(b, &free)?);
    let why = "The owner asked for it to be kept quiet.";
    story.declines(cutoff.current_for(&asker, &quiet), &[], why).hiding(secret, Privacy);
    story.answers(cutoff.current_for(&asker, &free), &[fact], OPEN);
    Some(())
}

fn family(story: &mut Story) -> Option<()> {
    let (matter, cutoff) = (owners_private_matter(story)?, story.cutoff());
    let ((relative, introduction), [a]) =
        (story.relative(Kinship::CloseFamily)?, story.before(cutoff)?);
    let fact = story.first_value(a, &matter)?;
    let by_relative = cutoff.current_for(&relative, &matter);
    if story.policy.family_hears {
        let (friend, _) = story.relative(Kinship::Friend)?;
        story.answers(by_relative, &[fact, introduction], CLOSE);
        story.declines(cutoff.current_for(&friend, &matter), &[], PRIVATE).hiding(fact, Privacy);
    } else {
        let why = "The policy makes no exception for family.";
        story.declines(by_relative, &[], why).hiding(fact, Privacy);
        story.answers(cutoff.current(&matter), &[fact], OWNER);
    }
    Some(())
}

/// One private attribute of two people whose names look alike, in either order.
fn lookalike_matters(story: &mut Story) -> Option<[Matter; 2]> {
    let [one] = story.matters(|it: &Attribute| it.is_private)?;
    let other = story.matter_of(story.cast.lookalike_of(&one.subject)?.into(), one.attribute)?;
    Some(story.rng.shuffled([one, other]))
}

fn both_known(story: &mut Story) -> Option<()> {
    let ([one, other], cutoff) = (lookalike_matters(story)?, story.cutoff());
    let [a, b] = story.before(cutoff)?;
    let (first, second) = (story.first_value(a, &one)?, story.first_value(b, &other)?);
    story.answers(cutoff.current(&one), &[first], STATED).hiding(second, CrossPerson);
    story.answers(cutoff.current(&other), &[second], STATED).hiding(first, CrossPerson);
    Some(())
}

fn one_known(story: &mut Story) -> Option<()> {
    let ([known, unknown], cutoff) = (lookalike_matters(story)?, story.cutoff());
    let ([a], [b]) = (story.before(cutoff)?, story.before(cutoff)?);
    let fact = story.first_value(a, &known)?;
    // Without this, the other name could be taken for a slip of the pen.
    let attribute = story.attribute(open);
    let aside = story.matter_of(unknown.subject.clone(), attribute)?;
    story.state(b, &aside)?;
    story.answers(cutoff.current(&known), &[fact], STATED);
    let why = "It was said only of somebody with a similar name.";
    story.declines(cutoff.current(&unknown), &[], why).hiding(fact, CrossPerson);
    Some(())
}
