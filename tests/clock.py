from datetime import UTC, datetime, timedelta


class Clock:
    """Stands still until a test moves it. It starts at the real time, by which App JWTs are signed."""

    def __init__(self):
        self.now = datetime.now(UTC).replace(microsecond=0)

    def __call__(self):
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)
