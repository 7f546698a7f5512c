"""A gate's state, as it was stored: no signature in it is lost, and no record."""

import yaml

from support.block_files import read_blocks
from support.gate_stage import GateStage
from support.guard import eventually
from support.wire import every, one


def test_a_gate_goes_on_from_its_stored_state(selvage, serve, samples, tmp_path):
    (tmp_path / "stage").mkdir()
    with GateStage(serve, tmp_path / "stage") as stage:
        stage.trust = yaml.safe_load((samples / "gate/trust.yaml").read_text())
        stage.blocks = list(read_blocks(samples / "gate/blockfile_000000"))
        _, used_up = every(one(stage.blocks[-2].envelopes[0], 1, 2, 1, 2, 1, 1, 1, 3), 1)
        stage.start(state=str(samples / "gate/state"), post_after="1s")
        assert stage.send(stage.posting(used_up)) == [(403, "old_record")]

        (post,) = eventually(lambda: stage.orderer.envelopes)
        assert selvage("audit", "--json", *stage.save()).json()["transactions"]["pending"] == 1
        stage.add(post, code=10)
        assert selvage.ok("audit", "--json", *stage.save()).json()["transactions"]["verified"] == 1
