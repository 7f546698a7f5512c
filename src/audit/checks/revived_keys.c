#include "audit/checks/revived_keys.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/encoding.h"
#include "evidence/formats/revocation.h"

enum {
    /* A root is often ended because it was stolen, and its thief can sign any number. */
    LOST_REVOCATIONS_SHOWN = 10
};

slv_status slv_revived_keys_init(slv_revived_keys *revived, const slv_trust *trust, slv_error *err)
{
    revived->unbounded = *trust;
    revived->unbounded.roots = calloc(trust->root_count + 1, sizeof *trust->roots);
    if (!revived->unbounded.roots) {
        return slv_fail_memory(err);
    }
    const slv_table_shape shape = {"keys", sizeof(uintptr_t), sizeof(uintptr_t)};
    SLV_TRY(slv_table_init(&revived->noted, shape, NULL, err));
    bool any_range = false;
    for (size_t i = 0; i < trust->root_count; i++) {
        slv_root root = trust->roots[i];
        if (root.blocks.first > 0 || root.blocks.last != SLV_NO_LAST_BLOCK) {
            any_range = true;
        }
        root.blocks = (slv_block_range){0, SLV_NO_LAST_BLOCK};
        revived->unbounded.roots[i] = root;
    }
    return any_range ? slv_keyring_new(&revived->unbounded, &revived->keyring, err) : SLV_OK;
}

void slv_revived_keys_clear(slv_revived_keys *revived)
{
    slv_keyring_freep(&revived->keyring);
    free(revived->unbounded.roots);
    slv_table_clear(&revived->noted);
    *revived = (slv_revived_keys){0};
}

static void note_record(slv_revived_keys *revived, const slv_record *record, slv_audit_place place,
                        slv_audit_result *result)
{
    slv_revocation revocation;
    if (slv_revocation_parse(record, &revocation, NULL) != SLV_OK ||
        ++revived->lost > LOST_REVOCATIONS_SHOWN) {
        return;
    }
    slv_audit_add_notice(result, SLV_NOTICE_LOST_REVOCATION,
                         "the revocation of key %s of %.*s, in block %" PRIu64
                         ", is ignored: it rests on a root outside that root's range of blocks",
                         slv_hex(revocation.key_id).text, SLV_SHOW(revocation.origin.msp_id),
                         place.block);
}

slv_status slv_revived_keys_add(slv_revived_keys *revived, slv_view record, slv_audit_place place,
                                bool valid, bool accepted, slv_audit_result *result, slv_error *err)
{
    slv_record parsed;
    if (!revived->keyring || slv_record_parse(record, &parsed, NULL) != SLV_OK ||
        slv_record_proves_seals(parsed.kind)) {
        return SLV_OK;
    }
    uint64_t edition = slv_keyring_edition(revived->keyring);
    slv_error why;
    slv_status status = accepted
                            ? slv_keyring_restore(revived->keyring, record, place.block, &why)
                            : slv_keyring_add(revived->keyring, record, place.block, valid, &why);
    if (status != SLV_OK && status != SLV_E_VERIFY && status != SLV_E_UNSUPPORTED) {
        return slv_fail(err, status, why.hint, "%s", why.message);
    }
    /* Anyone can post a true record again, and that changes no edition. */
    if (!accepted && status == SLV_OK && slv_keyring_edition(revived->keyring) != edition) {
        note_record(revived, &parsed, place, result);
    }
    slv_keyring_trim(revived->keyring);
    return SLV_OK;
}

static uint64_t revoked_from(const slv_keyring *keyring, const slv_credential *key)
{
    return slv_keyring_enrolled_until(keyring, key->enrolment.origin.msp_id, slv_key_id(key->key),
                                      key->enrolment.role);
}

static bool note_key(const slv_revived_keys *revived, const slv_keyring *keyring,
                     const slv_credential *key, slv_audit_result *result)
{
    const slv_view msp_id = key->enrolment.origin.msp_id;
    if (slv_credential_is_revived(key)) {
        slv_audit_add_notice(
            result, SLV_NOTICE_REVIVED_KEY,
            "key %s of %.*s is good again, as the issuer that revoked it is revoked",
            slv_hex(slv_key_id(key->key)).text, SLV_SHOW(msp_id));
        return true;
    }
    uint64_t meant = revived->keyring ? revoked_from(revived->keyring, key) : SLV_NO_LAST_BLOCK;
    if (meant == SLV_NO_LAST_BLOCK || meant >= revoked_from(keyring, key)) {
        return false;
    }
    slv_audit_add_notice(result, SLV_NOTICE_REVIVED_KEY,
                         "key %s of %.*s is good again from block %" PRIu64
                         ", as its revocation is outside a root's range of blocks",
                         slv_hex(slv_key_id(key->key)).text, SLV_SHOW(msp_id), meant);
    return true;
}

void slv_revived_keys_note(slv_revived_keys *revived, const slv_keyring *keyring,
                           slv_audit_result *result)
{
    uint64_t editions = slv_keyring_edition(keyring) +
                        (revived->keyring ? slv_keyring_edition(revived->keyring) : 0);
    if (editions == revived->editions) {
        return;
    }
    revived->editions = editions;
    for (const slv_credential *at = NULL; (at = slv_keyring_next(keyring, at));) {
        const uintptr_t key = (uintptr_t)at->key;
        if (!slv_table_find(&revived->noted, &key) && note_key(revived, keyring, at, result)) {
            if (slv_table_add(&revived->noted, &key, NULL) != SLV_OK) {
                result->failed = true;
            }
        }
    }
}
