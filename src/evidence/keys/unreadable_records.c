/* What an authority has signed and this release cannot read. It may have ended any key. */
#include "evidence/keys/keyring_entry.h"

#include <inttypes.h>

/* One is kept for each signer: its earliest, which is the last to become void. */
typedef struct slv_unreadable_record {
    const char *msp_id; /* the trust file's own string */
    const slv_key_entry *issuer;
    uint64_t block;
    slv_error why;
    struct slv_unreadable_record *next;
} unreadable;

slv_status slv_keyring_add_unreadable(slv_keyring *keyring, slv_view msp_id,
                                      const slv_key_entry *issuer, uint64_t block,
                                      const slv_error *why, slv_error *err)
{
    const char *msp = slv_trust_find_msp(keyring->trust, msp_id);
    unreadable *kept = keyring->unreadable_records;
    while (kept && (kept->msp_id != msp || kept->issuer != issuer)) {
        kept = kept->next;
    }
    if (!kept) {
        if (!(kept = SLV_ARENA_NEW(&keyring->arena, unreadable, 1))) {
            return slv_fail_memory(err);
        }
        *kept = (unreadable){msp, issuer, block, *why, keyring->unreadable_records};
        keyring->unreadable_records = kept;
        keyring->edition++;
    } else if (block < kept->block) {
        kept->block = block;
        kept->why = *why;
        keyring->edition++;
    }
    keyring->unreadable_count++;
    return slv_fail(err, SLV_E_UNSUPPORTED, why->hint, "an authority of %s signed it: %s", msp,
                    why->message);
}

size_t slv_keyring_unreadable_count(const slv_keyring *keyring)
{
    return keyring->unreadable_count;
}

slv_status slv_keyring_check_understood(const slv_keyring *keyring, slv_view msp_id, slv_error *err)
{
    for (const unreadable *at = keyring->unreadable_records; at; at = at->next) {
        if (slv_view_is(msp_id, at->msp_id) && !slv_issuer_is_void_in(at->issuer, at->block)) {
            return slv_fail(err, SLV_E_UNSUPPORTED, at->why.hint,
                            "a record in block %" PRIu64 " may have ended any key of %s: %s",
                            at->block, at->msp_id, at->why.message);
        }
    }
    return SLV_OK;
}
