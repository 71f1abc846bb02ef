"""Plays one round of the arena. Its argument is the URL that `emberline serve --effects art` prints."""

import json
import sys
import time

import emberline
from game import Round
from show import Show

TICK_SECONDS = 1 / 30


def play(client: emberline.Client) -> None:
    show = Show(client)
    game = Round(show)
    start = time.monotonic()
    while not game.is_over():
        seconds = time.monotonic() - start
        for feedback in client.take_feedback():
            game.hear(feedback, seconds)
        for refusal in client.take_refusals():
            print(f"refused: {refusal.message}", file=sys.stderr)
        game.update(seconds)
        time.sleep(TICK_SECONDS)
    show.clear()
    print(json.dumps(game.tally))


if len(sys.argv) != 2:
    sys.exit(__doc__)
with emberline.Client(sys.argv[1], "arena") as client:
    # This waits for the connection, and raises an error that says why if there is none.
    client.flush()
    play(client)
