#include "evidence/formats/enrolment.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/format_version.h"
#include "fabric/name.h"

const slv_record_type slv_enrolment_type = {SLV_RECORD_ENROLMENT, SLV_ENROLMENT_VERSION,
                                            "enrolment"};

static const char *const role_names[] = {
    [SLV_ROLE_ISSUER] = "issuer",
    [SLV_ROLE_CLIENT] = "client",
    [SLV_ROLE_WITNESS] = "witness",
    [SLV_ROLE_ENDORSER] = "endorser",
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
    return slv_fail(err, SLV_E_USAGE,
                    SLV_HINT("the roles are client, endorser, issuer and witness"),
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
    slv_pb_write_bytes(body, 9, enrolment->cert_attributes);
    slv_pb_write_bytes(body, 10, enrolment->address);
}

static slv_record_type type_of(const slv_enrolment *enrolment)
{
    slv_record_type type = slv_enrolment_type;
    type.version = SLV_OR(enrolment->version, 1);
    return type;
}

static bool is_address(slv_view address)
{
    for (size_t i = 0; i < address.len; i++) {
        if (address.data[i] <= ' ' || address.data[i] > '~') {
            return false;
        }
    }
    return address.len > 0 && address.len <= SLV_ENDORSER_ADDRESS_MAX_BYTES;
}

static slv_status check_fields(const slv_enrolment *enrolment, slv_error *err)
{
    const char *why = NULL;
    bool seals = slv_role_seals(enrolment->role);
    bool endorser = enrolment->role == SLV_ROLE_ENDORSER;
    if (!enrolment->public_key.len) {
        why = "it has no public key";
    } else if (enrolment->expires_s <= 0 || enrolment->expires_s > SLV_LATEST_UNIX) {
        why = "its expiry is not between 1970 and 9999";
    } else if ((enrolment->cert_subject.len > 0) != seals ||
               (enrolment->cert_issuer.len > 0) != seals ||
               (enrolment->cert_attributes.len && !seals)) {
        why = "a key that seals, and no other, is bound to a subject and an issuer";
    } else if (enrolment->version < 2 && (endorser || enrolment->cert_attributes.len)) {
        why = "version 1 has no endorsers and no attributes";
    } else if (endorser ? !is_address(enrolment->address) : enrolment->address.len > 0) {
        why = "an endorser, and no other, has an address, in ASCII";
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
                         SLV_PB_BYTES(8, "cert_issuer", &enrolment->cert_issuer),
                         SLV_PB_BYTES(9, "cert_attributes", &enrolment->cert_attributes),
                         SLV_PB_BYTES(10, "address", &enrolment->address)));
    enrolment->version = record->version;
    if (role < SLV_ROLE_ISSUER ||
        role > (record->version == 1 ? SLV_ROLE_WITNESS : SLV_ROLE_ENDORSER)) {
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
    const slv_record_type type = type_of(enrolment);
    return slv_record_draft(&type, &body, out, err);
}

slv_status slv_enrolment_sign(const slv_enrolment *enrolment, const slv_key *signer,
                              slv_writer *out, slv_error *err)
{
    SLV_TRY(check_fields(enrolment, err));
    slv_enrolment filled = *enrolment;
    filled.origin.signer_id = slv_key_id(signer);
    SLV_AUTO(slv_writer_clear) slv_writer body = {0};
    write_body(&body, &filled);
    const slv_record_type type = type_of(enrolment);
    return slv_record_sign(&type, &body, signer, out, err);
}

slv_status slv_enrolment_set_holder(slv_enrolment *enrolment, const slv_certificate *certificate,
                                    slv_error *err)
{
    enrolment->cert_subject = certificate->subject;
    enrolment->cert_issuer = certificate->issuer;
    enrolment->cert_attributes = SLV_EMPTY;
    return enrolment->version < 2
               ? SLV_OK
               : slv_certificate_attributes(certificate, &enrolment->cert_attributes, err);
}

static slv_status fail_other(const char *what, const char *who, slv_view enrolled, slv_view found,
                             slv_error *err)
{
    slv_name_contrast names = slv_names_contrast(enrolled, found);
    return slv_fail(err, SLV_E_DENIED, SLV_HINT("use a key that is enrolled to this identity"),
                    "the key is enrolled to the %s %s, and %s's is %s", what, names.one, who,
                    names.other);
}

bool slv_enrolments_share_names(const slv_enrolment *one, const slv_enrolment *other)
{
    return slv_view_equal(one->origin.msp_id, other->origin.msp_id) &&
           slv_names_equal(one->cert_subject, other->cert_subject) &&
           slv_names_equal(one->cert_issuer, other->cert_issuer);
}

bool slv_enrolments_share_identity(const slv_enrolment *one, const slv_enrolment *other)
{
    if (other->version >= 2 &&
        (one->version < 2 || !slv_view_equal(one->cert_attributes, other->cert_attributes))) {
        return false;
    }
    return slv_enrolments_share_names(one, other);
}

int64_t slv_enrolment_holder_index(const slv_enrolment *enrolment)
{
    if (!slv_role_seals(enrolment->role)) {
        return 0;
    }
    uint64_t names = slv_name_fingerprint(enrolment->cert_subject) +
                     3 * slv_name_fingerprint(enrolment->cert_issuer);
    return (int64_t)(names >> 9 << 8 | enrolment->version << 4 | enrolment->role);
}

slv_status slv_enrolment_binds(const slv_enrolment *enrolment, const slv_creator *creator,
                               slv_error *err)
{
    if (!slv_role_seals(enrolment->role)) {
        return slv_fail(err, SLV_E_DENIED, SLV_HINT("only a client's or an endorser's key seals"),
                        "the key has the role %s", slv_role_name(enrolment->role));
    }
    const char *who = enrolment->role == SLV_ROLE_ENDORSER ? "the endorser" : "the creator";
    if (!slv_view_equal(enrolment->origin.msp_id, creator->msp_id)) {
        return slv_fail(err, SLV_E_DENIED, SLV_HINT("use a key that is enrolled to this identity"),
                        "the key is enrolled in %.*s, and %s is in %.*s",
                        SLV_SHOW(enrolment->origin.msp_id), who, SLV_SHOW(creator->msp_id));
    }
    SLV_AUTO(slv_certificate_clear) slv_certificate certificate = {0};
    SLV_TRY_IN(slv_certificate_parse(creator->certificate, &certificate, err), err, "%s", who);
    if (!slv_names_equal(enrolment->cert_subject, certificate.subject)) {
        return fail_other("subject", who, enrolment->cert_subject, certificate.subject, err);
    }
    if (!slv_names_equal(enrolment->cert_issuer, certificate.issuer)) {
        return fail_other("certificate issuer", who, enrolment->cert_issuer, certificate.issuer,
                          err);
    }
    slv_enrolment holder = {.version = enrolment->version};
    SLV_TRY_IN(slv_enrolment_set_holder(&holder, &certificate, err), err, "%s", who);
    if (!slv_view_equal(enrolment->cert_attributes, holder.cert_attributes)) {
        return slv_fail(
            err, SLV_E_DENIED, SLV_HINT("enrol the key to the new certificate"),
            "the key is enrolled to other Fabric CA attributes than the certificate has");
    }
    return SLV_OK;
}
