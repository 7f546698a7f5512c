/* What every seal has, and the request seal: two fields at the end of a proposal's input.
 * docs/formats.md has the layout. */
#ifndef SLV_EVIDENCE_FORMATS_SEAL_H
#define SLV_EVIDENCE_FORMATS_SEAL_H

#include "crypto/hash.h"
#include "crypto/keys/key.h"
#include "fabric/proposal.h"

#define SLV_SEAL_VERSION      1
#define SLV_SEAL_CONTEXT      SLV_LITERAL("selvage seal v1") /* of a request seal */
#define SLV_SEAL_DIGEST_BYTES SLV_SHA384_BYTES
#define SLV_SEAL_SALT_BYTES   32
#define SLV_TRANSIENT_MAX     1024 /* entries in one proposal */

/* Field numbers in ChaincodeInvocationSpec that Fabric does not know, and so skips. */
#define SLV_FIELD_SEAL      1001
#define SLV_FIELD_SIGNATURE 1002

typedef enum slv_seal_mode {
    SLV_SEAL_INLINE = 1,
    SLV_SEAL_ROLLUP = 2,
} slv_seal_mode;

/* "inline" or "rollup". */
const char *slv_seal_mode_name(slv_seal_mode mode);
SLV_MUST_CHECK slv_status slv_seal_mode_parse(slv_view name, slv_seal_mode *mode, slv_error *err);

typedef enum slv_seal_kind {
    SLV_REQUEST_SEAL,
    SLV_TRANSACTION_SEAL, /* envelope_seal.h has these three */
    SLV_ENDORSEMENT_SEAL,
    SLV_CONFIGURATION_SEAL,
} slv_seal_kind;

/* "request", "transaction", "endorsement" or "configuration". */
const char *slv_seal_kind_name(slv_seal_kind kind);
/* The context string of its signature. */
slv_view slv_seal_context(slv_seal_kind kind);

/* Borrows from the bytes that it was read from. */
typedef struct slv_seal {
    bool present;
    slv_seal_kind kind;
    slv_seal_mode mode;
    slv_view key_id;
    slv_view transient; /* the MAC of the transient data; empty without any */
    slv_view covered;   /* of a request seal: the input up to the end of the seal field */
    slv_view signature; /* a block has none in roll-up mode */
} slv_seal;

/* An input with neither field gives `present` false. A seal that is damaged in any way is
 * SLV_E_FORMAT, and one of another version SLV_E_UNSUPPORTED: neither is ever "no seal". */
SLV_MUST_CHECK slv_status slv_seal_read(slv_view input, slv_seal *seal, slv_error *err);

/* What the key signs. */
SLV_MUST_CHECK slv_status slv_seal_digest(const slv_header *header, slv_view covered,
                                          uint8_t digest[SLV_SEAL_DIGEST_BYTES], slv_error *err);

/* SLV_E_VERIFY unless `signature` is this key's over the digest. */
SLV_MUST_CHECK slv_status slv_seal_verify(slv_seal_kind kind, const slv_key *key,
                                          const uint8_t digest[SLV_SEAL_DIGEST_BYTES],
                                          slv_view signature, slv_error *err);

/* What travels in Proposal.extension, for the guard alone. */
typedef struct slv_seal_extension {
    slv_view signature; /* in roll-up mode */
    slv_view salt;      /* with transient data */
} slv_seal_extension;

SLV_MUST_CHECK slv_status slv_seal_extension_parse(slv_view bytes, slv_seal_extension *extension,
                                                   slv_error *err);

/* SLV_E_VERIFY unless the transient data is what was sealed, or absent if none was. */
SLV_MUST_CHECK slv_status slv_seal_check_transient(const slv_seal *seal, slv_pb_list transient,
                                                   slv_view salt, slv_error *err);

typedef struct slv_sealing {
    const slv_key *key;
    slv_seal_mode mode;
    slv_signing signing;
    slv_view salt; /* empty for a random one; only test vectors fix it */
} slv_sealing;

/* Appends the sealed gateway.ProposedTransaction to `sealed`, and gives the digest that it signed.
 * A proposal that is already signed, already sealed or has a wrong id is SLV_E_FORMAT. */
SLV_MUST_CHECK slv_status slv_seal_apply(const slv_proposed *proposed, const slv_sealing *how,
                                         slv_writer *sealed, uint8_t digest[SLV_SEAL_DIGEST_BYTES],
                                         slv_error *err);

/* The Seal message, from `mode`, `key_id` and `transient`. */
void slv_write_seal_message(slv_writer *out, const slv_seal *seal);
SLV_MUST_CHECK slv_status slv_seal_message_parse(slv_view message, slv_seal *seal, slv_error *err);

SLV_MUST_CHECK slv_status slv_transient_mac(slv_pb_list transient, slv_view salt,
                                            uint8_t mac[SLV_SHA384_BYTES], slv_error *err);

#endif
