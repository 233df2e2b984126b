//! Quality tiers and the frame pacer.

use bevy::prelude::*;

pub(super) fn plugin(_: &mut App) {}
