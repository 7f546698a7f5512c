"""`submit`, `query` and `commit-status`, against a peer that each test scripts."""

import base64
import os
import pty
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from grpc import StatusCode

from support.msp import credential, write_msp
from support.paths import SELVAGE_BIN
from support.ports import free_port
from support.program import Program, clean_environment
from support.scripted_peer import ScriptedPeer, fail, stall
from support.wire import field, one

EVERY_BYTE = bytes(range(256))


@pytest.fixture
def peer():
    with ScriptedPeer() as running:
        yield running


@pytest.fixture
def client(selvage, peer, tmp_path):
    env = {
        "CORE_PEER_ADDRESS": peer.address,
        "CORE_PEER_LOCALMSPID": "Org1MSP",
        "CORE_PEER_MSPCONFIGPATH": write_msp(tmp_path / "msp", credential()),
        "CHANNEL_NAME": "mychannel",
    }
    return Program(*selvage.prefix, env=env)


class TestArguments:
    def test_reach_the_peer_as_typed(self, client, peer):
        words = ["", "@/etc/hosts", "a b", "é", b"\xff", "-5", "--json"]
        client.ok("submit", "--endorser", "A", "--endorser", "B", "asset", "Put", "--", *words)
        assert peer.proposal.chaincode == b"asset"
        assert peer.proposal.args == [b"Put", *map(os.fsencode, words)]
        assert peer.proposal.endorsers == [b"A", b"B"]

    def test_files_go_last_or_to_their_numbered_place(self, client, peer, tmp_path):
        (tmp_path / "a=b").write_bytes(EVERY_BYTE * 20_000)
        (tmp_path / "empty").touch()
        files = ["--arg-file", "a=b", "--arg-file", "3=-", "--arg-file", "1=empty"]
        client.ok("submit", *files, "asset", "Put", "x", "y", stdin=b"piped\n", cwd=tmp_path)
        assert peer.proposal.args == [b"Put", b"", b"x", b"piped\n", b"y", EVERY_BYTE * 20_000]

    def test_transient_values(self, client, peer):
        options = ["--transient", "price=a=b", "--transient", "none=", "--transient-file", "doc=-"]
        client.ok("submit", *options, "asset", "Put", stdin=EVERY_BYTE)
        assert peer.proposal.transient == {b"price": b"a=b", b"none": b"", b"doc": EVERY_BYTE}

    @pytest.mark.parametrize(
        ("options", "cause"),
        [
            ("--arg-file 3=-", "numbered from 1 to 2"),
            ("--arg-file 0=-", "numbered from 1 to 2"),
            ("--arg-file 1=- --arg-file 1=x", "another file has that place"),
            ("--arg-file - --transient-file k=-", "standard input is named twice"),
            ("--transient hush", "--transient must start with KEY="),
            ("--transient k=hush --transient-file k=-", "the transient key 'k' is given twice"),
            ("--mode inline", "--mode needs --seal"),
            ("--signer http://127.0.0.1:1", "--signer needs --seal"),
            ("--seal-kind all", "must be request, transaction or both"),
            ("--seal-kind both", "a request seal needs --seal KEY or --seal-file"),
            ("--seal alice --seal-file a.key", "give --seal or --seal-file, not both"),
            ("--seal-file a.key --mode rollup", "needs --trust"),
            ("--seal alice --passphrase-file p", "--passphrase-file needs --seal-file"),
            ("--seal alice --mode sideways", "--mode: "),
            ("--timeout 0s", "--timeout: must be from 1ms to 24h"),
        ],
    )
    def test_bad_usage_sends_nothing(self, client, peer, options, cause):
        result = client("submit", *options.split(), "asset", "Put", "x")
        assert (result.returncode, peer.calls) == (2, [])
        assert cause in result.stderr
        assert "hush" not in result.stderr

    def test_the_size_limit_covers_all_files_together(self, client, peer, tmp_path):
        with (tmp_path / "half").open("wb") as half:
            half.truncate(25 << 20)
        result = client("query", "cc", "f", "--arg-file=half", "--arg-file=half", cwd=tmp_path)
        assert (result.returncode, peer.calls) == (3, [])
        assert "limit of 48 MiB" in result.stderr


class TestQuery:
    def test_a_pipe_gets_the_bytes_as_they_are(self, client, peer):
        peer.result = EVERY_BYTE
        assert client.ok("query", "asset", "Read").stdout_bytes == EVERY_BYTE
        assert peer.calls == ["Evaluate"]

    def test_a_terminal_gets_them_escaped(self, client, peer):
        peer.result = "é\x1b[2J\nnext\r".encode()
        screen, terminal = pty.openpty()
        with open(screen, "rb", buffering=0) as shown, open(terminal, "wb") as stdout:
            command = [SELVAGE_BIN, "query", "asset", "Read"]
            env = clean_environment(client.env)
            subprocess.run(command, stdout=stdout, env=env, timeout=60, check=True)
            lines = [shown.readline(), shown.readline()]
        assert lines == ["é\\x1b[2J\r\n".encode(), b"next\\x0d\r\n"]

    @pytest.mark.parametrize(("payload", "text"), [(b"", ""), (b"a\0b", "a\0b"), (b"\xff", None)])
    def test_json_has_the_text_only_when_it_is_text(self, client, peer, payload, text):
        peer.result = payload
        assert client.ok("query", "--json", "asset", "Read").json() == {
            "ok": True,
            "result": text,
            "result_base64": base64.b64encode(payload).decode(),
        }


class TestCommit:
    def test_a_valid_one_is_reported_with_its_block(self, client, peer):
        result = client.ok("submit", "asset", "Put")
        assert peer.calls == ["Endorse", "Submit", "CommitStatus"]
        assert peer.asked_about == peer.proposal.tx_id
        assert result.stdout == (
            f"transaction {peer.proposal.tx_id} is VALID (0) in block 7\nresult: done\n"
        )

    def test_json(self, client, peer):
        assert client.ok("submit", "--json", "asset", "Put").json() == {
            "ok": True,
            "outcome": "valid",
            "tx_id": peer.proposal.tx_id,
            "block": 7,
            "validation_code": 0,
            "validation": "VALID",
            "result": "done",
            "result_base64": "ZG9uZQ==",
        }

    def test_an_invalid_one_fails_with_its_code(self, client, peer):
        peer.validation_code = 11
        result = client("submit", "--json", "asset", "Put")
        report = result.json()
        assert (result.returncode, report["ok"], report["outcome"]) == (1, False, "invalid")
        assert (report["validation"], report["error"]["code"]) == ("MVCC_READ_CONFLICT", "rejected")
        assert "MVCC_READ_CONFLICT (11)" in result.stderr
        assert "submit it again" in result.stderr

    def test_an_id_that_may_be_in_its_block_twice_is_unknown_without_the_block(self, client, peer):
        peer.validation_code = 10
        result = client("submit", "--json", "asset", "Put")
        assert (result.returncode, result.json()["outcome"]) == (3, "unknown")
        assert "ENDORSEMENT_POLICY_FAILURE in block 7, which cannot be read" in result.stderr

    @pytest.mark.parametrize(
        ("step", "fault"),
        [
            ("Submit", stall),
            ("Submit", fail(StatusCode.UNAVAILABLE, "no orderers could process it")),
            ("CommitStatus", stall),
            ("CommitStatus", fail(StatusCode.ABORTED, "the peer is stopping")),
            ("CommitStatus", lambda _: b""),
            ("CommitStatus", lambda _: field(1, 256) + field(2, 7)),
        ],
    )
    def test_after_submit_a_failure_is_an_unknown_outcome(self, client, peer, step, fault):
        peer.faults[step] = fault
        timeout = "4s" if fault is stall else "1m"  # the steps before it must fit in too
        result = client("submit", "--json", "--timeout", timeout, "asset", "Put")
        tx_id, report = peer.proposal.tx_id, result.json()
        assert (result.returncode, report["outcome"], report["tx_id"]) == (3, "unknown", tx_id)
        assert f"the outcome of transaction {tx_id} is unknown" in result.stderr
        assert f"selvage commit-status {tx_id}" in result.stderr

    def test_an_orderers_refusal_is_a_known_outcome(self, client, peer):
        peer.faults["Submit"] = fail(StatusCode.ABORTED, "orderer: status=BAD_REQUEST")
        result = client("submit", "asset", "Put")
        assert (result.returncode, peer.calls) == (1, ["Endorse", "Submit"])
        assert "unknown" not in result.stderr

    @pytest.mark.parametrize("step", ["Endorse", "Submit"])
    def test_a_busy_gateway_has_sent_nothing_and_may_be_tried_again(self, client, peer, step):
        busy = "too many requests for /gateway.Gateway, exceeding concurrency limit (500)"
        peer.faults[step] = fail(StatusCode.UNKNOWN, busy)
        report = client("submit", "--json", "asset", "Put").json()
        assert (report["error"]["code"], "outcome" in report) == ("unavailable", False)

    def test_can_be_asked_about_later(self, client, peer):
        result = client.ok("commit-status", "AB" * 32)
        assert peer.asked_about == "ab" * 32
        assert result.stdout == f"transaction {'ab' * 32} is VALID (0) in block 7\n"
        assert client("commit-status", "ab" * 31).returncode == 2


class TestRefusals:
    def test_carry_what_each_peer_said(self, client, peer):
        peer.faults["Endorse"] = fail(
            StatusCode.ABORTED,
            "failed to endorse transaction, see attached details for more info",
            ("p0:7051", "Org1MSP", "chaincode response 500, access denied to \0a1\x1b"),
            ("p1:7051", "Org1MSP", "chaincode response 500, access denied to \0a1\x1b"),
            ("p2:7051", "Org2MSP", "something else"),
        )
        result = client("submit", "asset", "Put")
        assert (result.returncode, result.stdout) == (1, "")
        assert result.stderr == (
            "selvage: error: failed to endorse transaction"
            " [p0:7051, Org1MSP: chaincode response 500, access denied to \\x00a1\\x1b]"
            " [p1:7051, Org1MSP: the same] [p2:7051, Org2MSP: something else]\n"
        )

    # Fabric sends all of these with the codes of a refusal.
    @pytest.mark.parametrize(
        ("said", "code", "remedy"),
        [
            ("error validating proposal: access denied: channel [c]", "denied", "MSP ID"),
            ("error in simulation: could not launch chaincode a:1", "unavailable", "service"),
            ("rpc error: code = Unavailable desc = connection error", "unavailable", "start the"),
            ("no peer combination can satisfy the endorsement policy", "unavailable", "anchor"),
            ("No metadata was found for chaincode a in channel c", "not_found", "names"),
        ],
    )
    def test_are_told_from_a_network_that_is_not_working(self, client, peer, said, code, remedy):
        peer.faults["Endorse"] = fail(StatusCode.ABORTED, "failed", ("p0:7051", "Org1MSP", said))
        result = client("submit", "--json", "asset", "Put")
        error = result.json()["error"]
        assert (result.returncode, error["code"]) == (3, code)
        assert remedy in error["hint"]

    @pytest.mark.parametrize(
        ("part", "forge", "cause"),
        [
            ("header", lambda ours: ours.header.replace(b"asset", b"other"), "the header that"),
            ("action_header", lambda ours: one(ours.header, 2)[:-1], "the creator and"),
            ("payload", lambda ours: field(1, ours.input.replace(b"bob", b"eve")), "the payload"),
            ("payload", lambda ours: ours.payload, "the payload"),  # with the transient data
            ("actions", lambda _: 2, "actions"),
        ],
    )
    def test_an_envelope_that_is_not_ours_is_never_signed(self, client, peer, part, forge, cause):
        peer.forged[part] = forge
        result = client("submit", "--transient", "k=v", "asset", "Transfer", "bob")
        assert result.returncode != 0
        assert cause in result.stderr
        assert peer.calls == ["Endorse"]

    @pytest.mark.parametrize(("command", "step"), [("query", "Evaluate"), ("submit", "Endorse")])
    @pytest.mark.parametrize("reply", [b"", b"\x0a\x7f"])
    def test_a_malformed_reply_is_no_success(self, client, peer, command, step, reply):
        peer.faults[step] = lambda _: reply
        result = client(command, "--json", "asset", "Read")
        assert result.json()["error"]["code"] == "malformed"
        assert peer.calls == [step]


class TestSealing:
    TOKEN = "an-admin-token-for-these-tests-only"

    def signer_at(self, address):
        return {"SELVAGE_SIGNER": f"http://{address}", "SELVAGE_TOKEN": self.TOKEN}

    @pytest.fixture
    def signer(self, selvage, serve):
        service = serve("signer", "--dev", "--listen", "127.0.0.1:0", env=self.signer_at(""))
        env = self.signer_at(service.address)
        selvage.ok("signer", "create-key", "alice", env=env)
        return env

    def test_adds_a_seal_and_keeps_the_rest(self, client, peer, signer):
        options = ["--seal", "alice", "--transient", "k=v", "--endorser", "A"]
        client.ok("submit", *options, "asset", "Put", "x", env=signer)
        sent = peer.proposal
        assert (sent.args, sent.transient, sent.endorsers) == ([b"Put", b"x"], {b"k": b"v"}, [b"A"])
        assert len(one(sent.input, 1002)) == 3309  # an ML-DSA-65 signature

    def test_a_signers_refusal_sends_nothing(self, client, peer, signer):
        result = client("submit", "--seal", "bob", "--json", "asset", "Put", env=signer)
        assert (result.returncode, result.json()["error"]["code"]) == (3, "not_found")
        assert peer.calls == []

    def test_a_signer_that_is_down_sends_nothing(self, client, peer):
        env = self.signer_at(f"127.0.0.1:{free_port()}")
        result = client("submit", "--seal", "alice", "--json", "asset", "Put", env=env)
        assert (result.returncode, result.json()["error"]["code"]) == (3, "unavailable")
        assert peer.calls == []

    def test_the_signers_answer_is_checked_before_it_is_signed(self, client, peer):
        class Echo(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                self.send_response(200)
                self.end_headers()
                self.wfile.write(body)

        with HTTPServer(("127.0.0.1", 0), Echo) as server:
            threading.Thread(target=server.handle_request, daemon=True).start()
            env = self.signer_at(f"127.0.0.1:{server.server_port}")
            result = client("submit", "--seal", "alice", "asset", "Put", env=env)
        assert (result.returncode, peer.calls) == (1, [])
        assert "the sealed proposal has no seal" in result.stderr
