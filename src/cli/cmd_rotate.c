/* selvage rotate. It keeps no state of its own: the signer and the ledger say how far it has come.
 *
 *   add a version -> enrol it -> wait -> tell the signer, which switches -> wait
 *     -> post the roll-ups -> revoke the old
 */
#include <inttypes.h>

#include "base/clock.h"
#include "base/encoding.h"
#include "cli/delivery.h"
#include "cli/gateway_options.h"
#include "cli/key_options.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/signer_options.h"
#include "cli/trust_option.h"

enum {
    DEFAULT_ANNOUNCE_MS = 30 * 1000,
    DEFAULT_DRAIN_MS = 90 * 1000, /* beyond the default roll-up interval of other replicas */
    TICK_MS = 1000,
};

typedef struct rotation {
    const char *name;
    int64_t expires_s;
    int64_t announce_ms;
    int64_t drain_ms;
    slv_desk desk;
    slv_held_key held;
    slv_writer old_record;
    slv_enrolment old; /* says whose key it is */
    slv_docket revocations;
} rotation;

static void rotation_clear(rotation *r)
{
    slv_docket_clear(&r->revocations);
    slv_writer_clear(&r->old_record);
    slv_held_key_clear(&r->held);
    slv_desk_clear(&r->desk);
}

static void wait_for(const char *what, int64_t duration_ms)
{
    for (int64_t done_ms = 0; done_ms < duration_ms; done_ms += TICK_MS) {
        slv_progress(what, (size_t)(done_ms / TICK_MS), (size_t)(duration_ms / TICK_MS));
        slv_sleep_ms(duration_ms - done_ms < TICK_MS ? duration_ms - done_ms : TICK_MS);
    }
    slv_progress_end();
}

static slv_status read_key(rotation *r, slv_error *err)
{
    const slv_held_key *held = &r->held;
    SLV_TRY(slv_signer_client_read_key(r->desk.signer, r->name, &r->held, err));
    if (held->role != SLV_ROLE_CLIENT || !slv_held_key_is_enrolled(held, held->sealing_version)) {
        return slv_fail(err, SLV_E_USAGE,
                        SLV_HINT("`selvage signer rotate-key` only adds a version"),
                        "key %s is not an enrolled client key", r->name);
    }
    SLV_TRY(slv_held_key_enrolment(held, held->sealing_version, &r->old_record, &r->old, err));
    const slv_trust *trust = &r->desk.trust;
    r->desk.authority.msp_id = slv_trust_find_msp(trust, r->old.origin.msp_id);
    if (!r->desk.authority.msp_id ||
        !slv_view_equal(r->old.origin.genesis, SLV_VIEW_OF(trust->genesis))) {
        return slv_fail(
            err, SLV_E_VERIFY, SLV_HINT("check --trust"),
            "key %s is not enrolled on the trust file's channel, under one of its roots", r->name);
    }
    return SLV_OK;
}

/* Whether the signer has switched away from this version, and its revocation is still to come. */
static bool is_retired(const slv_held_key *held, int64_t version)
{
    return version < held->sealing_version && slv_held_key_is_enrolled(held, version) &&
           !slv_held_key_is_revoked(held, version);
}

static bool has_retired(const slv_held_key *held)
{
    for (int64_t version = 1; version < held->sealing_version; version++) {
        if (is_retired(held, version)) {
            return true;
        }
    }
    return false;
}

static slv_status enrol_successor(rotation *r, slv_docket *docket, slv_error *err)
{
    slv_held_key *held = &r->held;
    const slv_authority *authority = &r->desk.authority;
    /* The signer takes its records on trust, and the authority is about to sign what this says. */
    SLV_TRY(slv_authority_check_vouched(authority, slv_writer_view(&r->old_record), err));

    bool resumed = held->latest_version > held->sealing_version &&
                   !slv_held_key_is_revoked(held, held->latest_version);
    SLV_TRY(resumed ? SLV_OK : slv_signer_client_add_version(r->desk.signer, r->name, held, err));

    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    SLV_TRY(slv_held_key_public(held, held->latest_version, &key, err));
    slv_enrolment enrolment = r->old;
    enrolment.public_key = slv_key_public_der(key);
    enrolment.expires_s = r->expires_s;
    SLV_TRY(slv_authority_draft_enrolment(authority, enrolment, r->name, docket, err));
    if (resumed) {
        SLV_TRY(slv_authority_catch_up(authority, err));
        SLV_TRY(slv_authority_adopt_standing(authority, docket, err));
    }
    SLV_TRY(slv_deliver_check(&r->desk, docket, err));
    return slv_deliver_to_ledger(&r->desk, docket, err);
}

static slv_status switch_over(rotation *r, slv_error *err)
{
    SLV_AUTO(slv_docket_clear) slv_docket docket = {0};
    SLV_TRY_IN(enrol_successor(r, &docket, err), err, "cannot enrol the new version");
    wait_for("Seconds for readers to learn the new version", r->announce_ms);
    SLV_TRY(slv_signer_client_store_enrolment(r->desk.signer, r->name, docket.items->record, err));
    return slv_signer_client_read_key(r->desk.signer, r->name, &r->held, err);
}

static slv_status draft_revocations(rotation *r, slv_error *err)
{
    slv_revocation revocation = {.reason = SLV_LITERAL("rotated")};
    SLV_TRY(slv_desk_drain(&r->desk, r->name, &revocation.from_block, err));
    for (int64_t version = 1; version < r->held.sealing_version; version++) {
        if (is_retired(&r->held, version)) {
            SLV_AUTO(slv_key_freep) slv_key *key = NULL;
            SLV_TRY(slv_held_key_public(&r->held, version, &key, err));
            revocation.key_id = slv_key_id(key);
            SLV_TRY(slv_authority_draft_revocation(&r->desk.authority, revocation, &r->revocations,
                                                   err));
        }
    }
    return SLV_OK;
}

/* Here the ledger comes first: the signer's "revoked" is what marks the rotation as finished. */
static slv_status revoke_retired(rotation *r, slv_error *err)
{
    wait_for("Seconds for transactions in flight", r->drain_ms);
    SLV_TRY(slv_authority_catch_up(&r->desk.authority, err));
    SLV_TRY(draft_revocations(r, err));
    SLV_TRY(slv_deliver_check(&r->desk, &r->revocations, err));
    SLV_TRY(slv_deliver_to_ledger(&r->desk, &r->revocations, err));
    for (const slv_docket_item *item = r->revocations.items; item; item = item->next) {
        slv_name name;
        SLV_TRY(slv_signer_client_store_revocation(r->desk.signer, item->record, &name, err));
    }
    return SLV_OK;
}

static slv_status print_json(const rotation *r, const char *key_id, slv_error *err)
{
    json_auto_t *revoked = json_array();
    for (const slv_docket_item *item = r->revocations.items; item; item = item->next) {
        json_t *one = json_pack("{s:o, s:I, s:s, s:I}", "key_id",
                                slv_json_hex(SLV_VIEW_OF(item->draft.key_id)), "from_block",
                                (json_int_t)item->from_block, "tx_id", item->landing.tx_id, "block",
                                (json_int_t)item->landing.block);
        if (json_array_append_new(revoked, one) != 0) {
            return slv_fail_memory(err);
        }
    }
    return slv_print_json(json_pack("{s:b, s:s, s:I, s:s, s:O}", "ok", true, "key", r->name,
                                    "version", (json_int_t)r->held.sealing_version, "key_id",
                                    key_id, "revoked", revoked),
                          err);
}

static slv_status report(const slv_args *args, const rotation *r, slv_error *err)
{
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    SLV_TRY(slv_held_key_public(&r->held, r->held.sealing_version, &key, err));
    slv_hex_string id = slv_hex(slv_key_id(key));
    if (slv_args_has(args, "json")) {
        return print_json(r, id.text, err);
    }
    slv_print_line("%s now seals with version %" PRId64 ", key %s.", r->name,
                   r->held.sealing_version, id.text);
    for (const slv_docket_item *item = r->revocations.items; item; item = item->next) {
        slv_print_line("Revoked key %s from block %" PRIu64 ".",
                       slv_hex(SLV_VIEW_OF(item->draft.key_id)).text, item->from_block);
    }
    return SLV_OK;
}

static slv_status run_rotate(const slv_args *args, slv_error *err)
{
    SLV_AUTO(rotation_clear)
    rotation r = {.name = slv_args_value(args, "key"),
                  .announce_ms = DEFAULT_ANNOUNCE_MS,
                  .drain_ms = DEFAULT_DRAIN_MS};
    SLV_TRY(slv_args_expiry(args, &r.expires_s, err));
    SLV_TRY(slv_args_duration(args, "announce", &r.announce_ms, err));
    SLV_TRY(slv_args_duration(args, "drain", &r.drain_ms, err));
    SLV_TRY(slv_desk_open(args, &r.desk, err));
    SLV_TRY(read_key(&r, err));
    if (!has_retired(&r.held) || slv_held_key_is_revoked(&r.held, r.held.sealing_version)) {
        SLV_TRY(switch_over(&r, err));
    }
    if (has_retired(&r.held)) {
        SLV_TRY_IN(revoke_retired(&r, err), err,
                   "the new version is in use, but the old is not revoked yet; run this again");
    }
    return report(args, &r, err);
}

static const slv_option rotate_options[] = {
    {.name = "key", .value = "NAME", .help = "the client key, on the signer", .required = true},
    {.name = "announce",
     .value = "DURATION",
     .help = "from the enrolment to the switch (default: 30s)"},
    {.name = "drain",
     .value = "DURATION",
     .help = "from the switch to the revocation (default: 90s)"},
    {0},
};

const slv_command slv_rotate_commands[] = {
    {
        .name = "rotate",
        .summary = "Replace a client key while it is in use",
        .options = {slv_trust_option, slv_desk_options, rotate_options, slv_expires_option,
                    slv_passphrase_option, slv_gateway_options, slv_signer_options,
                    slv_json_option},
        .details = "Enrols a new version, switches the signer to it, has the old one's roll-ups\n"
                   "posted and revokes it.\n"
                   "--announce must cover the time that readers of the registry take to learn a\n"
                   "key, and --drain the longest time from a seal to its commit. After an\n"
                   "interruption, run it again.",
        .example =
            "selvage rotate --profile user1.yaml --trust trust.yaml --issuer issuer --key user1",
        .run = run_rotate,
    },
    {0},
};
