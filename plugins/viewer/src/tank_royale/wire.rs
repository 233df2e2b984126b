//! The observer's messages, as server 1.1 writes them.
//!
//! `type` comes last in each, so a tagged enum would have to buffer the whole message first.
//! Instead one struct holds the fields of every type, and is filled in a single pass.

use std::{borrow::Cow, fmt, marker::PhantomData};

use serde::{Deserialize, Deserializer, de};
use serde_json::Value;

use super::compact;
use crate::model::{MAX_PARTICIPANTS, Rgb};

#[derive(Deserialize, Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    #[serde(rename = "TickEventForObserver")]
    Tick,
    #[serde(rename = "ServerHandshake")]
    Handshake,
    #[serde(rename = "BotListUpdate")]
    BotList,
    #[serde(rename = "GameStartedEventForObserver")]
    GameStarted,
    #[serde(rename = "RoundEndedEventForObserver")]
    RoundEnded,
    #[serde(rename = "GameEndedEventForObserver")]
    GameEnded,
    #[serde(rename = "GameAbortedEvent")]
    GameAborted,
    #[serde(rename = "GamePausedEventForObserver")]
    Paused,
    #[serde(rename = "GameResumedEventForObserver")]
    Resumed,
    #[serde(other)]
    Unknown,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Message<'a> {
    pub round_number: Option<u32>,
    #[serde(borrow)]
    pub bot_states: Option<Vec<BotState<'a>>>,
    #[serde(default)]
    pub bullet_states: Vec<BulletState>,
    #[serde(default)]
    pub events: Vec<Event>,
    pub turn_number: Option<u32>,
    #[serde(rename = "type")]
    pub kind: Kind,
    pub session_id: Option<String>,
    pub game_setup: Option<GameSetup>,
    #[serde(default, deserialize_with = "up_to_the_limit")]
    pub bots: Option<Vec<Identity>>,
    #[serde(default, deserialize_with = "up_to_the_limit")]
    pub participants: Option<Vec<Identity>>,
    #[serde(default, deserialize_with = "up_to_the_limit")]
    pub results: Option<Vec<ResultRow>>,
}

impl<'a> Message<'a> {
    pub fn parse(text: &'a str) -> serde_json::Result<Self> {
        let in_full = || {
            serde_json::from_str(text)
                .or_else(|error| Self::parse_strictly_known(text).ok_or(error))
        };
        compact::read(text).map_or_else(in_full, Ok)
    }

    /// What is unknown may use a known field's name for something else, so this drops it first.
    fn parse_strictly_known(text: &str) -> Option<Self> {
        let Value::Object(mut fields) = serde_json::from_str(text).ok()? else {
            return None;
        };
        let known: &[&str] = match Kind::deserialize(fields.get("type")?).ok()? {
            Kind::Tick => &[
                "roundNumber",
                "turnNumber",
                "botStates",
                "bulletStates",
                "events",
            ],
            Kind::Handshake => &["sessionId", "gameSetup"],
            Kind::BotList => &["bots"],
            Kind::GameStarted => &["gameSetup", "participants"],
            Kind::RoundEnded => &["roundNumber", "results"],
            Kind::GameEnded => &["results"],
            Kind::GameAborted | Kind::Paused | Kind::Resumed | Kind::Unknown => &[],
        };
        fields.retain(|name, _| name == "type" || known.contains(&name.as_str()));
        if let Some(Value::Array(events)) = fields.get_mut("events") {
            events.retain(|it| {
                EventKind::deserialize(&it["type"]).is_ok_and(|it| it != EventKind::Unknown)
            });
        }
        fields.values_mut().for_each(drop_zero_fractions);
        Self::deserialize(Value::Object(fields)).ok()
    }
}

/// Refuses a list before it is whole, since an entry may take a hundred times the memory of its text.
fn up_to_the_limit<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    list: D,
) -> Result<Option<Vec<T>>, D::Error> {
    struct Entries<T>(PhantomData<T>);

    impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Entries<T> {
        type Value = Vec<T>;

        fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
            formatter.write_str("a list")
        }

        fn visit_seq<A: de::SeqAccess<'de>>(self, mut list: A) -> Result<Vec<T>, A::Error> {
            let mut kept = Vec::new();
            while let Some(entry) = list.next_element()? {
                if kept.len() == MAX_PARTICIPANTS {
                    return Err(de::Error::custom(format!(
                        "it lists more than the limit of {MAX_PARTICIPANTS} participants"
                    )));
                }
                kept.push(entry);
            }
            Ok(kept)
        }
    }
    list.deserialize_seq(Entries(PhantomData)).map(Some)
}

/// To JSON `1.0` is as whole as `1`, but serde would refuse it as an id.
fn drop_zero_fractions(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_zero_fractions),
        Value::Object(fields) => fields.values_mut().for_each(drop_zero_fractions),
        _ => {
            if let Some(whole) = value.as_f64().filter(|&it| it == f64::from(it as u32)) {
                *value = (whole as u32).into();
            }
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct GameSetup {
    pub arena_width: Option<f32>,
    pub arena_height: Option<f32>,
}

#[derive(Deserialize, Default, Clone)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Identity {
    pub id: Option<u32>,
    pub session_id: String,
    pub name: String,
    pub version: String,
    pub authors: Vec<String>,
    pub country_codes: Vec<String>,
    pub description: Option<String>,
    pub platform: Option<String>,
    pub team_id: Option<u32>,
    pub team_name: Option<String>,
    pub team_version: Option<String>,
    pub is_droid: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct BotState<'a> {
    pub id: u32,
    #[serde(borrow, default)]
    pub session_id: Cow<'a, str>,
    #[serde(borrow, default)]
    pub name: Cow<'a, str>,
    #[serde(borrow, default)]
    pub version: Cow<'a, str>,
    pub is_droid: Option<bool>,
    pub energy: f32,
    pub x: f32,
    pub y: f32,
    pub direction: f32,
    pub gun_direction: f32,
    pub radar_direction: f32,
    #[serde(default)]
    pub radar_sweep: f32,
    pub body_color: Option<Colour>,
    pub turret_color: Option<Colour>,
    pub radar_color: Option<Colour>,
    pub scan_color: Option<Colour>,
    pub tracks_color: Option<Colour>,
    pub gun_color: Option<Colour>,
}

#[derive(Deserialize, Clone, Copy)]
#[serde(rename_all = "camelCase")]
pub(super) struct BulletState {
    pub bullet_id: u32,
    pub owner_id: u32,
    pub power: f32,
    pub x: f32,
    pub y: f32,
    pub color: Option<Colour>,
}

#[derive(Deserialize, Clone, Copy, PartialEq, Eq)]
pub(super) enum EventKind {
    #[serde(rename = "BotDeathEvent")]
    Death,
    #[serde(rename = "BotHitBotEvent")]
    BotHitBot,
    #[serde(rename = "BulletHitBotEvent")]
    BulletHitBot,
    #[serde(rename = "BulletHitBulletEvent")]
    BulletHitBullet,
    #[serde(rename = "BulletHitWallEvent")]
    BulletHitWall,
    #[serde(other)]
    Unknown,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Event {
    #[serde(rename = "type")]
    pub kind: EventKind,
    pub victim_id: Option<u32>,
    pub bot_id: Option<u32>,
    pub bullet: Option<BulletState>,
    pub hit_bullet: Option<BulletState>,
    pub damage: Option<f32>,
    pub energy: Option<f32>,
    pub rammed: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ResultRow {
    pub id: u32,
    pub name: String,
    pub total_score: f64,
    #[serde(flatten)]
    pub more: ResultDetails,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct ResultDetails {
    pub version: String,
    pub is_team: Option<bool>,
    pub survival: f64,
    pub last_survivor_bonus: f64,
    pub bullet_damage: f64,
    pub bullet_kill_bonus: f64,
    pub ram_damage: f64,
    pub ram_kill_bonus: f64,
    pub first_places: f64,
    pub second_places: f64,
    pub third_places: f64,
}

/// `#RRGGBB` or `#RGB`, with any alpha dropped. Other text is no colour, which spoils no tick.
#[derive(Clone, Copy)]
pub(super) struct Colour(pub Option<Rgb>);

impl Colour {
    fn parse(text: &str) -> Option<Rgb> {
        let digits = text.strip_prefix('#')?;
        let value = u32::from_str_radix(digits, 16).ok()?;
        let (bits, scale) = match digits.len() {
            6 | 8 => (8, 1),
            3 | 4 => (4, 0x11),
            _ => return None,
        };
        let channel =
            |at: usize| (value >> (digits.len() * 4 - bits * at) & ((1 << bits) - 1)) as u8 * scale;
        Some([1, 2, 3].map(channel))
    }
}

impl<'de> Deserialize<'de> for Colour {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Text;
        impl de::Visitor<'_> for Text {
            type Value = Colour;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a colour")
            }

            fn visit_str<E>(self, text: &str) -> Result<Colour, E> {
                Ok(Colour(Colour::parse(text)))
            }
        }
        deserializer.deserialize_str(Text)
    }
}
