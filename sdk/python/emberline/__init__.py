"""What a game server imports to play Emberline effects.

Only `Client.flush` and `Client.close` wait. Units are metres, seconds and radians, and +Y is up.
"""

from ._native import Client, Denied, Error, QueueFull, Refusal, StageClosed, Status

__all__ = ["Client", "Denied", "Error", "QueueFull", "Refusal", "StageClosed", "Status"]
