"""Makes the Python SDK's typed calls for the events of `typed_calls.jsonl`. Its argument is a daemon's URL."""

import sys

import emberline

HALF_TURN = (0, 1, 0, 0)


def send_instances(client: emberline.Client) -> None:
    client.preload(["smoke", "torch"], scale=2, layer=3)
    client.owner(
        1,
        (1, 2, 3),
        rotation=HALF_TURN,
        scale=2,
        layer=3,
        parts={"hand": ((4, 5, 6), (1, 0, 0, 0)), "head": (0, 2, 0)},
        bounds=((-1, 0, -2), (1, 2, 3)),
        reach=4,
        important=True,
        hidden=False,
        hosted=True,
    )
    client.owner(1, (0, 0, 0), reach=0, ready=False, hosted=False)
    client.owner(1, ready=True)
    client.spawn(
        "name",
        (1, 2, 3),
        id=2,
        rotation=HALF_TURN,
        velocity=(0, 0, 0),
        scale=2,
        layer=3,
        priority=4,
        attach=(1, "head"),
        tint=(0.25, 0.5, 0.75, 1),
        text="Röök",
        seed=0,
        key=9,
        parameters={"opacity": 0.5, "team": (1, 0.5, 0)},
        targets=[(7, 8, 9)],
    )
    client.set_parameter(2, "team", (0, 0.5, 1))
    client.set_tint(2, (1, 0.75, 0.5, 0.25))
    client.set_text(2, "Wren")
    client.detach(2)
    client.attach(2, 1, "hand", position=(1, 2, 3), rotation=(0, 0, 1, 0))


def send_characters(client: emberline.Client) -> None:
    client.spawn("mage", (5, 0, 0), id=3, velocity=(0, 0, 0))
    client.play(3, "heal")
    client.trigger(3, "hit", 0.5)
    client.aim(3, [(1, 2, 3), (3, "head"), (3, "hand", (0, 1, 0))])
    client.model(4, "mage-blue", (1, 2, 3), rotation=HALF_TURN, scale=2, layer=5, tint=(1, 0.5, 0.25, 1))
    client.model(5, "boulder", solid=True)
    client.animate(4, "cast", speed=2, once=True, start=0.25, fade=0.5)
    client.animate(4, "walk", speed=0, start=0)
    client.animate(4, "idle")


def send_stage(client: emberline.Client) -> None:
    client.sound("shot.wav", (1, "hand"), volume=0, priority=2, layer=3, range=40)
    client.sound("boom.wav")
    client.sight((1, "head"), (1, 90, 0), id=6, layers=[0, 63])
    client.sightline(7, (0, 90, 0), (1, 90, 0), layers=[3], threshold=0.25, margin=0)
    client.remove_sightline(7)
    client.wind((1, 2, 3))
    client.light((0, 0.25, 0.5), (1, 0.75, 0.5), (0, 1, 0))
    client.reset_light()
    client.fog(50, start=5, color=(0, 0, 0))
    client.fog(60)
    client.weather(rain=0.5, snow=0.25)
    client.time_of_day(0.25, day_seconds=600)
    client.marker("goal")
    client.clear(features=True)


with emberline.Client(sys.argv[1], "typed") as client:
    send_instances(client)
    send_characters(client)
    send_stage(client)
    for refusal in client.flush():
        sys.exit(f"refused: {refusal.message}")
