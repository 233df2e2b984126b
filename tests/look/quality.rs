//! Quality tiers and the frame pacer.
