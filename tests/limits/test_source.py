"""Figures that no test here can see from outside, compared with the source."""

import math
import re

import pytest

from limits.table import row
from support.paths import ROOT

CLIENT_REFUSALS = [
    "clients/node/test/sealer.test.mjs:a refusal or a bad answer is final",
    "clients/go/sealer_test.go:TestARefusalOrABadAnswerIsFinal",
]

# No test here goes past these rows. Each has its constants, the reason, and the tests elsewhere
# that come nearest. Those run without caps.
UNREACHED = {
    row("Addresses: IP addresses"): (
        ["src/net/address.h:SLV_ENDPOINTS_MAX"],
        "It would take control of the system's resolver.",
        [],
    ),
    row("Signer: Versions of a key"): (
        ["src/signer/stored_keys.h:SLV_KEY_VERSIONS_MAX"],
        "Each rotation answers with every version, which makes 50 million public keys in all.",
        ["tests/unit/signer/test_routes.c:refuses_a_rotation_beyond_the_last_version"],
    ),
    row("Roll-ups: Seals that wait"): (
        ["src/signer/rollups/rollups.h:SLV_ROLLUPS_BACKLOG"],
        "It would take a million seals, each made durable. The option makes it smaller.",
        ["tests/limits/test_rollups.py:test_a_backlog_that_an_option_has_made_small"],
    ),
    row("Guard: The oldest of them"): (
        ["src/guard/filter.h:SLV_FILTER_ABANDONED_MS"],
        "It would take ten minutes. The unit test sets the clock.",
        [
            "tests/unit/guard/test_filter.c:ends_a_stream_that_is_full_of_transactions_which_never_end"
        ],
    ),
    row("Audit: Transactions, roll-ups or revocations"): (
        ["src/base/table.c:MAX_SLOT_BITS"],
        "It would take terabytes of blocks.",
        [],
    ),
    row("Audit: Identities remembered"): (
        ["src/audit/classical_signatories.h:SLV_SIGNATORIES_KEPT"],
        "Only the audit's speed shows it.",
        ["tests/unit/audit/test_classical.c:remembers_only_the_identities_that_it_saw_last"],
    ),
    row("Node and Go: A request"): (
        ["clients/node/src/sealer.ts:MAX_BODY_BYTES", "clients/go/sealer.go:maxBodyBytes"],
        "They are libraries, with tests in their own languages.",
        CLIENT_REFUSALS,
    ),
    row("Node and Go: What an answer adds"): (
        ["clients/node/src/sealer.ts:MAX_GROWTH_BYTES", "clients/go/sealer.go:maxGrowthBytes"],
        "They are libraries, with tests in their own languages.",
        CLIENT_REFUSALS,
    ),
    row("Node and Go: The wait"): (
        ["clients/node/src/sealer.ts:DEFAULT_TIMEOUT_MS", "clients/go/sealer.go:defaultTimeout"],
        "They are libraries, whose own tests set a shorter time.",
        [
            "clients/node/test/sealer.test.mjs:and stays with the next",
            "clients/go/sealer_test.go:TestFailsOverAndStaysWithTheSignerThatWorks",
        ],
    ),
    row("Launcher: Each step"): (
        ["network/lib/tasks.sh:TASK_TIMEOUT_S", "network/lib/probes.sh:WAIT_TIMEOUT_S"],
        "It would take a Fabric program that hangs for minutes.",
        [],
    ),
    row("Launcher: Building"): (
        ["network/lib/chaincodes.sh:BUILD_TIMEOUT_S"],
        "It would take a compiler that hangs for a quarter of an hour.",
        [],
    ),
}

# Tests go past these, but would pass with a somewhat larger figure too: they put no tight upper
# bound on a time, and cannot see into the kernel's buffers.
INEXACT = {
    "Files: The wait for a database": "src/base/database.c:BUSY_TIMEOUT_MS",
    "gRPC: A handshake": "src/net/grpc/internal.h:SLV_GRPC_HANDSHAKE_TIMEOUT_MS",
    "gRPC: Frames that wait": "src/net/grpc/connection.c:MAX_UNSENT_FRAMES",
    "Client: A call of the peer": "src/client/peer/connection.h:SLV_CONNECTION_TIMEOUT_MS",
    "Client: The wait for it": "src/net/http/client.c:DEFAULT_TIMEOUT_MS",
    "Records: `revoke`'s wait": "src/cli/revocation.h:SLV_DEFAULT_GRACE_MS",
    "Records: Its wait for the ledger": "src/cli/revocation.c:CHECK_MS",
    "Signer: A body whose token": "src/net/http/server.h:SLV_HTTP_SMALL_BODY_BYTES",
    "Signer: A new connection's": "src/net/http/link.c:GREETING_MS",
    "Signer: The time between requests": "src/net/http/server.h:idle_ms",
    "Signer: From a request's": "src/net/http/server.h:request_ms",
    "Signer: Requests under way": "src/net/http/server.h:SLV_HTTP_DRAIN_MS",
    "Roll-ups: The wait of a drain": "src/signer/rollups/rollups.h:SLV_ROLLUPS_DRAIN_MS",
    "Roll-ups: The time in which": "src/client/signer/client.c:DRAIN_MS",
    "Roll-ups: Posting after": "src/signer/rollups/rollups.h:SLV_ROLLUPS_STOP_MS",
    "Registry: The wait for a peer": "src/service/shim/shim.c:DEFAULT_REPLY_TIMEOUT_MS",
    "Guard: A seal's distance": "src/guard/config.c:MAX_SEAL_AGE_MS",
    "Guard: The age of its view": "src/guard/config.c:MAX_VIEW_AGE_MS",
    "Guard: Unsent bytes": "src/net/grpc/stream.h:SLV_GRPC_CONGESTED_BYTES",
    "Guard: The wait for the chaincode": "src/guard/session.c:REGISTER_TIMEOUT_MS",
    "Guard: Transactions running at a stop": "src/guard/guard.c:DRAIN_MS",
    "Sandbox: A call of a chaincode": "src/sandbox/sandbox.c:DEFAULT_EXECUTE_TIMEOUT_MS",
}


def constant(place):
    """Its value in the table's units. It must be a product of numbers, perhaps shifted."""
    path, name = place.split(":")
    text = (ROOT / path).read_text()
    definition = re.search(rf"(?:#define {name} |\b{name} *=)(.*?)(?:[,;}}]|/[*/]|$)", text, re.M)[
        1
    ]
    factors, _, shift = definition.replace("time.Second", "1000").partition("<<")
    value = math.prod(map(int, re.findall(r"\b\d+\b", factors))) << int(shift.strip(" )") or 0)
    if name == "MAX_SLOT_BITS":
        return 2**value // 2  # the index is never more than half full
    return value * 1000 if name.endswith("_S") else value


@pytest.mark.parametrize("limit", list(UNREACHED), ids=str)
def test_a_row_that_is_not_reached_is_as_the_source_has_it(limit):
    constants, _reason, tests = UNREACHED[limit]
    assert {constant(place) for place in constants} == {limit.most}
    for path, name in (test.split(":") for test in tests):
        assert name in (ROOT / path).read_text()


@pytest.mark.parametrize("name", INEXACT)
def test_a_figure_is_as_the_source_has_it(name):
    assert constant(INEXACT[name]) == row(name).most


def test_the_page_names_the_rows_that_are_not_reached():
    _, section = (ROOT / "docs/limits.md").read_text().split("## How they are tested")
    assert re.findall(r"^- (.+: .+)$", section, re.M) == [each.name for each in UNREACHED]
