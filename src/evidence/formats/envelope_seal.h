/* Seals that ride in fields of the Envelope, beside the payload: the creator's transaction seal,
 * and one for each endorsement. docs/formats.md has the layout. */
#ifndef SLV_EVIDENCE_FORMATS_ENVELOPE_SEAL_H
#define SLV_EVIDENCE_FORMATS_ENVELOPE_SEAL_H

#include "evidence/formats/seal.h"
#include "evidence/formats/trust.h"
#include "fabric/config_update.h"
#include "fabric/transaction.h"

/* Field numbers in Envelope that Fabric does not know, and so keeps. Those above are ours too. */
#define SLV_FIELD_TRANSACTION_SEAL 1001
#define SLV_FIELD_ENDORSEMENT_SEAL 1002
/* And one in ConfigSignature. An update gets a new Envelope from each who signs it. */
#define SLV_FIELD_CONFIGURATION_SEAL 1001

#define SLV_ENDORSEMENTS_MAX 64 /* in a call, or signatures on an update, that must be sealed */

/* A longer first argument is data, and names no function. */
#define SLV_FUNCTION_MAX_BYTES 1024

/* What a seal is about. It is all that a signer needs to apply its policy and to sign, so a
 * transaction of any size costs the signer the same, and its arguments never reach it. */
typedef struct slv_seal_subject {
    slv_seal_kind kind;
    slv_view genesis;
    uint8_t hash[SLV_SHA384_BYTES]; /* of the Payload, the ProposalResponsePayload or the
                                       ConfigUpdate */

    /* These four for a transaction. An endorsement's seal covers none of them, but with its
     * proposal's headers a signer can log the transaction, and a revocation wait for just that. */
    slv_view channel_header;
    slv_view signature_header;
    slv_view function;
    bool is_init;

    slv_view endorser;  /* these two for an endorsement: a SerializedIdentity, */
    slv_view transient; /* and the MAC of the proposal's transient data, if it has any */
} slv_seal_subject;

/* Of an envelope of any type. Both borrow from what they are given. */
SLV_MUST_CHECK slv_status slv_transaction_subject(const slv_envelope *envelope, slv_view genesis,
                                                  slv_seal_subject *subject, slv_error *err);
SLV_MUST_CHECK slv_status slv_endorsement_subject(slv_view response, slv_view endorser,
                                                  slv_view genesis, slv_seal_subject *subject,
                                                  slv_error *err);

/* For the seal of one ConfigSignature. `endorser` is then its signature header. */
SLV_MUST_CHECK slv_status slv_configuration_subject(slv_view changes, slv_view signature_header,
                                                    slv_view genesis, slv_seal_subject *subject,
                                                    slv_error *err);

/* One seal: the value of either field. Fails as slv_seal_read does. In roll-up mode it may have a
 * signature or not; `covered` is the same seal without one. */
SLV_MUST_CHECK slv_status slv_envelope_seal_parse(slv_view message, slv_seal_kind kind,
                                                  slv_seal *seal, slv_error *err);

/* What the key signs, and a roll-up lists. */
SLV_MUST_CHECK slv_status slv_envelope_seal_digest(const slv_seal_subject *subject,
                                                   const slv_seal *seal,
                                                   uint8_t digest[SLV_SEAL_DIGEST_BYTES],
                                                   slv_error *err);

/* Appends a seal with its signature, in either mode. */
SLV_MUST_CHECK slv_status slv_envelope_seal_make(const slv_seal_subject *subject,
                                                 const slv_sealing *how, slv_writer *message,
                                                 uint8_t digest[SLV_SEAL_DIGEST_BYTES],
                                                 slv_error *err);

/* Adds a seal to the Envelope that `out` ends in. In roll-up mode the signature is left out. Add
 * the transaction's first, and then one for each endorsement in their order, `present` or not. */
void slv_write_envelope_seal(slv_writer *out, const slv_seal *seal);
/* The same for an envelope that will land in `block`. Where every orderer has a gate, which checks
 * the signature and takes it off, it goes along in either mode. */
void slv_write_envelope_seal_for(slv_writer *out, const slv_seal *seal, const slv_trust *trust,
                                 uint64_t block);

/* `present` is false if the envelope has none. */
SLV_MUST_CHECK slv_status slv_transaction_seal_read(const slv_envelope *envelope, slv_seal *seal,
                                                    slv_error *err);

/* The seal that stands for a call's creator where a request seal will do: that one if there is any,
 * or else a transaction seal that is well formed. Nothing signs an Envelope's other fields, so
 * whoever passes it on must not be able to displace a request seal by adding one. */
SLV_MUST_CHECK slv_status slv_creator_seal_read(const slv_envelope *envelope, slv_view input,
                                                slv_seal *seal, slv_error *err);
/* The digest of a seal of either kind. */
SLV_MUST_CHECK slv_status slv_creator_seal_digest(const slv_envelope *envelope, slv_view genesis,
                                                  const slv_seal *seal,
                                                  uint8_t digest[SLV_SEAL_DIGEST_BYTES],
                                                  slv_error *err);

/* One endorsement of a call, or one signature on a configuration update, with its seal. */
typedef struct slv_endorsed {
    slv_view response; /* what they all signed: a ProposalResponsePayload or a ConfigUpdate */
    slv_view identity; /* a SerializedIdentity, or for an update a SignatureHeader */
    slv_creator endorser;
    slv_view seal; /* for slv_envelope_seal_parse; empty if it has none */
    bool is_of_update;
    slv_view signer; /* a SerializedIdentity, for either */
} slv_endorsed;

typedef struct slv_endorsements {
    slv_view response;
    slv_pb_list endorsements;
    slv_pb_list seals;
    bool are_of_update;
} slv_endorsements;

/* Checks all but the seals themselves, so that walking them cannot fail. */
SLV_MUST_CHECK slv_status slv_endorsements_open(const slv_envelope *envelope,
                                                const slv_transaction *transaction,
                                                slv_endorsements *endorsements, slv_error *err);
SLV_MUST_CHECK slv_status slv_update_signatures_open(const slv_config_update *update,
                                                     slv_endorsements *signatures, slv_error *err);
bool slv_endorsements_next(slv_endorsements *endorsements, slv_endorsed *endorsed);

/* `present` is false if it has none. */
SLV_MUST_CHECK slv_status slv_endorsement_seal_read(const slv_endorsed *endorsed, slv_seal *seal,
                                                    slv_error *err);
SLV_MUST_CHECK slv_status slv_endorsement_seal_digest(const slv_endorsed *endorsed,
                                                      slv_view genesis, const slv_seal *seal,
                                                      uint8_t digest[SLV_SEAL_DIGEST_BYTES],
                                                      slv_error *err);

/* Whether it has any field whose number is ours. */
bool slv_envelope_has_seal_fields(const slv_envelope *envelope);

#endif
