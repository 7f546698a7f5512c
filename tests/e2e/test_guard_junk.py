"""What any member can do to the registry stalls no guard: on the sandbox and on real Fabric."""

import os

from e2e.test_one_block import ENDORSEMENT_POLICY_FAILURE, in_one_block, without_endorsements
from support.consortium import Consortium
from support.guard import Guard, eventually
from support.ports import free_port
from support.user import VALID, User
from support.wire import field


def test_one_junk_put_twice_in_a_block(selvage, serve, full_site, tmp_path):
    consortium = Consortium(selvage, serve, full_site, tmp_path)
    user = serve.enter_context(User(full_site.profile("org2")))

    def copies(_):
        junk = field(1, 1) + field(2, 2) + field(3, os.urandom(8)) + field(4, "unsigned")
        proposal = user.propose("selvage-registry", "put", junk)
        endorsed = user.endorse(proposal)
        return [(proposal, without_endorsements(proposal, endorsed)), (proposal, endorsed)]

    _, block = in_one_block(full_site, user, copies)
    assert list(block.codes) == [ENDORSEMENT_POLICY_FAILURE, VALID]
    addresses = {"listen": "127.0.0.1:0", "upstream": f"127.0.0.1:{free_port()}"}
    guard = Guard(serve, consortium, chaincode="asset", package_id="asset", **addresses).start()
    eventually(lambda: guard.metric("view_age_seconds") >= 0)
    guard.service.wait_for("ignored")
    assert "error" not in guard.service.stderr.replace("error: mychannel: the approved package", "")
