#include "evidence/rules/witness_roots.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/encoding.h"

#define NEW_CHECKPOINT_HINT "ask for a receipt under a checkpoint made with the current trust file"

static bool has_id(slv_view ids, slv_view id)
{
    while (ids.len && !slv_view_starts_with(ids, id)) {
        ids = slv_view_skip(ids, SLV_KEY_ID_BYTES);
    }
    return ids.len;
}

static bool counts(const slv_root *root, slv_view msp_id, uint64_t height)
{
    return slv_view_is(msp_id, root->msp_id) && root->blocks.first < height;
}

/* A key id, and two big-endian numbers. */
typedef uint8_t root_entry[SLV_KEY_ID_BYTES + 2 * sizeof(uint64_t)];

static int by_bytes(const void *one, const void *other)
{
    return memcmp(one, other, sizeof(root_entry));
}

/* Its first SLV_KEY_ID_BYTES are the scope. The order of the trust file does not change it, and
 * nor does anything about blocks from `height` on. */
static slv_status hash_scope(const slv_trust *trust, slv_view msp_id, uint64_t height,
                             uint8_t hash[SLV_SHA384_BYTES], slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer entries = {0};
    for (const slv_root *root = trust->roots; root < trust->roots + trust->root_count; root++) {
        if (counts(root, msp_id, height)) {
            slv_write(&entries, slv_key_id(root->key));
            slv_write_u64_be(&entries, root->blocks.first);
            slv_write_u64_be(&entries, root->blocks.last < height ? root->blocks.last : height - 1);
        }
    }
    SLV_TRY(slv_writer_check(&entries, err));
    if (entries.len) {
        qsort(entries.data, entries.len / sizeof(root_entry), sizeof(root_entry), by_bytes);
    }
    SLV_AUTO(slv_hash_clear) slv_hash sum = {0};
    slv_hash_start(&sum, SLV_SHA384);
    slv_hash_add_prefixed(&sum, slv_view_text(trust->registry));
    slv_hash_add_prefixed(&sum, msp_id);
    slv_hash_add(&sum, slv_writer_view(&entries));
    return slv_hash_finish(&sum, hash, err);
}

slv_status slv_witness_write_scopes(slv_writer *out, const slv_trust *trust, uint64_t height,
                                    slv_error *err)
{
    for (size_t i = 0; i < trust->root_count; i++) {
        uint8_t hash[SLV_SHA384_BYTES];
        SLV_TRY(hash_scope(trust, slv_view_text(trust->roots[i].msp_id), height, hash, err));
        slv_view scope = slv_view_head(SLV_VIEW_OF(hash), SLV_KEY_ID_BYTES);
        if (!has_id(slv_writer_view(out), scope)) {
            slv_write(out, scope);
        }
    }
    return slv_writer_check(out, err);
}

slv_status slv_witness_check_roots(const slv_statement *statement, const slv_trust *trust,
                                   slv_view msp_id, slv_error *err)
{
    for (const slv_root *root = trust->roots; root < trust->roots + trust->root_count; root++) {
        if (counts(root, msp_id, statement->height) &&
            !has_id(statement->root_ids, slv_key_id(root->key))) {
            return slv_fail(err, SLV_E_VERIFY, SLV_HINT(NEW_CHECKPOINT_HINT),
                            "the witness did not have root %s of %s, and so missed its revocations",
                            slv_hex(slv_key_id(root->key)).text, root->msp_id);
        }
    }
    uint8_t hash[SLV_SHA384_BYTES];
    SLV_TRY(hash_scope(trust, msp_id, statement->height, hash, err));
    if (statement->scopes.len &&
        !has_id(statement->scopes, slv_view_head(SLV_VIEW_OF(hash), SLV_KEY_ID_BYTES))) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT(NEW_CHECKPOINT_HINT),
                        "up to block %" PRIu64 ", the witness had other roots or ranges for %.*s,"
                        " or another registry, and so may have missed a revocation",
                        statement->height - 1, SLV_SHOW(msp_id));
    }
    return SLV_OK;
}
