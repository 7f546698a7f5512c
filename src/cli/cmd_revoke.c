/* selvage revoke */
#include "base/log.h"
#include "base/text.h"
#include "cli/delivery.h"
#include "cli/gateway_options.h"
#include "cli/key_options.h"
#include "cli/output.h"
#include "cli/signer_options.h"
#include "cli/trust_option.h"

static slv_status read_order(const slv_args *args, slv_writer *key_id, slv_revocation *order,
                             slv_error *err)
{
    SLV_TRY(slv_args_require_one(args, "the key", SLV_NAMES("key", "public", "key-id"), err));
    SLV_TRY(slv_args_hex(args, "key-id", key_id, err));
    if (slv_args_has(args, "key-id") && key_id->len != SLV_KEY_ID_BYTES) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT,
                        "--key-id has %zu hex digits; a key id has %d", 2 * key_id->len,
                        2 * SLV_KEY_ID_BYTES);
    }
    *order = (slv_revocation){.key_id = slv_writer_view(key_id),
                              .reason = slv_view_text(slv_args_value(args, "reason"))};
    if (order->reason.len > SLV_REASON_MAX_BYTES || !slv_is_utf8(order->reason)) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "--reason is at most %d bytes of UTF-8",
                        SLV_REASON_MAX_BYTES);
    }
    return slv_args_u64(args, "from-block", 0, INT64_MAX, &order->from_block, err);
}

/* A key may have leaked, so roll-ups that cannot be posted do not hold its revocation up. */
static slv_status find_next_block(const slv_desk *desk, const char *name, uint64_t *block,
                                  slv_error *err)
{
    if (name) {
        slv_error why;
        if (slv_desk_drain(desk, name, block, &why) == SLV_OK) {
            return SLV_OK;
        }
        slv_log_warning("seals that are not rolled up yet will stay unproven: %s", why.message);
    }
    return slv_gateway_height(desk->authority.gateway, block, err);
}

/* A signer that is told of a revocation drops its backlog, whatever the block. So that is posted
 * first, unless the revocation reaches back and would void it anyway. */
static slv_status settle_block(const slv_args *args, const slv_desk *desk, uint64_t *from_block,
                               slv_error *err)
{
    const char *name = slv_args_value(args, "key");
    if (!slv_args_has(args, "from-block")) {
        return find_next_block(desk, name, from_block, err);
    }
    uint64_t height;
    SLV_TRY(slv_gateway_height(desk->authority.gateway, &height, err));
    return *from_block > height ? find_next_block(desk, name, &height, err) : SLV_OK;
}

static slv_status run_revoke(const slv_args *args, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer key_id = {0};
    slv_revocation order;
    SLV_TRY(read_order(args, &key_id, &order, err));
    SLV_AUTO(slv_desk_clear) slv_desk desk = {0};
    SLV_TRY(slv_desk_open(args, &desk, err));
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    if (!key_id.len) {
        slv_role role;
        SLV_TRY(slv_desk_read_subject(args, &desk, &key, &role, err));
        order.key_id = slv_key_id(key);
    }
    SLV_TRY(settle_block(args, &desk, &order.from_block, err));
    SLV_AUTO(slv_docket_clear) slv_docket docket = {0};
    SLV_TRY(slv_authority_draft_revocation(&desk.authority, order, &docket, err));
    return slv_deliver_and_report(args, &desk, &docket, err);
}

static const slv_option revoke_options[] = {
    {.name = "key-id", .value = "HEX", .help = "the key, by its id"},
    {.name = "from-block",
     .value = "N",
     .help = "the first block in which it is no good (default: the next)"},
    {.name = "reason", .value = "TEXT", .help = "why; it goes on the ledger"},
    {.name = "unchecked", .help = "do not check first that the revocation will have an effect"},
    {0},
};

const slv_command slv_revoke_commands[] = {
    {
        .name = "revoke",
        .summary = "End a key for good, from a block on",
        .options = {slv_trust_option, slv_desk_options, slv_subject_options, revoke_options,
                    slv_passphrase_option, slv_gateway_options, slv_signer_options,
                    slv_json_option},
        .details =
            "If the key leaked, give the block of the leak: the audit then reports every seal\n"
            "since. Revoking an issuer voids the records that it signed from that block on.\n"
            "Given a signer, it tells it, and the signer stops using the key at once.",
        .example = "selvage revoke --profile user1.yaml --trust trust.yaml --authority root.key "
                   "--key user1",
        .run = run_revoke,
    },
    {0},
};
