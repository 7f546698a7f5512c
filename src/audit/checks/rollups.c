#include "audit/checks/rollups.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/encoding.h"
#include "evidence/rules/hindsight.h"
#include "evidence/rules/rollup_proof.h"

enum {
    PENDING_SEALS_SHOWN = 10,
    FORGED_ROLLUPS_SHOWN = 10,
};

/* A key's address stands for its organisation and its id together. */
typedef struct series_place {
    const slv_key *key;
    uint8_t series[SLV_ROLLUP_SERIES_BYTES];
    uint64_t number;
    uint64_t rival; /* 0, or what tells it from others that came later for the same place */
} series_place;

typedef struct landed_rollup {
    series_place at;
    const slv_credential *credential;
    uint8_t link[SLV_ROLLUP_LINK_BYTES];
    uint8_t previous[SLV_ROLLUP_LINK_BYTES];
    uint8_t sealer_id[SLV_KEY_ID_BYTES];
    uint64_t block;
    char tx_id[SLV_TX_ID_CHARS + 1];
    bool is_posted_signature;
    bool late;
    bool reported; /* of that */
} landed_rollup;

typedef struct stranded_rollup {
    uint8_t link[SLV_ROLLUP_LINK_BYTES];
    const slv_credential *credential;
    uint64_t block;
} stranded_rollup;

typedef struct listing_name {
    uint8_t digest[SLV_SEAL_DIGEST_BYTES];
    uint32_t before; /* a roll-up, or 0 for the end of the ledger */
} listing_name;

/* The last roll-up before that one which has the digest. Roll-ups count from 1. None is forgotten:
 * a revocation can reach back to the one that proved a seal, and another may then prove it. */
typedef struct listing {
    listing_name name;
    uint32_t rollup; /* 0 while only a seal has the digest */
} listing;

slv_status slv_rollups_init(slv_rollups *rollups, const char *beside, slv_error *err)
{
    const slv_table_shape landed = {"roll-ups", sizeof(landed_rollup), sizeof(series_place)};
    const slv_table_shape digests = {"digests", sizeof(listing), sizeof(listing_name)};
    const slv_table_shape stranded = {"roll-ups", sizeof(stranded_rollup), SLV_ROLLUP_LINK_BYTES};
    SLV_TRY(slv_table_init(&rollups->stranded, stranded, beside, err));
    SLV_TRY(slv_table_init(&rollups->landed, landed, beside, err));
    return slv_table_init(&rollups->digests, digests, beside, err);
}

void slv_rollups_clear(slv_rollups *rollups)
{
    slv_table_clear(&rollups->landed);
    slv_table_clear(&rollups->digests);
    slv_table_clear(&rollups->stranded);
    *rollups = (slv_rollups){0};
}

/* Adds it if it is new. */
static slv_status find_digest(slv_rollups *rollups, const uint8_t *digest, listing **last,
                              slv_error *err)
{
    listing fresh = {0};
    memcpy(fresh.name.digest, digest, sizeof fresh.name.digest);
    *last = slv_table_find(&rollups->digests, &fresh.name);
    if (!*last) {
        SLV_TRY(slv_table_add(&rollups->digests, &fresh, err));
        *last = slv_table_at(&rollups->digests, rollups->digests.count - 1);
    }
    return SLV_OK;
}

/* Notes that the newest roll-up has it. */
static slv_status list_digest(slv_rollups *rollups, const uint8_t *digest, slv_error *err)
{
    listing *last = NULL;
    SLV_TRY(find_digest(rollups, digest, &last, err));
    uint32_t newest = (uint32_t)rollups->landed.count;
    listing earlier = *last;
    last->rollup = newest;
    if (!earlier.rollup || earlier.rollup == newest) {
        return SLV_OK;
    }
    earlier.name.before = newest;
    return slv_table_add(&rollups->digests, &earlier, err);
}

slv_status slv_rollups_await(slv_rollups *rollups, const uint8_t digest[SLV_SEAL_DIGEST_BYTES],
                             uint32_t *number, slv_error *err)
{
    listing *last = NULL;
    SLV_TRY(find_digest(rollups, digest, &last, err));
    const listing *first = slv_table_at(&rollups->digests, 0);
    if (last - first >= SLV_DIGESTS_MAX) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT, "there are more than 2^30 - 1 digests");
    }
    *number = (uint32_t)(last - first + 1);
    return SLV_OK;
}

static slv_audit_place place_of(const landed_rollup *rollup)
{
    return (slv_audit_place){rollup->block, slv_view_text(rollup->tx_id)};
}

static bool is_proven(const slv_rollups *rollups, const slv_tx_entry *entry,
                      const slv_credential *used, uint32_t digest)
{
    const slv_credential *good =
        slv_credential_first_good(used, slv_tx_entry_stand_ins(entry), entry->block, entry->time_s);
    const slv_credential *sealer = SLV_OR(good, used);
    const listing *at = slv_table_at(&rollups->digests, digest - 1);
    listing_name next = at->name;
    for (; at && at->rollup; at = slv_table_find(&rollups->digests, &next)) {
        const landed_rollup *rollup = slv_table_at(&rollups->landed, at->rollup - 1);
        const slv_rollup_case subject = {sealer, entry->block, entry->time_s,
                                         slv_key_id(rollup->at.key), rollup->block};
        slv_rollup_prover prover;
        if (!rollup->late &&
            slv_rollup_find_prover(&subject, rollup->credential->enrolment.origin.msp_id,
                                   SLV_VIEW_OF(rollup->sealer_id), rollups->keyring, &prover,
                                   NULL) == SLV_OK) {
            return true;
        }
        next.before = at->rollup;
    }
    return false;
}

static bool has_rollup_seal(const slv_rollups *rollups, size_t position)
{
    const slv_endorser_entry *endorser;
    for (uint32_t i = 0; (endorser = slv_endorser_entry_of(rollups->endorsers, position, i)); i++) {
        if (endorser->digest) {
            return true;
        }
    }
    return slv_tx_index_at(rollups->index, position)->digest != 0;
}

/* The key of a transaction's first seal that no roll-up proves; or NULL. */
static const slv_key *find_unproven(const slv_rollups *rollups, size_t position)
{
    const slv_tx_entry *entry = slv_tx_index_at(rollups->index, position);
    if (entry->digest && !is_proven(rollups, entry, entry->credential, entry->digest)) {
        return entry->credential->key;
    }
    const slv_endorser_entry *endorser;
    for (uint32_t i = 0; (endorser = slv_endorser_entry_of(rollups->endorsers, position, i)); i++) {
        if (endorser->digest &&
            !is_proven(rollups, entry, endorser->credential, endorser->digest)) {
            return endorser->credential->key;
        }
    }
    return NULL;
}

/* Any member can post one that fails here, so that is no finding. */
static slv_status authenticate(slv_rollups *rollups, const slv_record *record,
                               const slv_rollup *rollup, const landed_rollup *landed,
                               slv_error *err)
{
    slv_status status = slv_rollup_verify(record, landed->credential->key, err);
    if (status == SLV_OK) {
        status = slv_rollup_check_digests(rollup, NULL, NULL, err);
    }
    if (status == SLV_E_VERIFY && ++rollups->forged <= FORGED_ROLLUPS_SHOWN) {
        slv_audit_add_notice(
            rollups->result, SLV_NOTICE_FORGED_ROLLUP,
            "a roll-up in the name of key %s, in block %" PRIu64 ", transaction %s, is ignored: %s",
            slv_hex(rollup->origin.signer_id).text, landed->block, landed->tx_id, err->message);
    }
    return status;
}

static slv_status describe(const slv_record *record, const slv_rollup *rollup,
                           slv_audit_place place, landed_rollup *landed, slv_error *err)
{
    landed->at.key = landed->credential->key;
    landed->at.number = rollup->number;
    landed->block = place.block;
    landed->is_posted_signature = rollup->is_posted_signature;
    memcpy(landed->at.series, rollup->series.data, rollup->series.len);
    memcpy(landed->sealer_id, slv_rollup_sealer_id(rollup).data, sizeof landed->sealer_id);
    if (rollup->previous.len) {
        memcpy(landed->previous, rollup->previous.data, rollup->previous.len);
    }
    (void)snprintf(landed->tx_id, sizeof landed->tx_id, "%.*s", SLV_SHOW(place.tx_id));
    return slv_rollup_link(record, landed->link, err);
}

/* False if that body has landed before. A rival's place comes from its link, so that a copy finds
 * it at once. */
static bool find_free_place(const slv_rollups *rollups, landed_rollup *landed)
{
    const landed_rollup *earlier;
    while ((earlier = slv_table_find(&rollups->landed, &landed->at))) {
        if (memcmp(earlier->link, landed->link, sizeof landed->link) == 0) {
            return false;
        }
        if (landed->at.rival == 0) {
            memcpy(&landed->at.rival, landed->link, sizeof landed->at.rival);
        }
        landed->at.rival = landed->at.rival == UINT64_MAX ? 1 : landed->at.rival + 1;
    }
    return true;
}

slv_status slv_rollups_add(slv_rollups *rollups, const slv_record *record, slv_audit_place place,
                           slv_error *err)
{
    slv_rollup rollup;
    landed_rollup landed = {0};
    slv_status status = slv_rollup_parse(record, &rollup, err);
    SLV_TRY(status == SLV_E_FORMAT ? SLV_E_VERIFY : status);
    SLV_TRY(slv_rollup_find_signer(&rollup.origin, place.block, rollups->keyring,
                                   &landed.credential, err));
    SLV_TRY(describe(record, &rollup, place, &landed, err));
    SLV_TRY(authenticate(rollups, record, &rollup, &landed, err));

    if (!find_free_place(rollups, &landed)) {
        return SLV_OK; /* a retry, or anyone's replay */
    }
    SLV_TRY(slv_table_add(&rollups->landed, &landed, err));
    for (slv_view rest = rollup.digests; rest.len;
         rest = slv_view_skip(rest, SLV_SEAL_DIGEST_BYTES)) {
        SLV_TRY(list_digest(rollups, rest.data, err));
    }
    return SLV_OK;
}

slv_status slv_rollups_add_stranded(slv_rollups *rollups, const slv_record *record, uint64_t block,
                                    slv_error *err)
{
    slv_rollup rollup;
    stranded_rollup stranded = {.block = block};
    SLV_TRY(slv_rollup_link(record, stranded.link, err));
    if (slv_table_find(&rollups->stranded, stranded.link) ||
        slv_rollup_parse(record, &rollup, NULL) != SLV_OK ||
        slv_rollup_find_signer(&rollup.origin, block, rollups->keyring, &stranded.credential,
                               NULL) != SLV_OK) {
        return SLV_OK;
    }
    slv_status status = slv_rollup_verify(record, stranded.credential->key, err);
    if (status != SLV_OK) {
        return status == SLV_E_VERIFY ? SLV_OK : status;
    }
    return slv_table_add(&rollups->stranded, &stranded, err);
}

static void check_series(const slv_rollups *rollups, const landed_rollup *rollup)
{
    if (rollup->is_posted_signature) {
        return;
    }
    slv_audit_result *result = rollups->result;
    series_place before = rollup->at;
    before.number--;
    before.rival = 0;
    const landed_rollup *previous =
        before.number ? slv_table_find(&rollups->landed, &before) : NULL;
    const slv_series_fault fault = slv_rollup_check_series(&(slv_series_case){
        .number = rollup->at.number,
        .has_rival = rollup->at.rival != 0,
        .previous = SLV_VIEW_OF(rollup->previous),
        .landed_before = previous ? SLV_VIEW_OF(previous->link) : SLV_EMPTY,
        .saw_every_rollup = slv_audit_saw_every_record(result),
    });
    static const char *const what[] = {
        [SLV_SERIES_RIVAL] = "differs from another with that number",
        [SLV_SERIES_FORK] = "does not follow from the one before it",
        [SLV_SERIES_GAP] = "is on the ledger, and the one before it is not",
    };
    if (fault != SLV_SERIES_SOUND) {
        const char *kind =
            fault == SLV_SERIES_GAP ? SLV_FINDING_ROLLUP_GAP : SLV_FINDING_CONFLICTING_ROLLUP;
        slv_audit_add_finding(result, kind, place_of(rollup),
                              "roll-up %" PRIu64 " of key %s, series %.8s, %s", rollup->at.number,
                              slv_hex(slv_key_id(rollup->at.key)).text,
                              slv_hex(SLV_VIEW_OF(rollup->at.series)).text, what[fault]);
    }
}

static void check_in_time(const slv_rollups *rollups, landed_rollup *rollup)
{
    slv_error why;
    if (rollup->reported || !slv_rollup_is_late(rollup->credential, rollup->block, &why)) {
        return;
    }
    rollup->late = true;
    if (rollup->is_posted_signature) {
        return; /* anyone who has seen it can post it, and at any time */
    }
    const stranded_rollup *first = slv_table_find(&rollups->stranded, rollup->link);
    if (first && !slv_rollup_lateness_counts(rollup->block, first->credential, first->block)) {
        return;
    }
    rollup->reported = true;
    slv_audit_add_finding_about(rollups->result, SLV_FINDING_REVOKED_ROLLUP, place_of(rollup),
                                SLV_VIEW_OF(rollup->link), "this roll-up proves nothing: %s",
                                why.message);
}

static void recount_excused(uint64_t *total, uint64_t *by_reviews, bool is_excused)
{
    if (is_excused) {
        ++*total;
        ++*by_reviews;
    } else {
        --*total;
        --*by_reviews;
    }
}

void slv_rollups_reclassify(slv_rollups *rollups, slv_tx_entry *entry, slv_seal_class next)
{
    slv_audit_counts *counts = &rollups->result->transactions;
    bool was_excused = entry->seal_class == SLV_CLASS_UNCHECKED;
    slv_tx_entry_reclassify(entry, rollups->result, next);
    bool is_excused = entry->seal_class == SLV_CLASS_UNCHECKED;
    if (is_excused == was_excused) {
        return;
    }
    if (entry->due == SLV_DUE_EXEMPT) {
        recount_excused(&counts->exempt_writes, &rollups->exempt_writes, is_excused);
    } else if (entry->due == SLV_DUE_UNLISTED_MSP) {
        recount_excused(&counts->unlisted_msp_writes, &rollups->unlisted_msp_writes, is_excused);
    }
}

static bool awaits_rollup(const slv_rollups *rollups, const slv_tx_entry *entry)
{
    bool unproven =
        entry->seal_class == SLV_CLASS_PENDING || entry->seal_class == SLV_CLASS_UNCHECKED;
    bool overdue =
        slv_audit_saw_every_record(rollups->result) &&
        slv_rollup_is_overdue(rollups->trust, rollups->result->height - 1 - entry->block);
    return unproven && entry->credential && !overdue;
}

/* An earlier review may have taken a roll-up for proof that has since turned out to be late. */
static void settle(slv_rollups *rollups, size_t position)
{
    slv_tx_entry *entry = slv_tx_index_at(rollups->index, position);
    const slv_key *unproven = find_unproven(rollups, position);
    slv_audit_result *result = rollups->result;
    uint64_t waited = result->height - 1 - entry->block;
    if (!unproven) {
        slv_rollups_reclassify(rollups, entry,
                               slv_class_of(slv_outcome_under(entry->credential->key)));
        return;
    }
    slv_ruling ruling = slv_ruling_on_unproven(rollups->trust, entry->due, waited,
                                               slv_audit_saw_every_record(result));
    if (ruling == SLV_RULING_IGNORED) {
        slv_rollups_reclassify(rollups, entry, SLV_CLASS_UNCHECKED);
    } else if (ruling == SLV_RULING_FAULTY) {
        slv_hex_string tx_id = slv_hex(SLV_VIEW_OF(entry->id));
        slv_audit_add_finding(
            result, SLV_FINDING_OVERDUE_SEAL,
            (slv_audit_place){entry->block, slv_view_text(tx_id.text)},
            "key %s has not rolled this seal up in %" PRIu64 " blocks; the limit is %" PRIu64,
            slv_hex(slv_key_id(unproven)).text, waited, rollups->trust->rollup_deadline_blocks);
        slv_rollups_reclassify(rollups, entry, SLV_CLASS_REJECTED);
    } else {
        slv_rollups_reclassify(rollups, entry, SLV_CLASS_PENDING);
    }
}

void slv_rollups_review(slv_rollups *rollups)
{
    for (; rollups->in_series < rollups->landed.count; rollups->in_series++) {
        check_series(rollups, slv_table_at(&rollups->landed, rollups->in_series));
    }
    for (; rollups->in_time < rollups->landed.count; rollups->in_time++) {
        check_in_time(rollups, slv_table_at(&rollups->landed, rollups->in_time));
    }
    for (size_t i = rollups->settled; i < rollups->index->count; i++) {
        slv_tx_entry *entry = slv_tx_index_at(rollups->index, i);
        if (entry->credential && entry->seal_class != SLV_CLASS_REJECTED &&
            has_rollup_seal(rollups, i)) {
            settle(rollups, i);
        }
        if (i == rollups->settled && !awaits_rollup(rollups, entry)) {
            rollups->settled++;
        }
    }
}

void slv_rollups_reopen(slv_rollups *rollups)
{
    rollups->in_time = rollups->settled = 0;
}

/* A forged transaction looks like this until its deadline, so the reader must be able to find it.
 */
static void note_unproven(const slv_rollups *rollups, slv_seal_class seal_class, size_t first)
{
    size_t shown = 0;
    for (size_t i = first; i < rollups->index->count && shown < PENDING_SEALS_SHOWN; i++) {
        const slv_tx_entry *entry = slv_tx_index_at(rollups->index, i);
        const slv_key *key =
            entry->seal_class == seal_class && entry->credential ? find_unproven(rollups, i) : NULL;
        if (key) {
            slv_audit_add_notice(
                rollups->result, SLV_NOTICE_PENDING_SEAL,
                "no roll-up of key %s proves transaction %s, in block %" PRIu64 "%s",
                slv_hex(slv_key_id(key)).text, slv_hex(SLV_VIEW_OF(entry->id)).text, entry->block,
                entry->due == SLV_DUE_REQUIRED ? "" : "; no rule requires its seal");
            shown++;
        }
    }
}

void slv_rollups_note_pending(const slv_rollups *rollups)
{
    note_unproven(rollups, SLV_CLASS_PENDING, rollups->settled);
    note_unproven(rollups, SLV_CLASS_UNCHECKED, 0);
}
