#include "evidence/formats/enrolment.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/format_version.h"
#include "fabric/certificate.h"
#include "fabric/name.h"

const slv_record_type slv_enrolment_type = {SLV_RECORD_ENROLMENT, 1, "enrolment"};

static const char *const role_names[] = {
    [SLV_ROLE_ISSUER] = "issuer",
    [SLV_ROLE_CLIENT] = "client",
    [SLV_ROLE_WITNESS] = "witness",
};

const char *slv_role_name(slv_role role)
{
    return role_names[role];
}

slv_status slv_role_parse(slv_view name, slv_role *role, slv_error *err)
{
    for (size_t i = SLV_ROLE_ISSUER; i < SLV_COUNT(role_names); i++) {
        if (slv_view_is(name, role_names[i])) {
            *role = (slv_role)i;
            return SLV_OK;
        }
    }
    return slv_fail(err, SLV_E_USAGE, SLV_HINT("the roles are client, issuer and witness"),
                    "unknown role '%.*s'", SLV_SHOW(name));
}

static void write_body(slv_writer *body, const slv_enrolment *enrolment)
{
    slv_write_record_origin(body, &enrolment->origin);
    slv_pb_write_bytes(body, 4, enrolment->public_key);
    slv_pb_write_number(body, 5, enrolment->role);
    slv_pb_write_number(body, 6, (uint64_t)enrolment->expires_s);
    slv_pb_write_bytes(body, 7, enrolment->cert_subject);
    slv_pb_write_bytes(body, 8, enrolment->cert_issuer);
}

static slv_status check_fields(const slv_enrolment *enrolment, slv_error *err)
{
    const char *why = NULL;
    bool client = enrolment->role == SLV_ROLE_CLIENT;
    if (!enrolment->public_key.len) {
        why = "it has no public key";
    } else if (enrolment->expires_s <= 0 || enrolment->expires_s > SLV_LATEST_UNIX) {
        why = "its expiry is not between 1970 and 9999";
    } else if ((enrolment->cert_subject.len > 0) != client ||
               (enrolment->cert_issuer.len > 0) != client) {
        why = "a client, and only a client, is bound to a subject and an issuer";
    }
    return why ? slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "malformed enrolment: %s", why) : SLV_OK;
}

slv_status slv_enrolment_parse(const slv_record *record, slv_enrolment *enrolment, slv_error *err)
{
    SLV_TRY(slv_record_expect(record, &slv_enrolment_type, err));
    SLV_TRY(slv_record_origin_parse(record->body, &enrolment->origin, err));
    uint64_t role;
    uint64_t expires;
    SLV_TRY(SLV_PB_PARSE(record->body, "enrolment", err,
                         SLV_PB_BYTES(4, "public_key", &enrolment->public_key),
                         SLV_PB_NUMBER(5, "role", &role), SLV_PB_NUMBER(6, "expires", &expires),
                         SLV_PB_BYTES(7, "cert_subject", &enrolment->cert_subject),
                         SLV_PB_BYTES(8, "cert_issuer", &enrolment->cert_issuer)));
    if (role < SLV_ROLE_ISSUER || role >= SLV_COUNT(role_names)) {
        return slv_fail(err, SLV_E_UNSUPPORTED, SLV_HINT(SLV_UPGRADE_HINT),
                        "the enrolment has the unknown role %" PRIu64, role);
    }
    enrolment->role = (slv_role)role;
    enrolment->expires_s = (int64_t)expires;
    SLV_TRY(check_fields(enrolment, err));

    SLV_AUTO(slv_writer_clear) slv_writer again = {0};
    write_body(&again, enrolment);
    return slv_record_check_canonical(record->body, &again, err);
}

slv_status slv_enrolment_draft(const slv_enrolment *enrolment, slv_writer *out, slv_error *err)
{
    SLV_TRY(check_fields(enrolment, err));
    SLV_AUTO(slv_writer_clear) slv_writer body = {0};
    write_body(&body, enrolment);
    return slv_record_draft(&slv_enrolment_type, &body, out, err);
}

slv_status slv_enrolment_sign(const slv_enrolment *enrolment, const slv_key *signer,
                              slv_writer *out, slv_error *err)
{
    SLV_TRY(check_fields(enrolment, err));
    slv_enrolment filled = *enrolment;
    filled.origin.signer_id = slv_key_id(signer);
    SLV_AUTO(slv_writer_clear) slv_writer body = {0};
    write_body(&body, &filled);
    return slv_record_sign(&slv_enrolment_type, &body, signer, out, err);
}

static slv_status fail_other(const char *what, slv_view enrolled, slv_view found, slv_error *err)
{
    slv_name_contrast names = slv_names_contrast(enrolled, found);
    return slv_fail(err, SLV_E_DENIED, SLV_HINT("use a key that is enrolled to this identity"),
                    "the key is enrolled to the %s %s, and the creator's is %s", what, names.one,
                    names.other);
}

bool slv_enrolments_share_identity(const slv_enrolment *one, const slv_enrolment *other)
{
    return slv_view_equal(one->origin.msp_id, other->origin.msp_id) &&
           slv_names_equal(one->cert_subject, other->cert_subject) &&
           slv_names_equal(one->cert_issuer, other->cert_issuer);
}

slv_status slv_enrolment_binds(const slv_enrolment *enrolment, const slv_creator *creator,
                               slv_error *err)
{
    if (enrolment->role != SLV_ROLE_CLIENT) {
        return slv_fail(err, SLV_E_DENIED, SLV_HINT("only a client key seals"),
                        "the key has the role %s", slv_role_name(enrolment->role));
    }
    if (!slv_view_equal(enrolment->origin.msp_id, creator->msp_id)) {
        return slv_fail(err, SLV_E_DENIED, SLV_HINT("use a key that is enrolled to this identity"),
                        "the key is enrolled in %.*s, and the creator is in %.*s",
                        SLV_SHOW(enrolment->origin.msp_id), SLV_SHOW(creator->msp_id));
    }
    SLV_AUTO(slv_certificate_clear) slv_certificate certificate = {0};
    SLV_TRY_IN(slv_certificate_parse(creator->certificate, &certificate, err), err, "the creator");
    if (!slv_names_equal(enrolment->cert_subject, certificate.subject)) {
        return fail_other("subject", enrolment->cert_subject, certificate.subject, err);
    }
    if (!slv_names_equal(enrolment->cert_issuer, certificate.issuer)) {
        return fail_other("certificate issuer", enrolment->cert_issuer, certificate.issuer, err);
    }
    return SLV_OK;
}
