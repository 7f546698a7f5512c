#include "audit/statistics/key_usage.h"

#include <stdlib.h>

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

void slv_key_usage_clear(slv_key_usage *key_usage)
{
    slv_arena_clear(&key_usage->arena);
    *key_usage = (slv_key_usage){0};
}

static slv_status add(slv_key_usage *key_usage, const slv_credential *credential, uint64_t tip,
                      slv_error *err)
{
    const slv_enrolment *enrolment = &credential->enrolment;
    slv_key_usage_entry *entry = &key_usage->entries[key_usage->count];
    *entry = (slv_key_usage_entry){
        .credential = credential,
        .position = key_usage->count++,
        .algorithm = slv_key_algorithm(credential->key),
        .role = enrolment->role,
        .block = credential->block,
        .expires_s = slv_credential_expiry(credential, tip),
        .revoked_from = slv_credential_revoked_from(credential),
    };
    key_usage->revoked += entry->revoked_from != SLV_NO_LAST_BLOCK;
    memcpy(entry->key_id, slv_key_id(credential->key).data, sizeof entry->key_id);
    SLV_TRY(slv_arena_copy(&key_usage->arena, enrolment->origin.msp_id, &entry->msp_id, err));
    return slv_arena_copy(&key_usage->arena, enrolment->cert_subject, &entry->cert_subject, err);
}

static int by_credential(const void *first, const void *second)
{
    const slv_key_usage_entry *a = first;
    const slv_key_usage_entry *b = second;
    return ORDER((uintptr_t)a->credential, (uintptr_t)b->credential);
}

static int by_weight(const void *first, const void *second)
{
    const slv_key_usage_entry *a = first;
    const slv_key_usage_entry *b = second;
    bool a_revoked = a->revoked_from != SLV_NO_LAST_BLOCK;
    if (a_revoked != (b->revoked_from != SLV_NO_LAST_BLOCK)) {
        return a_revoked ? -1 : 1;
    }
    if (slv_role_seals(a->role) != slv_role_seals(b->role)) {
        return slv_role_seals(a->role) ? 1 : -1;
    }
    return a->seals != b->seals ? ORDER(b->seals, a->seals) : ORDER(a->position, b->position);
}

/* An endorsement's seal is good only with the whole of its call. */
static void count_seal(slv_key_usage *key_usage, const slv_credential *credential,
                       const slv_tx_entry *call)
{
    const slv_key_usage_entry wanted = {.credential = credential};
    slv_key_usage_entry *entry =
        bsearch(&wanted, key_usage->entries, key_usage->count, sizeof wanted, by_credential);
    if (entry && slv_seal_class_is_good(call->seal_class)) {
        entry->seals++;
    }
}

static void count_seals(slv_key_usage *key_usage, const slv_audit_tables *kept)
{
    qsort(key_usage->entries, key_usage->count, sizeof *key_usage->entries, by_credential);
    for (size_t i = 0; i < kept->index->count; i++) {
        const slv_tx_entry *call = slv_tx_index_at(kept->index, i);
        count_seal(key_usage, call->credential, call);
    }
    for (size_t i = 0; i < kept->endorsers->count; i++) {
        const slv_endorser_entry *endorser = slv_table_at(kept->endorsers, i);
        count_seal(key_usage, endorser->credential,
                   slv_tx_index_at(kept->index, endorser->transaction));
    }
}

static slv_status take(void *context, const slv_audit_tables *kept, slv_audit_result *result,
                       slv_error *err)
{
    slv_key_usage *key_usage = context;
    const slv_keyring *keyring = kept->keyring;
    size_t count = 0;
    for (const slv_credential *at = NULL; keyring && (at = slv_keyring_next(keyring, at));) {
        count++;
    }
    if (count == 0) {
        return SLV_OK;
    }
    key_usage->entries = SLV_ARENA_NEW(&key_usage->arena, slv_key_usage_entry, count);
    if (!key_usage->entries) {
        return slv_fail_memory(err);
    }
    for (const slv_credential *at = NULL; (at = slv_keyring_next(keyring, at));) {
        SLV_TRY(add(key_usage, at, result->height - 1, err));
    }
    count_seals(key_usage, kept);
    qsort(key_usage->entries, key_usage->count, sizeof *key_usage->entries, by_weight);
    return SLV_OK;
}

slv_audit_observer slv_key_usage_observer(slv_key_usage *key_usage)
{
    return (slv_audit_observer){.context = key_usage, .finish = take};
}
