"""Everything that the game tells Emberline. The rules in `game.py` know no effect's name."""

import itertools
import math

import emberline
from players import Player, Vector

ROOM_ID = 100
# A player's name is an instance of its own, whose id is this much above the player's.
NAME_ID_OFFSET = 10
# This is the speed in `art/bolt.toml`.
BOLT_METRES_A_SECOND = 30


def turning_up_to(direction: Vector) -> tuple[float, float, float, float]:
    """Returns the shortest rotation from +Y to a direction, as a quaternion's x, y, z and w."""
    x, y, z = direction
    length = math.hypot(x, y, z)
    norm = math.hypot(z, x, length + y)
    if norm == 0:
        return (1, 0, 0, 0)
    return (z / norm, 0, -x / norm, (length + y) / norm)


def tint_of(player: Player) -> list[float]:
    return [*player.team.color, 1]


def eyes_of(player: Player) -> tuple[int, str]:
    return (player.id, "head")


def sightline_id(watcher: Player, watched: Player) -> int:
    return watcher.id * 10 + watched.id


class Show:
    def __init__(self, client: emberline.Client) -> None:
        self.client = client
        # The game hears of the end of an instance only if it has an id.
        self.free_ids = itertools.count(ROOM_ID + 1)

    def build_room(self) -> None:
        self.client.model(ROOM_ID, "room.gltf", solid=True)
        self.client.send({"ground": {"height": None}})

    def enter(self, player: Player) -> None:
        facing_centre = [0, math.copysign(math.sqrt(0.5), -player.team.home), 0, math.sqrt(0.5)]
        self.client.model(player.id, "mage-red", player.position, rotation=facing_centre, tint=tint_of(player))
        self.client.animate(player.id, "walk")
        self.client.spawn(
            "name",
            id=player.id + NAME_ID_OFFSET,
            attach=(player.id, ""),
            text=player.name,
            parameters={"team": player.team.color},
        )

    def move(self, player: Player) -> None:
        self.client.move(player.id, player.position)

    def watch(self, watcher: Player, watched: Player) -> None:
        self.client.sightline(sightline_id(watcher, watched), eyes_of(watcher), eyes_of(watched), threshold=0.3)

    def stop_watching(self, watcher: Player, watched: Player) -> None:
        self.client.remove_sightline(sightline_id(watcher, watched))

    def take_aim(self, shooter: Player, target: Player) -> int:
        """Asks how clearly one player sees another. Returns the number that the answer will have."""
        return self.client.sight(eyes_of(shooter), target.chest)

    def fire(self, shooter: Player, point: Vector, *, stops_there: bool) -> None:
        x, y, z = (end - start for start, end in zip(shooter.chest, point, strict=True))
        seconds = math.hypot(x, y, z) / BOLT_METRES_A_SECOND if stops_there else 1
        self.client.spawn(
            "bolt",
            shooter.chest,
            rotation=turning_up_to((x, y, z)),
            tint=tint_of(shooter),
            parameters={"seconds": seconds},
        )

    def scorch(self, position: Vector, normal: Vector) -> None:
        self.client.spawn("impact", position, rotation=turning_up_to(normal))

    def wound(self, player: Player, damage: int) -> None:
        self.client.spawn("damage", player.chest, text=str(damage), parameters={"size": 0.3 + damage / 40})
        self.client.set_text(player.id + NAME_ID_OFFSET, f"{player.name} {player.health}")
        if player.health < 30:
            dimmed = [0.4 * channel for channel in player.team.color]
            self.client.set_tint(player.id, [*dimmed, 1])

    def throw_grenade(self, thrower: Player) -> None:
        x, _, z = thrower.position
        lob = turning_up_to((-x, 4, -z))
        self.client.spawn("grenade", thrower.chest, rotation=lob)

    def raise_smoke(self, position: Vector) -> None:
        self.client.spawn("smoke", position, id=next(self.free_ids))

    def defeat(self, player: Player) -> None:
        self.client.kill(player.id + NAME_ID_OFFSET)
        self.client.kill(player.id)
        self.client.spawn("explosion", player.position, id=next(self.free_ids), scale=0.6, tint=tint_of(player))
        self.client.sound("boom.wav", player.position, priority=1)

    def clear(self) -> None:
        self.client.clear()
