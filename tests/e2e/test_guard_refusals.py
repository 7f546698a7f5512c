"""Each refusal as a client gets it, the modes and the rules: on the sandbox and on real Fabric."""

import signal
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from cryptography.hazmat.primitives.asymmetric import mldsa

from e2e.conftest import Network
from support.guard import eventually, refusal_in
from support.guarded_asset import NAME, Site
from support.ports import free_port
from support.service import Services
from support.user import VALID
from support.wire import field

MISSING_SEAL = ("missing_seal", "no")


def site_on_sandbox(selvage, serve, folder, *options):
    listen, anywhere = f"127.0.0.1:{free_port()}", ("--listen", "127.0.0.1:0")
    registry = serve("registry", *anywhere, "--id", "registry").address
    chaincodes = (f"--chaincode=selvage-registry={registry}", f"--chaincode={NAME}={listen}")
    serve("sandbox", "--dir", folder / "sandbox", *anywhere, *chaincodes, *options)
    return Site(selvage, serve, Network("sandbox", folder / "sandbox", None), folder, listen, NAME)


@pytest.fixture(scope="module")
def site(selvage, network, request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("guarded")
    with Services() as serve:
        if network.kind == "sandbox":
            yield site_on_sandbox(selvage, serve, folder)
        else:
            listen = f"127.0.0.1:{free_port()}"
            package_id = request.getfixturevalue("fabric_network").deploy(NAME, listen)
            yield Site(selvage, serve, network, folder, listen, package_id)


@pytest.fixture
def restart(site):
    yield site.restart
    site.restart()


def test_a_write_needs_a_seal_and_a_query_does_not(site, key):
    assert site.outcome(site.write(key)) == MISSING_SEAL
    assert "does not exist" in site.look(key)
    assert site.user.transact(site.write(key, secret=b"9").sealed_with(site.key)) == VALID
    assert site.look(key) == "buyer"


def test_a_transaction_seal_passes_only_beside_a_request_seal(site, key):
    site.consortium.new_client(key)
    words = ("submit", "--seal", key, NAME, "CreateAsset", key, "buyer", "linen", "--seal-kind")
    assert refusal_in(site.consortium.run(*words, "transaction").stderr) == MISSING_SEAL
    eventually(lambda: site.consortium.run(*words, "both").returncode == 0)
    assert site.look(key) == "buyer"


def test_the_command_line_shows_the_refusal_and_passes_with_the_signers_seal(site, key):
    call = (NAME, "CreateAsset", key, "buyer", "linen")
    refused = site.consortium.run("submit", *call)
    assert (refused.returncode, refusal_in(refused.stderr)) == (1, MISSING_SEAL)
    site.consortium.new_client(key)
    eventually(lambda: site.consortium.run("submit", "--seal", key, *call).returncode == 0)
    assert site.look(key) == "buyer"


SPOILS = {
    "an argument": (lambda p: {"input": p.input.replace(b"buyer", b"thief")}, "bad_signature"),
    "bytes after the seal": (lambda p: {"input": p.input + field(1003, 1)}, "invalid_seal"),
    "other transient data": (lambda p: {"secret": b"1"}, "changed_transient"),
    "no transient data": (lambda p: {"secret": b""}, "changed_transient"),
    "another salt": (lambda p: {"tail": field(3, field(2, bytes(32)))}, "changed_transient"),
}


@pytest.mark.parametrize("change", SPOILS)
def test_refuses_a_change_after_sealing(site, key, change):
    spoil, code = SPOILS[change]
    sealed = site.write(key, secret=b"9").sealed_with(site.key)
    assert site.outcome(replace(sealed, **spoil(sealed))) == (code, "no")
    assert site.outcome(sealed) == "endorsed"


def test_refuses_transient_data_that_was_added_after_sealing(site, key):
    added = replace(site.write(key).sealed_with(site.key), secret=b"9")
    assert site.outcome(added) == ("changed_transient", "no")


def test_refuses_a_seal_that_was_moved_to_a_new_proposal(site, key):
    moved = replace(site.write(key), input=site.write(key).sealed_with(site.key).input)
    assert site.outcome(moved) == ("bad_signature", "no")


def test_refuses_a_bad_seal_even_on_a_query(site):
    query = site.user.propose(NAME, "ReadAsset", "nothing")
    stranger = mldsa.MLDSA65PrivateKey.generate()
    assert site.outcome(query.sealed_with(stranger)) == ("unknown_key", "yes")


def test_refuses_the_key_of_another_identity(site, key):
    by_admin = site.write(key, site.admin).sealed_with(site.key)
    assert site.outcome(by_admin, site.admin) == ("wrong_identity", "no")
    by_org2 = site.write(key, site.outsider).sealed_with(site.key)
    assert site.outcome(by_org2, site.outsider) == ("unknown_key", "yes")


@pytest.mark.parametrize("direction", [1, -1])
def test_refuses_a_seal_dated_over_five_minutes_away(site, key, direction):
    near, far = (site.write(key, age_s=direction * age_s) for age_s in (200, 400))
    assert site.outcome(near.sealed_with(site.key)) == "endorsed"
    assert site.outcome(far.sealed_with(site.key)) == ("stale_seal", "yes")


def test_refuses_a_key_that_has_expired(site, key):
    brief, _ = site.enrol("--expires", "6s")
    eventually(lambda: site.outcome(site.write(key).sealed_with(brief)) == ("expired_key", "no"))


def test_a_revocation_stops_one_key_and_outlasts_a_restart(site, key):
    leaked, enrolment = site.enrol()
    proposal = site.write(key).sealed_with(leaked)
    eventually(lambda: site.outcome(proposal) == "endorsed")
    site.consortium.revoke("--key-id", enrolment["key_id"])
    eventually(lambda: site.outcome(proposal) == ("revoked_key", "no"))
    site.restart()
    assert site.outcome(proposal) == ("revoked_key", "no")
    assert site.outcome(site.write(key).sealed_with(site.key)) == "endorsed"


def test_refuses_an_algorithm_that_the_rule_does_not_list(site, restart, key):
    strong, _ = site.enrol(kind=mldsa.MLDSA87PrivateKey)
    rule = {"chaincode": NAME, "algorithms": ["ml-dsa-87"]}
    restart(channels=site.channels_with(trust={"rules": [rule]}))
    assert site.outcome(site.write(key).sealed_with(site.key)) == ("forbidden_algorithm", "no")
    eventually(lambda: site.outcome(site.write(key).sealed_with(strong)) == "endorsed")


def test_a_rule_spares_other_organisations_and_exempt_identities(site, restart, key):
    exempt = [{"msp_id": "Org1MSP", "subject": site.enrolment["cert_subject"]}]
    rule = {"chaincode": NAME, "msp_ids": ["Org1MSP"], "exempt": exempt}
    assert site.outcome(site.write(key, site.outsider), site.outsider) == MISSING_SEAL
    restart(channels=site.channels_with(trust={"rules": [rule]}))
    assert site.outcome(site.write(key, site.admin), site.admin) == MISSING_SEAL
    assert site.outcome(site.write(key, site.outsider), site.outsider) == "endorsed"
    assert site.user.transact(site.write(key)) == VALID

    spoilt = replace(site.write(key).sealed_with(site.key), secret=b"9")
    assert site.outcome(spoilt) == ("changed_transient", "no")


def test_a_rule_begins_at_its_block(site, restart, key):
    start = site.enrol()[1]["block"] + 2
    restart(
        channels=site.channels_with(trust={"rules": [{"chaincode": NAME, "from_block": start}]})
    )
    assert site.user.transact(site.write(key)) == VALID
    eventually(lambda: site.outcome(site.write(f"{key}-2")) == MISSING_SEAL)


def test_observing_passes_everything_and_names_the_callers(site, restart, key):
    restart(mode="observe")
    stranger = mldsa.MLDSA65PrivateKey.generate()
    assert site.user.transact(site.write(f"{key}-1").sealed_with(stranger)) == VALID
    assert site.user.transact(site.write(f"{key}-2")) == VALID
    assert [site.look(f"{key}-{number}") for number in (1, 2)] == ["buyer", "buyer"]

    subject = site.enrolment["cert_subject"]
    for code in ("unknown_key", "missing_seal"):
        assert site.guard.metric("refusals_total", code=code, msp_id="Org1MSP", subject=subject) > 0
    assert site.guard.metric("transactions_total", outcome="refused") == 0
    assert subject in site.guard.service.stderr


def test_without_the_registry_it_refuses_writes_and_passes_queries(site, restart, key):
    nowhere = {"peer": f"127.0.0.1:{free_port()}"}
    restart(informed=False, channels=site.channels_with(profile=nowhere))
    for proposal in (site.write(key), site.write(key).sealed_with(site.key)):
        assert site.outcome(proposal) == ("stale_view", "yes")
    assert "does not exist" in site.look(key)


def test_refuses_writes_on_a_channel_that_is_not_listed_unless_told(site, restart, key):
    elsewhere = site.channels_with(trust={"channel": "other"}, profile={"channel": "other"})
    restart(informed=False, channels=elsewhere)
    assert site.outcome(site.write(key).sealed_with(site.key)) == ("unknown_channel", "no")
    restart(informed=False, channels=elsewhere, pass_other_channels=True)
    assert site.outcome(site.write(key)) == "endorsed"


def test_refuses_a_write_under_a_proposal_that_reads_two_ways(site, network, key):
    if network.kind == "sandbox":
        pytest.skip("the sandbox refuses such a proposal itself")
    # Fabric takes the last of two payloads, and a careless reader might take the sealed first.
    sealed = site.write(key).sealed_with(site.key)
    doubled = replace(sealed, tail=field(2, field(1, site.write(f"{key}-other").input)))
    assert site.outcome(doubled) == ("malformed_proposal", "no")


def test_fails_a_call_whose_chaincode_goes_away(site, restart, key):
    site.chaincode.process.send_signal(signal.SIGSTOP)
    with ThreadPoolExecutor() as pool:
        call = pool.submit(site.outcome, site.write(key).sealed_with(site.key))
        try:
            eventually(lambda: site.guard.metric("running") > 0)
        finally:
            site.chaincode.kill()
        outcome = call.result()
    site.start_chaincode()
    assert outcome == ("chaincode_unavailable", "yes")


def check_that_an_id_is_not_run_twice(site, key):
    """The peer gives an unsealed call up, and the same id comes again, now with a seal."""
    unsealed = site.write(key)
    site.chaincode.process.send_signal(signal.SIGSTOP)
    try:
        assert site.outcome(unsealed) not in ("endorsed", MISSING_SEAL)
        sealed = unsealed.sealed_with(site.key)
        eventually(lambda: site.outcome(sealed) == ("duplicate_transaction", "yes"))
    finally:
        site.chaincode.process.send_signal(signal.SIGCONT)
    eventually(lambda: site.outcome(site.write(key).sealed_with(site.key)) == "endorsed")


def test_refuses_an_id_that_is_still_running(selvage, serve, tmp_path, key):
    site = site_on_sandbox(selvage, serve, tmp_path, "--execute-timeout", "2s")
    check_that_an_id_is_not_run_twice(site, key)


@pytest.mark.slow
def test_refuses_an_id_that_is_still_running_after_the_usual_30_s(site, key):
    check_that_an_id_is_not_run_twice(site, key)
