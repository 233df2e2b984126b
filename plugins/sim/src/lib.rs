//! Headless, deterministic building blocks for a game's rules.
//!
//! The [`ledger`] holds items in containers, and moves them only in transactions that happen wholly
//! or not at all. It is a plain resource with no systems, so it needs no plugin.
//!
//! ```
//! use playfield_sim::prelude::*;
//!
//! let catalog = Catalog::from_ron(r#"(
//!     items: [(key: "log"), (key: "planks")],
//!     containers: [(key: "pack", slots: 4)],
//!     recipes: [(shapeless: ["log"], makes: ("planks", 4))],
//! )"#)?;
//! let (log, planks) = (catalog.item("log")?, catalog.item("planks")?);
//! let (pack, kind) = (ContainerId(1), catalog.kind("pack")?);
//!
//! let mut ledger = Ledger::new(catalog);
//! ledger.transact(|it| {
//!     it.open(pack, kind)?;
//!     it.mint(pack, log, 2)
//! })?;
//! ledger.transact(|it| it.make(planks, pack))?;
//! assert_eq!((ledger.count(pack, log), ledger.count(pack, planks)), (1, 4));
//! # Ok::<(), bevy::prelude::BevyError>(())
//! ```

pub mod ledger;

/// The names that most users of this crate need.
pub mod prelude {
    pub use crate::ledger::{
        Catalog, ContainerId, ItemId, Ledger, LedgerError, SlotClick, SlotId, Stack,
    };
}
