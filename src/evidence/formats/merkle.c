#include "evidence/formats/merkle.h"

#include <assert.h>

/* The first byte keeps a leaf from passing for a node. */
enum {
    LEAF = 0,
    NODE = 1,
};

static slv_status hash_parts(uint8_t kind, slv_view first, slv_view second, slv_merkle_node *out,
                             slv_error *err)
{
    SLV_AUTO(slv_hash_clear) slv_hash hash = {0};
    slv_hash_start(&hash, SLV_SHA384);
    slv_hash_add(&hash, SLV_VIEW(&kind, 1));
    slv_hash_add(&hash, first);
    slv_hash_add(&hash, second);
    return slv_hash_finish(&hash, out->bytes, err);
}

/* Makes `right` the parent of the two. The left covers the leaves from `start`, and the right those
 * from `split` to the end of the tree. */
static slv_status join(const slv_merkle_node *left, slv_merkle_node *right, uint64_t start,
                       uint64_t split, slv_merkle_path *path, slv_error *err)
{
    if (path && path->index >= start) {
        path->nodes[path->count++] = path->index < split ? *right : *left;
    }
    return hash_parts(NODE, SLV_VIEW_OF(left->bytes), SLV_VIEW_OF(right->bytes), right, err);
}

slv_status slv_merkle_add(slv_merkle *tree, slv_view leaf, slv_error *err)
{
    slv_merkle_node node;
    SLV_TRY(hash_parts(LEAF, leaf, SLV_EMPTY, &node, err));
    unsigned level = 0;
    for (uint64_t split = tree->count; tree->count >> level & 1; level++) {
        uint64_t start = split - (UINT64_C(1) << level);
        SLV_TRY(join(&tree->peaks[level], &node, start, split, tree->following ? &tree->path : NULL,
                     err));
        split = start;
    }
    tree->peaks[level] = node;
    tree->count++;
    return SLV_OK;
}

slv_status slv_merkle_add_all(slv_merkle *tree, slv_view leaves, size_t size, const uint8_t *wanted,
                              slv_error *err)
{
    for (slv_reader in = slv_reader_of(leaves); !slv_reader_done(&in);) {
        slv_view leaf;
        SLV_TRY(slv_read_view(&in, size, &leaf, err));
        if (wanted && !tree->following && slv_view_equal(leaf, SLV_VIEW(wanted, size))) {
            slv_merkle_follow(tree);
        }
        SLV_TRY(slv_merkle_add(tree, leaf, err));
    }
    return SLV_OK;
}

void slv_merkle_follow(slv_merkle *tree)
{
    tree->following = true;
    tree->path = (slv_merkle_path){.index = tree->count};
}

slv_status slv_merkle_root(const slv_merkle *tree, slv_merkle_node *root, slv_merkle_path *path,
                           slv_error *err)
{
    if (path) {
        assert(tree->following && tree->path.index < tree->count);
        *path = tree->path;
    }
    if (!tree->count) {
        return slv_hash_once(SLV_SHA384, SLV_EMPTY, root->bytes, err);
    }
    *root = tree->peaks[__builtin_ctzll(tree->count)];
    /* Clearing the lowest bit of a number of leaves gives the start of their last peak. */
    for (uint64_t split = tree->count & (tree->count - 1); split; split &= split - 1) {
        SLV_TRY(join(&tree->peaks[__builtin_ctzll(split)], root, split & (split - 1), split, path,
                     err));
    }
    return SLV_OK;
}

/* Climbs level by level. A node that is the last of its level, and a left one, has no sibling. */
slv_status slv_merkle_check(slv_view leaf, uint64_t index, uint64_t count, slv_view path,
                            slv_view root, slv_error *err)
{
    slv_merkle_node node;
    SLV_TRY(hash_parts(LEAF, leaf, SLV_EMPTY, &node, err));
    slv_reader siblings = slv_reader_of(path);
    bool fits = index < count;
    for (uint64_t last = count - 1; fits && last; index >>= 1, last >>= 1) {
        bool is_right = index & 1;
        if (!is_right && index == last) {
            continue;
        }
        slv_view sibling = SLV_EMPTY;
        slv_view own = SLV_VIEW_OF(node.bytes);
        fits = slv_read_view(&siblings, SLV_MERKLE_BYTES, &sibling, NULL) == SLV_OK;
        SLV_TRY(hash_parts(NODE, is_right ? sibling : own, is_right ? own : sibling, &node, err));
    }
    if (!fits || !slv_reader_done(&siblings) || !slv_view_equal(SLV_VIEW_OF(node.bytes), root)) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                        "the Merkle path does not lead to the root");
    }
    return SLV_OK;
}
