"""What goes on throughout a soak: the load, the visitors, and the sampling."""

import csv
import dataclasses
import signal
import socket
import time
import uuid
from collections import Counter

from soak.judge import Sample
from support.signer import Signer

RATE_OF_EACH = 3
WRONG_TOKENS = 4 * 2048  # SLV_ROW_CACHE_SLOTS, and enough more to reach every set


def new_asset(key=None):
    return ("asset", "CreateAsset", key or uuid.uuid4().hex, "buyer")


def fill_row_cache(api, count=WRONG_TOKENS):
    """A signer remembers wrong tokens too. Until its cache is full, that looks like a leak."""
    for _ in range(count):
        assert api.seal("inline", b"", token=uuid.uuid4().hex).refusal[1] == "invalid_token"


class SteadyLoad:
    """`selvage load` in one mode, until it is told to finish."""

    def __init__(self, serve, consortium, mode, options, longest_s):
        self.mode = mode
        self._samples = consortium.dir / f"load-{mode}.csv"
        self._started = time.monotonic()
        self._service = serve.other(
            *consortium.run.prefix,
            *("load", "--json", *options, "--samples", self._samples),
            *("--rate", RATE_OF_EACH, "--duration", f"{longest_s}s"),
            *(*new_asset("{key}"), "{payload}"),
            env=consortium.run.env,
        )

    def finish(self):
        assert self._service.process.poll() is None, f"the load has ended\n{self._service.stderr}"
        self._service.stop(signal.SIGINT)
        with self._samples.open() as rows:
            self.rows = list(csv.DictReader(rows))
        self.outcomes = Counter(row["outcome"] for row in self.rows)

    def times_of(self, outcome):
        rows = (row for row in self.rows if row["outcome"] == outcome)
        return [self._started + float(row["scheduled_ms"]) / 1000 for row in rows]

    def commits(self, since=0.0, until=float("inf")):
        """The ids of the valid ones that were scheduled in that span of the monotonic clock."""
        return [
            row["tx_id"].lstrip("'")
            for row in self.rows
            if row["outcome"] == "valid"
            and since <= self._started + float(row["scheduled_ms"]) / 1000 < until
        ]


class Visitors:
    """Callers that get nothing done: each takes a new connection, and most are refused."""

    def __init__(self, story):
        self.done = Counter()
        self._story, self._consortium, self._signer = story, story.consortium, story.signer

    def call(self):
        with self._signer.steady:
            self._be_refused_by_signer()
        for part in (self._signer, *self._story.relays, self._story.follower):
            with part.steady:
                self._probe(part.operations)
                self._hang_up(part.operations.operations_address, b"POST /metrics HTTP/1.1\r\nHo")
        for part in self._story.relays:
            with part.steady:
                self._hang_up(part.service.address, b"PRI * HTTP/2.0\r\n")

    def write_unsealed(self):
        """It fails in other ways too, while something is down."""
        words = ("submit", "--json", "--timeout", "10s", *new_asset(), "linen")
        answer = self._consortium.run(*words).json()
        assert not answer["ok"], "an unsealed write got through"
        if self._story.refusal_in(answer["error"]["message"]) == ("missing_seal", "no"):
            self.done["unsealed writes refused"] += 1

    def _be_refused_by_signer(self):
        api = Signer(self._signer.service, self._consortium.token)
        answers = {
            "invalid_token": api.seal("inline", b"", token=uuid.uuid4().hex),
            "invalid_json": api.call("POST", "/v1/seal/inline", "{"),
            "invalid_proposal": api.seal("rollup", b"\xff" * 4096),
            "unknown_route": api.call("GET", f"/{uuid.uuid4().hex}"),
        }
        for code, answer in answers.items():
            assert answer.refusal[1] == code, answer
        self.done["requests refused by the signer"] += len(answers)

    def _probe(self, operations):
        operations.get("/metrics")
        operations.ready()
        self.done["scrapes and probes"] += 2

    def _hang_up(self, address, start):
        host, _, port = address.rpartition(":")
        with socket.create_connection((host, int(port)), timeout=60) as connection:
            connection.sendall(start)
        self.done["connections dropped half-way"] += 1


class Sampler:
    """Writes every sample to a CSV file, and keeps those of the stage `judged`."""

    def __init__(self, file, parts, follower):
        self.stage = "warming"
        self.judged = {part.name: [] for part in parts}
        self.transactions = []  # valid ones on the ledger, at each judged sample
        self._parts, self._follower = parts, follower
        self._started = time.monotonic()
        self._rows = csv.writer(file)
        columns = (field.name for field in dataclasses.fields(Sample))
        self._rows.writerow(("time_s", "stage", "part", "life", "transactions", *columns))

    def take(self):
        stage, time_s = self.stage, round(time.monotonic() - self._started, 1)
        with self._follower.steady:
            transactions = int(self._follower.operations.metric("transactions"))
        samples = []
        for part in self._parts:
            with part.steady:
                samples.append((part, part.life, part.sample()))
        # An upset that began meanwhile can have freed memory, and the return would seem a leak.
        stage = stage if self.stage == stage else "upset"
        for part, life, sample in samples:
            place = (time_s, stage, part.name, life, transactions)
            self._rows.writerow((*place, *dataclasses.astuple(sample)))
            if stage == "judged":
                self.judged[part.name].append(sample)
        if stage == "judged":
            self.transactions.append(transactions)
