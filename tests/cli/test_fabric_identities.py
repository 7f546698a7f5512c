"""Identities that Fabric accepts and OpenSSL would not, and the other way round."""

from dataclasses import replace
from ipaddress import ip_address, ip_network

import pytest
from cryptography import x509
from cryptography.x509 import DirectoryName, DNSName, IPAddress, RFC822Name
from cryptography.x509 import UniformResourceIdentifier as URI

from support.classical import PARTS, Lab, Party, audit, msp
from support.made_up_ledger import MadeUpLedger, Member
from support.pem_styles import STYLES
from support.wire import field, one


@pytest.fixture
def lab(selvage, tmp_path):
    return Lab(selvage, tmp_path)


@pytest.mark.parametrize("style", STYLES.values(), ids=STYLES)
def test_reads_every_certificate_in_any_pem_that_fabric_reads(lab, style):
    lab.members = {part: replace(lab.members[part], retype=style) for part in PARTS}
    lab.configure(**{part: msp(replace(lab.cas[part], retype=style)) for part in PARTS})
    lab.commit()
    report = lab.audit()
    assert (report["exit"], report["found"]) == (0, [])


@pytest.mark.parametrize("style", STYLES.values(), ids=STYLES)
def test_such_a_creator_can_seal(selvage, tmp_path, style):
    ledger, member = MadeUpLedger(tmp_path), Member()
    member.creator = field(1, "Org1MSP") + field(2, style(one(member.creator, 2)))
    ledger.add(member.call(key=ledger.enrol(member)[0]))
    assert selvage.ok("audit", "--json", *ledger.save()).json()["transactions"]["verified"] == 1


def test_the_shared_case(selvage, outside_data):
    report = audit(selvage, outside_data("cases/unlabelled-pem") / "ledger")
    assert (report["exit"], report["signatures"]["orderers"]) == (0, 1)


HOST, DOMAIN, MAIL = "user.elsewhere.org", DNSName("example.com"), RFC822Name("a@example.com")
UNIT = DirectoryName(x509.Name.from_rfc4514_string("O=Loom"))
NETWORK = IPAddress(ip_network("10.0.0.0/8"))
# The user's common name and alternative names, what its CA permits and excludes, and the answer.
CONSTRAINED = {
    "only an email": (HOST, [MAIL], [DOMAIN], [], True),
    "a host and no alternative name": ("user.example.com", [], [DOMAIN], [], False),
    "a word and no alternative name": ("user", [], [DOMAIN], [], False),
    "no host and no alternative name": ("User1@elsewhere.org", [], [DOMAIN], [], True),
    "a permitted host": (HOST, [DNSName("a.EXAMPLE.com")], [DOMAIN], [], True),
    "another host": (HOST, [DNSName("badexample.com")], [DOMAIN], [], False),
    "a dot permits only below": (HOST, [DOMAIN], [DNSName(".example.com")], [], False),
    "an excluded host": (HOST, [DNSName("a.example.com")], [], [DOMAIN], False),
    "a wildcard": (HOST, [DNSName("*.example.com")], [], [DNSName("a.example.com")], False),
    "mail below a domain": (
        *(HOST, [RFC822Name("a@x.example.com")]),
        *([RFC822Name("example.com")], [], True),
    ),
    "mail below an excluded domain": (
        *(HOST, [RFC822Name("a@x.example.com")]),
        *([], [RFC822Name("example.com")], False),
    ),
    "that mailbox": (HOST, [MAIL], [MAIL], [], True),
    "another mailbox": (HOST, [RFC822Name("b@example.com")], [MAIL], [], False),
    "a URI below": (HOST, [URI("https://u@x.example.com:1/")], [URI("example.com")], [], True),
    "another URI": (HOST, [URI("https://a.org/example.com")], [URI("example.com")], [], False),
    "a URI without a host": (HOST, [URI("urn:a:b")], [DOMAIN], [], False),
    "a permitted address": (HOST, [IPAddress(ip_address("10.1.2.3"))], [NETWORK], [], True),
    "another address": (HOST, [IPAddress(ip_address("11.1.2.3"))], [NETWORK], [], False),
    "a directory name is ignored": (HOST, [MAIL], [UNIT], [], True),
}


def constrained(name, alternatives, permitted, excluded, *, critical=False):
    """A root with those constraints, an intermediate CA below it, and a user below that."""
    constraints = x509.NameConstraints(permitted or None, excluded or None)
    root = Party.root("CreatorMSP", "the root", extensions=[(constraints, critical)])
    ca = root.issue("the intermediate", ca=True)
    names = [(x509.SubjectAlternativeName(alternatives), False)] if alternatives else []
    return root, ca, ca.issue(name, extensions=names)


def is_accepted(lab, root, ca, user):
    lab.configure(creator=msp(root, intermediates=[ca]))
    lab.commit(creator=user)
    report = lab.audit()
    assert all("name constraints" in found["message"] for found in report["findings"])
    return report["exit"] == 0


@pytest.mark.parametrize("case", CONSTRAINED.values(), ids=CONSTRAINED)
def test_applies_name_constraints_as_fabric_does(lab, case):
    *made, accepted = case
    assert is_accepted(lab, *constrained(*made)) is accepted


@pytest.mark.parametrize(("permitted", "accepted"), [(DOMAIN, True), (UNIT, False)])
def test_critical_name_constraints_must_be_of_a_kind_that_fabric_knows(lab, permitted, accepted):
    assert is_accepted(lab, *constrained(HOST, [MAIL], [permitted], [], critical=True)) is accepted
