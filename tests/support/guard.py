"""A guard's configuration, its process and its metrics."""

import re
import time

import yaml

from support.operations import Operations


class Guard(Operations):
    """Guards one chaincode under a consortium's trust file. `settings` are the file's keys."""

    metric_prefix = "selvage_guard"

    def __init__(self, serve, consortium, **settings):
        self._serve = serve
        self.service = None
        self.config = consortium.dir / f"guard-{settings['listen'].rpartition(':')[2]}.yaml"
        channel = {"trust": str(consortium.trust), "profile": str(consortium.network.profile())}
        self.settings = {
            "mode": "enforce",
            "state": self.config.with_suffix(".db").name,
            "operations": "127.0.0.1:0",
            "channels": [channel],
        } | settings

    def start(self, **changes):
        """Stops the guard first, if it is running."""
        if self.service:
            self.service.stop()
        self.settings |= changes
        self.config.write_text(yaml.safe_dump(self.settings))
        self.service = self._serve("guard", "--config", self.config)
        return self


def refusal_in(text):
    """The code and the retry advice of a refusal, such as ("stale_view", "yes"), or None."""
    match = re.search(r"selvage guard refused \(code=(\w+), retry=(yes|no)\)", text)
    return match and match.groups()


def eventually(check, timeout=30):
    """Repeats `check` until it gives something true, and gives that."""
    deadline = time.monotonic() + timeout
    while not (result := check()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.1)
    return result
