//! Cutaways and silhouettes.

use bevy::prelude::*;

pub(super) fn plugin(_: &mut App) {}
