"""The proxy's file and command line: what they mean, and the mistakes that they name."""

import shutil

import pytest
import yaml

from support.msp import credential, write_msp, write_private
from support.paths import RECORDED
from support.tls_relay import issue_tls

CHANNELS = [{"trust": "trust.yaml", "profile": "profile.yaml"}]
LOCAL = {"listen": "127.0.0.1:7061"}
TLS = {"tls_cert": "tls/tls.crt", "tls_key": "tls/tls.key"}
SHORT = ("--profile", "profile.yaml", "--trust", "trust.yaml")


@pytest.fixture
def run(selvage, tmp_path):
    shutil.copy(RECORDED / "trust.yaml", tmp_path)
    write_msp(tmp_path / "msp", credential())
    issue_tls(tmp_path / "tls", credential("tlsca"))
    write_private(tmp_path / "token", b"0123456789abcdef\n")
    write_private(tmp_path / "short", b"secret\n")
    (tmp_path / "profile.yaml").write_text("{peer: 'localhost:7051', msp_id: A, msp_dir: msp}")

    def check(*options, **settings):
        file = {"listeners": [LOCAL], "channels": CHANNELS} | settings
        (tmp_path / "proxy.yaml").write_text(yaml.safe_dump(file))
        words = options or ("--config", "proxy.yaml")
        return selvage("proxy", "--check", *words, cwd=tmp_path, env={"SELVAGE_TOKEN": "a"})

    return check


def test_says_what_a_file_means(run, tmp_path):
    orderer = {"address": ["a:1", "b:2"], "tls_ca": "tls/ca.crt"}
    public = {"listen": ":7062", "token_file": "token", "peer": "p:3", "orderer": orderer} | TLS
    signers = [{"url": url, "token_file": "token"} for url in ("unix:s", "https://signer")]
    result = run(listeners=[LOCAL, public], signers=signers, mode="RollUp", state="keys.db")
    assert result.stdout.splitlines() == [
        "listen     127.0.0.1:7061, no TLS, no token",
        "  peer     as in each channel's profile",
        "  orderer  as in each channel's configuration",
        "listen     0.0.0.0:7062, TLS, with a token",
        "  peer     p:3, no TLS",
        "  orderer  a:1, TLS",
        "  orderer  b:2, TLS",
        "channel    trust.yaml, through profile.yaml",
        "signer     unix:s",
        "signer     https://signer",
        "mode       rollup",
    ]
    assert not (tmp_path / "keys.db").exists()


def listener(**changes):
    return {"listeners": [LOCAL | changes]}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (listener(listen=":7061"), "seals for whoever reaches it"),
        (listener(listen=":7061", token_file="token"), "seals for whoever reaches it"),
        (listener(listen=":7061", tls_client_ca="tls/ca.crt", **TLS), "seals for whoever"),
        (listener(token_file="short"), "fewer than 16 characters"),
        (listener(tls_cert="tls/tls.crt"), "'tls_cert' and 'tls_key'"),
        (listener(listen="localhost:7051"), "profile.yaml: the proxy listens on localhost:7051"),
        (listener(orderer="localhost:7061"), "so it would call itself"),
        (listener(peer="localhost:0"), "has port 0"),
        (listener(peer={"address": "a:1", "tls_server_name": "b"}), "but no 'tls_ca'"),
        (listener(peer={"address": "a:1", "tls_ca": "absent"}), "absent"),
        (listener(peers="a:1"), "unknown key 'peers'"),
        ({"listeners": [LOCAL, LOCAL]}, "127.0.0.1:7061 is named twice"),
        ({"operations": "localhost:7061"}, "is named twice"),
        ({"listeners": []}, "'listeners' must list 1 to 64"),
        ({"channels": CHANNELS * 2}, "two trust files are for channel"),
        ({"signers": [{"url": "localhost:1"}]}, "'token_file'"),
        ({"mode": "both"}, "unknown mode 'both'"),
        ({"signer_timeout": "0s"}, "must be from 1ms to 24h"),
        ({"version": 2, "novelty": 1}, "this Selvage reads up to version 1"),
    ],
)
def test_names_a_mistake_in_the_file(run, settings, cause):
    result = run(**settings)
    assert (result.returncode, cause in result.stderr) == (3, True), result.stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("--listen", "0.0.0.0:7061", *SHORT), "seals for whoever reaches it"),
        (SHORT, "--listen is missing"),
        (("--config", "proxy.yaml", "--trust", "trust.yaml"), "--trust does not go with --config"),
        (("--config", "proxy.yaml", "--signer", "localhost:1"), "--signer does not go with"),
    ],
)
def test_names_bad_usage(run, words, cause):
    result = run(*words, signers=[{"url": "localhost:1", "token_file": "token"}])
    assert (result.returncode, cause in result.stderr) == (2, True), result.stderr
