/* The file that `peer channel signconfigtx` signs: who has signed and sealed it, and adding a seal.
 */
#ifndef SLV_TOOLS_UPDATE_UPDATE_FILE_H
#define SLV_TOOLS_UPDATE_UPDATE_FILE_H

#include "client/signer/client.h"
#include "fabric/identity.h"

/* Borrows from the bytes that it was read from. */
typedef struct slv_update_file {
    slv_envelope envelope;
    slv_config_update update;
    slv_endorsements signatures;
} slv_update_file;

SLV_MUST_CHECK slv_status slv_update_file_parse(slv_view bytes, slv_update_file *file,
                                                slv_error *err);

/* A list of {msp_id, cert_subject, cert_issuer, seal, signature_is_good}. It verifies no seal. */
cJSON *slv_update_file_describe_signatures(const slv_update_file *file, slv_view genesis);

/* An administrator, and the key that is enrolled to that identity. */
typedef struct slv_update_sealer {
    slv_view genesis;
    slv_view certificate;         /* PEM */
    const slv_identity *identity; /* NULL where only the certificate is at hand */
    const slv_key *key;           /* without one the signer seals, */
    slv_signer_client *signer;
    const char *key_name; /* with this key or, for NULL, the administrator's */
} slv_update_sealer;

/* Appends the file with a new seal on each signature by that certificate, and every other signature
 * as it was. SLV_E_USAGE if there is none, and SLV_E_VERIFY if one is not good. */
SLV_MUST_CHECK slv_status slv_update_file_seal(const slv_update_file *file,
                                               const slv_update_sealer *by, slv_writer *out,
                                               slv_error *err);

/* The outermost ConfigGroup in a configuration block of `channel`, or in a common.Config. */
SLV_MUST_CHECK slv_status slv_current_configuration(slv_view bytes, slv_view channel,
                                                    slv_view *group, slv_error *err);

#endif
