"""What `selvage config sign --show` says of an update."""

import hashlib

import pytest
from cryptography.hazmat.primitives import hashes

from support.made_up_update import element, group, signed_by, update_file
from support.msp import credential
from support.wire import field, one

CA, OTHER_CA = credential("ca"), credential("other ca")


def told(user):
    subject = user.certificate.subject.rfc4514_string()
    return f'"{subject}" with SHA-256 {user.certificate.fingerprint(hashes.SHA256()).hex()}'


def msp(name, *roots):
    return field(2, field(1, name) + b"".join(field(2, it.certificate_pem) for it in roots))


def organisation(name):
    return group(values={"MSP": element(msp(name, CA))})


def raft(*ports, state=b""):
    consenters = b"".join(field(1, field(1, "orderer") + field(2, port)) for port in ports)
    return field(1, "etcdraft") + field(2, consenters) + state


def signature_policy(needed, *msp_ids):
    rules = b"".join(field(2, field(1, index)) for index in range(len(msp_ids)))
    admins = b"".join(field(3, field(2, field(1, name) + field(2, 1))) for name in msp_ids)
    return field(1, 1) + field(2, field(2, field(2, field(1, needed) + rules)) + admins)


@pytest.fixture
def show(selvage, tmp_path):
    def run(read_set, write_set, current=None, *options):
        (tmp_path / "update").write_bytes(update_file(read_set, write_set))
        if current:
            (tmp_path / "current").write_bytes(field(1, 3) + field(2, current))
            options += ("--current", tmp_path / "current")
        return selvage("config", "sign", tmp_path / "update", "--show", *options)

    return run


@pytest.fixture
def change(show):
    """The lines that go and come when one value or policy of /Channel/Orderer is replaced."""

    def run(key, old, new, kind="values"):
        def tree(content, version):
            return group(groups={"Orderer": group(**{kind: {key: element(content, version)}})})

        read_set = group(groups={"Orderer": group()})
        (only,) = show(read_set, tree(new, 1), tree(old, 0), "--json").json()["changes"]
        assert (only["action"], only["path"]) == ("changes", f"/Channel/Orderer/{key}")
        return only["was"], only["now"]

    return run


def test_shows_the_organisations_that_come_and_go(show):
    def application(version, **organisations):
        return group(groups={"Application": group(version, organisations)})

    current = application(1, Org1=organisation("Org1MSP"), Org2=organisation("Org2MSP"))
    sets = application(1, Org1=group()), application(2, Org1=group(), Org3=organisation("Org3MSP"))
    compared = show(*sets, current).stdout
    assert "It removes the organisation Org2, at /Channel/Application/Org2\n" in compared
    assert "It adds the organisation Org3, at /Channel/Application/Org3\n" in compared
    assert f"  + MSP id Org3MSP\n  + root CA {told(CA)}\n" in compared
    assert ("Org1" in compared, "cannot show" in compared) == (False, False)

    blind = show(*sets).stdout
    assert "  + has the group Org1\n  + has the group Org3\n" in blind
    assert "It adds the organisation Org3" in blind
    assert "cannot show what the update replaces or REMOVES" in blind


@pytest.mark.parametrize(
    ("key", "old", "new", "was", "now"),
    [
        ("MSP", msp("A", CA), msp("A", CA, OTHER_CA), [], [f"root CA {told(OTHER_CA)}"]),
        ("ConsensusType", raft(1, 2), raft(1), ["consenter orderer port 2"], []),
        (
            "ConsensusType",
            raft(1),
            raft(1, state=field(3, 1)),
            ["maintenance mode is off"],
            ["maintenance mode is on"],
        ),
        ("Endpoints", field(1, "a:1"), field(1, "b:2"), ["endpoint a:1"], ["endpoint b:2"]),
        ("Capabilities", b"", field(1, field(1, "V3_0") + field(2, b"")), [], ["capability V3_0"]),
        ("BatchSize", field(1, 9), field(1, 5), ["most transactions 9"], ["most transactions 5"]),
        ("BatchTimeout", field(1, "2s"), field(1, "1s"), ["timeout 2s"], ["timeout 1s"]),
        ("AnchorPeers", b"", field(1, field(1, "p") + field(2, 7)), [], ["anchor peer p port 7"]),
        (
            "ACLs",
            b"",
            field(1, field(1, "peer/Propose") + field(2, field(1, "/Channel/Writers"))),
            [],
            ["resource peer/Propose needs the policy /Channel/Writers"],
        ),
        (
            "Endpoints",
            b"",
            field(1, 'a"\n  + \x1b[2J'),
            [],
            [r'endpoint "a\x22\x0a  + \x1b[2J"'],
        ),
    ],
)
def test_shows_what_changes_in_a_value(change, key, old, new, was, now):
    assert change(key, old, new) == (was, now)


def test_shows_a_policy(change):
    majority = field(1, 3) + field(2, field(1, "Admins") + field(2, 2))
    assert change("Admins", majority, signature_policy(1, "A", "B"), "policies") == (
        ["rule MAJORITY Admins"],
        ["signed by 1 of (A.admin, B.admin)"],
    )
    assert "NOBODY" in change("Admins", majority, signature_policy(0, "A"), "policies")[1][0]
    wrapped = signature_policy(2**32, "A")  # Fabric reads that as 0
    assert "UNREADABLE" in change("Admins", majority, wrapped, "policies")[1][0]


@pytest.mark.parametrize(
    ("key", "old", "new", "words"),
    [
        (
            "Novelty",
            b"a",
            b"b",
            "content of 1 byte with SHA-256 " + hashlib.sha256(b"b").hexdigest(),
        ),
        ("BatchSize", field(1, 9), field(1, 9) + field(9, "x"), "other field 9"),
        ("BatchSize", field(1, 9), field(1, 9) + field(1, 1), "UNREADABLE"),
        ("ConsensusType", raft(1, 2), raft(2, 1), "in another order or form"),
        (
            "MSP",
            msp("A", CA),
            field(2, field(1, "A") + field(2, CA.certificate_pem + OTHER_CA.certificate_pem)),
            "and more",
        ),
    ],
)
def test_no_change_hides(change, key, old, new, words):
    (line,) = change(key, old, new)[1]
    assert words in line


def test_a_value_with_the_version_of_the_read_set_is_no_change(show):
    tree = group(values={"BatchTimeout": element(field(1, "9s"))})
    assert "It changes nothing." in show(tree, tree).stdout


def test_refuses_a_configuration_that_the_update_was_not_made_from(show):
    result = show(group(1), group(2), group(2))
    assert result.returncode == 1
    assert "not made from this configuration, where /Channel has version 2" in result.stderr


@pytest.mark.parametrize(
    ("write_set", "cause"),
    [
        (group(values=[("MSP", element()), ("MSP", element())]), "'MSP' is defined twice"),
        (group(groups={"a/b": group()}), "which Fabric takes for no name"),
    ],
    ids=range(2),
)
def test_refuses_what_it_cannot_show_faithfully(show, write_set, cause):
    result = show(group(), write_set)
    assert (result.returncode, result.stdout) == (3, "")
    assert cause in result.stderr


def test_says_who_has_signed_and_whether_that_is_good(selvage, tmp_path):
    file = signed_by(CA, update_file(group(), group(1)))
    good = one(file, 1, 2, 2, 2)
    path = tmp_path / "update"
    path.write_bytes(signed_by(OTHER_CA, file.replace(good, good[:-4] + bytes(4)), "Org2MSP"))
    before = path.read_bytes()
    assert selvage.ok("config", "sign", path, "--show").stdout.endswith(
        "signed by    CN=ca of Org1MSP\n"
        "               Fabric's signature is NOT GOOD\n"
        "               NOT SEALED\n"
        "signed by    CN=other ca of Org2MSP\n"
        "               NOT SEALED\n"
    )
    assert path.read_bytes() == before
