#include "crypto/keys/algorithm.h"

#include <ctype.h>

#include <openssl/asn1.h>
#include <openssl/objects.h>

#include "crypto/encoding/der.h"
#include "crypto/openssl.h"

#define USE_A_KNOWN_ALGORITHM                                                                      \
    "use ml-dsa-44, ml-dsa-65, ml-dsa-87, ml-dsa-65-ecdsa-p256 or ecdsa-p256"

#define IDENTIFIER(der)                                                                            \
    {                                                                                              \
        (const uint8_t *)(der), sizeof(der) - 1                                                    \
    }

#define OID_NIST_SIGNATURE "\x06\x09\x60\x86\x48\x01\x65\x03\x04\x03" /* 2.16.840.1.101.3.4.3 */
#define OID_PKIX_ALGORITHM "\x06\x08\x2b\x06\x01\x05\x05\x07\x06"     /* 1.3.6.1.5.5.7.6 */
#define OID_EC_PUBLIC_KEY  "\x06\x07\x2a\x86\x48\xce\x3d\x02\x01"     /* 1.2.840.10045.2.1 */
#define OID_P256           "\x06\x08\x2a\x86\x48\xce\x3d\x03\x01\x07" /* 1.2.840.10045.3.1.7 */

/* The identifiers are those of RFC 9881, draft-ietf-lamps-pq-composite-sigs and RFC 5480. */
static const slv_scheme schemes[] = {
    {
        .algorithm = SLV_ML_DSA_44,
        .name = "ml-dsa-44",
        .identifier = IDENTIFIER(OID_NIST_SIGNATURE "\x11"),
        .mldsa = &slv_mldsa_44,
    },
    {
        .algorithm = SLV_ML_DSA_65,
        .name = "ml-dsa-65",
        .identifier = IDENTIFIER(OID_NIST_SIGNATURE "\x12"),
        .mldsa = &slv_mldsa_65,
    },
    {
        .algorithm = SLV_ML_DSA_87,
        .name = "ml-dsa-87",
        .identifier = IDENTIFIER(OID_NIST_SIGNATURE "\x13"),
        .mldsa = &slv_mldsa_87,
    },
    {
        .algorithm = SLV_ML_DSA_65_ECDSA_P256,
        .name = "ml-dsa-65-ecdsa-p256",
        .identifier = IDENTIFIER(OID_PKIX_ALGORITHM "\x2d"),
        .mldsa = &slv_mldsa_65,
        .ecdsa = true,
        .label = "COMPSIG-MLDSA65-ECDSA-P256-SHA512",
    },
    {
        .algorithm = SLV_ECDSA_P256,
        .name = "ecdsa-p256",
        .identifier = IDENTIFIER(OID_EC_PUBLIC_KEY OID_P256),
        .ecdsa = true,
    },
};

const slv_scheme *slv_scheme_of(slv_algorithm algorithm)
{
    for (size_t i = 0; i < SLV_COUNT(schemes); i++) {
        if (schemes[i].algorithm == algorithm) {
            return &schemes[i];
        }
    }
    return NULL;
}

const char *slv_algorithm_name(slv_algorithm algorithm)
{
    const slv_scheme *scheme = slv_scheme_of(algorithm);
    return scheme ? scheme->name : "unknown";
}

bool slv_algorithm_is_post_quantum(slv_algorithm algorithm)
{
    const slv_scheme *scheme = slv_scheme_of(algorithm);
    return scheme && scheme->mldsa;
}

static bool spells(const char *typed, const char *name)
{
    static const char punctuation[] = "-_+ ";
    for (;; typed++, name++) {
        typed += strspn(typed, punctuation);
        name += strspn(name, punctuation);
        if (!*name || tolower((unsigned char)*typed) != *name) {
            return !*name && !*typed;
        }
    }
}

slv_status slv_algorithm_parse(const char *name, slv_algorithm *algorithm, slv_error *err)
{
    for (size_t i = 0; i < SLV_COUNT(schemes); i++) {
        if (spells(name, schemes[i].name)) {
            *algorithm = schemes[i].algorithm;
            return SLV_OK;
        }
    }
    return slv_fail(err, SLV_E_UNSUPPORTED, SLV_HINT(USE_A_KNOWN_ALGORITHM),
                    "unknown algorithm '%.*s'", SLV_SHOW(slv_view_text(name)));
}

/* Appends a space and the name or number of each OID that `identifier` starts with. */
static void write_oids(slv_writer *out, slv_view identifier)
{
    while (identifier.len) {
        const uint8_t *end = identifier.data;
        ASN1_OBJECT *oid = d2i_ASN1_OBJECT(NULL, &end, (long)identifier.len);
        char name[80];
        bool named = oid && OBJ_obj2txt(name, sizeof name, oid, 0) > 0;
        ASN1_OBJECT_free(oid);
        if (!named) {
            return;
        }
        slv_write_format(out, " %s", name);
        identifier = slv_view_skip(identifier, (size_t)(end - identifier.data));
    }
}

static slv_status fail_unknown(slv_view identifier, slv_error *err)
{
    enum {
        ENOUGH_TO_NAME_BYTES = 64
    };
    SLV_AUTO(slv_writer_clear) slv_writer names = {0};
    write_oids(&names, slv_view_head(identifier, ENOUGH_TO_NAME_BYTES));
    return slv_fail_openssl(err, SLV_E_UNSUPPORTED, SLV_HINT(USE_A_KNOWN_ALGORITHM),
                            "the key's algorithm%s is not supported", slv_writer_text(&names));
}

slv_status slv_scheme_read(slv_reader *in, const slv_scheme **scheme, slv_error *err)
{
    slv_view identifier;
    SLV_TRY(slv_der_read(in, SLV_DER_SEQUENCE, "the key's algorithm", &identifier, err));
    for (size_t i = 0; i < SLV_COUNT(schemes); i++) {
        if (slv_view_equal(identifier, schemes[i].identifier)) {
            *scheme = &schemes[i];
            return SLV_OK;
        }
        if (slv_view_starts_with(identifier, schemes[i].identifier)) {
            return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                            "the key's algorithm has parameters that %s does not take",
                            schemes[i].name);
        }
    }
    return fail_unknown(identifier, err);
}
