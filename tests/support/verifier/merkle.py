"""Merkle trees."""

from support.verifier.strict import at, pieces, sha384, uint


def split(count):
    return 1 << (count - 1).bit_length() - 1


def root(leaves):
    if len(leaves) < 2:
        return sha384(b"\0", leaves[0]) if leaves else sha384()
    left = split(len(leaves))
    return sha384(b"\1", root(leaves[:left]), root(leaves[left:]))


def includes(count, tree_root, leaf, inclusion):
    position, siblings = uint(inclusion, 1), pieces(at(inclusion, 2), 48)
    if position >= count:
        return False
    node, last = sha384(b"\0", leaf), count - 1
    while last > 0:
        if position % 2 or position < last:
            if not siblings:
                return False
            sibling = siblings.pop(0)
            node = sha384(b"\1", sibling, node) if position % 2 else sha384(b"\1", node, sibling)
        position, last = position // 2, last // 2
    return not siblings and node == tree_root
