"""Misuses the Python SDK in several ways, and checks that each error names its cause.

`test_packages.py` runs it against the installed wheel, as `misuse.py GAME_URL VIEWER_URL`.
"""

import sys
import time

import emberline


def error_text(kind, call):
    """Makes a call, which must raise an error of a kind, and returns that error's text."""
    try:
        call()
    except kind as error:
        return str(error)
    raise AssertionError(f"no {kind} was raised")


def check_bad_url():
    assert "emberline://" in error_text(ValueError, lambda: emberline.Client("junk", "x"))


def check_bad_events(game_url):
    with emberline.Client(game_url, "x") as client:
        # The daemon refuses a misspelt effect, and suggests the right name.
        number = client.spawn("campfier")
        [refusal] = client.flush()
        assert refusal.number == number
        assert refusal.reason == "UnknownEffect"
        assert "campfire" in refusal.message

        # A misspelt kind of event is never sent, so it adds no refusal.
        assert "wimd" in error_text(ValueError, lambda: client.send({"wimd": {}}))
        assert "medium" in error_text(ValueError, lambda: client.weather(quality="ultra"))
        assert "(owner, part)" in error_text(TypeError, lambda: client.sight("head", (0, 0, 0)))
        assert client.status().connected
        assert client.status().refused == 1

    assert "closed" in error_text(emberline.Error, lambda: client.stop(1))


def check_wrong_role(viewer_url):
    with emberline.Client(viewer_url, "x") as client:
        client.stop(1)
        while not client.status().fault:
            time.sleep(0.01)
        assert "role emit" in error_text(emberline.Denied, lambda: client.flush(0))


if __name__ == "__main__":
    check_bad_url()
    check_bad_events(sys.argv[1])
    check_wrong_role(sys.argv[2])
