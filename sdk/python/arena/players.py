"""Who plays, and where they walk."""

import math
from dataclasses import dataclass, field

Vector = tuple[float, float, float]

CHEST_METRES = 1.2
FULL_HEALTH = 100


@dataclass(frozen=True)
class Team:
    color: Vector
    # The team keeps to the line of this X.
    home: float


RED = Team(color=(1, 0.15, 0.1), home=-6.5)
BLUE = Team(color=(0.15, 0.4, 1), home=6.5)


@dataclass
class Player:
    id: int
    name: str
    team: Team
    # The player paces about this Z.
    lane: float
    health: int = FULL_HEALTH
    position: Vector = (0, 0, 0)
    # The ids of the enemies that no smoke hides, as the daemon has last said.
    sees: set[int] = field(default_factory=set)

    @property
    def chest(self) -> Vector:
        x, y, z = self.position
        return (x, y + CHEST_METRES, z)

    def walk(self, seconds: float) -> None:
        self.position = (self.team.home, 0, self.lane + 1.5 * math.sin(0.7 * seconds + self.id))


def line_up() -> list[Player]:
    return [
        Player(1, "Red One", RED, lane=-2),
        Player(2, "Красный", RED, lane=2),
        Player(3, "Blue One", BLUE, lane=-2),
        Player(4, "<b>Blue</b>", BLUE, lane=2),
    ]
