#include "services/proxy/sealing/creators.h"

#include "fabric/x509.h"

void slv_proxy_creators_clear(slv_proxy_creators *creators)
{
    for (size_t i = 0; i < SLV_COUNT(creators->kept); i++) {
        EVP_PKEY_free(SLV_TAKE(creators->kept[i].key));
    }
}

slv_status slv_proxy_creators_verify(slv_proxy_creators *creators, slv_view certificate_pem,
                                     slv_view message, slv_view signature, slv_error *err)
{
    uint8_t hash[SLV_SHA256_BYTES];
    SLV_TRY(slv_hash_once(SLV_SHA256, certificate_pem, hash, err));
    struct slv_proxy_creator *place =
        &creators->kept[((size_t)hash[0] << 8 | hash[1]) % SLV_COUNT(creators->kept)];
    if (!place->key || !slv_view_equal(SLV_VIEW_OF(place->hash), SLV_VIEW_OF(hash))) {
        SLV_AUTO(X509_freep) X509 *certificate = NULL;
        SLV_TRY(slv_x509_decode(certificate_pem, &certificate, err));
        SLV_TRY(slv_x509_check_key(certificate, err));
        EVP_PKEY_free(place->key);
        place->key = X509_get_pubkey(certificate);
        memcpy(place->hash, hash, sizeof hash);
    }
    if (!place->key) {
        return slv_fail_memory(err);
    }
    return slv_x509_verify(place->key, EVP_sha256(), message, signature, err);
}
