"""Configuration updates that are too large to show."""

import pytest

from limits.capped import MIB, assert_refused, capped, sparse
from limits.table import past, row
from support.made_up_update import element, group, update_file
from support.wire import field


def show(folder, write_set):
    (folder / "update").write_bytes(update_file(group(), write_set))
    return capped("config", "sign", folder / "update", "--show", "--json", holding=128 * MIB)


def nested(depth):
    return group(groups={"a": nested(depth - 1)}) if depth else group()


def values(count):
    return group(values={f"v{i}": b"" for i in range(count)})


def endpoints(*addresses):
    return group(values={"Endpoints": element(b"".join(field(1, each) for each in addresses))})


BEYOND = {
    row("Updates: Groups"): lambda most: group(
        groups={f"g{i}": values(100) for i in range(most // 100)}
    ),
    row("Updates: Members"): lambda most: values(most + 1),
    row("Updates: Depth of groups"): lambda most: nested(most + 1),
    row("Updates: Lines"): lambda most: endpoints(*"a" * (most + 1)),
    row("Updates: Text"): lambda most: endpoints(bytes(most // 4)),
}


@pytest.mark.parametrize("limit", list(BEYOND), ids=str)
def test_an_update_that_is_too_much_to_show(limit, tmp_path):
    assert_refused(show(tmp_path, BEYOND[limit](limit.most)), limit, str(limit.most))


@past("Updates: The file")
def test_a_file_that_is_too_large(limit, tmp_path):
    sparse(tmp_path / "update", limit.most + 1)
    result = capped(
        "config", "sign", tmp_path / "update", "--show", "--json", holding=2 * limit.most
    )
    assert_refused(result, limit, "update")


@past("Updates: Depth of a policy")
def test_a_policy_that_is_too_deep_or_repeats_too_much(limit, tmp_path):
    def shown(depth, times=1, name="A"):
        rule = field(1, 0)
        for _ in range(depth):
            rule = field(2, field(1, 1) + field(2, rule) * times)
        envelope = field(2, rule) + field(3, field(2, field(1, name)))
        policy = element(field(1, 1) + field(2, envelope))
        return show(tmp_path, group(policies={"Admins": policy})).json()["changes"][0]["now"][0]

    assert "A.member" in shown(limit.most)
    assert "UNREADABLE" in shown(limit.most + 1)
    assert "UNREADABLE" in shown(1, times=100, name="A" * 1000)
