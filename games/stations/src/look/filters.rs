//! Camera filters, and screens in the world.

use bevy::prelude::*;

pub(super) fn plugin(_: &mut App) {}
