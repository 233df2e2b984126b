use bevy::math::Vec2;

/// An sRGB colour.
pub type Rgb = [u8; 3];

/// The arena at one step. The origin is at the bottom left, y runs up, and angles are degrees
/// anticlockwise from +x.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Turn {
    /// Counted from 1.
    pub round: u32,
    /// Counted from 1 in each round.
    pub number: u32,
    /// The living, and those who die in this turn.
    pub tanks: Vec<Tank>,
    /// Those in flight.
    pub bullets: Vec<Bullet>,
    /// What happened in this step, in order.
    pub incidents: Vec<Incident>,
}

impl Turn {
    /// The tank of the participant with this id.
    pub fn tank(&self, id: u32) -> Option<&Tank> {
        self.tanks.iter().find(|it| it.id == id)
    }

    /// The ids of those who die in this turn.
    pub fn deaths(&self) -> impl Iterator<Item = u32> {
        self.incidents.iter().filter_map(|it| match *it {
            Incident::Death { victim } => Some(victim),
            _ => None,
        })
    }
}

/// A participant's body.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Tank {
    /// The participant's.
    pub id: u32,
    /// Its centre.
    pub position: Vec2,
    /// Where the body points.
    pub heading: f32,
    /// Where the gun points.
    pub gun: f32,
    /// Where the radar points.
    pub radar: f32,
    /// How far the radar turned to get there, and so what it scanned. Negative is clockwise.
    pub sweep: f32,
    /// It starts at 100, or 120 for a droid. At 0 the tank is disabled, and below that dead.
    pub energy: f32,
    /// Its colours.
    pub paint: Paint,
}

impl Tank {
    /// Half its width.
    pub const RADIUS: f32 = 18.0;
}

/// The colours of a tank's parts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(
    missing_docs,
    reason = "each field is the colour of the part that it names"
)]
pub struct Paint {
    pub body: Rgb,
    pub turret: Rgb,
    pub radar: Rgb,
    pub tracks: Rgb,
    pub gun: Rgb,
    pub scan: Rgb,
}

impl Default for Paint {
    fn default() -> Self {
        Self {
            body: [0x00, 0x11, 0x99],
            turret: [0x00, 0x66, 0xcc],
            radar: [0xaa, 0xaa, 0xff],
            tracks: [0x88; 3],
            gun: [0x88; 3],
            scan: [0xff; 3],
        }
    }
}

/// A shot in flight.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bullet {
    /// The same from turn to turn.
    pub id: u32,
    /// Its centre.
    pub position: Vec2,
    /// From 0.1 to 3. It sets the size.
    pub power: f32,
    /// Its colour.
    pub colour: Rgb,
}

/// Something that happened in a turn. Tanks are named by their ids.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Incident {
    /// A bullet hit a tank.
    Hit {
        /// Who fired.
        attacker: u32,
        /// Who was hit.
        victim: u32,
        /// Where the bullet was.
        position: Vec2,
        /// The energy that it took.
        damage: f32,
        /// The victim's, just after.
        energy_left: f32,
    },
    /// One tank struck another. Each side of a collision is an incident of its own.
    Collision {
        /// Who struck.
        attacker: u32,
        /// Who was struck.
        victim: u32,
        /// Whether the attacker was driving at the victim.
        is_ram: bool,
        /// The victim's, just after.
        energy_left: f32,
    },
    /// A bullet ended on a wall or on another bullet.
    Burst {
        /// Where.
        position: Vec2,
    },
    /// A tank was destroyed.
    Death {
        /// Whose.
        victim: u32,
    },
}

/// What a hit and a collision have in common.
#[derive(Clone, Copy)]
pub(crate) struct Blow {
    pub attacker: u32,
    pub victim: u32,
    pub energy_left: f32,
}

impl Incident {
    pub(crate) fn blow(self) -> Option<Blow> {
        match self {
            Self::Hit {
                attacker,
                victim,
                energy_left,
                ..
            }
            | Self::Collision {
                attacker,
                victim,
                energy_left,
                ..
            } => Some(Blow {
                attacker,
                victim,
                energy_left,
            }),
            Self::Burst { .. } | Self::Death { .. } => None,
        }
    }
}
