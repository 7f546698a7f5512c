#include "cli/desk.h"

#include <inttypes.h>
#include <stdlib.h>
#include <utlist.h>

#include "base/clock.h"
#include "base/log.h"
#include "cli/gateway_options.h"
#include "cli/key_options.h"
#include "cli/progress.h"
#include "cli/signer_options.h"
#include "client/trust_file.h"
#include "crypto/keys/key_file.h"

#define DEFAULT_LIFETIME_S (365 * SLV_DAY_S)
#define LOOK_UP_MS         2000 /* the signer seals on meanwhile */

const slv_option slv_desk_options[] = {
    {.name = "authority", .value = "KEYFILE", .help = "the key of a root or an issuer"},
    {.name = "issuer", .value = "NAME", .help = "or an issuer, by its name on the signer"},
    {0},
};

const slv_option slv_subject_options[] = {
    {.name = "key", .value = "NAME", .help = "the key, by its name on the signer"},
    {.name = "key-version", .value = "N", .help = "which version, if several are not revoked"},
    {.name = "public", .value = "KEYFILE", .help = "the key, from a file"},
    {.name = "msp-id", .value = "ID", .help = "the key's organisation (default: the profile's)"},
    {.name = "prepare",
     .value = "FILE",
     .help = "only write a request, for `selvage root sign`",
     .is_output = true},
    {0},
};

const slv_option slv_expires_option[] = {
    {.name = "expires", .value = "WHEN", .help = "a date, a time or a duration (default: 365d)"},
    {0},
};

slv_status slv_args_expiry(const slv_args *args, int64_t *expires_s, slv_error *err)
{
    const char *text = slv_args_value(args, "expires");
    int64_t now_s = slv_clock_unix_s();
    int64_t lifetime_ms = DEFAULT_LIFETIME_S * 1000;
    if (text && strchr(text, '-')) {
        SLV_TRY(slv_args_blame("expires", slv_time_parse(text, expires_s, err), err));
    } else {
        SLV_TRY(slv_args_duration(args, "expires", &lifetime_ms, err));
        *expires_s = now_s + lifetime_ms / 1000;
    }
    if (*expires_s <= now_s || *expires_s > SLV_LATEST_UNIX) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT,
                        "--expires must be in the future, and before the year 10000");
    }
    return SLV_OK;
}

void slv_desk_clear(slv_desk *desk)
{
    slv_progress_end();
    for (slv_desk_channel *channel = desk->channels, *next; channel; channel = next) {
        next = channel->next;
        slv_docket_clear(&channel->docket);
        slv_key_free(channel->issuer_key);
        slv_authority_clear(&channel->authority);
        slv_trust_clear(&channel->trust);
        free(channel);
    }
    cJSON_Delete(desk->left_out);
    slv_key_free(desk->authority_key);
    slv_signer_client_free(desk->signer);
    slv_connection_clear(&desk->connection);
}

slv_desk_channel *slv_desk_find_channel(const slv_desk *desk, slv_view genesis)
{
    slv_desk_channel *channel = desk->channels;
    while (channel && !slv_view_equal(slv_desk_genesis(channel), genesis)) {
        channel = channel->next;
    }
    return channel;
}

slv_status slv_desk_leave_out(slv_desk *desk, const slv_held_channel *channel, slv_error *err)
{
    slv_hex_string genesis = slv_hex(SLV_VIEW_OF(channel->genesis));
    desk->left_out = SLV_OR(desk->left_out, cJSON_CreateObject());
    cJSON *name = channel->name ? slv_json_string(channel->name) : cJSON_CreateNull();
    return slv_json_set(desk->left_out, genesis.text, name) ? slv_fail_memory(err) : SLV_OK;
}

static slv_status read_trust(const slv_args *args, const char *path, slv_desk *desk, slv_error *err)
{
    slv_desk_channel *channel = calloc(1, sizeof *channel);
    if (!channel) {
        return slv_fail_memory(err);
    }
    DL_APPEND(desk->channels, channel);
    desk->channel_count++;
    SLV_TRY(slv_trust_file_read(path, &channel->trust, err));
    const char *named = slv_args_value(args, "channel");
    if (named && strcmp(named, channel->trust.channel) != 0) {
        return slv_fail(err, SLV_E_USAGE,
                        SLV_HINT("leave --channel out: each trust file names one"),
                        "the trust file is for channel %s, not %s", channel->trust.channel, named);
    }
    if (slv_desk_find_channel(desk, slv_desk_genesis(channel)) != channel) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("give --trust once for each channel"),
                        "%s is a second trust file for channel %s", path, channel->trust.channel);
    }
    return SLV_OK;
}

slv_status slv_desk_open_for_carrying(const slv_args *args, bool needs_signer, slv_desk *desk,
                                      slv_error *err)
{
    size_t count = slv_args_count(args, "trust");
    if (count > SLV_DESK_CHANNELS_MAX) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("take the channels in several runs"),
                        "--trust is given %zu times; the limit is %d", count,
                        SLV_DESK_CHANNELS_MAX);
    }
    for (size_t i = 0; i < count; i++) {
        SLV_TRY(read_trust(args, slv_args_nth(args, "trust", i), desk, err));
    }
    SLV_TRY(slv_args_read_connection(args, &desk->connection, err));
    for (slv_desk_channel *channel = desk->channels; channel; channel = channel->next) {
        SLV_TRY(
            slv_authority_open(&desk->connection, &channel->trust, true, &channel->authority, err));
    }
    bool given =
        slv_args_has(args, "signer") || slv_args_value_or_env(args, "token-file", "SELVAGE_TOKEN");
    return needs_signer || given ? slv_signer_options_client(args, &desk->signer, err) : SLV_OK;
}

static slv_status read_issuer(slv_desk *desk, slv_error *err)
{
    SLV_AUTO(slv_held_key_clear) slv_held_key held = {0};
    SLV_TRY(slv_signer_client_read_key(desk->signer, desk->issuer, &held, err));
    if (held.role != SLV_ROLE_ISSUER) {
        return slv_fail(err, SLV_E_USAGE,
                        SLV_HINT("make one with `selvage signer create-key --role issuer`"),
                        "key %s on the signer is not an issuer", desk->issuer);
    }
    for (slv_desk_channel *channel = desk->channels; channel; channel = channel->next) {
        int64_t version = slv_held_key_version_on(&held, slv_desk_genesis(channel));
        SLV_TRY(slv_held_key_public(&held, SLV_OR(version, held.sealing_version),
                                    &channel->issuer_key, err));
    }
    return SLV_OK;
}

/* Better to learn of a wrong file now than in front of the offline machine. */
static slv_status read_offline_root(const slv_args *args, const char *path, slv_desk *desk,
                                    slv_error *err)
{
    SLV_TRY(slv_args_read_key(args, path, &desk->authority_key, err));
    const char *msp_id = desk->channels->authority.msp_id;
    if (!slv_trust_find_root(&desk->channels->trust, slv_view_text(msp_id),
                             slv_key_id(desk->authority_key), 0)) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("pass the root's public key to --authority"),
                        "%s is not a root of %s in the trust file", path, msp_id);
    }
    return SLV_OK;
}

static slv_status read_authority(const slv_args *args, slv_desk *desk, slv_error *err)
{
    const char *path = slv_args_value(args, "authority");
    if (desk->issuer && desk->request_path) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("pass the root's public key to --authority"),
                        "--prepare is for a root, not for --issuer");
    }
    if (desk->issuer) {
        return read_issuer(desk, err);
    }
    return desk->request_path ? read_offline_root(args, path, desk, err)
                              : slv_args_read_private_key(args, path, &desk->authority_key, err);
}

slv_status slv_desk_open(const slv_args *args, slv_desk *desk, slv_error *err)
{
    SLV_TRY(slv_args_require_one(args, "the authority", SLV_NAMES("authority", "issuer"), err));
    if (slv_args_has(args, "key-version") && !slv_args_has(args, "key")) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "--key-version goes with --key");
    }
    desk->issuer = slv_args_value(args, "issuer");
    desk->request_path = slv_args_value(args, "prepare");
    if (desk->request_path && slv_args_count(args, "trust") > 1) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("prepare a request for each channel"),
                        "--prepare takes one --trust");
    }
    bool needs_signer = desk->issuer || slv_args_has(args, "key") || slv_args_has(args, "certs");
    SLV_TRY(slv_desk_open_for_carrying(args, needs_signer, desk, err));
    for (slv_desk_channel *channel = desk->channels; channel; channel = channel->next) {
        channel->authority.msp_id =
            SLV_OR(slv_args_value(args, "msp-id"), channel->authority.msp_id);
    }
    SLV_TRY(read_authority(args, desk, err));
    for (slv_desk_channel *channel = desk->channels; channel; channel = channel->next) {
        channel->authority.signer_id = slv_key_id(SLV_OR(channel->issuer_key, desk->authority_key));
    }
    return SLV_OK;
}

/* A revocation on one channel stops a version on all, yet it is still to be revoked on the rest. */
static bool is_unrevoked(const slv_desk *desk, const slv_held_key *held, int64_t version)
{
    for (const slv_desk_channel *channel = desk->channels; channel; channel = channel->next) {
        slv_view genesis = slv_desk_genesis(channel);
        if (slv_held_key_is_enrolled_on(held, version, genesis) &&
            !slv_held_key_is_revoked_on(held, version, genesis)) {
            return true;
        }
    }
    return !slv_held_key_is_revoked(held, version);
}

/* A rotation enrols a version on the ledger before it tells the signer. */
static slv_status was_enrolled(const slv_desk *desk, const slv_held_key *held, int64_t version,
                               bool *enrolled, slv_error *err)
{
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    SLV_TRY(slv_held_key_public(held, version, &key, err));
    *enrolled = slv_held_key_is_enrolled(held, version);
    for (const slv_desk_channel *at = desk->channels; at && !*enrolled; at = at->next) {
        slv_error why;
        if (slv_authority_knows_key(&at->authority, slv_key_id(key), LOOK_UP_MS, enrolled, &why) !=
            SLV_OK) {
            slv_log_warning("version %" PRId64
                            " is passed over, though it may be enrolled on %s: %s",
                            version, at->trust.channel, why.message);
        }
    }
    return SLV_OK;
}

/* Neither an enrolment nor a revocation can be taken back, so this does not guess. */
static slv_status only_version(const slv_desk *desk, const slv_held_key *held, bool to_revoke,
                               uint64_t *version, slv_error *err)
{
    size_t live = 0;
    *version = (uint64_t)held->latest_version;
    for (int64_t number = 1; number <= held->latest_version; number++) {
        bool counts = is_unrevoked(desk, held, number);
        if (counts && to_revoke && number != held->sealing_version) {
            SLV_TRY(was_enrolled(desk, held, number, &counts, err));
        }
        if (counts) {
            *version = (uint64_t)number;
            live++;
        }
    }
    if (live > 1) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("pick one with --key-version"),
                        "the key has %zu versions that are not revoked; %" PRId64
                        " is in use, and %" PRId64 " is the latest",
                        live, held->sealing_version, held->latest_version);
    }
    return SLV_OK;
}

slv_status slv_desk_read_subject(const slv_args *args, const slv_desk *desk, bool to_revoke,
                                 slv_key **key, slv_role *role, slv_error *err)
{
    const char *name = slv_args_value(args, "key");
    if (!name) {
        return slv_key_file_read(slv_args_value(args, "public"), SLV_EMPTY, key, err);
    }
    uint64_t version = 0;
    SLV_AUTO(slv_held_key_clear) slv_held_key held = {0};
    SLV_TRY(slv_args_u64(args, "key-version", 1, INT64_MAX, &version, err));
    SLV_TRY(slv_signer_client_read_key(desk->signer, name, &held, err));
    SLV_TRY(version ? SLV_OK : only_version(desk, &held, to_revoke, &version, err));
    *role = held.role;
    return slv_held_key_public(&held, (int64_t)version, key, err);
}

/* Moves `next` past the items that it has had signed. */
static slv_status issue_batch(const slv_desk *desk, slv_docket *docket, slv_docket_item **next,
                              slv_error *err)
{
    slv_docket_item *batch[SLV_ISSUE_BATCH_MAX];
    slv_view drafts[SLV_ISSUE_BATCH_MAX];
    size_t count = 0;
    for (; *next && count < SLV_ISSUE_BATCH_MAX; *next = (*next)->next) {
        if (!(*next)->record.len) {
            batch[count] = *next;
            drafts[count++] = (*next)->draft.bytes;
        }
    }
    if (!count) {
        return SLV_OK;
    }
    SLV_AUTO(slv_arena_clear) slv_arena arena = {0};
    slv_view records[SLV_ISSUE_BATCH_MAX];
    SLV_TRY(
        slv_signer_client_issue(desk->signer, desk->issuer, drafts, count, &arena, records, err));
    for (size_t i = 0; i < count; i++) {
        SLV_TRY_IN(slv_docket_attach(docket, batch[i], records[i], err), err,
                   "the issuer's answer");
    }
    return SLV_OK;
}

slv_status slv_desk_sign(const slv_desk *desk, slv_desk_channel *channel, slv_error *err)
{
    slv_docket *docket = &channel->docket;
    if (!desk->issuer) {
        return slv_docket_sign(docket, desk->authority_key, err);
    }
    for (slv_docket_item *next = docket->items; next;) {
        SLV_TRY(issue_batch(desk, docket, &next, err));
    }
    return SLV_OK;
}
