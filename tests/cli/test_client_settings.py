"""How `submit` and `query` find their peer and their user: profiles, variables, MSPs and TLS."""

import socket

import grpc
import pytest
from cryptography.hazmat.primitives.asymmetric import ed25519, rsa
from cryptography.hazmat.primitives.serialization import PrivateFormat

from support.msp import credential, write_msp, write_private
from support.ports import free_port
from support.scripted_peer import ScriptedPeer
from support.wire import field

USER = credential()
CA = credential("tls-ca")
SERVER = credential("peer0", issuer=CA, hosts=["127.0.0.1", "peer0.example.com"])


@pytest.fixture
def peer():
    with ScriptedPeer() as running:
        yield running


@pytest.fixture
def msp(tmp_path):
    return write_msp(tmp_path / "msp", USER)


def profile_text(address, extra=""):
    return f"peer: {address}\nchannel: mychannel\nmsp_id: Org1MSP\nmsp_dir: msp\n{extra}"


@pytest.fixture
def query(selvage, tmp_path, msp):
    def run(profile, *options):
        path = tmp_path / "user.yaml"
        path.write_bytes(profile.encode() if isinstance(profile, str) else profile)
        return selvage("query", "--profile", path, *options, "asset", "Read")

    return run


def assert_fails(result, code, *phrases):
    assert (result.returncode, result.stdout) == (code, ""), result.stderr
    for phrase in phrases:
        assert phrase in result.stderr


def assert_works(result):
    assert (result.returncode, result.stdout, result.stderr) == (0, "done", "")


class TestProfile:
    @pytest.mark.parametrize(
        "save",
        [
            str.encode,
            lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
            lambda text: text.encode("utf-16"),
            lambda text: (
                text.replace("msp_id", "MSP-ID").replace("peer: ", "peer: grpc://").encode()
            ),
        ],
        ids=["plain", "windows", "utf-16", "spelling"],
    )
    def test_reads_the_same_however_it_was_saved(self, query, peer, save):
        assert_works(query(save(profile_text(peer.address))))
        assert peer.proposal.channel == "mychannel"
        assert peer.proposal.creator == field(1, "Org1MSP") + field(2, USER.certificate_pem)

    def test_can_be_named_by_a_variable_and_use_the_home_folder(self, selvage, peer, msp, tmp_path):
        text = profile_text(peer.address).replace(": msp", ": ~/msp")
        path = write_private(tmp_path / "elsewhere/user.yaml", text.encode())
        env = {"SELVAGE_PROFILE": path, "HOME": tmp_path, "CORE_PEER_LOCALMSPID": "Ignored"}
        assert_works(selvage("query", "--channel", "other", "asset", "Read", env=env))
        assert peer.proposal.channel == "other"
        assert peer.proposal.creator.startswith(field(1, "Org1MSP"))

    @pytest.mark.parametrize(
        ("old", "new", "cause"),
        [
            ("msp_id", "mspid", "mspid"),
            ("msp_id: Org1MSP\n", "", "msp_id is not set"),
            (":7051", "", "peer: "),
            ("peer: ", "peer: grpcs://", "a grpcs:// peer needs tls_ca"),
            ("peer: ", "tls_ca: ca.pem\npeer: grpc://", "a grpc:// peer has no TLS"),
            ("msp\n", "msp\ntls_server_name: a\n", "tls_server_name needs tls_ca"),
            ("msp\n", "msp\ntls_ca: a\ntls_client_cert: b\n", "needs tls_client_key"),
            ("msp\n", "msp\ntimeout: 0s\n", "line 5: timeout: must be from 1ms to 24h"),
            ("mychannel", "[a, b]", "line 2"),
        ],
    )
    def test_mistakes_are_named_with_the_file(self, query, old, new, cause):
        result = query(profile_text("127.0.0.1:7051").replace(old, new))
        assert_fails(result, 3, "user.yaml: ", cause)

    def test_needs_a_channel_from_somewhere(self, query):
        result = query(profile_text("127.0.0.1:7051").replace("channel: mychannel\n", ""))
        assert_fails(result, 2, "no channel is named", "--channel")


class TestVariables:
    @pytest.fixture
    def env(self, peer, msp):
        return {
            "CORE_PEER_ADDRESS": peer.address,
            "CORE_PEER_LOCALMSPID": "Org2MSP",
            "CORE_PEER_MSPCONFIGPATH": msp,
            "CHANNEL_NAME": "trade",
        }

    def test_stand_in_for_a_profile_even_with_carriage_returns(self, selvage, peer, env):
        env = {name: f"{value}\r" for name, value in env.items()}
        assert_works(selvage("query", "asset", "Read", env=env))
        assert peer.proposal.channel == "trade"
        assert peer.proposal.creator.startswith(field(1, "Org2MSP"))

    def test_relative_paths_start_where_they_do_for_peer(self, selvage, env, msp):
        env |= {"CORE_PEER_MSPCONFIGPATH": "msp", "FABRIC_CFG_PATH": msp.parent}
        assert_works(selvage("query", "asset", "Read", env=env))

    def test_tls_that_is_switched_off_is_not_used(self, selvage, env):
        env |= {"CORE_PEER_TLS_ENABLED": "False", "CORE_PEER_TLS_ROOTCERT_FILE": "missing.pem"}
        assert_works(selvage("query", "asset", "Read", env=env))

    @pytest.mark.parametrize(
        ("change", "code", "cause"),
        [
            ({"CORE_PEER_ADDRESS": None}, 2, "--profile FILE, or set CORE_PEER_ADDRESS"),
            ({"CORE_PEER_LOCALMSPID": ""}, 3, "CORE_PEER_LOCALMSPID is not set"),
            ({"CHANNEL_NAME": None}, 2, "set CHANNEL_NAME"),
            ({"CORE_PEER_TLS_ENABLED": "true"}, 3, "CORE_PEER_TLS_ROOTCERT_FILE is not set"),
            ({"CORE_PEER_TLS_ENABLED": "ture"}, 3, "CORE_PEER_TLS_ENABLED is 'ture'"),
        ],
    )
    def test_mistakes_name_the_variable(self, selvage, env, change, code, cause):
        assert_fails(selvage("query", "asset", "Read", env=env | change), code, cause)


class TestMspFolder:
    def test_finds_the_key_among_those_of_earlier_enrolments(self, query, peer, msp):
        write_private(msp / "keystore/0a_sk", credential().key_pem())
        write_private(msp / "keystore/README", b"not a key")
        (msp / "keystore/old").mkdir()
        write_private(msp / "keystore/zz_sk", credential().key_pem())
        assert_works(query(profile_text(peer.address)))

    def test_passes_over_an_expired_certificate_for_its_renewal(self, query, peer, msp):
        expired = credential(key=USER.key, days=(-9, -1))
        write_private(msp / "signcerts/a-old.pem", expired.certificate_pem)
        assert_works(query(profile_text(peer.address)))
        assert peer.proposal.creator.endswith(USER.certificate_pem)

    def test_sends_only_the_certificate_of_a_file_that_holds_more(self, query, peer, msp):
        bundle = b"\xef\xbb\xbf" + USER.certificate_pem + USER.key_pem() + CA.certificate_pem
        write_private(msp / "signcerts/cert.pem", bundle.replace(b"\n", b"\r\n"))
        write_private(msp / "keystore/priv_sk", USER.key_pem(PrivateFormat.TraditionalOpenSSL))
        assert_works(query(profile_text(peer.address)))
        assert peer.proposal.creator == field(1, "Org1MSP") + field(2, USER.certificate_pem)

    def test_reads_pem_that_went_through_yaml_or_powershell(self, query, peer, msp):
        indented = b"  " + USER.certificate_pem.replace(b"\n", b"\n  ")
        write_private(msp / "signcerts/cert.pem", indented)
        write_private(msp / "keystore/priv_sk", USER.key_pem().decode().encode("utf-16"))
        assert_works(query(profile_text(peer.address)))
        assert peer.proposal.creator.endswith(USER.certificate_pem)

    def test_signs_with_ed25519(self, query, peer, msp):
        write_msp(msp, credential(key=ed25519.Ed25519PrivateKey.generate()))
        assert_works(query(profile_text(peer.address)))

    def test_warns_of_a_key_that_others_can_read(self, query, peer, msp):
        (msp / "keystore/priv_sk").chmod(0o644)
        result = query(profile_text(peer.address))
        assert result.returncode == 0
        assert "other users can read" in result.stderr

    @pytest.mark.parametrize(
        ("file", "content", "cause"),
        [
            ("keystore/priv_sk", None, "keystore is empty"),
            ("keystore/priv_sk", credential().key_pem(), "keystore belongs to a certificate in"),
            ("keystore/priv_sk", USER.certificate_pem, "priv_sk: not a PEM private key"),
            ("keystore/priv_sk", USER.key_pem()[:90], "priv_sk: "),
            ("keystore/priv_sk", USER.key_pem(passphrase=b"x"), "the private key is encrypted"),
            ("signcerts/cert.pem", b"", "not a PEM certificate"),
            ("signcerts/cert.pem", credential(key=USER.key, days=(-9, -1)), "expired at 20"),
            ("signcerts/cert.pem", credential(key=USER.key, days=(1, 9)), "not valid until 20"),
            ("signcerts/cert.pem", credential(key=rsa.generate_private_key(65537, 2048)), "is RSA"),
        ],
        ids=lambda value: value if isinstance(value, str) else "",
    )
    def test_mistakes_are_named_before_any_call(self, query, peer, msp, file, content, cause):
        (msp / file).unlink()
        if content is not None:
            write_private(msp / file, getattr(content, "certificate_pem", content))
        assert_fails(query(profile_text(peer.address)), 3, cause)
        assert peer.calls == []

    @pytest.mark.parametrize(
        ("folder", "cause"), [("nowhere", "cannot open the MSP folder"), (".", "no signcerts")]
    )
    def test_a_wrong_folder_is_told_from_the_right_one(self, query, folder, cause):
        result = query(profile_text("127.0.0.1:7051").replace(": msp", f": {folder}"))
        assert_fails(result, 3, cause, "holds signcerts/ and keystore/")


class TestReachingThePeer:
    @pytest.fixture(autouse=True)
    def tls_files(self, tmp_path):
        client = credential("client", issuer=CA)
        write_private(tmp_path / "ca.pem", CA.certificate_pem)
        write_private(tmp_path / "other-ca.pem", credential("other").certificate_pem)
        write_private(tmp_path / "client.pem", client.certificate_pem)
        write_private(tmp_path / "client.key", client.key_pem())

    @staticmethod
    def tls_peer(mutual=False):
        pair = (SERVER.key_pem(), SERVER.certificate_pem)
        return ScriptedPeer(grpc.ssl_server_credentials([pair], CA.certificate_pem, mutual))

    @pytest.mark.parametrize("name", ["", "tls_server_name: peer0.example.com\n"])
    def test_over_tls(self, query, name):
        with self.tls_peer() as peer:
            assert_works(query(profile_text(peer.address, f"tls_ca: ca.pem\n{name}")))

    def test_over_mutual_tls(self, query):
        ours = "tls_client_cert: client.pem\ntls_client_key: client.key\n"
        with self.tls_peer(mutual=True) as peer:
            assert_fails(query(profile_text(peer.address, "tls_ca: ca.pem\n")), 3, peer.address)
            assert peer.calls == []
            assert_works(query(profile_text(peer.address, f"tls_ca: ca.pem\n{ours}")))

    @pytest.mark.parametrize("lead", [b"", b"\xef\xbb\xbf"])
    def test_one_file_may_hold_the_key_and_then_its_certificate(self, query, tmp_path, lead):
        client = credential("client", issuer=CA)
        write_private(tmp_path / "both.pem", lead + client.key_pem() + client.certificate_pem)
        ours = "tls_client_cert: both.pem\ntls_client_key: both.pem\n"
        with self.tls_peer(mutual=True) as peer:
            assert_works(query(profile_text(peer.address, f"tls_ca: ca.pem\n{ours}")))

    @pytest.mark.parametrize(
        ("settings", "cause"),
        [
            ("tls_ca: other-ca.pem\n", "certificate"),
            ("tls_ca: ca.pem\ntls_server_name: peer1.example.com\n", "peer1.example.com"),
            ("tls_ca: missing.pem\n", "missing.pem"),
            ("", "TLS"),
        ],
    )
    def test_tls_mistakes_send_nothing(self, query, settings, cause):
        with self.tls_peer() as peer:
            assert_fails(query(profile_text(peer.address, settings)), 3, cause, "hint: ")
            assert peer.calls == []

    def test_a_peer_that_is_down(self, query):
        address = f"127.0.0.1:{free_port()}"
        result = query(profile_text(address), "--json")
        error = result.json()["error"]
        assert (result.returncode, error["code"]) == (3, "unavailable")
        assert address in error["message"]
        assert error["hint"]

    def test_a_peer_that_accepts_and_stays_silent(self, query):
        with socket.create_server(("127.0.0.1", 0)) as silent:
            address = f"127.0.0.1:{silent.getsockname()[1]}"
            result = query(profile_text(address, "timeout: 300ms\n"), "--json")
        error = result.json()["error"]
        assert (result.returncode, error["code"]) == (3, "timeout")
        assert address in error["message"]
