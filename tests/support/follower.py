"""A running `selvage audit --follow`: its events and its metrics."""

import json

from support.guard import eventually
from support.operations import Operations
from support.paths import SELVAGE_BIN


class Follower(Operations):
    metric_prefix = "selvage_audit"

    def __init__(self, serve, *options, env=None, program=SELVAGE_BIN):
        follow = ("audit", "--follow", "--json", "--operations", "127.0.0.1:0")
        self.service = serve.other(program, *follow, *options, env=env)

    def events(self, name):
        *whole_lines, _ = self.service.stdout.split("\n")
        return [event for event in map(json.loads, whole_lines) if event.get("event") == name]

    def await_event(self, name, count=1):
        """The latest, once there are that many."""
        self.service.wait_for(rf'(?s)(^\{{"event": "{name}"[^\n]*\n.*?){{{count}}}')
        return self.events(name)[-1]

    def await_height(self, height):
        eventually(lambda: self.ready() and self.metric("height") >= height)
        return self

    def stop_under_load(self):
        """The newest roll-up seals may still be pending, but nothing else is wrong."""
        code = self.service.stop()
        only_pending = code == 1 and "error: the audit leaves" in self.service.stderr
        assert code == 0 or only_pending, self.service.stderr[-2000:]

    def report(self):
        """Its findings so far, as an audit's JSON has them."""
        return {"findings": self.events("finding")}
