"""The tests of the hosts. This is a package so that its `conftest` does not hide the one in `tests`."""
