"""A `put` with more records than a gate checks."""

from limits.table import past
from support.gate_stage import GateStage, stranger


@past("Gate: Records in a")
def test_records_in_a_put(limit, serve, tmp_path):
    with GateStage(serve, tmp_path) as stage:
        records = [stage.revocation_of(stranger(), 1)] * limit.most
        assert stage.start().send(stage.posting(*records)) == [200]
        ((status, text),) = stage.caller.broadcast(stage.posting(*records, records[0]).envelope)
    assert (status, f"more than {limit.most} records" in text) == (403, True)
