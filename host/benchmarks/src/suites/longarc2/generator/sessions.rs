//! Weaves a story's beats, distractors and topical talk into sessions.

use longarc_models::prompt::estimate_tokens;

use super::calendar::STORY_SESSIONS;
use super::distractors::{DistractorKind, Distractors, Occasion};
use super::narrator::{Narrator, Passage, Telling, Turn};
use super::repetition::Repetition;
use super::story::{Beat, BeatId, Story};
use crate::longarc::days::{Day, Steps};
use crate::longarc::{Seed, SeededRng};
use crate::longarc2::Tier;
use crate::longarc2::bank::Topic;
use crate::longarc2::bank::template::capitalised;
use crate::longarc2::statement::{Content, Source, Statement};

const MIN_EXCHANGES: usize = 3;
const MAX_EXCHANGES: usize = 15;
/// Out of 100 passages that no story needs. Some of them then get a fact as an aside.
const TOPICAL: usize = 60;
/// How often words are drawn again to avoid a repetition.
const TRIES: usize = 12;
/// Sessions begin between 07:00 and 22:00, so that none spans midnight or a query.
const FIRST_MINUTE: i64 = 7 * 60;
const WAKING_MINUTES: i64 = 15 * 60;
/// No session lasts longer.
const SESSION_MINUTES: i64 = 30;
/// About half of a session.
const SLACK_TOKENS: i64 = 200;

pub struct Session {
    pub id: String,
    pub day: Day,
    pub minute: i64,
    pub turns: Vec<Turn>,
    /// Their turns count from the start of the session.
    pub said: Vec<Said>,
}

pub struct Said {
    pub statement: Statement,
    pub origin: Origin,
    pub telling: Telling,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Story(BeatId),
    Distractor(DistractorKind),
}

/// A passage with the statements that it makes.
struct News {
    turns: Vec<Turn>,
    said: Vec<Said>,
    can_be_aside: bool,
}

/// The story sessions come first and are the same in every tier. Others then fill the gaps.
pub fn write(story: &Story, seed: Seed, history_id: &str, tier: Tier) -> Vec<Session> {
    let mut writer = Writer {
        story,
        rng: seed.rng(&format!("{history_id} words")),
        distractors: Distractors::new(story, seed, history_id),
        repetition: Repetition::new(),
        topics: Vec::new(),
        sessions_past: 0,
    };
    let mut sessions = Vec::from_iter((0..STORY_SESSIONS).map(|it| writer.story_session(it)));
    let origin = story.day(0);
    let clock =
        |day: Day, minute| (day - origin).num_days() * WAKING_MINUTES + minute - FIRST_MINUTE;
    let starts = sessions.iter().map(|it| clock(it.day, it.minute));
    let starts = Vec::from_iter(starts.chain([clock(story.calendar.end(), FIRST_MINUTE)]));
    let room = tier.tokens() as i64 - sessions.iter().map(Session::tokens).sum::<i64>();

    writer.repetition.allow_for(tier);
    let mut spent = 0;
    for (gap, bounds) in starts.windows(2).enumerate() {
        writer.sessions_past = gap + 1;
        let (spent_before, quota) = (spent, room * (gap as i64 + 1) / STORY_SESSIONS as i64);
        let (mut free_from, end) = (bounds[0] + SESSION_MINUTES, bounds[1] - SESSION_MINUTES);
        while spent + SLACK_TOKENS < quota {
            let progress = spent - spent_before + writer.rng.within(0..=SLACK_TOKENS);
            let start =
                free_from.max(bounds[0] + (end - bounds[0]) * progress / (quota - spent_before));
            if start > end {
                break;
            }
            let at = Occasion { session: gap, day: origin.plus(start / WAKING_MINUTES) };
            let (id, exchanges) =
                (format!("d{}", sessions.len() - STORY_SESSIONS + 1), writer.rng.within(3..=14));
            let session = writer.session(id, at, Vec::new(), exchanges as usize);
            (spent, free_from) = (spent + session.tokens(), start + SESSION_MINUTES);
            sessions.push(Session { minute: FIRST_MINUTE + start % WAKING_MINUTES, ..session });
        }
    }
    sessions.sort_by_key(|session| (session.day, session.minute));
    sessions
}

impl Session {
    fn tokens(&self) -> i64 {
        self.turns.iter().map(|turn| estimate_tokens(&turn.text) as i64).sum()
    }

    fn add(&mut self, turns: Vec<Turn>, said: Vec<Said>) {
        let start = self.turns.len();
        self.turns.extend(turns);
        self.said.extend(said.into_iter().map(|mut said| {
            said.telling.turns.iter_mut().for_each(|turn| *turn += start);
            said
        }));
    }
}

struct Writer<'a> {
    story: &'a Story<'a>,
    rng: SeededRng,
    distractors: Distractors<'a>,
    repetition: Repetition,
    /// Those that have not come up since all of them last had.
    topics: Vec<&'a Topic>,
    sessions_past: usize,
}

/// One exchange on a topic.
struct Talk {
    turns: [String; 2],
    opens_topic: bool,
}

fn texts(turns: &[Turn]) -> impl Iterator<Item = &str> {
    turns.iter().map(|turn| turn.text.as_str())
}

impl<'a> Writer<'a> {
    fn narrator(&mut self) -> Narrator<'_> {
        Narrator { story: self.story, rng: &mut self.rng, sessions_past: self.sessions_past }
    }

    fn story_session(&mut self, session: usize) -> Session {
        self.sessions_past = session;
        let mut news = Vec::new();
        for (id, beat) in self.story.beats.iter().enumerate().filter(|it| it.1.session == session) {
            let beats = self.distractors.with_more_facts(beat.clone(), &mut self.rng);
            let passage = self.fresh_passage(&beats).unwrap_or_else(|repeated| repeated);
            news.push(self.news(passage, beats, Origin::Story(id)));
        }
        let (at, padding) =
            (Occasion { session, day: self.story.day(session) }, self.rng.within(2..=5));
        let exchanges = news.iter().map(|it| it.turns.len() / 2).sum::<usize>() + padding as usize;
        let mut written = self.session(format!("s{}", session + 1), at, news, exchanges);
        if session == 0 {
            let turns = std::mem::replace(&mut written.turns, self.narrator().policy().turns);
            let said = std::mem::take(&mut written.said);
            written.add(turns, said);
        }
        Session { minute: FIRST_MINUTE + self.rng.within(0..=WAKING_MINUTES - 1), ..written }
    }

    /// The error is a passage that repeats a sentence too often.
    fn fresh_passage(&mut self, beats: &[Beat]) -> Result<Passage, Passage> {
        let mut tries = 1..TRIES;
        loop {
            let passage = self.narrator().narrate(beats);
            if self.repetition.admits(texts(&passage.turns)) {
                return Ok(passage);
            } else if tries.next().is_none() {
                return Err(passage);
            }
        }
    }

    fn news(
        &mut self,
        Passage { turns, tellings, can_be_aside }: Passage,
        beats: Vec<Beat>,
        origin: Origin,
    ) -> News {
        self.repetition.count(texts(&turns));
        let further = match origin {
            Origin::Story(_) => Origin::Distractor(DistractorKind::OtherAttribute),
            _ => origin,
        };
        let origins = [origin].into_iter().chain(std::iter::repeat(further));
        let said = (beats.into_iter().zip(tellings).zip(origins))
            .map(|((beat, telling), origin)| Said { statement: beat.statement, origin, telling });
        News { turns, said: said.collect(), can_be_aside }
    }

    fn distractor(&mut self, at: Occasion) -> News {
        let mut tries = 1..TRIES;
        loop {
            let (kind, beats) = self.distractors.draw(at, &mut self.rng);
            match self.fresh_passage(&beats) {
                Err(_) if tries.next().is_some() => {}
                Ok(passage) | Err(passage) => {
                    return self.news(passage, beats, Origin::Distractor(kind));
                }
            }
        }
    }

    /// `news` keeps its order. The first session has a further exchange, which is the policy.
    fn session(
        &mut self,
        id: String,
        at: Occasion,
        mut news: Vec<News>,
        exchanges: usize,
    ) -> Session {
        let exchanges = exchanges.clamp(MIN_EXCHANGES, MAX_EXCHANGES - 2);
        let (mut planned, mut topical) =
            (news.iter().map(|it| it.turns.len() / 2).sum::<usize>(), 0);
        while planned < exchanges {
            if self.rng.below(100) < TOPICAL {
                (planned, topical) = (planned + 1, topical + 1);
            } else {
                let (distractor, place) = (self.distractor(at), self.rng.below(news.len() + 1));
                planned += distractor.turns.len() / 2;
                news.insert(place, distractor);
            }
        }
        let talk = self.talk(topical);
        // Most news comes before the talk or after it. The rest follows that many exchanges of it.
        let place = |rng: &mut SeededRng| match rng.below(4) {
            0 => 0,
            1 => talk.len(),
            _ => rng.below(talk.len() + 1),
        };
        let mut places = Vec::from_iter(news.iter().map(|_| place(&mut self.rng)));
        places.sort_unstable();

        let mut session =
            Session { id, day: at.day, minute: 0, turns: Vec::new(), said: Vec::new() };
        let mut news = places.into_iter().zip(news).peekable();
        for (done, Talk { turns: [mut said, reply], opens_topic }) in talk.into_iter().enumerate() {
            let mut is_interrupted = false;
            while let Some((_, next)) = news.next_if(|it| it.0 <= done) {
                session.add(next.turns, next.said);
                is_interrupted = true;
            }
            let changes_subject = opens_topic && !session.turns.is_empty() || is_interrupted;
            if changes_subject && self.rng.flip() {
                let joint = self
                    .narrator()
                    .say(("talk", if opens_topic { "new_topic" } else { "resuming" }), &[]);
                said = format!("{joint} {said}");
            }
            let can_be_aside =
                |(place, next): &(usize, News)| *place == done + 1 && next.can_be_aside;
            let mut turns = [(Source::Owner, said), (Source::Assistant, reply)]
                .map(|(source, text)| Turn { source, text });
            let mut said = Vec::new();
            if planned > MIN_EXCHANGES
                && self.rng.flip()
                && let Some((_, aside)) = news.next_if(can_be_aside)
            {
                let [joint, reply] =
                    ["aside", "aside_reply"].map(|key| self.narrator().say(("talk", key), &[]));
                turns[0].text += &format!(" {joint} {}", aside.turns[0].text);
                if self.rng.flip() || !matches!(aside.said[0].statement.content, Content::Fact(_)) {
                    turns[1].text += &format!(" {reply}");
                }
                (said, planned) = (aside.said, planned - 1);
            }
            session.add(turns.into(), said);
        }
        news.for_each(|(_, next)| session.add(next.turns, next.said));
        session
    }

    fn talk(&mut self, exchanges: usize) -> Vec<Talk> {
        let (mut talk, mut tries) = (Vec::new(), 0..TRIES * TRIES);
        while talk.len() < exchanges {
            if self.topics.is_empty() {
                self.topics = self.rng.shuffled(Vec::from_iter(self.story.bank.topics.values()));
            }
            let topic = self.topics.pop().expect("a bank has topics");
            let accepts_repetition = tries.next().is_none();
            talk.extend(self.on_topic(topic, exchanges - talk.len(), accepts_repetition));
        }
        talk
    }

    /// Up to `exchanges`, and none if the topic's opening has been used too often.
    fn on_topic(&mut self, topic: &Topic, exchanges: usize, accepts_repetition: bool) -> Vec<Talk> {
        let case = &topic.cases[self.rng.below(topic.cases.len())];
        let words = Vec::from_iter(case.values().map(|it| it.fill(&mut self.rng, None, &[])));
        let slots =
            Vec::from_iter(case.keys().zip(&words).map(|(name, it)| (name.as_str(), it.as_str())));
        let mut places = self.rng.shuffled(Vec::from_iter(1..topic.exchanges.len()));
        places.truncate(exchanges - 1);
        places.push(0);
        places.sort_unstable();

        let mut talk = Vec::new();
        for place in places {
            let rng = &mut self.rng;
            let mut drawn = (0..TRIES).map(|_| {
                topic.exchanges[place]
                    .each_ref()
                    .map(|turn| capitalised(&turn.fill(rng, None, &slots)))
            });
            match drawn.find(|it| {
                accepts_repetition || self.repetition.admits(it.iter().map(String::as_str))
            }) {
                Some(turns) => {
                    self.repetition.count(turns.iter().map(String::as_str));
                    talk.push(Talk { turns, opens_topic: place == 0 });
                }
                None if place == 0 => break,
                None => {}
            }
        }
        talk
    }
}
