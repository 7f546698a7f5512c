#include "authority/survey.h"

#include <stdio.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>
#include <utlist.h>

#include "client/registry.h"

typedef struct slv_surveyed_key {
    uint8_t id[SLV_KEY_ID_BYTES];
    slv_find *finds;
    UT_hash_handle hh;
} surveyed_key;

typedef struct slv_surveyed_transaction {
    slv_landing landing;
    UT_hash_handle hh;
} surveyed_transaction;

typedef struct search {
    slv_survey *survey;
    slv_registry_client registry;
    slv_view msp_id;
    bool from_snapshot;
} search;

void slv_survey_clear(slv_survey *survey)
{
    slv_keyring_free(survey->keyring);
    HASH_CLEAR(hh, survey->keys);
    HASH_CLEAR(hh, survey->transactions);
    slv_arena_clear(&survey->arena);
}

static surveyed_key *find_key(const slv_survey *survey, const uint8_t *id)
{
    surveyed_key *key = NULL;
    HASH_FIND(hh, survey->keys, id, SLV_KEY_ID_BYTES, key);
    return key;
}

static slv_status watch_key(slv_survey *survey, const uint8_t *id, slv_error *err)
{
    if (find_key(survey, id)) {
        return SLV_OK;
    }
    surveyed_key *key = SLV_ARENA_NEW(&survey->arena, surveyed_key, 1);
    if (!key) {
        return slv_fail_memory(err);
    }
    memcpy(key->id, id, sizeof key->id);
    HASH_ADD(hh, survey->keys, id, sizeof key->id, key);
    return key->hh.tbl ? SLV_OK : slv_fail_memory(err);
}

/* Asks the peer once for each transaction, however many records it brought. */
static slv_status locate(const search *s, slv_view tx_id, slv_landing *landing, slv_error *err)
{
    (void)snprintf(landing->tx_id, sizeof landing->tx_id, "%.*s", SLV_SHOW(tx_id));
    surveyed_transaction *known = NULL;
    HASH_FIND_STR(s->survey->transactions, landing->tx_id, known);
    if (known) {
        *landing = known->landing;
        return SLV_OK;
    }
    slv_status status =
        slv_registry_block_of(&s->registry, tx_id, s->from_snapshot, &landing->block, err);
    if (status == SLV_E_NOT_FOUND && s->from_snapshot) {
        return slv_fail(
            err, status,
            SLV_HINT("use a peer that has the channel from block 0, or `revoke --unchecked`"),
            "a record is from before the snapshot that this peer joined from");
    }
    SLV_TRY(status);
    known = SLV_ARENA_NEW(&s->survey->arena, surveyed_transaction, 1);
    if (!known) {
        return slv_fail_memory(err);
    }
    known->landing = *landing;
    HASH_ADD_STR(s->survey->transactions, landing.tx_id, known);
    return known->hh.tbl ? SLV_OK : slv_fail_memory(err);
}

static slv_status consider(void *context, const slv_registry_entry *entry, slv_error *err)
{
    const search *s = context;
    slv_survey *survey = s->survey;
    slv_draft draft;
    if (slv_draft_of_record(entry->record, &draft, NULL) != SLV_OK ||
        !slv_view_equal(draft.origin.msp_id, s->msp_id)) {
        return SLV_OK;
    }
    if (draft.enrolment.role == SLV_ROLE_ISSUER) {
        SLV_TRY(watch_key(survey, draft.key_id, err));
    }
    surveyed_key *key = find_key(survey, draft.key_id);
    if (!key) {
        return SLV_OK;
    }
    slv_find *find = SLV_ARENA_NEW(&survey->arena, slv_find, 1);
    if (!find) {
        return slv_fail_memory(err);
    }
    SLV_TRY(slv_arena_copy(&survey->arena, entry->record, &find->record, err));
    SLV_TRY(slv_draft_of_record(find->record, &find->draft, err));
    SLV_TRY(locate(s, entry->tx_id, &find->landing, err));
    DL_APPEND(survey->finds, find);
    LL_PREPEND2(key->finds, find, next_of_key);
    return SLV_OK;
}

static int by_block(const slv_find *a, const slv_find *b)
{
    return (a->landing.block > b->landing.block) - (a->landing.block < b->landing.block);
}

static slv_status fill_keyring(slv_survey *survey, slv_error *err)
{
    DL_SORT(survey->finds, by_block);
    for (slv_find *find = survey->finds; find; find = find->next) {
        slv_status status =
            slv_keyring_add(survey->keyring, find->record, find->landing.block, true, err);
        if (status != SLV_OK && status != SLV_E_VERIFY && status != SLV_E_UNSUPPORTED) {
            return status;
        }
        find->accepted = status == SLV_OK;
    }
    return SLV_OK;
}

slv_status slv_survey_take(slv_gateway *gateway, const slv_trust *trust, const slv_docket *docket,
                           slv_survey *survey, slv_error *err)
{
    search s = {
        survey, {.gateway = gateway, .trust = trust}, .msp_id = docket->items->draft.origin.msp_id};
    s.from_snapshot = slv_registry_check_channel(&s.registry, NULL) == SLV_E_NOT_FOUND;
    const slv_registry_visitor visitor = {.visit = consider, .context = &s};
    SLV_TRY(slv_keyring_new(trust, &survey->keyring, err));
    for (const slv_docket_item *item = docket->items; item; item = item->next) {
        SLV_TRY(watch_key(survey, item->draft.key_id, err));
    }
    /* Enrolments first: they tell which keys are issuers, whose revocations matter too. */
    SLV_TRY(slv_registry_scan(&s.registry, SLV_RECORD_ENROLMENT, &visitor, err));
    SLV_TRY(slv_registry_scan(&s.registry, SLV_RECORD_REVOCATION, &visitor, err));
    SLV_TRY(fill_keyring(survey, err));
    return slv_gateway_height(gateway, &survey->height, err);
}

const slv_find *slv_survey_source(const slv_survey *survey, const slv_credential *credential)
{
    const slv_enrolment *wanted = &credential->enrolment;
    const surveyed_key *key = find_key(survey, slv_key_id(credential->key).data);
    for (const slv_find *find = key ? key->finds : NULL; find; find = find->next_of_key) {
        const slv_enrolment *found = &find->draft.enrolment;
        if (find->accepted && find->landing.block == credential->block &&
            found->expires_s == wanted->expires_s &&
            slv_view_equal(found->cert_subject, wanted->cert_subject) &&
            slv_view_equal(found->cert_issuer, wanted->cert_issuer)) {
            return find;
        }
    }
    return NULL;
}
