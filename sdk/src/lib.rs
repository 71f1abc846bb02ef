//! What a game server links to play effects.
