"""What the launcher refuses before it starts anything. None of this needs Fabric."""

import socket

import pytest

BARE = ("--leveldb", "--chaincodes", "none")


def assert_refused(result, code, *texts):
    assert result.returncode == code, result.stderr
    assert result.stdout == ""
    for text in texts:
        assert text in result.stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "a command is missing"),
        ("restart", "unknown command 'restart'"),
        ("up now", "unexpected argument 'now'"),
        ("up --fast", "net up has no option '--fast'"),
        ("down --leveldb", "net down has no option '--leveldb'"),
        ("up --dir", "--dir needs a value"),
        ("up --port-base", "--port-base must be a number"),
        ("up --leveldb=no", "--leveldb takes no value"),
        ("up --dir a;b", "holds a $, a ; or a control character"),
        ("up --dir a$HOME", "holds a $, a ; or a control character"),
        ("up --port-base 80", "from 1024 to 65507, not '80'"),
        ("up --orgs 4", "from 2 to 3, not '4'"),
        ("up --port-base 65504 --orgs 3", "from 1024 to 65503, not '65504'"),
        ("up --port-base=65508", "from 1024 to 65507, not '65508'"),
        ("up --batch-size 1e3", "--batch-size must be a number"),
        ("up --batch-timeout 2", "--batch-timeout must be"),
        ("up --chaincodes marbles", "net deploy NAME ADDRESS"),
        ("deploy cars", "takes a NAME and an ADDRESS"),
        ("guard enforce", "net guard takes a MODE and a TRUST file"),
        ("guard off trust.yaml", "the mode must be observe or enforce, not 'off'"),
        ("guard observe absent.yaml", "cannot read the file 'absent.yaml'"),
        ("deploy ../cars 127.0.0.1:1", "'../cars' is not a chaincode name"),
        ('deploy cars a":1', "is not an address"),
        ("deploy cars 127.0.0.1:65536", "the port must be a number from 1 to 65535"),
        ("deploy cars 127.0.0.1:1 --tls-ca absent.pem", "cannot read the file 'absent.pem'"),
        ("deploy cars 127.0.0.1:1 --collections absent.json", "cannot read the file 'absent.json'"),
        ("deploy cars 127.0.0.1:1 --org2-address 9999", "'9999' is not an address"),
        ("deploy cars 127.0.0.1:1 --init-required=no", "--init-required takes no value"),
        ("stop", "needs a node"),
        ("up --bft --port-base 65501", "from 1024 to 65500, not '65501'"),
        ("gate enforce", "net gate takes a MODE and a TRUST file"),
        ("gate off trust.yaml", "net ungate removes the gate"),
        ("ungate --seal=no", "--seal takes no value"),
        ("proxy", "net proxy takes a TRUST file"),
        ("endorsers absent.yaml", "cannot read the file 'absent.yaml'"),
    ],
)
def test_bad_usage_is_named(network, toolbox, words, message):
    assert_refused(network.net(*words.split(), env=toolbox.env), 2, message)


def test_help_ends_with_an_example(network):
    assert network.net.ok("up", "--help").stdout.endswith("network/net down\n")


def test_says_where_to_get_fabric(network, toolbox):
    toolbox.script("peer", "exit 0")
    result = network.net("up", env=toolbox.env)
    assert_refused(result, 3, "missing: orderer configtxgen", "hyperledger/fabric/releases")
    assert not network.dir.exists()


def test_refuses_an_old_fabric(network, toolbox):
    toolbox.mock_fabric(version="2.2.15")
    assert_refused(network.net("up", env=toolbox.env), 3, "version '2.2.15'", "2.5 or 3.x")


@pytest.mark.parametrize(
    ("options", "texts"),
    [
        ("", ["couchdb is not on PATH", "conda-forge", "--leveldb"]),
        ("--leveldb", ["selvage-asset-chaincode is not on PATH, nor is go", "go.dev"]),
        ("--leveldb --chaincodes selvage-registry", ["SELVAGE_BIN is 'absent'"]),
    ],
)
def test_names_another_missing_program(network, toolbox, options, texts):
    toolbox.mock_fabric()
    result = network.net("up", *options.split(), env=toolbox.env | {"SELVAGE_BIN": "absent"})
    assert_refused(result, 3, *texts)
    assert not network.dir.exists()


def test_names_a_taken_port(network, toolbox):
    toolbox.mock_fabric()
    port = network.port_base + 26
    with socket.create_server(("127.0.0.1", port)):
        result = network.net("up", *BARE, "--port-base", network.port_base, env=toolbox.env)
    assert_refused(result, 3, f"port {port}, for orderer2:admin, is taken", "--port-base")
    assert toolbox.started() == []
    assert not network.dir.exists()


def test_leaves_a_folder_of_other_files_alone(network, toolbox):
    toolbox.mock_fabric()
    (network.dir / "logs").mkdir(parents=True)
    assert_refused(network.net("up", *BARE, env=toolbox.env), 3, "is not an empty folder")
    assert "no network in" in network.net.ok("down").stderr
    assert (network.dir / "logs").is_dir()


@pytest.mark.parametrize(
    ("words", "code"), [("status", 1), ("stop peer0.org1", 3), ("deploy cars 127.0.0.1:1", 3)]
)
def test_says_when_there_is_no_network(network, words, code):
    assert_refused(network.net(*words.split()), code, "no network in", "net up")
