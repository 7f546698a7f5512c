import pytest

from support.network import Network


@pytest.fixture
def network(tmp_path):
    """A network that is not up yet, in a folder whose name needs quoting."""
    with Network(tmp_path / "Zoë's net & co") as network:
        yield network
