/* Key files, certificates and their names, and files with a passphrase. */
#include "base/file.h"
#include "crypto/encoding/pkcs8.h"
#include "fabric/certificate.h"
#include "fabric/name.h"
#include "fabric/x509.h"
#include "harness/fuzz.h"
#include "harness/pieces.h"

static void check_same_key(const slv_key *key, const slv_writer *encoded, bool is_private)
{
    SLV_AUTO(slv_key_freep) slv_key *again = NULL;
    MUST(slv_key_decode(slv_writer_view(encoded), SLV_EMPTY, &again, ERR));
    REQUIRE(slv_view_equal(slv_key_public_der(again), slv_key_public_der(key)));
    REQUIRE(slv_key_is_private(again) == is_private);
}

/* Whatever form it came in, a key can be saved and read again, and signs for its public half. */
static void key_file(slv_view bytes)
{
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    SLV_AUTO(slv_key_freep) slv_key *public_half = NULL;
    SLV_AUTO(slv_writer_clear) slv_writer out = {0};
    if (!TAKES(slv_key_decode(bytes, SLV_EMPTY, &key, ERR))) {
        return;
    }
    MUST(slv_key_decode_public(slv_key_public_der(key), &public_half, ERR));
    MUST(slv_key_encode_public_pem(key, &out, ERR));
    check_same_key(key, &out, false);
    if (!slv_key_is_private(key)) {
        fuzz_reach("public key");
        return;
    }
    slv_writer_clear(&out);
    MUST(slv_key_encode_private_pem(key, &out, ERR));
    check_same_key(key, &out, true);
    slv_writer_clear(&out);
    MUST(slv_key_sign(key, bytes, SLV_EMPTY, SLV_HEDGED, &out, ERR));
    MUST(slv_key_verify(public_half, bytes, SLV_EMPTY, slv_writer_view(&out), ERR));
    fuzz_reach("private key");
}

static void other_partys_key(slv_view bytes)
{
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    if (TAKES(slv_key_decode_public(bytes, &key, ERR))) {
        REQUIRE(slv_view_equal(slv_key_public_der(key), bytes));
        fuzz_reach("one encoding");
    }
}

/* A key may ask for seconds of work. With no INTEGER of 2 or 3 bytes, it cannot. */
static void encrypted_key(slv_view bytes)
{
    bool costly = slv_view_contains(bytes, SLV_LITERAL("\x02\x02")) ||
                  slv_view_contains(bytes, SLV_LITERAL("\x02\x03"));
    SLV_AUTO(slv_writer_clear) slv_writer plain = {0};
    if (TAKES(slv_pkcs8_decrypt(bytes, costly ? SLV_EMPTY : SLV_LITERAL("passphrase"), &plain,
                                ERR))) {
        REQUIRE(plain.secret && plain.len && plain.len < bytes.len);
        fuzz_reach("decrypted");
    } else {
        REQUIRE(!plain.len);
        fuzz_reach(slv_status_name(fuzz_error.status));
    }
}

static void check_name(slv_view ours, const X509_NAME *theirs)
{
    slv_view der;
    REQUIRE(X509_NAME_get0_der(theirs, &der.data, &der.len) && slv_view_equal(ours, der));
}

static void check_attributes(slv_view ours, const X509 *theirs)
{
    size_t found = 0;
    for (int i = 0; i < X509_get_ext_count(theirs); i++) {
        X509_EXTENSION *extension = X509_get_ext(theirs, i);
        char id[32];
        OBJ_obj2txt(id, sizeof id, X509_EXTENSION_get_object(extension), 1);
        if (strcmp(id, "1.2.3.4.5.6.7.8.1") == 0) {
            const ASN1_STRING *value = X509_EXTENSION_get_data(extension);
            REQUIRE(slv_view_equal(
                ours, SLV_VIEW(ASN1_STRING_get0_data(value), (size_t)ASN1_STRING_length(value))));
            fuzz_reach("attributes");
            found++;
        }
    }
    REQUIRE(found == (ours.len ? 1 : 0));
}

/* Where OpenSSL reads a certificate too, both find the same names and attributes in it. */
static void certificate(slv_view bytes)
{
    SLV_AUTO(slv_certificate_clear) slv_certificate ours = {0};
    SLV_AUTO(X509_freep) X509 *theirs = NULL;
    if (!TAKES(slv_certificate_parse(bytes, &ours, ERR))) {
        return;
    }
    slv_view attributes;
    bool is_clear = TAKES(slv_certificate_attributes(&ours, &attributes, ERR));
    fuzz_reach(is_clear ? "" : "unclear attributes");
    if (TAKES(slv_x509_decode(bytes, &theirs, ERR))) {
        check_name(ours.subject, X509_get_subject_name(theirs));
        check_name(ours.issuer, X509_get_issuer_name(theirs));
        if (is_clear) {
            check_attributes(attributes, theirs);
        }
        fuzz_reach("certificate");
    }
}

static void saved_certificate(slv_view bytes)
{
    SLV_AUTO(slv_writer_clear) slv_writer pem = {0};
    if (TAKES(slv_certificate_tidy(bytes, &pem, ERR))) {
        REQUIRE(fuzz_is_harmless(slv_writer_view(&pem)));
        certificate(slv_writer_view(&pem));
    }
}

/* A typed name, a NUL, and a DER Name to hold it against. */
static void name(slv_view bytes)
{
    SLV_AUTO(fuzz_copy_clear) fuzz_copy typed = fuzz_copy_text(bytes);
    slv_view der = slv_view_skip(bytes, strlen((const char *)typed.data) + 1);
    SLV_AUTO(slv_writer_clear) slv_writer shown = {0};
    SLV_AUTO(slv_arena_clear) slv_arena arena = {0};
    slv_name_pattern pattern;
    slv_write_name(&shown, der);
    MUST(slv_writer_check(&shown, ERR));
    if (TAKES(slv_name_pattern_parse((const char *)typed.data, &arena, &pattern, ERR)) &&
        slv_name_matches(&pattern, der)) {
        /* A name that can be typed at all can be pasted from where Selvage shows it. */
        MUST(slv_name_pattern_parse(slv_writer_text(&shown), &arena, &pattern, ERR));
        REQUIRE(slv_name_matches(&pattern, der));
        fuzz_reach("name");
    }
}

static void secret_line(slv_view bytes)
{
    SLV_AUTO(slv_writer_clear) slv_writer line = {0};
    if (TAKES(slv_file_read_secret_line(fuzz_file(bytes), &line, ERR))) {
        REQUIRE(line.secret && line.len && !memchr(line.data, '\n', line.len));
        fuzz_reach("secret line");
    }
}

static const fuzz_step steps[] = {
    {'k', key_file},          {'u', other_partys_key},
    {'e', encrypted_key},     {'c', certificate},
    {'s', saved_certificate}, {'n', name},
    {'l', secret_line},       {0},
};

#define OCTETS(body)           DER("\x04", body)
#define INTEGER(body)          DER("\x02", body)
#define CLIENT_SEED            REPEAT(32, "c")
#define ML_DSA_44              SEQUENCE(OID("\x60\x86\x48\x01\x65\x03\x04\x03\x11"))
#define ML_DSA_COMPOSED        SEQUENCE(OID("\x2b\x06\x01\x05\x05\x07\x06\x2d"))
#define P_256                  OID("\x2a\x86\x48\xce\x3d\x03\x01\x07")
#define ELLIPTIC               SEQUENCE(OID("\x2a\x86\x48\xce\x3d\x02\x01") P_256)
#define SEC_1(more)            SEQUENCE(INTEGER("\x01") OCTETS(REPEAT(32, "h")) DER("\xa0", P_256) more)
#define BITS(tag, key)         DER(tag, "\0" RAW_PUBLIC_KEY(key))
#define PKCS_8(algorithm, key) SEQUENCE(INTEGER("\0") algorithm OCTETS(key))

#define PKCS_5(last) OID("\x2a\x86\x48\x86\xf7\x0d\x01\x05" last)
#define PBKDF_2                                                                                    \
    PKCS_5("\x0c")                                                                                 \
    SEQUENCE(OCTETS("saltsalt") INTEGER("\x01") SEQUENCE(OID("\x2a\x86\x48\x86\xf7\x0d\x02\x09")))
#define SCRYPT                                                                                     \
    OID("\x2b\x06\x01\x04\x01\xda\x47\x04\x0b")                                                    \
    SEQUENCE(OCTETS("salt") INTEGER("\x04") INTEGER("\x01") INTEGER("\x01"))
#define AES_256_CBC SEQUENCE(OID("\x60\x86\x48\x01\x65\x03\x04\x01\x2a") OCTETS(SIXTEEN_BYTES))
/* Under PBKDF_2, the ciphertext is that of a SEQUENCE with one INTEGER. */
#define ENCRYPTED(derivation)                                                                      \
    SEQUENCE(SEQUENCE(PKCS_5("\x0d") SEQUENCE(SEQUENCE(derivation) AES_256_CBC))                   \
                 OCTETS("\x32\xd8\xf1\x17\x4c\x10\x92\x08\x5d\x67\x11\x9a\x47\xdd\x70\xf0"))

#define TWO_PART_NAME                                                                              \
    SEQUENCE(DER("\x31", ATTRIBUTE("\x0a", "\x13", "a, b")) DER(                                   \
        "\x31", ATTRIBUTE("\x03", "\x0c", "\xc3\xa9") ATTRIBUTE("\x0b", "\x1e", "\0x")))

#define EXTENDED(tail) PEM("CERTIFICATE", CERTIFICATE_WITH(NAME("user"), tail))
#define CONSTRAINTS    SEQUENCE(OID("\x55\x1d\x13") DER("\x01", "\xff") OCTETS(SEQUENCE("")))

static const fuzz_seed seeds[] = {
    SEED("private key",
         STEP("k") PEM("PRIVATE KEY", PKCS_8(ML_DSA_44, DER("\x80", THIRTY_TWO_BYTES)))),
    SEED("private key",
         STEP("k") PKCS_8(ML_DSA_44, OCTETS(PATCH(64, 1, "\0", EXPANDED_KEY(CLIENT))))),
    SEED("private key", STEP("k") SEQUENCE(INTEGER("\x01") ML_DSA_44 OCTETS(
                            SEQUENCE(OCTETS(CLIENT_SEED) OCTETS(EXPANDED_KEY(CLIENT))))
                                               DER("\xa0", "") BITS("\x81", CLIENT))),
    SEED("private key", STEP("k") PKCS_8(ML_DSA_COMPOSED, THIRTY_TWO_BYTES SEC_1(""))),
    SEED("private key", STEP("k") PKCS_8(ELLIPTIC, SEC_1(DER("\xa1", BITS("\x03", CLASSICAL))))),
    SEED("private key",
         STEP("k") "\xef\xbb\xbf " PEM("EC PARAMETERS", P_256) PEM("EC PRIVATE KEY", SEC_1(""))),
    SEED("public key", STEP("k") PEM("PUBLIC KEY", SEQUENCE(ML_DSA_44 BITS("\x03", CLIENT)))),
    SEED("public key", STEP("k") SEQUENCE(ELLIPTIC DER(
                           "\x03", "\0" PATCH(0, 1, "\x06", CUT(33, RAW_PUBLIC_KEY(CLASSICAL)))))),
    SEED("public key", STEP("k") CERTIFICATE(NAME("user"))),
    SEED("one encoding", STEP("u") SEQUENCE(ML_DSA_COMPOSED BITS("\x03", COMPOSITE))),
    SEED("decrypted", STEP("e") ENCRYPTED(PBKDF_2)),
    SEED("unauthenticated",
         STEP("e") ENCRYPTED(SCRYPT) STEP("k") PEM("ENCRYPTED PRIVATE KEY", ENCRYPTED(SCRYPT))),
    SEED("certificate", STEP("c") PEM("CERTIFICATE", CERTIFICATE(TWO_PART_NAME))),
    SEED("attributes",
         STEP("c") EXTENDED(DER("\x81", "\0") EXTENSIONS(CONSTRAINTS CA_ATTRIBUTES("{}")))),
    SEED("unclear attributes",
         STEP("c") EXTENDED(EXTENSIONS(CA_ATTRIBUTES("{}") CA_ATTRIBUTES("[]")))),
    SEED("certificate", STEP("s") CERTIFICATE(NAME("user"))),
    SEED("name", STEP("n") "CN=\\C3\\A9+OU=x, O=a\\, b\0" TWO_PART_NAME),
    SEED("name", STEP("n") "subject=O = \"a, b\", CN = \xc3\xa9, OU = x\0" TWO_PART_NAME),
    SEED("name", STEP("n") "/CN=user\0" NAME("user")),
    SEED("secret line",
         STEP("l") "\xff\xfep\0\x3d\xd8\0\xde\r\0\n\0" STEP("l") "\xef\xbb\xbfp\r\n"),
    {0},
};

const fuzz_target fuzz_keys = {.name = "keys", .steps = steps, .seeds = seeds};
