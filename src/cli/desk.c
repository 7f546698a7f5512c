#include "cli/desk.h"

#include <inttypes.h>

#include "base/clock.h"
#include "cli/gateway_options.h"
#include "cli/key_options.h"
#include "cli/progress.h"
#include "cli/signer_options.h"
#include "client/trust_file.h"
#include "crypto/key_file.h"

#define DEFAULT_LIFETIME_S (365 * SLV_DAY_S)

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
    slv_key_free(desk->authority_key);
    slv_signer_client_free(desk->signer);
    slv_gateway_free(desk->authority.gateway);
    slv_trust_clear(&desk->trust);
}

slv_status slv_desk_open_for_carrying(const slv_args *args, bool needs_signer, slv_desk *desk,
                                      slv_error *err)
{
    slv_authority *authority = &desk->authority;
    SLV_TRY(slv_trust_file_read(slv_args_value(args, "trust"), &desk->trust, err));
    SLV_TRY(slv_args_open_gateway(args, &authority->gateway, err));
    authority->trust = &desk->trust;
    authority->msp_id = slv_identity_msp_id(slv_gateway_identity(authority->gateway));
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
    return slv_held_key_public(&held, held.sealing_version, &desk->authority_key, err);
}

/* Better to learn of a wrong file now than in front of the offline machine. */
static slv_status read_offline_root(const slv_args *args, const char *path, slv_desk *desk,
                                    slv_error *err)
{
    SLV_TRY(slv_args_read_key(args, path, &desk->authority_key, err));
    const char *msp_id = desk->authority.msp_id;
    if (!slv_trust_find_root(&desk->trust, slv_view_text(msp_id), slv_key_id(desk->authority_key),
                             0)) {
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
    bool needs_signer = desk->issuer || slv_args_has(args, "key") || slv_args_has(args, "certs");
    SLV_TRY(slv_desk_open_for_carrying(args, needs_signer, desk, err));
    desk->authority.msp_id = SLV_OR(slv_args_value(args, "msp-id"), desk->authority.msp_id);
    SLV_TRY(read_authority(args, desk, err));
    desk->authority.signer_id = slv_key_id(desk->authority_key);
    return SLV_OK;
}

/* Neither an enrolment nor a revocation can be taken back, so this does not guess. */
static slv_status only_version(const slv_held_key *held, uint64_t *version, slv_error *err)
{
    size_t live = 0;
    *version = (uint64_t)held->latest_version;
    for (int64_t number = 1; number <= held->latest_version; number++) {
        if (!slv_held_key_is_revoked(held, number)) {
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

slv_status slv_desk_read_subject(const slv_args *args, const slv_desk *desk, slv_key **key,
                                 slv_role *role, slv_error *err)
{
    const char *name = slv_args_value(args, "key");
    if (!name) {
        return slv_key_file_read(slv_args_value(args, "public"), SLV_EMPTY, key, err);
    }
    uint64_t version = 0;
    SLV_AUTO(slv_held_key_clear) slv_held_key held = {0};
    SLV_TRY(slv_args_u64(args, "key-version", 1, INT64_MAX, &version, err));
    SLV_TRY(slv_signer_client_read_key(desk->signer, name, &held, err));
    SLV_TRY(version ? SLV_OK : only_version(&held, &version, err));
    *role = held.role;
    return slv_held_key_public(&held, (int64_t)version, key, err);
}

slv_status slv_desk_drain(const slv_desk *desk, const char *name, uint64_t *next_block,
                          slv_error *err)
{
    uint64_t block = 0;
    SLV_TRY_IN(slv_signer_client_drain(desk->signer, name, &block, err), err,
               "cannot post the roll-ups of key %s", name);
    SLV_TRY(slv_gateway_height(desk->authority.gateway, next_block, err));
    *next_block = block < *next_block ? *next_block : block + 1;
    return SLV_OK;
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

slv_status slv_desk_sign(const slv_desk *desk, slv_docket *docket, slv_error *err)
{
    if (!desk->issuer) {
        return slv_docket_sign(docket, desk->authority_key, err);
    }
    for (slv_docket_item *next = docket->items; next;) {
        SLV_TRY(issue_batch(desk, docket, &next, err));
    }
    return SLV_OK;
}
