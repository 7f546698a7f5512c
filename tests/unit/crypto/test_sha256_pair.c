#include "crypto/sha256_pair.h"
#include "support/support.h"

typedef struct cutter {
    slv_view rest;
    size_t piece_bytes;
    bool empty_next;
} cutter;

static bool next_piece(void *pieces, slv_view *piece)
{
    cutter *from = pieces;
    from->empty_next = !from->empty_next;
    *piece = from->empty_next ? SLV_EMPTY : slv_view_head(from->rest, from->piece_bytes);
    from->rest = slv_view_skip(from->rest, piece->len);
    return from->empty_next || piece->len;
}

static void compare_with_openssl(slv_view one, slv_view other, size_t piece_bytes)
{
    const slv_view messages[] = {one, other};
    cutter cutters[] = {{one, piece_bytes, false}, {other, piece_bytes + 61, false}};
    slv_sha256_job jobs[] = {{next_piece, .pieces = &cutters[0]},
                             {next_piece, .pieces = &cutters[1]}};
    assert_ok(slv_sha256_pair(jobs, 2, &test_error));
    for (size_t i = 0; i < 2; i++) {
        uint8_t expected[SLV_SHA256_BYTES];
        assert_ok(slv_hash_once(SLV_SHA256, messages[i], expected, &test_error));
        assert_memory_equal(jobs[i].hash, expected, sizeof expected);
    }
}

TEST(agrees_with_openssl_at_every_pair_of_lengths_however_they_are_cut)
{
    static const size_t pieces[] = {1, 3, 63, 64, 65, 200, 5000};
    uint8_t bytes[4500];
    for (size_t i = 0; i < sizeof bytes; i++) {
        bytes[i] = (uint8_t)(i * 2654435761U >> 13);
    }
    for (size_t cut = 0; cut < SLV_COUNT(pieces); cut++) {
        for (size_t one = 0; one <= 130; one++) {
            for (size_t other = 0; other <= 130; other++) {
                compare_with_openssl(SLV_VIEW(bytes, one), SLV_VIEW(bytes + 7, other), pieces[cut]);
            }
            compare_with_openssl(SLV_VIEW(bytes + 1, one), SLV_VIEW_OF(bytes), pieces[cut]);
            compare_with_openssl(SLV_VIEW_OF(bytes), SLV_VIEW(bytes + 1, one), pieces[cut]);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_openssl_at_every_pair_of_lengths_however_they_are_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
