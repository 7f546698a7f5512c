/* An enrolment: a root or an issuer gives a public key a role in its organisation. */
#ifndef SLV_EVIDENCE_FORMATS_ENROLMENT_H
#define SLV_EVIDENCE_FORMATS_ENROLMENT_H

#include "evidence/formats/record.h"
#include "fabric/certificate.h"
#include "fabric/proposal.h"

#define SLV_ENROLMENT_VERSION          2
#define SLV_ENDORSER_ADDRESS_MAX_BYTES 300

typedef enum slv_role {
    SLV_ROLE_ISSUER = 1,   /* enrols and revokes its organisation's other keys */
    SLV_ROLE_CLIENT = 2,   /* seals requests and transactions */
    SLV_ROLE_WITNESS = 3,  /* signs checkpoints */
    SLV_ROLE_ENDORSER = 4, /* seals what a peer endorsed; from version 2 */
} slv_role;

/* Such a key is enrolled to a Fabric identity. */
static inline bool slv_role_seals(slv_role role)
{
    return role == SLV_ROLE_CLIENT || role == SLV_ROLE_ENDORSER;
}

const char *slv_role_name(slv_role role);
SLV_MUST_CHECK slv_status slv_role_parse(slv_view name, slv_role *role, slv_error *err);

typedef struct slv_enrolment {
    slv_record_origin origin;
    slv_view public_key; /* a DER SubjectPublicKeyInfo, which names the algorithm */
    slv_role role;
    int64_t expires_s; /* the first second in which the key is no good */
    slv_view
        cert_subject; /* of the holder's certificate: two DER Names, which survive its renewal */
    slv_view cert_issuer;
    uint64_t version;         /* that of the trust file under which it is written; 0 writes 1 */
    slv_view cert_attributes; /* version 2 binds the certificate's Fabric CA attributes, or none */
    slv_view address;         /* an endorser's HOST:PORT */
} slv_enrolment;

extern const slv_record_type slv_enrolment_type;

/* Names the holder of a certificate, as `version` does. It borrows from the certificate. */
SLV_MUST_CHECK slv_status slv_enrolment_set_holder(slv_enrolment *enrolment,
                                                   const slv_certificate *certificate,
                                                   slv_error *err);

/* Checks the form, not the signature. `enrolment` borrows from the record's bytes. */
SLV_MUST_CHECK slv_status slv_enrolment_parse(const slv_record *record, slv_enrolment *enrolment,
                                              slv_error *err);

/* Appends the record without its signature (see draft.h). `origin` names who is to sign it. */
SLV_MUST_CHECK slv_status slv_enrolment_draft(const slv_enrolment *enrolment, slv_writer *out,
                                              slv_error *err);

/* Appends the signed record to `out`. The signer's id comes from `signer`. */
SLV_MUST_CHECK slv_status slv_enrolment_sign(const slv_enrolment *enrolment, const slv_key *signer,
                                             slv_writer *out, slv_error *err);

/* Whether `one` names the identity of `other`, and as closely. Their keys, roles and channels play
 * no part. */
bool slv_enrolments_share_identity(const slv_enrolment *one, const slv_enrolment *other);
/* The same, whatever their versions and attributes. */
bool slv_enrolments_share_names(const slv_enrolment *one, const slv_enrolment *other);

/* What an index files it under: its version, its role and its holder's names. Enrolments to other
 * identities can have the same. 0 for a role that does not seal. */
int64_t slv_enrolment_holder_index(const slv_enrolment *enrolment);

/* SLV_E_DENIED, naming both, unless the key is enrolled to `creator`, as a client or an endorser.
 */
SLV_MUST_CHECK slv_status slv_enrolment_binds(const slv_enrolment *enrolment,
                                              const slv_creator *creator, slv_error *err);

#endif
