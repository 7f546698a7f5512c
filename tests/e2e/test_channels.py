"""One key on two channels."""

import pytest

from support.consortium import Consortium, refusal
from support.msp import credential

AT_ONCE = ("--announce", "0s", "--drain", "0s")


@pytest.fixture
def first(selvage, serve, full_site, tmp_path):
    return Consortium(selvage, serve, full_site, tmp_path)


@pytest.fixture
def second(first, full_site):
    return first.on_channel(full_site.second)


@pytest.fixture
def both(second):
    """Goes with the words of `first`."""
    return ("--trust", second.trust)


def unreached(result):
    assert result.returncode == 3, result.stderr
    names = [each["channel"] for each in result.json()["unreached"]]
    assert all(name in result.json()["error"]["message"] for name in names)
    return names


def version_in_use(consortium, asset):
    """Seals a write there, and gives the version in use, once the audit is content."""
    report = consortium.audit(consortium.write(asset, "--seal", "user1"))
    assert report["findings"] == []
    described = consortium.api.call("GET", "/v1/transit/keys/user1").data
    name = consortium.channel_options[-1] if consortium.channel_options else "mychannel"
    (channel,) = (each for each in described["channels"] if each["channel"] == name)
    return channel["sealing_version"]


def test_an_issuer_works_on_each_channel_that_it_is_added_to(first, second, both, key):
    issuer = first.new_issuer_on_signer("issuer")
    second.enrol("--key", issuer)
    enrolled = first.new_client("user1", *both, issuer=issuer)
    assert [each["channel"] for each in enrolled["keys"]] == ["mychannel", "second"]
    assert (version_in_use(first, key), version_in_use(second, key)) == (1, 1)


def test_a_renewal_names_the_channels_that_it_leaves_behind(first, second, both):
    first.new_client("user1", *both)
    renewal = ("--key", "user1", "--expires", "2099-01-01")
    assert unreached(first.record("enrol", *renewal)) == ["second"]
    assert second.enrol(*renewal)["unreached"] == []


def test_rotates_and_revokes_on_both(first, second, both, key):
    old = first.new_client("user1", *both)["key_id"]
    rotated = first.rotate("--key", "user1", *both, *AT_ONCE)
    revoked = [(each["channel"], each["key_id"]) for each in rotated["revoked"]]
    assert revoked == [("mychannel", old), ("second", old)]
    assert (version_in_use(first, key), version_in_use(second, key)) == (2, 2)

    ended = first.revoke("--key", "user1", *both)["channels"]
    for consortium, revocation in zip((first, second), ended, strict=True):
        assert revocation["from_block"] == revocation["block"]
        report = consortium.audit(revocation)
        assert (report["ok"], report["records"]["accepted"]) == (True, 4)


def test_a_rotation_on_one_channel_breaks_no_other(first, second, both, key):
    first.new_client("user1", *both)
    rotate = ("rotate", "--key", "user1", *AT_ONCE)
    for _ in range(2):
        result = first.record(*rotate)
        assert (unreached(result), result.json()["revoked"]) == (["second"], [])
    assert (version_in_use(first, key), version_in_use(second, key)) == (2, 1)

    assert unreached(second.record(*rotate)) == ["mychannel"]
    finished = first.rotate(*rotate[1:])
    assert (finished["version"], len(finished["revoked"])) == (2, 1)
    assert (version_in_use(first, f"{key}-2"), version_in_use(second, f"{key}-2")) == (2, 2)


def test_a_revocation_on_one_channel_stops_the_signer_and_names_the_other(first, second, both):
    key_id = first.new_client("user1", *both)["key_id"]
    result = second.record("revoke", "--key-id", key_id)
    assert (unreached(result), result.json()["signer_told"]) == (["mychannel"], True)
    assert "is revoked" in first.run("submit", "--seal", "user1", "asset", "Put").stderr

    assert unreached(second.record("rotate", "--key", "user1", *AT_ONCE)) == ["mychannel"]
    assert "pick one with --key-version" in first.record("revoke", "--key", "user1").stderr
    assert first.revoke("--key-id", key_id)["unreached"] == []


def test_a_channel_that_fails_holds_no_other_up(first, second, both, key):
    first.new_client("user1", *both)
    second.change_trust(channel="gone")
    result = second.record("rotate", "--key", "user1", "--trust", first.trust, *AT_ONCE)
    assert (unreached(result), result.json()["revoked"]) == (["gone"], [])
    assert (version_in_use(first, key)) == 2

    result = second.record("revoke", "--key", "user1", "--key-version", 1, "--trust", first.trust)
    assert unreached(result) == ["gone"]
    assert [each["channel"] for each in result.json()["channels"]] == ["mychannel"]


def test_enrols_a_folder_where_it_is_missing(first, second, both):
    folder, ca = first.dir / "users", credential("ca")
    folder.mkdir()
    for name in "ab":
        (folder / f"{name}.pem").write_bytes(credential(name, issuer=ca).certificate_pem)
    first.enrol("--certs", folder)
    result = first.enrol("--certs", folder, *both)
    assert (result["enrolled"], result["already_enrolled"], len(result["keys"])) == (2, 2, 4)


def test_refuses_what_cannot_hold_for_several(first, both):
    first.new_client("user1")
    for cause, options in [
        ("a second trust file for channel mychannel", ("--trust", first.trust)),
        ("a block of one channel", (*both, "--from-block", 3)),
        ("--prepare takes one --trust", (*both, "--prepare", first.dir / "request.json")),
        ("is for channel second, not mychannel", (*both, "--channel", "mychannel")),
    ]:
        code, message = refusal(first.record("revoke", "--key", "user1", *options))
        assert (code, cause in message) == (2, True), message
    (revoked,) = first.revoke("--key", "user1", *both)["channels"]
    assert revoked["channel"] == "mychannel"


def test_a_trust_file_that_hides_the_enrolment_leaves_its_channel_unreached(first, second, both):
    first.new_client("user1", *both)
    second.change_trust(registry="mistyped")
    assert unreached(first.record("revoke", "--key", "user1", *both)) == ["second"]
