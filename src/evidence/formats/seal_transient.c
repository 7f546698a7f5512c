/* Binding transient data to a seal without putting it, or a guessable hash of it, on the ledger. */
#include "evidence/formats/seal_fields.h"

#include <stdlib.h>

#include "base/arena.h"
#include "base/secret.h"

typedef struct entry {
    slv_view key;
    slv_view value;
} entry;

static int by_key(const void *a, const void *b)
{
    return slv_view_compare(((const entry *)a)->key, ((const entry *)b)->key);
}

static void write_prefixed(slv_writer *out, slv_view bytes)
{
    slv_write_u32_be(out, (uint32_t)bytes.len);
    slv_write(out, bytes);
}

slv_status slv_transient_mac(slv_pb_list transient, slv_view salt, uint8_t mac[SLV_SHA384_BYTES],
                             slv_error *err)
{
    if (transient.count > SLV_TRANSIENT_MAX) {
        return slv_fail(err, SLV_E_LIMIT, SLV_HINT("put several values in one entry"),
                        "the proposal has %zu transient entries; the limit is %d", transient.count,
                        SLV_TRANSIENT_MAX);
    }
    SLV_AUTO(slv_arena_clear) slv_arena arena = {0};
    entry *entries = SLV_ARENA_NEW(&arena, entry, transient.count);
    if (!entries) {
        return slv_fail_memory(err);
    }
    slv_view item;
    for (entry *next = entries; slv_pb_list_next(&transient, &item); next++) {
        SLV_TRY(slv_transient_entry_parse(item, &next->key, &next->value, err));
    }
    qsort(entries, transient.count, sizeof *entries, by_key);

    SLV_AUTO(slv_writer_clear) slv_writer message = {.secret = true};
    for (size_t i = 0; i < transient.count; i++) {
        /* Fabric would keep the last of the two, and sorting forgets which one that was. */
        if (i > 0 && by_key(&entries[i - 1], &entries[i]) == 0) {
            return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "a transient key appears twice");
        }
        write_prefixed(&message, entries[i].key);
        write_prefixed(&message, entries[i].value);
    }
    SLV_TRY(slv_writer_check(&message, err));
    return slv_hmac(SLV_SHA384, salt, slv_writer_view(&message), mac, err);
}

static slv_status fail_transient(const char *what, slv_error *err)
{
    return slv_fail(err, SLV_E_VERIFY, SLV_HINT("set the transient data before sealing"),
                    "the transient data was %s after sealing", what);
}

slv_status slv_seal_check_transient(const slv_seal *seal, slv_pb_list transient, slv_view salt,
                                    slv_error *err)
{
    if (!seal->transient.len) {
        return transient.count ? fail_transient("added", err) : SLV_OK;
    }
    if (!transient.count) {
        return fail_transient("removed", err);
    }
    if (salt.len != SLV_SEAL_SALT_BYTES) {
        return fail_transient("parted from its salt", err);
    }
    uint8_t mac[SLV_SHA384_BYTES];
    SLV_TRY(slv_transient_mac(transient, salt, mac, err));
    return slv_secret_equal(SLV_VIEW_OF(mac), seal->transient) ? SLV_OK
                                                               : fail_transient("changed", err);
}
