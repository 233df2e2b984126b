//! What comes before and between games: the title screen, worlds, servers and settings.
