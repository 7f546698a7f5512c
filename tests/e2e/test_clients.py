"""The packages of clients/, with the official Node SDK, real signers and a guard that enforces."""

import base64
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml

from e2e.conftest import Network
from support.clients import NODE_CLIENT, go_driver, node_project
from support.consortium import Consortium
from support.guard import Guard, eventually
from support.msp import credential, write_private
from support.node import Client, GatewayError, start_probe
from support.ports import free_port
from support.program import Program
from support.rollups import start_rolling
from support.service import Services

NAME = "clients"
KEY = "user1@org1"
VALID, MVCC_READ_CONFLICT = 0, 11


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return node_project(tmp_path_factory.mktemp("project"))


@pytest.fixture(scope="module")
def go(tmp_path_factory):
    return go_driver(tmp_path_factory.mktemp("go"))


@dataclass
class Application:
    sdk: Client
    project: Path
    consortium: Consortium
    guard: Guard

    def settings(self, **changes):
        signers = [f"http://{self.consortium.signer.address}"]
        return {"signers": signers, "token": self.consortium.token, "key": KEY} | changes

    def __call__(self, use, *args, options=None, **changes):
        """`use` is one of those in tests/node/client/application.js."""
        request = {"use": use, "args": args, "options": options, "project": self.project}
        return self.sdk.ask("application", sealer=self.settings(**changes), **request)

    def refusal(self, *args, **changes):
        error = self("submit", *args, **changes)
        return error["thrown"], error["code"], error.get("retryable")

    def await_guard(self):
        """Retries as an application does, until the guard has read the registry."""

        def passes():
            outcome = self("submit", "caller")
            assert outcome == "Org1MSP" or outcome.get("retryable"), outcome
            return outcome == "Org1MSP"

        eventually(passes)

    @contextmanager
    def one_seal_rolled_up(self):
        """What the block commits is pending until the signer drains, and verified after."""

        def counts():
            report = self.consortium.run("audit", "--json", "--trust", trust, ledger).json()
            return report["transactions"]["verified"], report["transactions"]["pending"]

        trust, ledger = self.consortium.trust, self.consortium.network.ledger
        verified, _ = counts()
        yield
        assert counts() == (verified, 1)
        self.consortium.run.ok("signer", "drain")
        eventually(lambda: counts() == (verified + 1, 0))

    def replica(self, serve, log, *options):
        folder = self.consortium.dir
        keystore = ("--keystore", folder / "signer.db", "--passphrase-file", folder / "passphrase")
        return serve("signer", *keystore, "--signing-log", log, *options)


def own_sandbox(serve, folder, listen):
    anywhere = ("--listen", "127.0.0.1:0")
    registry = serve("registry", *anywhere, "--id", "registry").address
    chaincodes = (f"--chaincode=selvage-registry={registry}", f"--chaincode={NAME}={listen}")
    serve("sandbox", "--dir", folder, *anywhere, *chaincodes)
    return Network("sandbox", folder, None)


@pytest.fixture(scope="module")
def app(selvage, network, node, project, request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clients")
    front, back = (f"127.0.0.1:{free_port()}" for _ in range(2))
    with Services() as serve:
        if network.kind == "sandbox":
            network, package_id = own_sandbox(serve, folder / "sandbox", front), NAME
        else:
            package_id = request.getfixturevalue("fabric_network").deploy(NAME, front)
        start_probe(serve, back, package_id)
        consortium = Consortium(selvage, serve, network, folder)
        consortium.change_rule(chaincode=NAME)
        start_rolling(serve, consortium)
        consortium.new_client(KEY)
        settings = {"listen": front, "upstream": back, "package_id": package_id}
        guard = Guard(serve, consortium, chaincode=NAME, **settings).start()
        app = Application(Client(node, network.profile(), NAME), project, consortium, guard)
        app.await_guard()
        yield app


@pytest.fixture
def dead():
    return f"127.0.0.1:{free_port()}"


@pytest.fixture(params=["unix", "mutual TLS"])
def far_signer(app, serve, tmp_path, request):
    """A second signer's address, and the PEM that a client needs for it."""
    if request.param == "unix":
        return app.replica(serve, tmp_path / "log", "--listen", f"unix:{tmp_path}/s").address, None
    ca = credential("ca")
    server, client = credential(issuer=ca, hosts=["127.0.0.1"]), credential(issuer=ca)
    files = {
        "cert": server.certificate_pem,
        "key": server.key_pem(),
        "client-ca": ca.certificate_pem,
    }
    tls = (f"--tls-{name}={write_private(tmp_path / name, pem)}" for name, pem in files.items())
    signer = app.replica(serve, tmp_path / "log", "--listen", "127.0.0.1:0", *tls)
    pems = {"ca": ca.certificate_pem, "cert": client.certificate_pem, "key": client.key_pem()}
    return f"https://{signer.address}", {name: pem.decode() for name, pem in pems.items()}


USER_SOURCE = """
import type { Contract, Gateway } from "@hyperledger/fabric-gateway";
import { Sealer, sealed } from "@selvage/fabric-gateway";
const sealer = new Sealer({ signers: ["unix:s"], token: "t", key: "k" });
export const wrap = (c: Contract, g: Gateway): Contract => sealed(c, g, sealer);
console.log(typeof sealed, typeof sealer.seal);
"""


def test_the_archive_serves_both_kinds_of_module_with_the_sdks_type(project):
    sources = [project / "main.mts", project / "main.cts"]
    for source in sources:
        source.write_text(USER_SOURCE)
    tsc = Program(NODE_CLIENT / "node_modules/.bin/tsc", "--strict", "--skipLibCheck")
    tsc.ok("--module", "node16", "--lib", "es2022", *sources, cwd=project)
    for built in ("main.mjs", "main.cjs"):
        assert Program("node").ok(project / built).stdout == "function function\n"


class TestNode:
    def test_submits_are_sealed_and_evaluates_need_no_signer(self, app, key, dead):
        with pytest.raises(GatewayError, match="missing_seal"):
            app.sdk.endorse("increment", key)
        assert app("submit", "increment", key, mode="auto") == "1"
        assert app("evaluate", "get", key, signers=[dead]) == "1"

    def test_transient_data_is_sealed_too(self, app, key):
        options = {"transientData": {key: "secret", "another": ""}}
        assert app("submitAsync", "putTransient", key, options=options)["code"] == VALID
        assert app("evaluate", "get", key) == "6 bytes"

    def test_a_rollup_seal_passes_the_guard(self, app, key):
        options = {"transientData": {key: "secret"}}
        with app.one_seal_rolled_up():
            done = app("submitAsync", "putTransient", key, options=options, mode="rollup")
            assert done["code"] == VALID

    def test_a_proposal_keeps_its_id_and_may_be_evaluated_first(self, app):
        before = app.guard.metric("transactions_total", outcome="sealed")
        done = app("previewThenSubmit", "caller")
        assert (done["preview"], done["code"]) == ("Org1MSP", VALID)
        assert done["txId"] == done["promisedId"]
        assert app.guard.metric("transactions_total", outcome="sealed") > before

    def test_the_endorsing_organisations_reach_the_gateway(self, app):
        if app.consortium.network.kind == "sandbox":
            pytest.skip("the sandbox has one peer")
        options = {"endorsingOrganizations": ["Org2MSP"]}
        done = app("previewThenSubmit", "caller", options=options)
        transaction = base64.b64decode(done["bytes"])
        assert transaction.count(b"\n\x07Org2MSP") == 1
        assert transaction.count(b"\n\x07Org1MSP") == 2  # the creator, in its two headers

    def test_signs_off_line_after_the_seal_and_not_before(self, app, key):
        assert app("offline", "put", key, "x")["code"] == VALID
        assert "would make an unsealed transaction" in app("digest", "put")["message"]

    def test_an_invalid_commit_is_the_sdks_error(self, app, key):
        error = app("loseRace", "increment", key)
        assert (error["thrown"], error["code"]) == ("CommitError", MVCC_READ_CONFLICT)
        assert "MVCC_READ_CONFLICT" in error["message"]

    def test_a_chaincodes_error_stays_the_sdks_even_if_it_quotes_a_refusal(self, app):
        text = "no such id: selvage guard refused (code=stale_view, retry=yes): x"
        assert app("submit", "refuse", text)["thrown"] == "EndorseError"

    def test_a_guards_refusal_is_typed(self, app, key):
        assert app("evaluate", "put", key, "x")["code"] == "missing_seal"
        app.consortium.change_rule(algorithms=["ml-dsa-87"])
        try:
            app.guard.start()
            eventually(lambda: app.refusal("put", key, "x")[2] is False)
            assert app.refusal("put", key, "x") == ("GuardError", "forbidden_algorithm", False)
        finally:
            app.consortium.change_rule(algorithms=["ml-dsa-65"])
            app.guard.start()
            app.await_guard()

    def test_a_guard_without_its_registry_invites_a_retry(self, app, key, dead):
        channels = app.guard.settings["channels"]
        profile = app.consortium.network.profile()
        cut_off = profile.with_name(f"{key}.yaml")
        cut_off.write_text(yaml.safe_dump(yaml.safe_load(profile.read_text()) | {"peer": dead}))
        try:
            app.guard.start(channels=[channels[0] | {"profile": str(cut_off)}])
            assert app.refusal("put", key, "x") == ("GuardError", "stale_view", True)
        finally:
            app.guard.start(channels=channels)
            app.await_guard()

    def test_a_signers_refusal_is_typed(self, app):
        assert app.refusal("caller", token="slvt_wrong") == ("SignerError", "invalid_token", False)

    def test_fails_over(self, app, key, dead, far_signer):
        address, pem = far_signer
        assert app("submit", "increment", key, signers=[dead, address], tls=pem) == "1"
        unavailable = ("SignerError", "signer_unavailable", True)
        assert app.refusal("caller", signers=[dead]) == unavailable
        if pem:
            stranger = pem | {"ca": credential("another ca").certificate_pem.decode()}
            assert app.refusal("caller", signers=[address], tls=stranger) == unavailable


class TestGo:
    def test_fails_over_and_its_seal_passes_the_guard(self, app, go, key, dead, far_signer):
        address, pem = far_signer
        options = {
            "transientData": {key: "secret"},
            "endorsingOrganizations": ["Org1MSP", "Org2MSP"],
        }
        proposal = app.sdk.ask("propose", args=["putTransient", key], options=options)
        settings = app.settings(signers=[dead, address], mode="inline")
        app.sdk.transact(proposal=go(proposal=proposal, pem=pem, **settings)["Sealed"])
        assert app.sdk.evaluate("get", key) == "6 bytes"

    def test_a_rollup_seal_passes_the_guard(self, app, go, key):
        proposal = app.sdk.ask("propose", args=["put", key, "x"])
        with app.one_seal_rolled_up():
            sealed = go(proposal=proposal, **app.settings(mode="rollup"))["Sealed"]
            app.sdk.transact(proposal=sealed)

    def test_a_signers_refusal_is_typed(self, app, go):
        proposal = app.sdk.ask("propose", args=["caller"])
        error = go(proposal=proposal, **app.settings(token="slvt_wrong"))["Signer"]
        assert (error["Code"], error["Retryable"]) == ("invalid_token", False)

    def test_reads_a_guards_refusal(self, app, go, key):
        with pytest.raises(GatewayError) as refused:
            app.sdk.endorse("put", key, "x")
        error = go(peerMessages=[detail["message"] for detail in refused.value.details])["Guard"]
        assert (error["Code"], error["Retryable"]) == ("missing_seal", False)
