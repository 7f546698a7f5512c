/* It keeps no state of its own: the ledger says which keys have moved, and the signer which of
 * those it has not heard of. The certificates on the ledger play no part, since whoever forges
 * ECDSA can put one there with any attributes. */
#include "enrol/upgrade.h"

#include <utlist.h>

#include "base/clock.h"
#include "base/progress.h"
#include "enrol/held_keys.h"
#include "enrol/posting.h"

#define BATCH_KEYS 1000 /* whose records are in memory at once */

/* One version of a key on the signer. */
typedef struct held_version {
    uint8_t key_id[SLV_KEY_ID_BYTES];
    const char *name;
    bool ended;
    uint8_t *in_use; /* for each of the job's channels: the version of its enrolment there, or 0 */
} held_version;

typedef struct upgrade {
    slv_key_job *job;
    const slv_holders *holders;
    bool dry_run;
    slv_upgrade_result *result;
    slv_table held;
    /* Of the channel in hand. */
    slv_job_channel *channel;
    size_t channel_index;
    slv_table stored;
    slv_record_list standing; /* the batch's keys that had version 2 before */
    slv_key_upgrade *drafted; /* its others, until they are posted */
    size_t drafted_count;
} upgrade;

void slv_upgrade_result_clear(slv_upgrade_result *result)
{
    slv_arena_clear(&result->arena);
}

static void upgrade_clear(upgrade *u)
{
    slv_table_clear(&u->held);
    slv_table_clear(&u->stored);
    slv_record_list_clear(&u->standing);
}

static slv_status note_version(upgrade *u, const char *name, const slv_held_key *held,
                               int64_t number, slv_error *err)
{
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    SLV_TRY(slv_held_key_public(held, number, &key, err));
    held_version version = {.name = name,
                            .ended = slv_held_key_has_ended(held, number),
                            .in_use =
                                SLV_ARENA_NEW(&u->result->arena, uint8_t, u->job->channel_count)};
    if (!version.in_use) {
        return slv_fail_memory(err);
    }
    memcpy(version.key_id, slv_key_id(key).data, sizeof version.key_id);
    size_t index = 0;
    for (const slv_job_channel *at = u->job->channels; at; at = at->next, index++) {
        if (slv_held_key_version_on(held, slv_key_job_genesis(at)) == number) {
            SLV_AUTO(slv_writer_clear) slv_writer record = {0};
            slv_enrolment told;
            SLV_TRY(slv_held_key_enrolment_on(held, number, slv_key_job_genesis(at), &record, &told,
                                              err));
            bool ours = slv_view_is(told.origin.msp_id, at->authority.msp_id);
            version.in_use[index] = ours ? (uint8_t)told.version : 0;
        }
    }
    return slv_table_find(&u->held, version.key_id) ? SLV_OK
                                                    : slv_table_add(&u->held, &version, err);
}

static slv_status note_held(void *context, const char *name, const slv_held_key *held,
                            slv_error *err)
{
    upgrade *u = context;
    SLV_TRY(slv_arena_copy_text(&u->result->arena, slv_view_text(name), &name, err));
    for (int64_t number = 1; held->role && number <= held->latest_version; number++) {
        SLV_TRY_IN(note_version(u, name, held, number, err), err, "key %s", name);
    }
    return SLV_OK;
}

static bool is_good(const slv_credential *credential, uint64_t height)
{
    return slv_credential_revoked_from(credential) == SLV_NO_LAST_BLOCK &&
           slv_credential_expiry(credential, height) > slv_clock_unix_s();
}

/* A good enrolment of version 2 if there is one. Otherwise the newest good one says whose the key
 * is, and of those to that identity the one that lasts longest is taken. */
static const slv_credential *find_current(const slv_credential *first, uint64_t height)
{
    const slv_credential *current = NULL;
    for (const slv_credential *at = first; at; at = slv_credential_next_of_key(at)) {
        if (is_good(at, height) &&
            (!current || at->enrolment.version >= current->enrolment.version)) {
            current = at;
        }
    }
    for (const slv_credential *at = first; current && at; at = slv_credential_next_of_key(at)) {
        if (is_good(at, height) &&
            slv_enrolments_share_identity(&at->enrolment, &current->enrolment) &&
            slv_credential_expiry(at, height) > slv_credential_expiry(current, height)) {
            current = at;
        }
    }
    return current;
}

/* Makes `next` from `old`, or says in `why` what stands in the way. */
static slv_upgrade_obstacle plan(const upgrade *u, const slv_known_keys *known,
                                 const slv_credential *old, slv_enrolment *next, slv_error *why)
{
    const slv_authority *authority = &u->channel->authority;
    slv_view msp_id = old->enrolment.origin.msp_id;
    *next = old->enrolment;
    next->version = 2;
    next->origin.signer_id = authority->signer_id;
    if (!slv_view_equal(old->enrolment.origin.signer_id, authority->signer_id)) {
        next->expires_s = slv_credential_expiry(old, known->height); /* its issuer may end sooner */
    }
    if (next->role == SLV_ROLE_ISSUER &&
        !slv_trust_find_root(authority->trust, msp_id, authority->signer_id, known->height)) {
        slv_error_set(why, SLV_E_VERIFY, SLV_NO_HINT, "only the root can enrol an issuer");
        return SLV_NEEDS_ROOT;
    }
    if (slv_role_seals(next->role)) {
        const slv_holder *holder =
            slv_holders_find(u->holders, next->cert_subject, next->cert_issuer);
        if (!holder) {
            slv_error_set(why, SLV_E_VERIFY, SLV_NO_HINT,
                          "no certificate with its subject and issuer was given");
            return SLV_NO_CERTIFICATE;
        }
        if (holder->rival_path) {
            slv_error_set(why, SLV_E_VERIFY, SLV_NO_HINT, "%s and %s give it different attributes",
                          holder->path, holder->rival_path);
            return SLV_RIVAL_CERTIFICATES;
        }
        next->cert_attributes = holder->attributes;
    }
    const slv_credential *first =
        slv_keyring_first_of_key(known->keyring, msp_id, slv_key_id(old->key));
    if (slv_authority_check_consistent(authority, first, next, why) != SLV_OK) {
        return SLV_OTHER_ENROLMENT;
    }
    if (u->job->request_path && u->result->moved_count + u->drafted_count == SLV_RECORD_LIST_MAX) {
        slv_error_set(why, SLV_E_VERIFY, SLV_NO_HINT,
                      "the request is full; prepare another once it is submitted");
        return SLV_REQUEST_FULL;
    }
    return SLV_NO_OBSTACLE;
}

/* A copy that outlasts the batch. */
static slv_status keep(upgrade *u, slv_key_upgrade entry, slv_error *err)
{
    slv_upgrade_result *result = u->result;
    slv_key_upgrade *kept = SLV_ARENA_NEW(&result->arena, slv_key_upgrade, 1);
    if (!kept) {
        return slv_fail_memory(err);
    }
    const slv_enrolment *given = &entry.enrolment;
    *kept = entry;
    kept->enrolment = (slv_enrolment){.origin.msp_id = slv_view_text(u->channel->authority.msp_id),
                                      .role = given->role,
                                      .expires_s = given->expires_s,
                                      .version = given->version};
    SLV_TRY(
        slv_arena_copy(&result->arena, given->cert_subject, &kept->enrolment.cert_subject, err));
    SLV_TRY(slv_arena_copy(&result->arena, given->cert_attributes, &kept->enrolment.cert_attributes,
                           err));
    if (entry.obstacle) {
        SLV_TRY(slv_arena_copy_text(&result->arena, slv_view_text(entry.why), &kept->why, err));
        DL_APPEND(result->left, kept);
        result->left_count++;
    } else {
        DL_APPEND(u->drafted, kept);
        u->drafted_count++;
    }
    return SLV_OK;
}

/* The signer is told only of the version that it uses here: to tell it of a later one would switch
 * it before a rotation's wait is over. */
static slv_status consider(upgrade *u, const slv_known_keys *known, slv_view key_id, slv_error *err)
{
    const slv_authority *authority = &u->channel->authority;
    const held_version *held = slv_table_find(&u->held, key_id.data);
    const slv_credential *current = find_current(
        slv_keyring_first_of_key(known->keyring, slv_view_text(authority->msp_id), key_id),
        known->height);
    if (!current || (held && held->ended)) {
        return SLV_OK;
    }
    uint8_t told_version = held ? held->in_use[u->channel_index] : 0;
    if (current->enrolment.version >= 2) {
        return slv_authority_draft_enrolment(authority, current->enrolment,
                                             told_version == 1 ? held->name : NULL, &u->standing,
                                             err);
    }
    slv_error why = {0};
    slv_key_upgrade entry = {u->channel, .key_name = held ? held->name : NULL, .why = why.message};
    memcpy(entry.key_id, key_id.data, sizeof entry.key_id);
    entry.obstacle = plan(u, known, current, &entry.enrolment, &why);
    if (entry.obstacle) {
        entry.enrolment = current->enrolment;
        return keep(u, entry, err);
    }
    entry.why = NULL;
    SLV_TRY(slv_authority_draft_enrolment(
        authority, entry.enrolment, told_version ? held->name : NULL, &u->channel->records, err));
    return keep(u, entry, err);
}

static slv_status draft_batch(upgrade *u, slv_view ids, slv_error *err)
{
    slv_view key_ids[BATCH_KEYS] = {0};
    size_t count = ids.len / SLV_KEY_ID_BYTES;
    for (size_t i = 0; i < count; i++) {
        key_ids[i] = slv_view_head(slv_view_skip(ids, i * SLV_KEY_ID_BYTES), SLV_KEY_ID_BYTES);
    }
    SLV_AUTO(slv_known_keys_clear) slv_known_keys known = {0};
    SLV_TRY(slv_cached_view_read(u->channel->authority.keys, key_ids, count, 0, &known, err));
    for (size_t i = 0; i < count; i++) {
        SLV_TRY(consider(u, &known, key_ids[i], err));
    }
    return SLV_OK;
}

static slv_status tell_signer(const upgrade *u, const slv_record_list *list, slv_error *err)
{
    for (const slv_record_item *item = list->items; item; item = item->next) {
        SLV_TRY_IN(item->key_name ? slv_tell_enrolment(u->job, u->channel, item, err) : SLV_OK, err,
                   "key %s is on the ledger, but the signer was not told; run this again",
                   item->key_name);
    }
    return SLV_OK;
}

/* An earlier run may have ended before a valid commit, or before it told the signer. */
static slv_status finish_standing(upgrade *u, slv_error *err)
{
    const slv_authority *authority = &u->channel->authority;
    slv_record_list *list = &u->standing;
    SLV_TRY(slv_authority_adopt_standing(authority, list, err));
    if (list->committed < list->count) {
        return slv_fail(err, SLV_E_UNAVAILABLE, SLV_HINT("run this again"),
                        "a key ended while the keys were read");
    }
    SLV_TRY(u->job->request_path ? SLV_OK
                                 : slv_authority_find_unstored(authority, list, &u->stored, err));
    while (list->committed < list->count) {
        SLV_TRY(slv_authority_post_batch(authority, list, err));
    }
    return tell_signer(u, list, err);
}

static slv_status upgrade_batch(upgrade *u, slv_view ids, slv_error *err)
{
    slv_record_list *records = &u->channel->records;
    slv_upgrade_result *result = u->result;
    SLV_TRY(draft_batch(u, ids, err));
    SLV_TRY(u->dry_run || !u->standing.count ? SLV_OK : finish_standing(u, err));
    if (!u->dry_run && !u->job->request_path) {
        SLV_TRY_IN(slv_post_records(u->job, u->channel, err), err, "cannot enrol");
        SLV_TRY(tell_signer(u, records, err));
    }
    if (u->dry_run || !u->job->request_path) {
        slv_record_list_clear(records);
    }
    DL_CONCAT(result->moved, u->drafted);
    result->moved_count += u->drafted_count;
    result->standing_count += u->standing.count;
    return SLV_OK;
}

static slv_status upgrade_channel(void *context, slv_job_channel *channel, slv_error *err)
{
    upgrade *u = context;
    if (u->channel) {
        u->channel_index++;
    }
    u->channel = channel;
    slv_table_clear(&u->stored);
    u->stored = (slv_table){0};
    SLV_AUTO(slv_writer_clear) slv_writer ids = {0};
    SLV_TRY(slv_authority_check_in_force(&channel->authority, err));
    SLV_TRY(
        slv_cached_view_list_keys(channel->authority.keys, channel->authority.msp_id, &ids, err));
    for (slv_view rest = slv_writer_view(&ids); rest.len;) {
        slv_view batch = slv_view_head(rest, (size_t)BATCH_KEYS * SLV_KEY_ID_BYTES);
        slv_record_list_clear(&u->standing);
        u->drafted = NULL;
        u->drafted_count = 0;
        SLV_TRY(upgrade_batch(u, batch, err));
        rest = slv_view_skip(rest, batch.len);
        slv_progress("Upgrading keys", (ids.len - rest.len) / SLV_KEY_ID_BYTES,
                     ids.len / SLV_KEY_ID_BYTES);
    }
    return SLV_OK;
}

slv_status slv_upgrade_keys(slv_key_job *job, const slv_holders *holders, bool dry_run,
                            slv_upgrade_result *result, slv_error *err)
{
    static const slv_table_shape shape = {"keys", sizeof(held_version), SLV_KEY_ID_BYTES};
    for (const slv_job_channel *channel = job->channels; channel; channel = channel->next) {
        if (channel->trust.version < 2) {
            return slv_fail(err, SLV_E_USAGE, SLV_HINT("run `selvage trust upgrade` first"),
                            "the trust file of %s is of version 1", channel->trust.channel);
        }
    }
    SLV_AUTO(upgrade_clear) upgrade u = {job, holders, dry_run, .result = result};
    SLV_TRY(slv_table_init(&u.held, shape, NULL, err));
    SLV_TRY(job->signer
                ? slv_visit_held_keys(job->signer, "Reading the signer's keys", note_held, &u, err)
                : SLV_OK);
    SLV_TRY(slv_key_job_on_each_channel(job, upgrade_channel, &u, err));
    return job->request_path && job->channels->records.count ? slv_write_root_request(job, err)
                                                             : SLV_OK;
}
