"""selvage audit --classical, on ledgers that Fabric wrote and on channels made to order."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

from support.block_files import read_blocks, write_mended
from support.classical import (
    BAD_CREATOR_SIGNATURE,
    PARTS,
    VALID,
    Lab,
    Party,
    audit,
    configuration,
    damaged,
    idemix_msp,
    msp,
    transaction,
)
from support.paths import RECORDED
from support.wire import every, field, one


def counts(creators, endorsers, orderers):
    return {"creators": creators, "endorsers": endorsers, "orderers": orderers}


@pytest.fixture
def lab(selvage, tmp_path):
    return Lab(selvage, tmp_path)


@pytest.mark.parametrize(
    "name", ["ledger", "rollups/ledger", "trade/peer", "sealed", "upstream-good"]
)
def test_counts_every_signature_that_fabric_wrote(selvage, outside_data, name):
    ledger = RECORDED / name if name.endswith("ledger") else outside_data(f"ledgers/{name}")
    _genesis, *blocks = read_blocks(ledger)
    valid = [
        envelope
        for block in blocks
        for envelope, code in zip(block.envelopes, block.codes, strict=True)
        if code == VALID
    ]
    calls = [envelope for envelope in valid if one(envelope, 1, 1, 1, 1) == 3]
    endorsements = sum(len(every(one(call, 1, 2, 1, 2, 2), 2)) for call in calls)
    report = audit(selvage, ledger)
    assert (report["exit"], report["found"], report["noted"]) == (0, [], [])
    assert report["signatures"] == counts(len(valid), endorsements, len(blocks))


@pytest.mark.parametrize(
    ("name", "notice"),
    [("trade/orderer", "unvalidated_signatures"), ("upstream-snapshot", "unknown_configuration")],
)
def test_fabrics_partial_copies_are_not_tampering(selvage, outside_data, name, notice):
    report = audit(selvage, outside_data(f"ledgers/{name}"))
    assert (report["exit"], report["found"], report["noted"][-1]) == (3, [], notice)
    assert report["signatures"]["orderers"] > 0


def test_passes_the_sandboxs_ledger(selvage, tmp_path):
    selvage.ok("demo", "--dir", tmp_path, "--transactions", 2)
    report = audit(selvage, "--trust", tmp_path / "trust.yaml", tmp_path / "ledger")
    assert (report["exit"], report["found"]) == (0, [])
    assert report["signatures"] == counts(*[report["height"] - 1] * 3)


def test_finds_a_rewritten_result_under_a_mended_hash_chain(selvage, tmp_path):
    *earlier, last = read_blocks(RECORDED / "ledger")
    results = one(last.envelopes[0], 1, 2, 1, 2, 2, 1, 2, 1)  # they end in a written value
    last.envelopes[0] = last.envelopes[0].replace(results, results[:-1] + b"!")
    forged = write_mended([*earlier, last], tmp_path / "blockfile_000000")
    assert audit(selvage, forged)["found"] == [
        (f"bad_{part}_signature", last.number)
        for part in ("orderer", "creator", "endorser", "endorser")
    ]


FORGERIES = {
    "changed": (lambda _ca, member: damaged(member), "bad_{}_signature", "does not match"),
    "junk": (
        lambda _ca, member: replace(member, spoil=lambda _: b"\0"),
        "bad_{}_signature",
        "does not match",
    ),
    "high S": (lambda _ca, member: replace(member, high_s=True), "bad_{}_signature", "high S"),
    "foreign CA": (
        lambda ca, _member: Party.root(ca.msp_id).issue("mallory"),
        "untrusted_{}",
        "no CA of the MSP vouches",
    ),
    "foreign MSP": (
        lambda _ca, member: replace(member, msp_id="OtherMSP"),
        "untrusted_{}",
        "of OtherMSP: the channel has no such MSP",
    ),
    "the CA itself": (lambda ca, _member: ca, "untrusted_{}", "is not an identity"),
    "issued by a member": (
        lambda _ca, member: member.issue("mallory"),
        "untrusted_{}",
        "no CA of the MSP vouches",
    ),
    "issued after the CA expired": (
        lambda ca, _member: ca.issue("late", days=(31, 60)),
        "untrusted_{}",
        "expired",
    ),
}


@pytest.mark.parametrize("part", PARTS)
@pytest.mark.parametrize("forgery", FORGERIES)
def test_names_each_forgery(lab, part, forgery):
    forge, kind, words = FORGERIES[forgery]
    lab.configure()
    lab.commit()
    tx_id = lab.commit(**{part: forge(lab.cas[part], lab.members[part])})
    lab.commit()
    report = lab.audit()
    assert (report["exit"], report["found"]) == (1, [(kind.format(part), 2)])
    assert report["findings"][0]["tx_id"] == (None if part == "orderer" else tx_id)
    assert words in report["findings"][0]["message"]
    assert report["signatures"] == counts(3, 3, 3) | {f"{part}s": 2}


@pytest.mark.parametrize("part", PARTS)
def test_a_revocation_holds_from_the_block_after_its_configuration(lab, part):
    ca = lab.cas[part]
    lab.configure()
    lab.commit()
    lab.configure(**{part: msp(ca, crls=[ca.revoke(ca.issue("other"), lab.members[part])])})
    lab.commit()
    lab.commit(**{part: ca.issue(part)})
    report = lab.audit()
    assert report["found"] == [(f"revoked_{part}", 3)]
    assert report["findings"][0]["message"].startswith(f"{part} CN={part} of {ca.msp_id}: ")


def test_a_revocation_counts_only_from_the_certificates_own_ca(lab):
    ca, other = lab.cas["creator"], Party.root("CreatorMSP", "other")
    alice, bob, carol = (ca.issue(name) for name in ("alice", "bob", "carol"))
    in_der = ca.revoke(carol, encoding=serialization.Encoding.DER)
    crls = [other.revoke(alice), other.revoke(alice, signer=ca), ca.revoke(bob, signer=other)]
    lab.configure(creator=msp(ca, other, crls=[*crls, in_der]))
    for creator in (alice, bob, carol):
        lab.commit(creator=creator)
    assert lab.audit()["found"] == [("revoked_creator", 3)]


def test_follows_a_ca_that_is_added_and_one_that_is_removed(lab):
    old, new = lab.cas["creator"], Party.root("CreatorMSP")  # with the same name
    for roots in ([old], [old, new], [new]):
        lab.configure(creator=msp(*roots))
        lab.commit()
        lab.commit(creator=new.issue("newcomer"))
    assert lab.audit()["found"] == [("untrusted_creator", 2), ("untrusted_creator", 7)]


def test_a_configuration_cannot_vouch_for_itself(lab):
    usurper = Party.root("OrdererMSP")
    lab.configure()
    lab.configure(signer=usurper.issue("orderer"), orderer=msp(usurper))
    lab.commit(orderer=usurper.issue("orderer"))
    assert lab.audit()["found"] == [("untrusted_orderer", 1), ("untrusted_creator", 1)]


def test_only_the_lowest_ca_issues_identities(lab):
    root = lab.cas["creator"]
    listed, unlisted = root.issue("listed", ca=True), root.issue("unlisted", ca=True)
    revoked = listed.issue("revoked")
    lab.configure(creator=msp(root, intermediates=[listed], crls=[listed.revoke(revoked)]))
    for creator in (listed.issue("alice"), root.issue("bob"), unlisted.issue("carol"), revoked):
        lab.commit(creator=creator)
    assert lab.audit()["found"] == [
        ("untrusted_creator", 2),
        ("untrusted_creator", 3),
        ("revoked_creator", 4),
    ]


def test_takes_the_identities_that_fabric_takes(lab):
    ca = lab.cas["creator"]
    expired = Party.root("CreatorMSP", "expired", days=(-900, -500))
    in_rsa = Party.root("CreatorMSP", "rsa", key=rsa.generate_private_key(65537, 2048))
    not_self_signed = Party.root("CreatorMSP", "company").issue("division", ca=True)
    renewed = Party.root("CreatorMSP", key=ca.credential.key)
    creators = [
        expired.issue("expired", days=(-800, -700)),
        in_rsa.issue("under RSA"),
        not_self_signed.issue("clerk"),
        ca.issue("from before the renewal"),
        ca.issue("not valid yet", days=(10, 20)),
        ca.issue("Ed25519", key=ed25519.Ed25519PrivateKey.generate()),
        ca.issue("P-384", key=ec.generate_private_key(ec.SECP384R1())),
        *(
            replace(ca.issue("pads", key=ec.generate_private_key(curve)), spoil=lambda s: s + b"\0")
            for curve in (ec.SECP256R1(), ec.SECP521R1())
        ),
    ]
    lab.configure(creator=msp(expired, in_rsa, not_self_signed, renewed))
    for creator in creators:
        lab.commit(creator=creator)
    lab.commit(creator=damaged(creators[5]))
    report = lab.audit()
    assert report["found"] == [("bad_creator_signature", len(creators) + 1)]
    assert report["signatures"]["creators"] == len(creators)


def namesake(issuer, **options):
    """With its CA's subject, for which Go writes no authority key identifier."""
    return issuer.issue("ca", names_issuer=False, **options)


def test_a_certificate_may_have_the_name_of_its_ca(lab):
    ca, rolled = lab.cas["creator"], Party.root("CreatorMSP")
    successor, revoked = namesake(rolled, ca=True), namesake(ca)
    lab.configure(creator=msp(ca, rolled, intermediates=[successor], crls=[ca.revoke(revoked)]))
    for creator in (namesake(ca), successor.issue("alice"), namesake(successor), revoked):
        lab.commit(creator=creator)
    report = lab.audit()
    assert report["found"] == [("revoked_creator", 4)]
    assert report["signatures"]["creators"] == 3


def test_the_name_of_a_ca_alone_vouches_for_nobody(lab):
    ca, stranger = lab.cas["creator"], Party.root("CreatorMSP")
    other = Party.root("CreatorMSP", "other")
    no_ca, own_key = other.issue("ca"), ec.generate_private_key(ec.SECP256R1())
    one_way = namesake(Party.root("CreatorMSP", key=own_key), ca=True)
    other_way = namesake(one_way, ca=True, key=own_key)
    member = namesake(ca)
    creators = [
        member.issue("mallory"),
        namesake(Party.root("CreatorMSP")),
        namesake(Party.root("CreatorMSP", key=own_key), key=own_key),  # signs itself
        stranger.issue("alice"),
        namesake(no_ca),
        one_way.issue("bob"),  # of two CAs that vouch only for each other
        namesake(ca, days=(31, 60)),  # after the CA expired
    ]
    listed = [member, stranger, no_ca, one_way, other_way]
    lab.configure(creator=msp(ca, other, intermediates=listed))
    for creator in creators:
        lab.commit(creator=creator)
    findings = lab.audit()["findings"]
    assert ["no CA of the MSP vouches" in each["message"] for each in findings] == [True] * 7


def test_hashes_as_the_msp_says(lab):
    for family in ("SHA3", "MD5"):
        lab.configure(creator=msp(lab.cas["creator"], hash_family=family))
        lab.commit(creator=replace(lab.members["creator"], digest=hashes.SHA3_256))
        lab.commit()
    assert lab.audit()["found"] == [
        ("bad_creator_signature", 2),
        ("untrusted_creator", 4),
        ("untrusted_creator", 5),
    ]


def test_a_block_needs_the_signature_of_an_orderer(lab):
    lab.configure()
    lab.commit(orderers=[])
    lab.commit(slot=b"")
    lab.commit(slot=b"\xff")
    lab.commit(slot=field(2, b"\xff"))
    lab.commit(slot=field(2, field(1, field(1, b"\xff"))))
    lab.commit(orderer=lab.members["endorser"])
    assert lab.audit()["found"] == [
        ("missing_orderer_signature", 1),
        ("missing_orderer_signature", 2),
        ("bad_orderer_signature", 3),
        ("bad_orderer_signature", 4),
        ("untrusted_orderer", 5),
        ("untrusted_orderer", 6),
    ]


def test_knows_bft_orderers_by_their_numbers(lab):
    first, second = (lab.cas["orderer"].issue(name) for name in ("first", "second"))
    lab.configure(consenters=[first, second])
    lab.commit(orderers=[(1, first), (2, second)])
    lab.commit(orderers=[(1, first), (2, first)])
    lab.commit(orderers=[(3, first)])
    report = lab.audit()
    assert report["found"] == [("bad_orderer_signature", 2), ("untrusted_orderer", 3)]
    assert report["signatures"]["orderers"] == 3


def test_a_valid_transaction_needs_endorsements_of_its_own(lab):
    creator, endorser, orderer = lab.members.values()
    lab.configure()
    lab.add(transaction(creator), orderers=[orderer])
    lab.add(transaction(creator, endorser, endorsed=b"satin"), orderers=[orderer])
    lab.add(transaction(creator, endorser, damaged(endorser)), orderers=[orderer])
    assert lab.audit()["found"] == [
        ("missing_endorsement", 1),
        ("unrelated_endorsement", 2),
        ("bad_endorser_signature", 3),
    ]


def test_a_valid_transaction_cannot_escape_by_being_unreadable(lab):
    creator, endorser, orderer = lab.members.values()
    header = one(transaction(creator, endorser), 1, 1)
    lab.configure()
    for payload in (field(1, b""), field(1, header) + field(2, b"\xff")):
        lab.add(field(1, payload) + field(2, creator.sign(payload)), orderers=[orderer])
    assert {("malformed_transaction", 1), ("malformed_transaction", 2)} <= set(lab.audit()["found"])


def test_an_invalid_transaction_may_have_bad_signatures(lab):
    lab.configure()
    lab.commit(creator=damaged(lab.members["creator"]), codes=[BAD_CREATOR_SIGNATURE])
    report = lab.audit()
    assert (report["exit"], report["signatures"]) == (0, counts(0, 0, 1))


def test_an_orderers_copy_shows_only_the_orderers_signatures(lab):
    lab.configure()
    lab.commit(creator=damaged(lab.members["creator"]), codes=[])
    report = lab.audit()
    assert (report["exit"], report["found"], report["signatures"]) == (3, [], counts(0, 0, 1))
    assert report["noted"] == ["no_validation_codes", "unvalidated_signatures"]
    lab.commit(orderer=damaged(lab.members["orderer"]), codes=[])
    assert lab.audit()["found"] == [("bad_orderer_signature", 2)]


def test_a_late_start_is_checked_after_its_first_configuration(lab):
    for _ in range(2):
        lab.configure()
        lab.commit()
    lab.path(0).unlink()
    report = lab.audit()
    assert (report["exit"], report["found"], report["signatures"]) == (3, [], counts(1, 1, 1))
    assert report["noted"] == ["late_start", "unknown_configuration"]
    assert "in 2 blocks, from block 1 on" in report["notices"][1]["message"]


@pytest.mark.parametrize(("missing", "creators"), [(1, 3), (3, 2)])
def test_a_gap_accuses_nobody_of_a_configuration_that_is_missing(lab, missing, creators):
    new = Party.root("CreatorMSP")
    lab.configure()
    lab.commit()
    lab.commit()
    lab.configure(creator=msp(new))
    lab.commit(creator=new.issue("newcomer"))
    lab.path(missing).unlink()
    report = lab.audit()
    assert [kind for kind, _ in report["found"]] == ["missing_blocks"]
    assert report["signatures"]["creators"] == creators
    assert report["noted"] == ["unknown_configuration"] * (missing == 3)


def test_says_that_it_cannot_check_idemix(lab):
    identity = field(1, "AnonymousMSP") + field(2, b"a pseudonym")
    lab.configure(anonymous=idemix_msp("AnonymousMSP"))
    lab.commit(creator=SimpleNamespace(channel="lab", creator=identity, sign=lambda _: b"proof"))
    report = lab.audit()
    assert (report["exit"], report["found"], report["noted"]) == (3, [], ["idemix_signatures"])
    assert report["signatures"] == counts(0, 1, 1)


@pytest.mark.parametrize(
    ("definition", "words"),
    [
        (field(2, field(1, "A") + field(2, b"junk")), "'org2': root 0: not an X.509"),
        (field(2, field(1, "A") + field(5, b"junk")), "revocation list 0: not a CRL"),
        (field(2, field(1, "A") * 2), "name"),
        (field(2, field(1, "CreatorMSP")), "'CreatorMSP' has two different definitions"),
        (field(1, 7), "neither X.509 nor Idemix"),
        (b"", "has no ID"),
    ],
)
def test_a_configuration_that_cannot_be_read_is_not_used(lab, definition, words):
    lab.configure()
    lab.configure(third=definition)
    lab.commit()
    report = lab.audit()
    assert report["found"] == [("malformed_configuration", 1)]
    assert words in report["findings"][0]["message"]
    assert report["noted"] == ["unknown_configuration"]


def test_a_configuration_has_a_block_to_itself(lab):
    creator, endorser, orderer = lab.members.values()
    lab.configure()
    hidden = configuration(creator, [], [lab.msps["creator"]])
    lab.add(transaction(creator, endorser), hidden, orderers=[orderer])
    assert lab.audit()["found"] == [("malformed_configuration", 1)]


def test_a_configuration_beyond_the_limits_is_an_error_and_no_finding(selvage, lab):
    lab.configure(creator=msp(*[lab.cas["creator"]] * 1025))
    result = selvage("audit", "--classical", lab.folder)
    assert result.returncode == 3
    assert "it has 1025 roots; the limit is 1024" in result.stderr


def test_a_flood_of_signatures_is_one_finding_and_goes_unchecked(lab):
    creator, endorser, orderer = lab.members.values()
    lab.configure()
    for count in (1024, 1025):
        lab.add(transaction(creator, *[endorser] * count), orderers=[orderer] * count)
    report = lab.audit()
    assert report["found"] == [("bad_orderer_signature", 2), ("bad_endorser_signature", 2)]
    assert all("more than 1024" in finding["message"] for finding in report["findings"])
    assert report["signatures"] == counts(2, 1024, 1024)


@pytest.mark.parametrize("threads", [1, 4])
def test_reports_in_ledger_order_from_a_block_of_several_batches(lab, threads):
    creator, endorser, orderer = lab.members.values()
    envelopes = [transaction(creator, *[endorser] * 3) for _ in range(300)]
    envelopes[3] = transaction(creator, endorser, endorser, damaged(endorser))
    envelopes[280] = transaction(damaged(creator), *[endorser] * 3)
    envelopes[281] = transaction(creator)
    lab.configure()
    lab.add(*envelopes, orderers=[orderer])
    report = lab.audit("--threads", threads)
    assert [finding["tx_id"].encode() for finding in report["findings"]] == [
        one(envelopes[index], 1, 1, 1, 5) for index in (3, 280, 281)
    ]
    assert report["signatures"] == counts(299, 896, 1)
