#include "guard/intake.h"

#include <stdlib.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>
#include <utlist.h>

#include "base/encoding.h"
#include "base/log.h"
#include "evidence/revocation.h"

/* A listing is not one moment's: an issuer that lands during a scan can be missed while a record
 * that it signed is seen. The next scan has every issuer older than that record, and the one after
 * covers a record that there was no room to hold until the end of its scan. */
enum {
    SCANS_MAX = 3
};
#define WAITING_MAX_BYTES ((size_t)4 << 20)

typedef struct slv_met_record {
    uint8_t hash[SLV_RECORD_HASH_BYTES];
    int refusals; /* in as many scans; SCANS_MAX also stands for accepted */
    uint64_t block;
    slv_writer bytes; /* while it waits */
    struct slv_met_record *previous_waiting, *next_waiting;
    UT_hash_handle hh;
} met_record;

static met_record *find(const slv_intake *intake, slv_view hash)
{
    met_record *met = NULL;
    HASH_FIND(hh, intake->met, hash.data, hash.len, met);
    return met;
}

bool slv_intake_wants(const slv_intake *intake, slv_view hash)
{
    const met_record *met = find(intake, hash);
    return !met || (met->refusals < SCANS_MAX && !met->bytes.len);
}

bool slv_intake_has_met(const slv_intake *intake, slv_view hash)
{
    return find(intake, hash) != NULL;
}

bool slv_intake_has_decided(const slv_intake *intake, slv_view hash)
{
    const met_record *met = find(intake, hash);
    return met && met->refusals >= SCANS_MAX;
}

static met_record *meet(slv_intake *intake, slv_view hash)
{
    met_record *met = find(intake, hash);
    if (met || hash.len != sizeof met->hash || !(met = calloc(1, sizeof *met))) {
        return met;
    }
    memcpy(met->hash, hash.data, hash.len);
    HASH_ADD(hh, intake->met, hash, sizeof met->hash, met);
    if (!met->hh.tbl) {
        free(met);
        return NULL;
    }
    return met;
}

static void note_turn(slv_intake *intake, uint64_t block)
{
    intake->last_turn = block > intake->last_turn ? block : intake->last_turn;
}

/* The block of the signer's first enrolment as an issuer. A renewal may have been met before it. */
static uint64_t issues_from(const slv_channel_view *view, const slv_record_origin *origin)
{
    uint64_t first = view->height;
    for (const slv_credential *at =
             slv_keyring_first_of_key(view->keyring, origin->msp_id, origin->signer_id);
         at; at = slv_credential_next_of_key(at)) {
        if (at->enrolment.role == SLV_ROLE_ISSUER && at->block < first) {
            first = at->block;
        }
    }
    return first;
}

/* A peer cannot say where a record from before its snapshot landed. Such a record gets the block
 * that lets the least through: a revocation the earliest at which its signer could sign, and an
 * enrolment the latest, unless its signer is a root that has been in force ever since. */
static uint64_t assume_block(const slv_channel_view *view, const slv_record *record)
{
    slv_record_origin origin;
    if (slv_record_origin_parse(record->body, &origin, NULL) != SLV_OK) {
        return view->height;
    }
    bool revokes = record->kind == SLV_RECORD_REVOCATION;
    const slv_root *root =
        slv_trust_find_root(view->trust, origin.msp_id, origin.signer_id, view->height);
    if (root) {
        return revokes || root->blocks.last >= view->height ? root->blocks.first : view->height;
    }
    return revokes ? issues_from(view, &origin) : view->height;
}

static slv_status add_to_view(slv_intake *intake, const slv_kept_record *kept, slv_error *err)
{
    slv_channel_view *view = intake->view;
    slv_record record;
    if (slv_record_parse(kept->bytes, &record, err) != SLV_OK) {
        return SLV_E_VERIFY;
    }
    pthread_mutex_lock(&view->lock);
    size_t doubts = slv_keyring_doubt_count(view->keyring);
    bool placed = kept->block != SLV_UNPLACED;
    slv_status status = slv_keyring_add(
        view->keyring, kept->bytes, placed ? kept->block : assume_block(view, &record), true, err);
    if (placed && kept->block >= view->height) {
        view->height = kept->block + 1;
    }
    pthread_mutex_unlock(&view->lock);

    /* It is kept as a revocation is, for it may be one. This thread alone changes the count. */
    if (slv_keyring_doubt_count(view->keyring) > doubts) {
        slv_log_error("%s: record %.16s may end keys, and cannot be read, though %s; %s",
                      view->trust->channel, slv_hex(kept->hash).text, err->message, err->hint);
        return SLV_OK;
    }
    slv_revocation revocation;
    if (status == SLV_OK && slv_revocation_parse(&record, &revocation, NULL) == SLV_OK) {
        note_turn(intake, revocation.from_block);
    }
    return status == SLV_E_UNSUPPORTED ? SLV_E_VERIFY : status;
}

/* SLV_E_VERIFY for a record that does not count. One that does is in force before it is stored, and
 * is wanted again if storing it fails. */
static slv_status accept(slv_intake *intake, met_record *met, const slv_kept_record *record,
                         slv_error *err)
{
    SLV_TRY(add_to_view(intake, record, err));
    if (intake->state) {
        SLV_TRY(slv_guard_state_keep(intake->state, SLV_VIEW_OF(intake->view->trust->genesis),
                                     record, err));
    }
    met->refusals = SCANS_MAX;
    return SLV_OK;
}

static void count_refusal(slv_intake *intake, met_record *met, const slv_error *why)
{
    intake->unsettled |= ++met->refusals < SCANS_MAX;
    if (met->refusals == SCANS_MAX) {
        slv_log_info("%s: record %.16s is ignored: %s", intake->view->trust->channel,
                     slv_hex(SLV_VIEW_OF(met->hash)).text, why->message);
    }
}

static slv_status hold(slv_intake *intake, met_record *met, const slv_kept_record *record,
                       slv_error *err)
{
    met->block = record->block;
    slv_write(&met->bytes, record->bytes);
    SLV_TRY(slv_writer_check(&met->bytes, err));
    intake->waiting_bytes += record->bytes.len;
    DL_APPEND2(intake->waiting, met, previous_waiting, next_waiting);
    return SLV_OK;
}

slv_status slv_intake_offer(slv_intake *intake, const slv_kept_record *record, slv_error *err)
{
    met_record *met = meet(intake, record->hash);
    if (!met) {
        return slv_fail_memory(err);
    }
    slv_status status = accept(intake, met, record, err);
    if (status != SLV_E_VERIFY) {
        return status;
    }
    if (!record->bytes.len || intake->waiting_bytes + record->bytes.len > WAITING_MAX_BYTES) {
        count_refusal(intake, met, err);
        return SLV_OK;
    }
    return hold(intake, met, record, err);
}

/* Only roots enrol issuers, so after one whole scan every signer that there is has been met. What
 * the state held comes first, in the order in which it was once accepted. */
static slv_status retry_waiting(slv_intake *intake, slv_error *err)
{
    while (intake->waiting) {
        met_record *met = intake->waiting;
        const slv_kept_record record = {SLV_VIEW_OF(met->hash), slv_writer_view(&met->bytes),
                                        met->block};
        slv_status status = accept(intake, met, &record, err);
        if (status == SLV_E_VERIFY) {
            count_refusal(intake, met, err);
        } else if (status != SLV_OK) {
            return status;
        }
        DL_DELETE2(intake->waiting, met, previous_waiting, next_waiting);
        intake->waiting_bytes -= met->bytes.len;
        slv_writer_clear(&met->bytes);
    }
    return SLV_OK;
}

slv_status slv_intake_conclude(slv_intake *intake, bool *settled, slv_error *err)
{
    SLV_TRY(retry_waiting(intake, err));
    *settled = !intake->unsettled;
    intake->unsettled = false;
    return SLV_OK;
}

void slv_intake_raise_height(slv_intake *intake, uint64_t height)
{
    slv_channel_view *view = intake->view;
    pthread_mutex_lock(&view->lock);
    view->height = height > view->height ? height : view->height;
    pthread_mutex_unlock(&view->lock);
}

/* This thread alone writes the height, and so reads it without the lock. */
bool slv_intake_awaits_block(const slv_intake *intake)
{
    return intake->last_turn > intake->view->height;
}

/* A record with no block is judged by the height, which is not known yet. It waits for the first
 * scan, and so does what it signed, or what a new trust file refuses. */
static slv_status restore(void *context, const slv_kept_record *record, slv_error *err)
{
    met_record *met = meet(context, record->hash);
    if (!met) {
        return slv_fail_memory(err);
    }
    slv_status status =
        record->block == SLV_UNPLACED ? SLV_E_VERIFY : accept(context, met, record, err);
    return status == SLV_E_VERIFY ? hold(context, met, record, err) : status;
}

slv_status slv_intake_start(slv_intake *intake, slv_channel_view *view, slv_database *state,
                            slv_error *err)
{
    *intake = (slv_intake){.view = view};
    for (size_t i = 0; i < view->trust->rule_count; i++) {
        slv_block_range blocks = view->trust->rules[i].blocks;
        note_turn(intake, blocks.last == SLV_NO_LAST_BLOCK ? blocks.first : blocks.last + 1);
    }
    SLV_TRY(slv_guard_state_read(state, SLV_VIEW_OF(view->trust->genesis), restore, intake, err));
    intake->state = state;
    return SLV_OK;
}

void slv_intake_clear(slv_intake *intake)
{
    met_record *next = intake->met;
    HASH_CLEAR(hh, intake->met);
    while (next) {
        met_record *met = next;
        next = met->hh.next;
        slv_writer_clear(&met->bytes);
        free(met);
    }
    *intake = (slv_intake){0};
}
