"""Sets off fireworks beside a fountain. Its argument is the URL that `emberline serve` prints."""

import sys

import emberline

with emberline.Client(sys.argv[1], "python-example") as client:
    client.spawn("fountain", (0, 0, 0), id=1)
    client.spawn("fireworks", (3, 0, 0))
    client.time_of_day(0.9)
    for refusal in client.flush():
        sys.exit(f"refused: {refusal.message}")
