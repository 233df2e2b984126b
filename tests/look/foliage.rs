//! Grass, shrubs, trees and forests.
