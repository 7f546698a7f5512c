"""An endorser beside a peer that runs chaincode."""

from support.endorser import RESPONSE_SALT, RESPONSE_SEAL, Endorser
from support.proxy import Caller
from support.wire import one


def test_seals_its_peers_endorsement_with_the_peers_key(serve, consortium, network, key):
    endorser = Endorser(serve, consortium).enrol().start()
    caller = endorser.caller()
    proposal = caller.propose("asset", "CreateAsset", key, "buyer", "linen", secret=b"price")
    request = caller.signed(bytes(proposal))

    sealed = caller.ask_endorser(request)
    with Caller(network.profile()) as direct:
        assert one(sealed, 5) == direct.process(request).payload
    assert one(sealed, RESPONSE_SEAL, 2).hex() == endorser.enrolment["key_id"]
    assert len(one(sealed, RESPONSE_SALT)) == 32

    failed = caller.ask_endorser(caller.signed(bytes(caller.propose("asset", "ReadAsset", key))))
    assert one(failed, 4, 1) >= 400
    assert not one(failed, RESPONSE_SEAL)
    assert endorser.ready()
