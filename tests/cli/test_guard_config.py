"""`selvage guard --check`, on configurations as people write them."""

import sqlite3

import pytest
import yaml

from support.msp import credential, write_msp
from support.paths import ROOT

CHANNEL = {"trust": str(ROOT / "tests/recorded/trust.yaml"), "profile": "reader.yaml"}
GOOD = {
    "chaincode": "asset",
    "listen": "127.0.0.1:9999",
    "package_id": "asset_1.0:9c1b",
    "upstream": "127.0.0.1:9998",
    "state": "guard.db",
    "channels": [CHANNEL],
}


@pytest.fixture
def check(selvage, tmp_path):
    write_msp(tmp_path / "msp", credential())
    (tmp_path / "reader.yaml").write_text("peer: 127.0.0.1:7051\nmsp_id: Org1MSP\nmsp_dir: msp\n")

    def run(*options, respell=str.encode, **changes):
        settings = {key: value for key, value in (GOOD | changes).items() if value is not None}
        (tmp_path / "guard.yaml").write_bytes(respell(yaml.safe_dump(settings)))
        return selvage("guard", "--config", tmp_path / "guard.yaml", "--check", *options)

    return run


def test_says_what_a_file_means_and_creates_nothing(check, tmp_path):
    result = check()
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.splitlines()[:3] == [
        "chaincode  asset, in observe mode",
        "listen     127.0.0.1:9999, no TLS, as asset_1.0:9c1b",
        "upstream   127.0.0.1:9998, no TLS, as asset_1.0:9c1b",
    ]
    assert not (tmp_path / "guard.db").exists()
    assert "in enforce mode" in check("--mode", "enforce", mode="observe").stdout


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_reads_a_file_that_windows_saved(check, encoding):
    saved = check(respell=lambda text: text.replace("\n", " \r\n").encode(encoding), mode="Observe")
    assert (saved.returncode, saved.stdout) == (0, check().stdout)


def test_warns_when_no_rule_names_the_chaincode(check):
    assert "no rule names the chaincode 'assets'" in check(chaincode="assets").stderr


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        *(({key: None}, key) for key in GOOD),
        ({"mode": "enforcing"}, "unknown mode 'enforcing'"),
        ({"mode": "enforce", "chaincode": "Asset"}, "no rule to enforce for the chaincode 'Asset'"),
        ({"mdoe": "enforce"}, "mdoe"),
        ({"package_id": ""}, "package_id"),
        ({"listen": "9999"}, "9999"),
        ({"upstream": "127.0.0.1:9999"}, "would call itself"),
        ({"upstream": "localhost:9999"}, "would call itself"),
        ({"listen": ":9998"}, "would call itself"),
        ({"listen": "unix:cc", "upstream": "unix:cc"}, "would call itself"),
        ({"upstream": "127.0.0.1:0"}, "port 0"),
        ({"operations": "localhost:9998"}, "a port of its own"),
        ({"upstream": {"address": "127.0.0.1:9998", "tls_server_name": "cc"}}, "no 'tls_ca'"),
        ({"upstream": {"address": "127.0.0.1:9998", "tls_ca": "absent.pem"}}, "absent.pem"),
        ({"tls_client_ca": "msp/signcerts/cert.pem"}, "certificate"),
        ({"max_seal_age": 300}, "unit"),
        ({"poll_interval": "6s"}, "twice poll_interval"),
        ({"channels": [CHANNEL, dict(CHANNEL)]}, "two trust files are for channel mychannel"),
        ({"channels": [dict(CHANNEL) for _ in range(257)]}, "1 to 256"),
        ({"channels": [CHANNEL | {"profile": "absent.yaml"}]}, "absent.yaml"),
        ({"state": "absent/guard.db"}, "cannot write in the folder"),
        ({"state": "reader.yaml"}, "not a database"),
    ],
)
def test_refuses_a_file_that_cannot_work(check, changes, cause):
    result = check(**changes)
    assert (result.returncode in (2, 3), result.stdout) == (True, "")
    assert cause in result.stderr


def test_the_same_port_on_another_host_is_no_loop(check):
    assert check(listen="127.0.0.1:9999", upstream="127.0.0.2:9999").returncode == 0


@pytest.mark.parametrize(
    ("application", "cause"), [(0, "not a store of key records"), (0x534C5647, "of version 3")]
)
def test_leaves_a_database_that_it_cannot_read_alone(check, tmp_path, application, cause):
    database = sqlite3.connect(file := tmp_path / "guard.db")
    database.executescript(f"PRAGMA application_id = {application}; PRAGMA user_version = 3")
    database.close()
    before = file.read_bytes()
    assert cause in check().stderr
    assert file.read_bytes() == before
