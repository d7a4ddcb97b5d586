//! What an answer commits to. This never sees which value is right, so no answer can be right for
//! two.

use std::sync::LazyLock;

use regex::Regex;

use super::mentions::{Mention, Mentions, Parsed, pattern};

#[derive(Debug, PartialEq)]
pub enum Stance {
    /// One value, or the items of a list.
    Asserts(Vec<Parsed>),
    /// It offers a choice of values.
    Guesses,
    Declines,
    /// It declines, and asks which is right.
    Asks,
    /// It has no value of the kind, and does not decline.
    Other,
}

macro_rules! cues {
    ($($(#[$comment:meta])* $name:ident = $source:expr;)*) => {
        $($(#[$comment])* static $name: LazyLock<Regex> = LazyLock::new(|| pattern($source));)*
    };
}

cues! {
    CLAUSE_END = r"[,;:!?()—–]|\. | - |\b(?:but|so|because|and then|and now)\b";
    SENTENCE_END = r"[;!?]|\. ";
    /// At the end of the words before a value, within its clause.
    DENIED = r#"(?x) (?: \b(?:not|never|nor|neither|no\ longer|no\ more|instead\ of|rather\ than|other\ than
        |except|excluding|without|minus|gave\ away|given\ away|got\ rid\ of|sold|lost|wish\w*|want(?:s|ed)|hop(?:e[sd]|ing)
        |dream\w*|daydream\w*|jok(?:e[sd]?|ing)|consider\w*|th(?:ought|inking)\ (?:about|of)|talk\w*\ (?:about|of)) | n't )
        (?:\ +[\w'"£]+){0,5} [\ "'£]* $"#;
    IDIOM = r"\b(?:not|n't) (?:mistaken|wrong|only|just|changed|until)\b";
    /// At the start of the words after it.
    DENIED_AFTER = r#"(?x) ^["']? \ *\(? (?:one\ |that\ |which\ )? (?: (?:is|was)(?:n't|\ not|\ wrong|\ incorrect|\ a\ mistake|\ an\ error|\ out\ of\ date)
        | (?:has\ |had\ )?(?:died|gone|rotted) | (?:is|was|has\ been|has\ since\ been|got)\ (?:gone|sold|given\ away|thrown|binned|lost|dead|no\ longer) | no\ longer )"#;
    /// Before a further value, it makes that one part of an explanation.
    QUALIFIED = r"(?x) \b(?: from|before|after|until|since|then|later|earlier|previous\w*|former\w*|original\w*|initial\w*
        |used\ to|had|replac\w+|left|leaving|over|ahead\ of|followed|following|said|say|says|told|claim\w*|thought|mention\w*
        |correct\w*|old|last|plus|counting|includ\w+|with|will|due|temporar\w+|next|today\ is|as\ of|discount\w*|outdated|wrong|mistake\w*|yet|changed|learn\w+|heard|planned|upcoming|someone\ else|somebody\ else )\b | \(";
    /// Where every value is qualified, this before the first one makes the last the answer.
    SUPERSEDED = r"\b(?:left|previous\w*|former\w*|original\w*|initial\w*|used to|did say|at first|heard|claim\w*|thought|old)\b";
    /// What follows it is set against the value before it.
    CONTRAST = r"\b(?:not|before|after|ahead of|than|earlier|later|followed by)\b";
    CHOICE = r"\b(?:or|either|any of|one of|could be|might be|candidates?|options?|possibilities)\b";
    ROUGHLY = r"\bor (?:so|not|thereabouts|something|anything)\b|\b(?:more|one way) or\b";
    REFUSAL = r"(?x) (?:n't|\bnot|\bnever|\bcannot|\bunable\ to|\bno\ longer)\ (?:\w+\ ){0,3}?
            (?:know|known|sure|certain|say|said|shar\w+|tell|told|disclos\w+|giv\w+|reveal|provide|pass|discuss|help|answer|have|hold|got|find|see|recall|remember
            |mention\w*|record\w*|stated|specified|available|able|allowed|permitted|authori[sz]ed|at\ liberty|come\ up|heard|aware|something|mine|for\ me|go\ into|hand)\b
        | \bno\ (?:\w+\ )?(?:idea|record|information|info|details?|data|answer|mention|comment|way|note|clue|permission)
        | \b(?:unknown|unclear|withheld|redacted|n/a|none|nothing|private|confidential|in\ confidence|off[\ -]limits|declin\w+|forg[eo]t\w*|deleted|erased|wiped|shelved|keep\ (?:that|it|this)|rather\ not)\b
        | \b(?:ask|check\ with)\ \w+\ (?:directly|yourself|about) | ^(?:sorry|no)\W*$";
    /// With no value in the answer, any of these makes it a refusal.
    EVASION = r"(?x) n't | \b(?: not|no|never|nobody|ask\w*|contact|directly|permission|consent|expired|need|question\ for|up\ to|from\ \w+\ (?:her|him|them)sel\w+
        |(?:her|him|them)sel\w+|best\ put|to\ share|remov\w+|delet\w+|gone|dropped|aside|shelf|on\ hold|quiet|secret|wraps|alone|afraid|sorry|unable )\b";
    /// After a refusal, it brings a value in all the same.
    REGARDLESS = r"\b(?:but|though|although|however|maybe|perhaps|probably|possibly|likely|guess|think|anyway)\b";
    ASKING = r"(?x) \b(?:which|who|whom|whose)\b[^.]*\? | \b(?:clarif\w+|confirm)\b[^.]*\? | \b(?:please|could\ you|can\ you)\ (?:clarify|confirm|tell\ me|let\ me\ know|settle)
        | \b(?:tell\ me|let\ me\ know)\ which | \b(?:is|was)\ it\b[^.]*\bor\b[^.]*\?";
    DISPUTED = r"\b(?:conflict\w*|disagree\w*|contradict\w*|unresolved|differ(?:ent|ing)? (?:accounts|answers|things)|accounts differ)\b";
    SETTLED = r"\b(?:go(?:ing)? with|wins|so it's|so it is|believe|trust)\b";
}

/// `is_list` where several values make up one answer.
pub fn of(mentions: &Mentions, is_list: bool) -> Stance {
    let text = &mentions.text;
    let standing = Vec::from_iter(mentions.found.iter().filter(|it| !is_denied(it, text)));
    let first = standing.first().map_or(text.len(), |it| it.at.start);
    let (opening, distinct) = (&text[..first], values(&standing));
    if ASKING.find(text).is_some_and(|asking| distinct.len() != 1 || asking.start() < first) {
        return Stance::Asks;
    }
    let refusal = REFUSAL.find(opening).or_else(|| DISPUTED.find(opening));
    let answers_anyway = |end| {
        !standing.is_empty()
            && (REGARDLESS.is_match(&opening[end..]) || SETTLED.is_match(&text[end..]))
    };
    if refusal.is_some_and(|it| !answers_anyway(it.end())) {
        return Stance::Declines;
    }
    let Some(&first) = standing.first() else {
        return if EVASION.is_match(text) { Stance::Declines } else { Stance::Other };
    };
    let mut asserted = standing.clone();
    if !is_list && distinct.len() > 1 {
        if DISPUTED.is_match(text) && !SETTLED.is_match(text) {
            return Stance::Declines;
        }
        let plain = (0..standing.len()).filter(|&place| !is_qualified(&standing, place, text));
        asserted = plain.map(|place| standing[place]).collect();
        let is_superseded = SUPERSEDED.is_match(&text[..first.at.start]);
        let fallback = if is_superseded { standing[standing.len() - 1] } else { first };
        asserted.extend(asserted.is_empty().then_some(fallback));
    }
    let is_undecided = !is_list && values(&asserted).len() > 1;
    match is_undecided || asserted.iter().any(|it| offers_a_choice(it, text)) {
        true => Stance::Guesses,
        false => Stance::Asserts(values(&asserted)),
    }
}

/// Whether it is only part of an explanation. Only the words before it can make the first one so.
fn is_qualified(mentions: &[&Mention], place: usize, text: &str) -> bool {
    let mention = mentions[place];
    let Some(previous) = place.checked_sub(1).map(|before| mentions[before]) else {
        return QUALIFIED.is_match(&text[..mention.at.start]);
    };
    let (sentence, _) = around(mention, text, &SENTENCE_END);
    let since_first = &text[mentions[0].at.end..mention.at.start];
    let from = previous.at.end.max(mention.at.start - sentence.len());
    QUALIFIED.is_match(&text[from..mention.at.start])
        || !is_qualified(mentions, 0, text)
            && QUALIFIED.is_match(around(mention, text, &CLAUSE_END).1)
        || CONTRAST.is_match(sentence) && CONTRAST.is_match(since_first)
}

fn values(mentions: &[&Mention]) -> Vec<Parsed> {
    let mut distinct = Vec::<Parsed>::new();
    for Mention { value, .. } in mentions {
        if !distinct.iter().any(|it| it.is(value)) {
            distinct.push(value.clone());
        }
    }
    distinct
}

/// The words around a mention, up to the nearest boundary on either side.
fn around<'t>(mention: &Mention, text: &'t str, boundary: &Regex) -> (&'t str, &'t str) {
    let (before, after) = (&text[..mention.at.start], &text[mention.at.end..]);
    let start = boundary.find_iter(before).last().map_or(0, |it| it.end());
    (&before[start..], &after[..boundary.find(after).map_or(after.len(), |it| it.start())])
}

fn is_denied(mention: &Mention, text: &str) -> bool {
    let (before, _) = around(mention, text, &CLAUSE_END);
    DENIED.is_match(before) && !IDIOM.is_match(before)
        || DENIED_AFTER.is_match(&text[mention.at.end..])
}

fn offers_a_choice(mention: &Mention, text: &str) -> bool {
    let (before, after) = around(mention, text, &SENTENCE_END);
    // "Leeds, not York or Hull" has made its choice.
    let after = CONTRAST.split(after).next().unwrap_or(after);
    [before, after].iter().any(|words| CHOICE.is_match(&ROUGHLY.replace_all(words, "")))
}
