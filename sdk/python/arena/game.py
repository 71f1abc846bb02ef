"""The rules of a round: two teams trade shots until one is gone, and smoke spoils their aim."""

import itertools
import random
from collections import Counter
from typing import Any

from players import Player, line_up
from show import Show, sightline_id

SECONDS_BETWEEN_SHOTS = 0.3
FIRST_GRENADE_SECONDS = 1
# A shot through clear air wounds this often. Smoke lowers that by the share of light that it takes.
CLEAR_HIT_CHANCE = 0.8


class Round:
    def __init__(self, show: Show) -> None:
        self.show = show
        self.dice = random.Random(1)
        self.players = line_up()
        self.tally: Counter[str] = Counter()
        # Who is aiming at whom, by the number of the question that waits for its answer.
        self.aims: dict[int, tuple[Player, Player]] = {}
        self.next_shot_seconds = 0.0
        self.next_grenade_seconds: float | None = FIRST_GRENADE_SECONDS
        self.burning = 0

        show.build_room()
        for player in self.players:
            player.walk(0)
            show.enter(player)
        for watcher, watched in self.enemy_pairs():
            show.watch(watcher, watched)

    def enemy_pairs(self) -> list[tuple[Player, Player]]:
        return [(one, other) for one, other in itertools.permutations(self.players, 2) if one.team != other.team]

    def is_over(self) -> bool:
        """One team is gone, and the last explosion has ended."""
        return not self.enemy_pairs() and self.burning == 0

    def update(self, seconds: float) -> None:
        for player in self.players:
            player.walk(seconds)
            self.show.move(player)
        if not self.enemy_pairs():
            return
        if seconds >= self.next_shot_seconds:
            self.next_shot_seconds = seconds + SECONDS_BETWEEN_SHOTS
            self.shoot(*self.dice.choice(self.enemy_pairs()))
        if self.next_grenade_seconds is not None and seconds >= self.next_grenade_seconds:
            self.next_grenade_seconds = None
            self.show.throw_grenade(self.dice.choice(self.players))

    def shoot(self, shooter: Player, target: Player) -> None:
        if target.id in shooter.sees:
            self.aims[self.show.take_aim(shooter, target)] = (shooter, target)
        else:
            self.miss(shooter, target)

    def miss(self, shooter: Player, target: Player) -> None:
        x, y, z = target.chest
        wide = (x, y + self.dice.uniform(-0.5, 1), z + self.dice.choice([-1, 1]))
        self.show.fire(shooter, wide, stops_there=False)

    def hear(self, feedback: dict[str, Any], seconds: float) -> None:
        """Acts on one thing that the daemon has said."""
        match feedback:
            case {"kind": "sightline", "id": line, "blocked": blocked}:
                self.change_sight(line, blocked)
            case {"kind": "sight", "number": number, "transmittance": transmittance}:
                self.finish_shot(*self.aims.pop(number), transmittance)
            case {"kind": "hit", "effect": "grenade", "position": position}:
                self.show.raise_smoke(position)
                self.tally["smoke screens"] += 1
            case {"kind": "hit", "effect": "bolt", "position": position, "normal": normal}:
                self.show.scorch(position, normal)
                self.tally["scorches"] += 1
            case {"kind": "end", "effect": "smoke"}:
                self.next_grenade_seconds = seconds + 4
            case {"kind": "end", "effect": "explosion"}:
                self.burning -= 1

    def change_sight(self, line: int, blocked: bool) -> None:
        for watcher, watched in self.enemy_pairs():
            if sightline_id(watcher, watched) != line:
                continue
            if blocked:
                watcher.sees.discard(watched.id)
                self.tally["lines blocked"] += 1
            else:
                watcher.sees.add(watched.id)

    def finish_shot(self, shooter: Player, target: Player, transmittance: float) -> None:
        if shooter not in self.players or target not in self.players:
            return
        if self.dice.random() > CLEAR_HIT_CHANCE * transmittance:
            self.miss(shooter, target)
            return
        damage = self.dice.randint(15, 40)
        target.health = max(0, target.health - damage)
        self.show.fire(shooter, target.chest, stops_there=True)
        self.show.wound(target, damage)
        self.tally["wounds"] += 1
        if target.health == 0:
            self.defeat(target)

    def defeat(self, player: Player) -> None:
        for watcher, watched in self.enemy_pairs():
            if player in (watcher, watched):
                self.show.stop_watching(watcher, watched)
        self.players.remove(player)
        self.show.defeat(player)
        self.burning += 1
        self.tally["defeats"] += 1
