#include "services/proxy/sealing/creators.h"

void slv_proxy_creators_clear(slv_proxy_creators *creators)
{
    for (size_t i = 0; i < SLV_COUNT(creators->kept); i++) {
        slv_x509_verifier_clear(&creators->kept[i].verifier);
    }
}

/* An MSP may ask for this hash. Either proves the key, and Fabric holds the creator to its own. */
static bool signs_sha3(slv_view certificate_pem, slv_view message, slv_view signature)
{
    SLV_AUTO(X509_freep) X509 *certificate = NULL;
    return slv_x509_decode(certificate_pem, &certificate, NULL) == SLV_OK &&
           slv_x509_verify(X509_get0_pubkey(certificate), EVP_sha3_256(), message, signature,
                           NULL) == SLV_OK;
}

static slv_status make_verifier(slv_view certificate_pem, slv_x509_verifier *verifier,
                                slv_error *err)
{
    SLV_AUTO(X509_freep) X509 *certificate = NULL;
    SLV_TRY(slv_x509_decode(certificate_pem, &certificate, err));
    SLV_TRY(slv_x509_check_key(certificate, err));
    return slv_x509_verifier_init(verifier, X509_get0_pubkey(certificate), EVP_sha256(), err);
}

static struct slv_proxy_creator *place_of(slv_proxy_creators *creators,
                                          const uint8_t hash[SLV_SHA256_BYTES])
{
    return &creators->kept[((size_t)hash[0] << 8 | hash[1]) % SLV_COUNT(creators->kept)];
}

void slv_proxy_creators_keep(slv_proxy_creators *creators, slv_view certificate_pem)
{
    struct slv_proxy_creator made = {0};
    if (!slv_proxy_creators_find(creators, certificate_pem) &&
        slv_hash_once(SLV_SHA256, certificate_pem, made.hash, NULL) == SLV_OK &&
        make_verifier(certificate_pem, &made.verifier, NULL) == SLV_OK) {
        struct slv_proxy_creator *place = place_of(creators, made.hash);
        const struct slv_proxy_creator old = *place;
        *place = made;
        made = old;
    }
    slv_x509_verifier_clear(&made.verifier);
}

const slv_x509_verifier *slv_proxy_creators_find(slv_proxy_creators *creators,
                                                 slv_view certificate_pem)
{
    uint8_t hash[SLV_SHA256_BYTES];
    if (slv_hash_once(SLV_SHA256, certificate_pem, hash, NULL) != SLV_OK) {
        return NULL;
    }
    const struct slv_proxy_creator *place = place_of(creators, hash);
    return slv_view_equal(SLV_VIEW_OF(place->hash), SLV_VIEW_OF(hash)) ? &place->verifier : NULL;
}

slv_status slv_proxy_verify_creator(const slv_envelope *envelope, const slv_x509_verifier *kept,
                                    slv_error *err)
{
    const slv_view pem = envelope->header.creator.certificate;
    const slv_view payload = envelope->payload;
    if (kept) {
        return slv_x509_verifier_check(kept, payload, envelope->signature, err);
    }
    SLV_AUTO(slv_x509_verifier_clear) slv_x509_verifier made = {0};
    SLV_TRY(make_verifier(pem, &made, err));
    slv_status status = slv_x509_verifier_check(&made, payload, envelope->signature, err);
    return status != SLV_OK && signs_sha3(pem, payload, envelope->signature) ? SLV_OK : status;
}
