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

slv_status slv_proxy_creators_verify(slv_proxy_creators *creators, slv_view certificate_pem,
                                     slv_view message, slv_view signature, slv_error *err)
{
    uint8_t hash[SLV_SHA256_BYTES];
    SLV_TRY(slv_hash_once(SLV_SHA256, certificate_pem, hash, err));
    struct slv_proxy_creator *place =
        &creators->kept[((size_t)hash[0] << 8 | hash[1]) % SLV_COUNT(creators->kept)];
    if (!place->verifier.ready || !slv_view_equal(SLV_VIEW_OF(place->hash), SLV_VIEW_OF(hash))) {
        SLV_AUTO(X509_freep) X509 *certificate = NULL;
        SLV_TRY(slv_x509_decode(certificate_pem, &certificate, err));
        SLV_TRY(slv_x509_check_key(certificate, err));
        SLV_AUTO(slv_x509_verifier_clear) slv_x509_verifier made = {0};
        SLV_TRY(slv_x509_verifier_init(&made, X509_get0_pubkey(certificate), EVP_sha256(), err));
        const slv_x509_verifier old = place->verifier;
        place->verifier = made;
        made = old;
        memcpy(place->hash, hash, sizeof hash);
    }
    slv_status status = slv_x509_verifier_check(&place->verifier, message, signature, err);
    return status != SLV_OK && signs_sha3(certificate_pem, message, signature) ? SLV_OK : status;
}
