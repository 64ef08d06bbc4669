"""Keeping a command alive until it is told to stop."""

import time


def wait_for_signal() -> None:
    """In short sleeps: one endless wait would miss a signal that came just before it, or to another thread."""
    while True:
        time.sleep(0.5)
