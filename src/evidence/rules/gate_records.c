#include "evidence/rules/gate_records.h"

#include "base/encoding.h"
#include "evidence/formats/registry.h"
#include "evidence/rules/rollup_proof.h"

enum {
    /* The registry writes each record, under its hash, beside an entry of the index. */
    BYTES_PER_RECORD = 1024,
    BYTES_PER_PUT = 512 << 10, /* 64 endorsements, each with a certificate and a seal */
};

static slv_status read_record(slv_view bytes, slv_record *record, slv_record_origin *origin,
                              slv_error *err)
{
    SLV_TRY(slv_record_parse(bytes, record, err));
    return slv_record_origin_parse(record->body, origin, err);
}

void slv_gate_list_record_signers(slv_posting posting, slv_writer *key_ids)
{
    slv_view bytes;
    for (size_t i = 0; i < SLV_REGISTRY_BATCH_MAX && slv_posting_next(&posting, &bytes); i++) {
        slv_record record;
        slv_record_origin origin;
        if (read_record(bytes, &record, &origin, NULL) == SLV_OK &&
            slv_record_proves_seals(record.kind) && origin.signer_id.len == SLV_KEY_ID_BYTES) {
            slv_write(key_ids, origin.signer_id);
        }
    }
}

bool slv_gate_posting_only_revokes(slv_posting posting)
{
    for (slv_view bytes; slv_posting_next(&posting, &bytes);) {
        slv_record record;
        if (slv_record_parse(bytes, &record, NULL) != SLV_OK ||
            record.kind != SLV_RECORD_REVOCATION) {
            return false;
        }
    }
    return true;
}

slv_status slv_gate_check_rollup(const slv_record *record, const slv_keyring *keyring,
                                 uint64_t block, slv_rollup *rollup, const slv_key **signer,
                                 slv_error *err)
{
    const slv_credential *credential;
    if (slv_rollup_parse(record, rollup, err) != SLV_OK) {
        return SLV_E_VERIFY;
    }
    SLV_TRY(slv_rollup_find_signer(&rollup->origin, block, keyring, &credential, err));
    if (slv_rollup_is_late(credential, block, err)) {
        return SLV_E_VERIFY;
    }
    *signer = credential->key;
    SLV_TRY(slv_rollup_verify(record, credential->key, err));
    return slv_rollup_check_digests(rollup, NULL, NULL, err);
}

static bool allows_classical_keys(const slv_trust *rules)
{
    for (size_t i = 0; i < rules->rule_count; i++) {
        if (rules->rules[i].algorithms & SLV_ALGORITHM_BIT(SLV_ECDSA_P256)) {
            return true;
        }
    }
    return false;
}

typedef struct check {
    const slv_trust *rules;
    const slv_keyring *keyring;
    uint64_t height;
    slv_keyring *trial; /* takes the call's key records, as a reader of its block will */
} check;

static slv_status check_proof(const check *with, const slv_record *record, slv_error *err)
{
    slv_rollup rollup;
    const slv_key *signer;
    SLV_TRY(slv_gate_check_rollup(record, with->keyring, with->height, &rollup, &signer, err));
    if (!slv_algorithm_is_post_quantum(slv_key_algorithm(signer)) &&
        !allows_classical_keys(with->rules)) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                        "key %s is not post-quantum, and no rule allows that",
                        slv_hex(slv_key_id(signer)).text);
    }
    return SLV_OK;
}

/* An issuer is done for as soon as its revocation is known, whatever that one's first block. */
static slv_status admit_issuer(const check *with, const slv_record_origin *origin, slv_error *err)
{
    if (slv_trust_find_root(with->rules, origin->msp_id, origin->signer_id, with->height)) {
        return SLV_OK;
    }
    if (slv_keyring_revoked_from(with->keyring, origin->msp_id, origin->signer_id,
                                 SLV_ROLE_ISSUER) != SLV_NO_LAST_BLOCK) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("have the root enrol a new issuer"),
                        "issuer %s is revoked", slv_hex(origin->signer_id).text);
    }
    for (const slv_credential *at =
             slv_keyring_first_of_key(with->keyring, origin->msp_id, origin->signer_id);
         at; at = slv_credential_next_of_key(at)) {
        if (at->enrolment.role == SLV_ROLE_ISSUER) {
            SLV_TRY(slv_keyring_restore(with->trial, at->record, at->block, err));
        }
    }
    return SLV_OK;
}

/* What an authority signed passes even in a version that cannot be read here. */
static slv_status check_record(const check *with, slv_view bytes, slv_error *err)
{
    slv_record record;
    slv_record_origin origin;
    SLV_TRY(read_record(bytes, &record, &origin, err));
    if (slv_record_proves_seals(record.kind)) {
        return check_proof(with, &record, err);
    }
    SLV_TRY(admit_issuer(with, &origin, err));
    const size_t unreadable = slv_keyring_unreadable_count(with->trial);
    slv_status status = slv_keyring_add(with->trial, bytes, with->height, true, err);
    return slv_keyring_unreadable_count(with->trial) > unreadable ? SLV_OK : status;
}

slv_status slv_gate_check_records(slv_posting posting, size_t envelope_bytes,
                                  const slv_trust *rules, const slv_keyring *keyring,
                                  uint64_t height, slv_error *err)
{
    SLV_AUTO(slv_keyring_freep) slv_keyring *trial = NULL;
    SLV_TRY(slv_keyring_new(rules, &trial, err));
    const check with = {rules, keyring, height, trial};
    size_t count = 0;
    size_t allowed_bytes = BYTES_PER_PUT;
    for (slv_view bytes; slv_posting_next(&posting, &bytes);) {
        if (++count > SLV_REGISTRY_BATCH_MAX) {
            return slv_fail(err, SLV_E_VERIFY, SLV_HINT("post them in several calls"),
                            "it posts more than %d records", SLV_REGISTRY_BATCH_MAX);
        }
        slv_status status = check_record(&with, bytes, err);
        SLV_TRY_IN(status == SLV_OK || status == SLV_E_MEMORY ? status : SLV_E_VERIFY, err,
                   "record %zu", count);
        allowed_bytes += 2 * bytes.len + BYTES_PER_RECORD;
    }
    if (!count) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT, "it posts no record");
    }
    if (envelope_bytes > allowed_bytes) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                        "it has %zu bytes, and its records account for %zu at most", envelope_bytes,
                        allowed_bytes);
    }
    return SLV_OK;
}
