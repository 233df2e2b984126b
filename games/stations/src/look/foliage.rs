//! Grass, shrubs, trees and forests.

use bevy::prelude::*;

pub(super) fn plugin(_: &mut App) {}
