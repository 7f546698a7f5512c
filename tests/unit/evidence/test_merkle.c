#include "evidence/formats/merkle.h"
#include "support/support.h"

static const uint8_t leaves = 40;

/* The definition, word for word, over the leaves `first` to `first + count`. Leaf i is the byte i.
 */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as the tree */
static slv_merkle_node defined_root(uint8_t first, uint8_t count)
{
    SLV_AUTO(slv_writer_clear) slv_writer input = {0};
    if (count == 1) {
        slv_write(&input, SLV_VIEW_OF(((uint8_t[]){0, first})));
    } else if (count > 1) {
        uint8_t split = 1;
        while (2 * split < count) {
            split *= 2;
        }
        slv_merkle_node halves[] = {defined_root(first, split),
                                    defined_root(first + split, count - split)};
        slv_write_u8(&input, 1);
        slv_write(&input, SLV_VIEW_OF(halves));
    }
    slv_merkle_node root;
    assert_ok(slv_hash_once(SLV_SHA384, slv_writer_view(&input), root.bytes, &test_error));
    return root;
}

TEST(has_the_defined_root_at_every_size)
{
    slv_merkle tree = {0};
    for (uint8_t count = 0; count <= leaves; count++) {
        slv_merkle_node root;
        assert_ok(slv_merkle_root(&tree, &root, NULL, &test_error));
        assert_memory_equal(root.bytes, defined_root(0, count).bytes, sizeof root);
        assert_ok(slv_merkle_add(&tree, SLV_VIEW(&count, 1), &test_error));
    }
}

static void check_only_the_true_claim(const slv_merkle *tree, uint8_t index)
{
    slv_merkle_node node;
    slv_merkle_path found;
    assert_ok(slv_merkle_root(tree, &node, &found, &test_error));
    slv_view root = SLV_VIEW_OF(node.bytes);
    slv_view leaf = SLV_VIEW(&index, 1);
    slv_view path = SLV_MERKLE_PATH_VIEW(&found);
    uint64_t count = tree->count;
    assert_ok(slv_merkle_check(leaf, index, count, path, root, &test_error));

    const slv_status wrong[] = {
        slv_merkle_check(SLV_LITERAL("\xff"), index, count, path, root, NULL),
        slv_merkle_check(leaf, index ^ 1U, count, path, root, NULL),
        slv_merkle_check(leaf, index + count, count, path, root, NULL),
        slv_merkle_check(leaf, index, 0, path, root, NULL),
        slv_merkle_check(leaf, index, count, SLV_VIEW(path.data, path.len + SLV_MERKLE_BYTES), root,
                         NULL),
        slv_merkle_check(leaf, index, count, SLV_VIEW(path.data, path.len ? path.len - 1 : 1), root,
                         NULL),
    };
    for (size_t i = 0; i < SLV_COUNT(wrong); i++) {
        assert_int_equal(wrong[i], SLV_E_VERIFY);
    }
}

TEST(proves_every_leaf_of_every_size)
{
    for (uint8_t followed = 0; followed < leaves; followed++) {
        slv_merkle tree = {0};
        for (uint8_t next = 0; next < leaves; next++) {
            if (next == followed) {
                slv_merkle_follow(&tree);
            }
            assert_ok(slv_merkle_add(&tree, SLV_VIEW(&next, 1), &test_error));
            if (next >= followed) {
                check_only_the_true_claim(&tree, followed);
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(has_the_defined_root_at_every_size),
        cmocka_unit_test(proves_every_leaf_of_every_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
