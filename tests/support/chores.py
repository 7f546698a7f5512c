"""Jobs that are repeated in the background."""

import threading
from concurrent.futures import ThreadPoolExecutor

MOST_JOBS = 32


class Chores:
    """Repeats each job on its own thread, during a `with` block. A failure fails the test."""

    def __init__(self):
        self._over = threading.Event()
        self._pool = ThreadPoolExecutor(MOST_JOBS)
        self._work = []
        self._rounds = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._over.set()
        self._pool.shutdown()
        self.raise_failures()

    def every(self, pause_s, job):
        def repeat(number):
            while not self._over.wait(pause_s):
                job()
                self._rounds[number] += 1

        self._rounds.append(0)
        self._work.append(self._pool.submit(repeat, len(self._work)))

    def fewest_rounds(self):
        self.raise_failures()
        return min(self._rounds)

    def raise_failures(self):
        for work in self._work:
            if work.done():
                work.result()
