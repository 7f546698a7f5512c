"""Clients that write without a pause, and retry as an application would."""

import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

from support.guard import eventually, refusal_in

RETRY_FOR_S = 60
LONGEST_RUN_S = 900


class Caller:
    """One identity. `run` is selvage, and `call(key)` gives the words of one write."""

    def __init__(self, run, profile, call):
        self.run = run
        self.profile = profile
        self.seal = None  # the name of its key, once it seals
        self.commits = []
        self.retries = 0
        self._call = call

    def write(self):
        """Sends again only what no orderer has, and what a guard has not refused for good."""
        call = self._call(uuid.uuid4().hex)
        deadline = time.monotonic() + RETRY_FOR_S
        while True:
            seal = ("--seal", self.seal) if self.seal else ()
            answer = self.run("submit", "--json", "--profile", self.profile, *seal, *call).json()
            if answer["ok"]:
                self.commits.append(answer | {"sealed": bool(seal)})
                return
            _, retry = refusal_in(answer["error"]["message"]) or (None, "yes")
            assert "outcome" not in answer, answer
            assert retry == "yes", answer
            assert time.monotonic() < deadline, answer
            self.retries += 1
            time.sleep(0.2)


class Load:
    """Keeps each caller writing during a `with` block. A write that fails, fails the test."""

    def __init__(self, *callers):
        self.callers = callers
        self._over = threading.Event()
        self._pool = ThreadPoolExecutor(len(callers))
        self._work = []

    def __enter__(self):
        self._work = [self._pool.submit(self._keep_writing, caller) for caller in self.callers]
        return self

    def __exit__(self, *_):
        self._over.set()
        self._pool.shutdown()
        self._raise_failures()

    @property
    def commits(self):
        return [commit for caller in self.callers for commit in caller.commits]

    @property
    def newest(self):
        return max(self.commits, key=lambda commit: commit["block"])

    def go_on(self):
        """Returns once all that was under way has landed, and each caller has written since."""
        goals = {caller: len(caller.commits) + 3 for caller in self.callers}

        def reached():
            self._raise_failures()
            return all(len(caller.commits) >= goal for caller, goal in goals.items())

        eventually(reached, timeout=2 * RETRY_FOR_S)

    def summary(self):
        retries = sum(caller.retries for caller in self.callers)
        return f"{len(self.commits)} transactions, {retries} retries, none failed"

    def _keep_writing(self, caller):
        deadline = time.monotonic() + LONGEST_RUN_S
        while not self._over.is_set():
            assert time.monotonic() < deadline, "the test has run for too long"
            caller.write()

    def _raise_failures(self):
        for work in self._work:
            if work.done():
                work.result()
