//! Camera filters, and screens in the world.
