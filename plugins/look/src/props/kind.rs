//! The catalogue: names and sizes, with nothing that draws.

use bevy::{math::Vec3, reflect::Reflect};

macro_rules! catalogue {
    ($($kind:ident $size:tt $about:literal,)*) => {
        /// A piece of furniture. It stands on its origin, and its front faces +Z.
        #[derive(Reflect, Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub enum PropKind {
            $(#[doc = $about] $kind,)*
        }

        impl PropKind {
            /// Each of them.
            pub const ALL: &[Self] = &[$(Self::$kind,)*];

            /// Its name, as one word.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$kind => stringify!($kind),)*
                }
            }

            /// One line on what it is.
            pub const fn about(self) -> &'static str {
                match self {
                    $(Self::$kind => $about,)*
                }
            }

            /// Width, height and depth.
            pub(super) const fn centimetres(self) -> [i32; 3] {
                match self {
                    $(Self::$kind => $size,)*
                }
            }
        }
    };
}

catalogue! {
    DoubleBed [160, 105, 210] "A made bed for two",
    SingleBed [100, 90, 204] "A made bed for one",
    Nightstand [46, 92, 40] "Bedside drawers with a small lamp",
    Wardrobe [120, 200, 60] "A wardrobe with panelled doors",
    Dresser [110, 86, 48] "A chest of drawers",
    Sofa [210, 86, 92] "A sofa with loose cushions",
    Armchair [90, 86, 88] "An upholstered armchair",
    CoffeeTable [110, 48, 60] "A low table with a few books",
    TvStand [140, 122, 42] "A television on a low cabinet",
    Bookshelf [90, 190, 32] "Five shelves of books",
    FloorLamp [44, 160, 44] "A standing lamp whose shade glows",
    Rug [220, 2, 160] "A patterned rug",
    PottedPlant [64, 110, 64] "A leafy plant in a pot",
    DiningTable [150, 75, 90] "A table for four",
    Chair [44, 90, 48] "A wooden chair",
    Counter [60, 90, 62] "A kitchen cupboard under a worktop",
    Sink [100, 118, 62] "A kitchen sink in its cupboard",
    Stove [60, 102, 62] "A cooker with four rings and an oven",
    Fridge [66, 178, 68] "A fridge with a freezer",
    Toilet [42, 80, 70] "A toilet with its cistern",
    Basin [56, 176, 46] "A washbasin under a mirror",
    Bath [170, 72, 76] "A bath with taps",
    Desk [140, 118, 70] "A desk with drawers and a computer",
    OfficeChair [60, 98, 60] "A swivel chair on castors",
    FilingCabinet [46, 132, 62] "Four steel drawers",
    Locker [80, 184, 50] "A pair of steel lockers",
    Rack [150, 196, 50] "Steel shelves with cartons",
    PackingCrate [80, 80, 80] "A braced wooden crate",
    Barrel [60, 88, 60] "An oil drum or a wooden cask",
}

impl PropKind {
    /// The width, height and depth that hold every variant, in metres.
    pub fn size(self) -> Vec3 {
        Vec3::from(self.centimetres().map(|it| it as f32 / 100.0))
    }

    /// Whether it is in a walker's way. Only a rug is not, and other props may stand on one.
    pub fn is_solid(self) -> bool {
        self != Self::Rug
    }

    /// Whether it would block a window: whether it is over 1.2 m high.
    pub fn is_tall(self) -> bool {
        self.centimetres()[1] > 120
    }
}
