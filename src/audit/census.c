#include "audit/census.h"

#include <stdlib.h>

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

void slv_census_clear(slv_census *census)
{
    slv_arena_clear(&census->arena);
    *census = (slv_census){0};
}

static slv_status add(slv_census *census, const slv_credential *credential, uint64_t tip,
                      slv_error *err)
{
    const slv_enrolment *enrolment = &credential->enrolment;
    slv_census_entry *entry = &census->entries[census->count];
    *entry = (slv_census_entry){
        .credential = credential,
        .position = census->count++,
        .algorithm = slv_key_algorithm(credential->key),
        .role = enrolment->role,
        .block = credential->block,
        .expires_s = slv_credential_expiry(credential, tip),
        .revoked_from = slv_credential_revoked_from(credential),
    };
    census->revoked += entry->revoked_from != SLV_NO_LAST_BLOCK;
    memcpy(entry->key_id, slv_key_id(credential->key).data, sizeof entry->key_id);
    SLV_TRY(slv_arena_copy(&census->arena, enrolment->origin.msp_id, &entry->msp_id, err));
    return slv_arena_copy(&census->arena, enrolment->cert_subject, &entry->cert_subject, err);
}

static int by_credential(const void *first, const void *second)
{
    const slv_census_entry *a = first;
    const slv_census_entry *b = second;
    return ORDER((uintptr_t)a->credential, (uintptr_t)b->credential);
}

static int rank(const slv_census_entry *entry)
{
    return 2 * (entry->revoked_from == SLV_NO_LAST_BLOCK) + (entry->role == SLV_ROLE_CLIENT);
}

static int by_weight(const void *first, const void *second)
{
    const slv_census_entry *a = first;
    const slv_census_entry *b = second;
    if (rank(a) != rank(b)) {
        return rank(a) - rank(b);
    }
    return a->seals != b->seals ? ORDER(b->seals, a->seals) : ORDER(a->position, b->position);
}

static void count_seals(slv_census *census, const slv_tx_index *index)
{
    qsort(census->entries, census->count, sizeof *census->entries, by_credential);
    for (size_t i = 0; i < index->count; i++) {
        const slv_tx_entry *tx = slv_tx_index_at(index, i);
        const slv_census_entry wanted = {.credential = tx->credential};
        slv_census_entry *entry =
            bsearch(&wanted, census->entries, census->count, sizeof wanted, by_credential);
        if (entry) {
            entry->seals += slv_seal_class_is_good(tx->seal_class);
        }
    }
}

static slv_status take(void *context, const slv_tx_index *index, const slv_keyring *keyring,
                       slv_audit_result *result, slv_error *err)
{
    slv_census *census = context;
    size_t count = 0;
    for (const slv_credential *at = NULL; keyring && (at = slv_keyring_next(keyring, at));) {
        count++;
    }
    if (count == 0) {
        return SLV_OK;
    }
    census->entries = SLV_ARENA_NEW(&census->arena, slv_census_entry, count);
    if (!census->entries) {
        return slv_fail_memory(err);
    }
    for (const slv_credential *at = NULL; (at = slv_keyring_next(keyring, at));) {
        SLV_TRY(add(census, at, result->height - 1, err));
    }
    count_seals(census, index);
    qsort(census->entries, census->count, sizeof *census->entries, by_weight);
    return SLV_OK;
}

slv_audit_observer slv_census_observer(slv_census *census)
{
    return (slv_audit_observer){.context = census, .finish = take};
}
