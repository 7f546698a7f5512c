"""What Fabric makes of calls in odd forms. They stay on a ledger, so it has one of its own."""

import pytest

from support.consortium import Consortium, findings
from support.network import Network
from support.user import RefusedError, User
from support.wire import field, one

TAIL = b"\x18\x80\x00"
VALID, MVCC_READ_CONFLICT = 0, 11


@pytest.mark.slow
@pytest.mark.fabric
def test_a_member_cannot_fail_the_audit_by_the_form_of_a_call(selvage, serve, tmp_path):
    with Network(tmp_path / "network") as network:
        network.up("--leveldb")
        group = Consortium(selvage, serve, network, tmp_path)
        group.change_rule(chaincode="protected")
        with User(network.profile("org2")) as member:
            call = member.propose("asset", "CreateAsset", "odd", "buyer", "linen")
            endorsed = member.endorse(call)
            header = field(1, one(endorsed, 1, 1)) + field(2, one(endorsed, 1, 2) + field(9, "x"))
            assert member.submit(call, field(1, header) + field(2, one(endorsed, 2))) == VALID

            calls = [member.propose("asset", "CreateAsset", "a", "b", "c") for _ in range(2)]
            codes = [
                member.submit(call, endorsed, tail=TAIL)
                for call, endorsed in [(call, member.endorse(call)) for call in calls]
            ]
            assert codes == [VALID, MVCC_READ_CONFLICT]
            with pytest.raises(RefusedError, match="duplicate transaction"):
                member.endorse(calls[1])
        group.audit(group.write("after"))
        trust = ("--trust", group.trust)
        report = group.run.ok("audit", "--json", "--classical", *trust, network.ledger).json()
        assert findings(report) == []
        assert [each["kind"] for each in report["notices"]].count("odd_transaction") == 2
        assert report["signatures"]["creators"] == report["transactions"]["valid"] - 1
