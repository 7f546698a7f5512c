/* selvage enrol, selvage revoke */
#include <inttypes.h>

#include "authority/authority.h"
#include "base/clock.h"
#include "base/encoding.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/gateway_options.h"
#include "cli/key_options.h"
#include "cli/output.h"
#include "cli/signer_options.h"
#include "crypto/key_file.h"
#include "evidence/revocation.h"
#include "fabric/certificate.h"
#include "fabric/name.h"
#include "shelf/trust_file.h"

#define DEFAULT_LIFETIME_S (365 * SLV_DAY_S)

/* What both commands work with. */
typedef struct desk {
    slv_trust trust;
    slv_key *authority_key;
    slv_gateway *gateway;
    slv_authority authority;
    slv_signer_client *signer; /* with --key */
    slv_key *key;              /* with --key or --public */
    slv_posted posted;
} desk;

static void desk_clear(desk *d)
{
    slv_posted_clear(&d->posted);
    slv_key_free(d->key);
    slv_signer_client_free(d->signer);
    slv_gateway_free(d->gateway);
    slv_key_free(d->authority_key);
    slv_trust_clear(&d->trust);
}

static slv_status open_desk(const slv_args *args, desk *d, slv_error *err)
{
    SLV_TRY(slv_trust_file_read(slv_args_value(args, "trust"), &d->trust, err));
    SLV_TRY(
        slv_args_read_private_key(args, slv_args_value(args, "authority"), &d->authority_key, err));
    SLV_TRY(slv_args_open_gateway(args, &d->gateway, err));
    const char *msp_id = slv_args_value(args, "msp-id");
    d->authority = (slv_authority){
        .gateway = d->gateway,
        .trust = &d->trust,
        .msp_id = msp_id ? msp_id : slv_identity_msp_id(slv_gateway_identity(d->gateway)),
        .key = d->authority_key,
    };
    const char *name = slv_args_value(args, "key");
    if (name) {
        SLV_TRY(slv_signer_options_client(args, &d->signer, err));
        return slv_signer_client_public_key(d->signer, name, &d->key, err);
    }
    const char *path = slv_args_value(args, "public");
    return path ? slv_key_file_read(path, SLV_EMPTY, &d->key, err) : SLV_OK;
}

static slv_status require_one_key(const slv_args *args, const char *choices, slv_error *err)
{
    if (slv_args_has(args, "key") + slv_args_has(args, "public") + slv_args_has(args, "key-id") !=
        1) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "name the key with exactly one of %s",
                        choices);
    }
    return SLV_OK;
}

static slv_status read_expiry(const slv_args *args, int64_t *expires_s, slv_error *err)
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

/* A key on the signer got its role when it was made, and the signer holds it to that. */
static slv_status read_role(const slv_args *args, const desk *d, slv_role *role, slv_error *err)
{
    const char *given = slv_args_value(args, "role");
    *role = SLV_ROLE_CLIENT;
    if (given) {
        SLV_TRY(slv_args_blame("role", slv_role_parse(slv_view_text(given), role, err), err));
    }
    if (!d->signer) {
        return SLV_OK;
    }
    const char *name = slv_args_value(args, "key");
    const slv_signer_call call = {.method = "GET", .prefix = "/v1/transit/keys/", .name = name};
    SLV_AUTO(json_decrefp) json_t *reply = NULL;
    SLV_TRY(slv_signer_client_call(d->signer, call, &reply, err));
    slv_view held = slv_json_view(json_object_get(json_object_get(reply, "data"), "role"));
    if (slv_role_parse(held, role, NULL) != SLV_OK || (given && !slv_view_is(held, given))) {
        return slv_fail(
            err, SLV_E_USAGE, SLV_HINT("make one with `selvage signer create-key --role`"),
            "key %s on the signer was not made for the role %s", name, given ? given : "client");
    }
    return SLV_OK;
}

static slv_status load_certificate(const char *path, slv_writer *pem, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer saved = {0};
    SLV_TRY(slv_file_read(path, SLV_CERTIFICATE_MAX_BYTES, &saved, err));
    SLV_TRY_IN(slv_certificate_tidy(slv_writer_view(&saved), pem, err), err, "%s", path);
    return SLV_OK;
}

/* Only the channel's configuration could settle whose a certificate is, so these are guesses. */
static void warn_if_misplaced(const desk *d, const slv_certificate *certificate)
{
    const slv_identity *carrier = slv_gateway_identity(d->gateway);
    SLV_AUTO(slv_certificate_clear) slv_certificate own = {0};
    if (slv_view_equal(certificate->subject, certificate->issuer)) {
        slv_log_warning("the certificate is self-signed: it may be a CA's, not a user's");
    } else if (slv_certificate_parse(slv_identity_certificate_pem(carrier), &own, NULL) == SLV_OK &&
               slv_view_equal(own.issuer, certificate->issuer) !=
                   (strcmp(slv_identity_msp_id(carrier), d->authority.msp_id) == 0)) {
        slv_log_warning("going by its CA, the certificate may not be of %s", d->authority.msp_id);
    }
}

static slv_status read_client(const slv_args *args, const desk *d, slv_writer *pem,
                              slv_writer *subject, slv_error *err)
{
    const char *path = slv_args_value(args, "cert");
    if (path) {
        SLV_TRY(load_certificate(path, pem, err));
    } else {
        slv_write(pem, slv_identity_certificate_pem(slv_gateway_identity(d->gateway)));
    }
    SLV_TRY(slv_writer_check(pem, err));
    SLV_AUTO(slv_certificate_clear) slv_certificate certificate = {0};
    SLV_TRY_IN(slv_certificate_parse(slv_writer_view(pem), &certificate, err), err, "%s",
               path ? path : "the profile");
    warn_if_misplaced(d, &certificate);
    slv_write_name(subject, certificate.subject);
    return slv_writer_check(subject, err);
}

static slv_status print_enrolled(const slv_args *args, const desk *d, const slv_enrol_order *order,
                                 slv_view subject, slv_error *err)
{
    const char *algorithm = slv_algorithm_name(slv_key_algorithm(order->key));
    slv_hex_string id = slv_hex(slv_key_id(order->key));
    slv_time_string expires = slv_time_text(d->posted.expires_s);
    if (slv_args_has(args, "json")) {
        return slv_print_json(json_pack("{s:b, s:s, s:s, s:s, s:s, s:o, s:s, s:s, s:I}", "ok", true,
                                        "key_id", id.text, "algorithm", algorithm, "msp_id",
                                        d->authority.msp_id, "role", slv_role_name(order->role),
                                        "cert_subject",
                                        subject.len ? slv_json_text(subject) : json_null(),
                                        "expires", expires.text, "tx_id", d->posted.outcome.tx_id,
                                        "block", (json_int_t)d->posted.outcome.block),
                              err);
    }
    slv_print_line("Enrolled %s key %s in block %" PRIu64 ".", algorithm, id.text,
                   d->posted.outcome.block);
    slv_print_line("  role     %s of %s", slv_role_name(order->role), d->authority.msp_id);
    if (subject.len) {
        slv_print_line("  subject  %.*s", (int)subject.len, (const char *)subject.data);
    }
    slv_print_line("  expires  %s%s", expires.text,
                   d->posted.expires_s < order->expires_s ? ", with its issuer" : "");
    return SLV_OK;
}

static slv_status run_enrol(const slv_args *args, slv_error *err)
{
    slv_enrol_order order = {0};
    SLV_TRY(require_one_key(args, "--key and --public", err));
    SLV_TRY(read_expiry(args, &order.expires_s, err));
    SLV_AUTO(desk_clear) desk d = {0};
    SLV_TRY(open_desk(args, &d, err));
    order.key = d.key;
    SLV_TRY(read_role(args, &d, &order.role, err));

    SLV_AUTO(slv_writer_clear) slv_writer pem = {0};
    SLV_AUTO(slv_writer_clear) slv_writer subject = {0};
    if (order.role == SLV_ROLE_CLIENT) {
        SLV_TRY(read_client(args, &d, &pem, &subject, err));
    } else if (slv_args_has(args, "cert")) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "--cert is for client keys only");
    }
    order.certificate = slv_writer_view(&pem);

    /* The ledger comes first: a seal made before its key is there could never be verified. */
    SLV_TRY_IN(slv_authority_enrol(&d.authority, &order, &d.posted, err), err, "cannot enrol");
    if (d.signer) {
        SLV_TRY_IN(slv_signer_client_store_enrolment(d.signer, slv_args_value(args, "key"),
                                                     slv_writer_view(&d.posted.record), err),
                   err, "the key is on the ledger, but the signer was not told; enrol it again");
    }
    return print_enrolled(args, &d, &order, slv_writer_view(&subject), err);
}

static slv_status read_revoke_order(const slv_args *args, slv_writer *key_id,
                                    slv_revoke_order *order, slv_error *err)
{
    SLV_TRY(require_one_key(args, "--key, --public and --key-id", err));
    SLV_TRY(slv_args_hex(args, "key-id", key_id, err));
    if (slv_args_has(args, "key-id") && key_id->len != SLV_KEY_ID_BYTES) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT,
                        "--key-id has %zu hex digits; a key id has %d", 2 * key_id->len,
                        2 * SLV_KEY_ID_BYTES);
    }
    *order = (slv_revoke_order){.key_id = slv_writer_view(key_id),
                                .reason = slv_args_value(args, "reason"),
                                .unchecked = slv_args_has(args, "unchecked")};
    slv_view reason = slv_view_text(order->reason);
    if (reason.len > SLV_REASON_MAX_BYTES || !slv_is_utf8(reason)) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "--reason is at most %d bytes of UTF-8",
                        SLV_REASON_MAX_BYTES);
    }
    return slv_args_u64(args, "from-block", 0, INT64_MAX, &order->from_block, err);
}

static slv_status print_revoked(const slv_args *args, const desk *d, const slv_revoke_order *order,
                                slv_error *err)
{
    slv_hex_string id = slv_hex(order->key_id);
    const slv_posted *posted = &d->posted;
    if (slv_args_has(args, "json")) {
        return slv_print_json(json_pack("{s:b, s:b, s:s, s:o, s:I, s:s, s:I}", "ok", true,
                                        "checked", !order->unchecked, "key_id", id.text, "msp_id",
                                        slv_json_text(slv_view_text(d->authority.msp_id)),
                                        "from_block", (json_int_t)posted->from_block, "tx_id",
                                        posted->outcome.tx_id, "block",
                                        (json_int_t)posted->outcome.block),
                              err);
    }
    slv_print_line("%s key %s of %s from block %" PRIu64 "; the record is in block %" PRIu64 ".",
                   order->unchecked ? "Posted a revocation of" : "Revoked", id.text,
                   d->authority.msp_id, posted->from_block, posted->outcome.block);
    if (order->unchecked) {
        slv_print_line("Its effect was not checked: see that `selvage audit` does not ignore it.");
    }
    return SLV_OK;
}

static slv_status run_revoke(const slv_args *args, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer key_id = {0};
    slv_revoke_order order;
    SLV_TRY(read_revoke_order(args, &key_id, &order, err));
    SLV_AUTO(desk_clear) desk d = {0};
    SLV_TRY(open_desk(args, &d, err));
    if (d.key) {
        order.key_id = slv_key_id(d.key);
    }
    if (!slv_args_has(args, "from-block")) {
        SLV_TRY(slv_gateway_height(d.gateway, &order.from_block, err));
    }
    SLV_TRY_IN(slv_authority_revoke(&d.authority, &order, &d.posted, err), err, "cannot revoke");
    return print_revoked(args, &d, &order, err);
}

static const slv_option desk_options[] = {
    {.name = "trust", .value = "FILE", .help = "the trust file", .required = true},
    {.name = "authority",
     .value = "KEYFILE",
     .help = "the private key of a root or an issuer",
     .required = true},
    {.name = "key", .value = "NAME", .help = "the key, by its name on the signer"},
    {.name = "public", .value = "KEYFILE", .help = "the key, from a file"},
    {.name = "msp-id", .value = "ID", .help = "the key's organisation (default: the profile's)"},
    {0},
};

static const slv_option enrol_options[] = {
    {.name = "role",
     .value = "ROLE",
     .help = "client, issuer or witness (default: the signer's, or client)"},
    {.name = "cert",
     .value = "FILE",
     .help = "the certificate of a client (default: the profile's)"},
    {.name = "expires", .value = "WHEN", .help = "a date, a time or a duration (default: 365d)"},
    {0},
};

static const slv_option revoke_options[] = {
    {.name = "key-id", .value = "HEX", .help = "the key, by its id"},
    {.name = "from-block",
     .value = "N",
     .help = "the first block in which it is no good (default: the next)"},
    {.name = "reason", .value = "TEXT", .help = "why; it goes on the ledger"},
    {.name = "unchecked", .help = "do not check first that the revocation will have an effect"},
    {0},
};

const slv_command slv_enrol_commands[] = {
    {
        .name = "enrol",
        .summary = "Put a public key on the ledger, under a root or an issuer",
        .options = {desk_options, enrol_options, slv_passphrase_option, slv_gateway_options,
                    slv_signer_options, slv_json_option},
        .details = "A client key is bound to the subject and the issuer of a certificate, so it\n"
                   "survives the certificate's renewal. To extend a key's life, enrol it again.",
        .example = "selvage enrol --profile user1.yaml --trust trust.yaml --authority root.key "
                   "--key user1",
        .run = run_enrol,
    },
    {
        .name = "revoke",
        .summary = "End a key for good, from a block on",
        .options = {desk_options, revoke_options, slv_passphrase_option, slv_gateway_options,
                    slv_signer_options, slv_json_option},
        .details =
            "If the key leaked, give the block of the leak: the audit then reports every seal\n"
            "since. Revoking an issuer voids the records that it signed from that block on.",
        .example = "selvage revoke --profile user1.yaml --trust trust.yaml --authority root.key "
                   "--key user1",
        .run = run_revoke,
    },
    {0},
};
