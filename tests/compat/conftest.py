import shutil

import pytest

from support.msp import credential, write_msp
from support.paths import RECORDED


@pytest.fixture
def samples(tmp_path):
    """A copy of tests/recorded, with the identity that its profile names."""
    folder = shutil.copytree(RECORDED, tmp_path / "samples")
    write_msp(folder / "files/msp", credential())
    return folder
