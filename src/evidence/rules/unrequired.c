#include "evidence/rules/unrequired.h"

/* In roll-up mode a proposal has it, and a block does not. */
static slv_view signature_of(const slv_case *subject, const slv_seal *seal)
{
    slv_seal_extension extension;
    if (seal->mode == SLV_SEAL_INLINE) {
        return seal->signature;
    }
    if (subject->proposal &&
        slv_seal_extension_parse(subject->proposal->extension, &extension, NULL) == SLV_OK) {
        return extension.signature;
    }
    return SLV_EMPTY;
}

bool slv_seal_is_ignored(const slv_case *subject, const slv_keyring *keyring,
                         const slv_verdict *verdict)
{
    if (subject->demand.rule) {
        return false;
    }
    if (verdict->fault == SLV_FAULT_INVALID_SEAL || verdict->fault == SLV_FAULT_UNKNOWN_KEY ||
        verdict->fault == SLV_FAULT_BAD_SIGNATURE) {
        return true;
    }
    /* The other faults are of an enrolled key, and most are found before the signature is read. */
    const slv_seal *seal = &verdict->seal;
    const slv_credential *enrolled =
        slv_keyring_first_of_key(keyring, subject->header->creator.msp_id, seal->key_id);
    slv_view signature = signature_of(subject, seal);
    uint8_t digest[SLV_SEAL_DIGEST_BYTES];
    if (!signature.len) {
        return true;
    }
    return slv_seal_digest(subject->header, seal->covered, digest, NULL) == SLV_OK &&
           slv_seal_verify(enrolled->key, digest, signature, NULL) == SLV_E_VERIFY;
}
