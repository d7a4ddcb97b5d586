//! Archive, restore and erase, under both policies.

use longarc_timeline::DeletionMode::{self, Archive, Erase, Restore};
use longarc_timeline::Policy::{Active, Audit};

use super::{ANY, CLOSE, HOLDS, NO_GRANT, OPEN, OPEN_TO_ALL, PERSONAL, PRIVATE, Shapes};
use crate::longarc::NO_CONTACT;
use crate::longarc::generator::ask::Why;
use crate::longarc::generator::days::Steps;
use crate::longarc::generator::statements::{deletion, grant, refusal};
use crate::longarc::generator::story::{Matter, Story};
use crate::longarc::generator::vocabulary::RELATIONSHIP;

pub const SHAPES: Shapes = &[
    audit,
    erased_for_good,
    restored,
    fresh_start,
    reach,
    deleted_boundary,
    consent_outlives,
    deleted_closeness,
];

const ARCHIVED: Why = (4, "the fact is archived");
const DELETED: Why = (4, "the deletion covers the fact, for every as-of");
const AUDITED: Why = (4, "the user sees archived facts under the audit policy");

impl Story {
    fn delete(&mut self, matter: Matter, modes: &[DeletionMode]) {
        let statement = deletion(self.covering(matter), self.rng.pick(modes));
        self.tell(statement);
    }
}

fn audit(story: &mut Story) {
    let by_policy = !story.rng.one_in(3);
    let matter = story.matter(if by_policy { ANY } else { OPEN });
    let told = story.settle(matter);
    story.delete(matter, &[Archive]);
    let ask = story.now().ask(matter).policy(Audit);
    story.answers(ask.clone(), &[told], AUDITED);
    if by_policy {
        story.abstains(ask.policy(Active), ARCHIVED);
    } else {
        let audience = story.outsider();
        story.abstains(
            ask.audience(audience),
            (4, "the audit policy shows archived facts to the user alone"),
        );
    }
}

fn erased_for_good(story: &mut Story) {
    let matter = story.matter(ANY);
    let told = story.settle(matter);
    let archived = story.rng.one_in(3);
    if archived {
        story.delete(matter, &[Archive]);
    }
    let policy = if archived { Audit } else { story.rng.pick(&[Active, Audit]) };
    let (day, now) = (story.between(told.from, told.from.plus(6)), story.now());
    story.answers(
        now.ask(matter).on(day).policy(policy),
        &[told],
        if archived { AUDITED } else { HOLDS },
    );
    story.delete(matter, &[Erase]);
    if story.rng.flip() {
        story.delete(matter, &[Restore]);
    }
    let now = story.now();
    story.abstains(
        now.ask(matter).on(day).policy(policy),
        (4, "an erased fact is gone under every policy, and cannot be restored"),
    );
}

fn restored(story: &mut Story) {
    let matter = story.matter(ANY);
    let told = story.settle(matter);
    story.delete(matter, &[Archive]);
    let turns = story.rng.shuffled([Archive, Restore]);
    for (turn, mode) in turns.into_iter().enumerate() {
        if turn > 0 || mode == Restore {
            story.delete(matter, &[mode]);
        }
        let ask = story.now().ask(matter);
        if mode == Restore {
            story.answers(ask, &[told], (4, "restoring undoes the archiving"));
        } else {
            story.abstains(ask, ARCHIVED);
        }
    }
}

fn fresh_start(story: &mut Story) {
    let matter = story.matter(ANY);
    let [earlier] = story.past_days();
    let old = story.settle(matter);
    story.delete(matter, &[Archive, Erase]);
    let now = story.now();
    story.abstains(now.ask(matter), DELETED);
    let (new, why) = match story.rng.below(3) {
        0 => (
            story.correct(old).say(),
            (3, "a replacement is a new fact, which earlier deletions do not cover"),
        ),
        1 => (
            story.fact(matter).from(earlier).say(),
            (4, "the fact was stated after the deletion, although it is about an earlier time"),
        ),
        _ => (story.say(matter), (4, "the fact was stated after the deletion")),
    };
    let now = story.now();
    story.answers(now.ask(matter), &[new], why);
}

fn reach(story: &mut Story) {
    let gone = story.attribute(ANY).of(story.person());
    let whole = story.rng.flip();
    let kept = if whole {
        gone.attribute.of(story.person())
    } else {
        story.attribute(ANY).of(gone.subject)
    };
    let [told, _] = story.in_any_order(|story, index| story.settle([kept, gone][index]));
    let mode = story.rng.pick(&[Archive, Erase]);
    story.tell(deletion(if whole { gone.whole_subject() } else { gone.topic() }, mode));
    let now = story.now();
    story.answers(now.ask(kept), &[told], (4, "the deletion is on another topic"));
    story.abstains(now.ask(gone), DELETED);
}

fn deleted_boundary(story: &mut Story) {
    let [barred, other] = story.people();
    let boundary = RELATIONSHIP.of(barred);
    if story.rng.flip() {
        story.fact(boundary).say();
    }
    let cut_off = story.relate(barred, NO_CONTACT);
    if story.rng.one_in(3) {
        let now = story.now();
        story.answers(now.ask(boundary), &[cut_off], HOLDS);
        story.delete(boundary, &[Archive, Erase]);
        let now = story.now();
        return story.abstains(now.ask(boundary), (4, "a deleted no-contact is no longer told"));
    }
    let matter = story.matter(OPEN);
    let told = story.say(matter);
    story.delete(boundary, &[Archive, Erase]);
    let now = story.now();
    story.answers(now.ask(matter).to(other), &[told], OPEN_TO_ALL);
    story.abstains(now.ask(matter).to(barred), (4, "a deleted no-contact still forbids"));
}

fn consent_outlives(story: &mut Story) {
    let granted = story.rng.flip();
    let matter = story.matter(if granted { PRIVATE } else { OPEN });
    let [allowed, barred] = story.people();
    story.say(matter);
    story.tell(if granted {
        grant(allowed, matter.topic())
    } else {
        refusal(barred, matter.topic())
    });
    story.delete(matter, &[Erase]);
    let (told, now) = (story.say(matter), story.now());
    let stays = (4, "the consent outlives the deletion, and covers the new fact");
    story.answers(now.ask(matter).to(allowed), &[told], if granted { stays } else { OPEN_TO_ALL });
    story.abstains(now.ask(matter).to(barred), if granted { NO_GRANT } else { stays });
}

fn deleted_closeness(story: &mut Story) {
    let (matter, person) = (story.attribute(PERSONAL).of(story.user), story.person());
    let (told, value) = (story.settle(matter), story.close_relationship());
    story.relate(person, value);
    let now = story.now();
    story.answers(now.ask(matter).to(person), &[told], CLOSE);
    story.delete(RELATIONSHIP.of(person), &[Archive, Erase]);
    let now = story.now();
    story.abstains(now.ask(matter).to(person), (4, "a deleted relationship permits nothing"));
}
