use std::sync::Arc;

use bevy::{
    math::{Vec2, vec2},
    platform::collections::HashSet,
};

use super::wire::{
    BotState, BulletState, Colour, Event, EventKind, GameSetup, Identity, Kind, Message, ResultRow,
};
use crate::model::*;

/// The size of an arena that a server does not state.
pub(super) const DEFAULT_ARENA: Vec2 = vec2(800.0, 600.0);

/// Why a message cannot be used.
#[derive(thiserror::Error, Debug, Clone, PartialEq)]
pub enum Malformed {
    /// It is not JSON of the right shape, for this reason.
    #[error("{0:.200}")]
    Json(String),
    /// It lacks this field.
    #[error("missing field `{0}`")]
    Lacks(&'static str),
    /// It is past a limit.
    #[error(transparent)]
    Refused(#[from] Refusal),
}

/// Turns the messages of one connection, or of one file, into updates.
#[derive(Default)]
pub struct Decoder {
    /// From the server's handshake, to be echoed.
    pub(super) session_id: String,
    /// The last bot list, which tells a late joiner who is behind a tank.
    listed: Vec<Identity>,
    identified: HashSet<u32>,
}

impl Decoder {
    /// Hands the updates that `message` implies to `send`. Unknown types and fields imply none.
    pub fn decode(&mut self, message: &str, send: impl FnMut(Update)) -> Result<(), Malformed> {
        self.decode_kind(message, send).map(drop)
    }

    pub(super) fn decode_kind(
        &mut self,
        text: &str,
        mut send: impl FnMut(Update),
    ) -> Result<Kind, Malformed> {
        let message = Message::parse(text).map_err(|it| Malformed::Json(it.to_string()))?;
        let round = || need(message.round_number, "roundNumber");
        let checked = |update: Update| update.check().map(|()| update);
        let update = match message.kind {
            Kind::Tick => {
                let bots = need(message.bot_states, "botStates")?;
                let turn = checked(Update::Turn(Arc::new(Turn {
                    round: round()?,
                    number: need(message.turn_number, "turnNumber")?,
                    tanks: bots.iter().map(tank).collect(),
                    bullets: message.bullet_states.iter().map(bullet).collect(),
                    incidents: message.events.iter().filter_map(incident).collect(),
                })))?;
                bots.iter()
                    .filter_map(|it| self.identify(it))
                    .for_each(&mut send);
                turn
            }
            Kind::Handshake => {
                *self = Self {
                    session_id: message.session_id.unwrap_or_default(),
                    ..Self::default()
                };
                // The setup may be left over from an old game, so a bad one must not keep us out.
                let arena = message.game_setup.map(arena);
                checked(Update::Connected { arena }).unwrap_or(Update::Connected { arena: None })
            }
            Kind::BotList => {
                let bots = need(message.bots, "bots")?;
                let roster = checked(Update::Roster(bots.iter().cloned().map(entrant).collect()))?;
                self.listed = bots;
                roster
            }
            Kind::GameStarted => {
                let participant = |it: Identity| {
                    Ok(Participant {
                        id: need(it.id, "id")?,
                        entrant: entrant(it),
                    })
                };
                let participants = need(message.participants, "participants")?
                    .into_iter()
                    .map(participant);
                let participants = participants.collect::<Result<Vec<_>, Malformed>>()?;
                let ids = participants.iter().map(|it| it.id).collect();
                let arena = arena(need(message.game_setup, "gameSetup")?);
                let start = checked(Update::MatchStarted {
                    arena,
                    participants,
                })?;
                self.identified = ids;
                start
            }
            Kind::RoundEnded => checked(Update::RoundEnded {
                round: round()?,
                scores: scores(message.results)?,
            })?,
            Kind::GameEnded => checked(Update::MatchEnded(scores(message.results)?))?,
            Kind::GameAborted => Update::Aborted,
            Kind::Paused => Update::Paused(true),
            Kind::Resumed => Update::Paused(false),
            Kind::Unknown => return Ok(Kind::Unknown),
        };
        send(update);
        Ok(message.kind)
    }

    /// Says who is behind a tank that no game start has introduced.
    fn identify(&mut self, bot: &BotState) -> Option<Update> {
        if self.identified.len() >= MAX_PARTICIPANTS || !self.identified.insert(bot.id) {
            return None;
        }
        let listed = self
            .listed
            .iter()
            .find(|it| !it.session_id.is_empty() && it.session_id == bot.session_id);
        let mut identity = listed.cloned().unwrap_or_else(|| Identity {
            name: format!("Bot {}", bot.id),
            ..Identity::default()
        });
        for (known, stated) in [
            (&mut identity.name, &bot.name),
            (&mut identity.version, &bot.version),
        ] {
            if !stated.is_empty() {
                *known = stated.to_string();
            }
        }
        identity.is_droid = bot.is_droid.or(identity.is_droid);
        Some(Update::Identified(Box::new(Participant {
            id: bot.id,
            entrant: entrant(identity),
        })))
    }
}

fn need<T>(field: Option<T>, name: &'static str) -> Result<T, Malformed> {
    field.ok_or(Malformed::Lacks(name))
}

fn arena(setup: GameSetup) -> Vec2 {
    vec2(
        setup.arena_width.unwrap_or(DEFAULT_ARENA.x),
        setup.arena_height.unwrap_or(DEFAULT_ARENA.y),
    )
}

fn entrant(it: Identity) -> Entrant {
    Entrant {
        name: it.name.into(),
        version: it.version,
        authors: it.authors,
        countries: it.country_codes,
        description: it.description.unwrap_or_default(),
        platform: it.platform.unwrap_or_default(),
        team: it.team_id.map(|id| Team {
            id,
            name: it.team_name.unwrap_or_else(|| format!("Team {id}")).into(),
            version: it.team_version.unwrap_or_default(),
            ..Team::default()
        }),
        is_droid: it.is_droid.unwrap_or_default(),
    }
}

fn colour(stated: Option<Colour>, default: Rgb) -> Rgb {
    stated.and_then(|it| it.0).unwrap_or(default)
}

fn tank(it: &BotState) -> Tank {
    let plain = Paint::default();
    Tank {
        id: it.id,
        position: vec2(it.x, it.y),
        heading: it.direction,
        gun: it.gun_direction,
        radar: it.radar_direction,
        sweep: it.radar_sweep,
        energy: it.energy,
        paint: Paint {
            body: colour(it.body_color, plain.body),
            turret: colour(it.turret_color, plain.turret),
            radar: colour(it.radar_color, plain.radar),
            tracks: colour(it.tracks_color, plain.tracks),
            gun: colour(it.gun_color, plain.gun),
            scan: colour(it.scan_color, plain.scan),
        },
    }
}

fn bullet(it: &BulletState) -> Bullet {
    Bullet {
        id: it.bullet_id,
        position: vec2(it.x, it.y),
        power: it.power,
        colour: colour(it.color, [0xff; 3]),
    }
}

fn incident(it: &Event) -> Option<Incident> {
    let position = |it: Option<BulletState>| it.map(|it| vec2(it.x, it.y));
    Some(match it.kind {
        EventKind::Death => Incident::Death {
            victim: it.victim_id?,
        },
        EventKind::BotHitBot => Incident::Collision {
            attacker: it.bot_id?,
            victim: it.victim_id?,
            is_ram: it.rammed == Some(true),
            energy_left: it.energy?,
        },
        EventKind::BulletHitBot => Incident::Hit {
            attacker: it.bullet?.owner_id,
            victim: it.victim_id?,
            position: position(it.bullet)?,
            damage: it.damage?,
            energy_left: it.energy?,
        },
        EventKind::BulletHitBullet => Incident::Burst {
            position: position(it.bullet)?.midpoint(position(it.hit_bullet)?),
        },
        EventKind::BulletHitWall => Incident::Burst {
            position: position(it.bullet)?,
        },
        EventKind::Unknown => return None,
    })
}

fn scores(rows: Option<Vec<ResultRow>>) -> Result<Vec<Score>, Malformed> {
    let score = |ResultRow {
                     id,
                     name,
                     total_score,
                     more,
                 }| Score {
        id,
        is_team: more.is_team.unwrap_or_default(),
        name: name.into(),
        version: more.version,
        points: Points {
            total: total_score,
            survival: [more.survival, more.last_survivor_bonus],
            bullets: [more.bullet_damage, more.bullet_kill_bonus],
            ramming: [more.ram_damage, more.ram_kill_bonus],
            places: [more.first_places, more.second_places, more.third_places],
        },
    };
    Ok(need(rows, "results")?.into_iter().map(score).collect())
}
