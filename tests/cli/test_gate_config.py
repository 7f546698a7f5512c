"""The gate's configuration and its state folder: what they mean, and what is refused at a start."""

import pytest
import yaml

from support.gate_stage import GateStage


@pytest.fixture
def stage(serve, tmp_path):
    with GateStage(serve, tmp_path) as made:
        yield made


def check(selvage, stage, *options, **changes):
    config = stage.dir / "other.yaml"
    config.write_text(yaml.safe_dump(stage.gate.settings | changes))
    return selvage("gate", "--config", config, *options)


def test_check_says_what_the_defaults_are_and_touches_nothing(selvage, stage):
    result = check(selvage, stage, "--check", mode="Observe")
    assert result.stdout.splitlines() == [
        "mode       observe",
        f"listen     {stage.gate.address}, no TLS",
        f"orderer    {stage.orderer.address}, no TLS",
        f"channel    {stage.dir}/trust.yaml",
        "others     refuse",
        f"state      {stage.gate.state}",
        "ages       envelopes 900 s, view 10 s, unproven signatures 1800 s",
    ]
    assert (stage.orderer.seeks, stage.gate.state.exists()) == ([], False)


def test_names_what_is_wrong(selvage, stage):
    trust, mutual = stage.gate.settings["trust"], {"tls_client_cert": "c", "tls_client_key": "k"}
    old = stage.dir / "old.yaml"
    old.write_text(yaml.safe_dump(stage.trust | {"version": 1, "rules": None, "gates": None}))
    for changes, message in [
        ({"mode": None}, "'mode' is missing, and has no default"),
        ({"mode": "on"}, "mode is 'on', not enforce or observe"),
        ({"unknown_channels": "yes"}, "not pass or refuse"),
        ({"orderer": "orderer0:7050"}, "whoever reaches it there goes around the gate"),
        ({"orderer": stage.gate.address}, "the gate would call itself"),
        ({"orderer": {"address": "unix:s", "tls_ca": "a"} | mutual}, "ClientAuthRequired"),
        ({"max_view_age": "0s"}, "max_view_age must be from 1s to 30d"),
        ({"post_after": "31d"}, "post_after must be from 1s to 30d"),
        ({"state": None}, "state"),
        ({"state": trust}, "trust.yaml is not a folder"),
        ({"msp_dir": "absent"}, "absent"),
        ({"trust": [trust, trust]}, "two trust files are for channel mychannel"),
        ({"trust": str(old)}, "a gate needs version 2"),
    ]:
        result = check(selvage, stage, "--check", **changes)
        assert (result.returncode, message in result.stderr) == (3, True), result.stderr


def test_two_gates_do_not_share_a_state_but_a_running_ones_can_be_checked(selvage, stage):
    stage.start()
    result = check(selvage, stage, listen="127.0.0.1:0")
    assert (result.returncode, "another gate is using it" in result.stderr) == (3, True)
    assert check(selvage, stage, "--check").returncode == 0
    assert stage.send(stage.sealed()) == [200]


def test_lists_records_again_if_either_of_the_files_that_blocks_give_is_lost(stage):
    record = stage.revocation_of(stage.peers[0], 1000)
    stage.add(stage.posting(record).envelope)
    stage.start()
    for name in ("records.db", "orderer-keys.db"):
        stage.gate.service.stop()
        (stage.gate.state / name).unlink()
        assert stage.start().send(stage.posting(record)) == [(403, "old_record")]
        assert stage.send(stage.sealed()) == [(403, "revoked_key")]
