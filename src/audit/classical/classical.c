#include "audit/classical/classical.h"

#include <inttypes.h>
#include <stdlib.h>

#include "audit/classical/orderer_check.h"
#include "audit/classical/signatories.h"
#include "base/text.h"
#include "base/thread_pool.h"
#include "fabric/block.h"
#include "fabric/loose.h"

#define CLAIM_BATCH_MAX 512

typedef enum signing_part {
    SIGNS_AS_CREATOR,
    SIGNS_AS_ENDORSER,
    SIGNS_AS_ORDERER,
} signing_part;

/* That an identity signed a message. Its views must last until the batch is settled. */
typedef struct signed_claim {
    signing_part part;
    slv_audit_place place;
    slv_view identity;   /* a SerializedIdentity */
    slv_view message[3]; /* joined */
    slv_view signature;
} signed_claim;

/* Signatures that wait to be checked together, on every core, and be reported in their order. */
typedef struct claim_batch {
    slv_thread_pool *pool;
    slv_signatories signatories; /* settle the batch before its configuration changes */
    uint64_t idemix;             /* signatures that were passed over */
    size_t count;
    struct claim_batch_item {
        signed_claim claim;
        const slv_signatory *signatory;
        slv_status status;
        slv_error why;
    } items[CLAIM_BATCH_MAX];
} claim_batch;

typedef struct claim_batch_item batch_item;

static const struct part {
    const char *noun;
    const char *bad_signature;
    const char *untrusted;
    const char *revoked;
} parts[] = {
    [SIGNS_AS_CREATOR] = {"creator", SLV_FINDING_BAD_CREATOR_SIGNATURE,
                          SLV_FINDING_UNTRUSTED_CREATOR, SLV_FINDING_REVOKED_CREATOR},
    [SIGNS_AS_ENDORSER] = {"endorser", SLV_FINDING_BAD_ENDORSER_SIGNATURE,
                           SLV_FINDING_UNTRUSTED_ENDORSER, SLV_FINDING_REVOKED_ENDORSER},
    [SIGNS_AS_ORDERER] = {"orderer", SLV_FINDING_BAD_ORDERER_SIGNATURE,
                          SLV_FINDING_UNTRUSTED_ORDERER, SLV_FINDING_REVOKED_ORDERER},
};

static slv_status verify(const signed_claim *claim, const slv_signatory *signatory, slv_error *why)
{
    slv_view message = claim->message[0];
    SLV_AUTO(slv_writer_clear) slv_writer joined = {0};
    if (claim->message[1].len || claim->message[2].len) {
        for (size_t i = 0; i < SLV_COUNT(claim->message); i++) {
            slv_write(&joined, claim->message[i]);
        }
        SLV_TRY(slv_writer_check(&joined, why));
        message = slv_writer_view(&joined);
    }
    return slv_x509_verify(signatory->key, signatory->digest, message,
                           slv_x509_trim_signature(signatory->key, claim->signature), why);
}

static void verify_step(void *context, size_t index)
{
    batch_item *at = &((claim_batch *)context)->items[index];
    if (at->signatory->membership == SLV_MEMBERSHIP_GOOD) {
        at->status = verify(&at->claim, at->signatory, &at->why);
    }
}

static void fault_signer(slv_audit_result *result, const batch_item *at, const char *kind,
                         const char *why)
{
    slv_audit_add_finding(result, kind, at->claim.place, "%s %s: %s", parts[at->claim.part].noun,
                          at->signatory->name, why);
}

static void count_good(slv_audit_signature_counts *counts, signing_part part)
{
    if (part == SIGNS_AS_CREATOR) {
        counts->creators++;
    } else if (part == SIGNS_AS_ENDORSER) {
        counts->endorsers++;
    } else if (part == SIGNS_AS_ORDERER) {
        counts->orderers++;
    }
}

static slv_status report(claim_batch *batch, const batch_item *at, slv_audit_result *result,
                         slv_error *err)
{
    const struct part *part = &parts[at->claim.part];
    const slv_signatory *signatory = at->signatory;
    if (signatory->membership == SLV_MEMBERSHIP_UNTRUSTED) {
        fault_signer(result, at, part->untrusted, signatory->objection);
    } else if (signatory->membership == SLV_MEMBERSHIP_REVOKED) {
        fault_signer(result, at, part->revoked, signatory->objection);
    } else if (at->claim.part == SIGNS_AS_ORDERER && !signatory->orders) {
        fault_signer(result, at, part->untrusted, "its MSP is not one of the ordering service's");
    } else if (signatory->membership == SLV_MEMBERSHIP_IDEMIX) {
        batch->idemix++;
    } else if (at->status == SLV_E_VERIFY) {
        fault_signer(result, at, part->bad_signature, at->why.message);
    } else if (at->status == SLV_OK) {
        count_good(&result->signatures, at->claim.part);
    } else {
        return slv_fail(err, at->status, at->why.hint, "%s", at->why.message);
    }
    return SLV_OK;
}

/* Counts each good signature and adds a finding for each other, which empties the batch. */
static slv_status settle(claim_batch *batch, slv_audit_result *result, slv_error *err)
{
    size_t count = batch->count;
    batch->count = 0;
    slv_thread_pool_run(batch->pool, count, verify_step, batch);
    for (size_t i = 0; i < count; i++) {
        SLV_TRY(report(batch, &batch->items[i], result, err));
    }
    slv_signatories_trim(&batch->signatories);
    return SLV_OK;
}

/* A batch that is full settles itself. */
static slv_status add_claim(claim_batch *batch, const signed_claim *claim, slv_audit_result *result,
                            slv_error *err)
{
    batch_item *added = &batch->items[batch->count];
    added->claim = *claim;
    SLV_TRY(slv_signatories_find(&batch->signatories, claim->identity, &added->signatory, err));
    return ++batch->count < CLAIM_BATCH_MAX ? SLV_OK : settle(batch, result, err);
}

struct slv_classical {
    bool checks_all;
    slv_orderer_check minimal; /* in place of all that follows */

    claim_batch batch;     /* empty between blocks; its signatories hold the configuration */
    uint64_t config_block; /* where that came from */
    uint64_t next_block;   /* 0 until it has seen one */
    slv_writer header_der; /* of the block in hand */
    /* What could not be checked. */
    uint64_t unconfigured_blocks;
    uint64_t first_unconfigured;
    uint64_t unvalidated;
};

slv_status slv_classical_new(bool checks_all, slv_thread_pool *pool, slv_classical **classical,
                             slv_error *err)
{
    *classical = calloc(1, sizeof **classical);
    if (!*classical) {
        return slv_fail_memory(err);
    }
    (*classical)->checks_all = checks_all;
    (*classical)->batch.pool = pool;
    return SLV_OK;
}

bool slv_classical_checks_all(const slv_classical *classical)
{
    return classical->checks_all;
}

void slv_classical_free(slv_classical *classical)
{
    if (classical) {
        slv_orderer_check_clear(&classical->minimal);
        slv_signatories_clear(&classical->batch.signatories);
        slv_writer_clear(&classical->header_der);
        free(classical);
    }
}

slv_status slv_classical_start_from(slv_classical *classical, const slv_block *configuration,
                                    slv_error *err)
{
    if (!classical->checks_all) {
        return slv_orderer_check_start_from(&classical->minimal, configuration, err);
    }
    slv_signatories *signatories = &classical->batch.signatories;
    slv_signatories_clear(signatories);
    classical->config_block = configuration->number;
    SLV_TRY_IN(slv_channel_config_read(configuration, &signatories->config, err), err,
               "the configuration in block %" PRIu64, configuration->number);
    return SLV_OK;
}

/* For a fault that needs no signature checked. Settling first keeps findings in ledger order. */
static slv_status add_finding(claim_batch *batch, slv_audit_result *result, const char *kind,
                              slv_audit_place place, const char *message, slv_error *err)
{
    SLV_TRY(settle(batch, result, err));
    slv_audit_add_finding(result, kind, place, "%s", message);
    return SLV_OK;
}

static slv_status check_orderer(claim_batch *batch, signed_claim claim, slv_view item,
                                slv_audit_result *result, slv_error *err)
{
    slv_block_signature signature;
    slv_error why;
    if (slv_block_signature_parse(item, &signature, &why) != SLV_OK) {
        return add_finding(batch, result, SLV_FINDING_BAD_ORDERER_SIGNATURE, claim.place,
                           why.message, err);
    }
    claim.identity = signature.creator;
    if (signature.by_consenter) {
        claim.identity =
            slv_channel_config_consenter(batch->signatories.config, signature.consenter);
        if (!claim.identity.len) {
            slv_error_set(&why, SLV_E_NOT_FOUND, SLV_NO_HINT,
                          "the channel has no consenter %" PRIu64, signature.consenter);
            return add_finding(batch, result, SLV_FINDING_UNTRUSTED_ORDERER, claim.place,
                               why.message, err);
        }
    }
    claim.message[1] = signature.header;
    claim.signature = signature.signature;
    return add_claim(batch, &claim, result, err);
}

static slv_status check_orderers(slv_classical *classical, const slv_block *block,
                                 slv_audit_result *result, slv_error *err)
{
    claim_batch *batch = &classical->batch;
    signed_claim claim = {.part = SIGNS_AS_ORDERER, .place.block = block->number};
    slv_block_signatures signatures;
    slv_error why;
    if (slv_block_signatures_parse(block, &signatures, &why) != SLV_OK) {
        return add_finding(batch, result, SLV_FINDING_BAD_ORDERER_SIGNATURE, claim.place,
                           why.message, err);
    }
    if (!signatures.items.count) {
        return add_finding(batch, result, SLV_FINDING_MISSING_ORDERER_SIGNATURE, claim.place,
                           "no orderer has signed the block", err);
    }
    if (signatures.items.count > SLV_SIGNATURES_MAX) {
        return add_finding(batch, result, SLV_FINDING_BAD_ORDERER_SIGNATURE, claim.place,
                           SLV_TOO_MANY_SIGNATURES, err);
    }
    slv_writer_truncate(&classical->header_der, 0);
    slv_block_write_header_der(&classical->header_der, block);
    SLV_TRY(slv_writer_check(&classical->header_der, err));
    claim.message[0] = signatures.value;
    claim.message[2] = slv_writer_view(&classical->header_der);
    for (slv_view item; slv_pb_list_next(&signatures.items, &item);) {
        SLV_TRY(check_orderer(batch, claim, item, result, err));
    }
    return SLV_OK;
}

/* Endorsers sign a response, which only this hash ties to the request. */
static slv_status check_request(claim_batch *batch, const slv_header *header,
                                const slv_transaction *transaction, slv_audit_place place,
                                slv_audit_result *result, slv_error *err)
{
    slv_effects effects;
    if (slv_effects_parse(transaction, &effects, NULL) != SLV_OK) {
        return SLV_OK; /* the audit has called it malformed */
    }
    bool answered = false;
    SLV_TRY(slv_transaction_is_answered(header, transaction, &effects, &answered, err));
    if (!answered) {
        return add_finding(batch, result, SLV_FINDING_UNRELATED_ENDORSEMENT, place,
                           "its endorsements are for another request", err);
    }
    return SLV_OK;
}

static slv_status check_endorsers(claim_batch *batch, const slv_envelope *envelope,
                                  slv_audit_place place, slv_audit_result *result, slv_error *err)
{
    slv_transaction transaction;
    slv_loose_endorsements endorsements;
    if (envelope->header.type != SLV_HEADER_TRANSACTION ||
        !slv_loose_read_transaction(envelope, &transaction, &endorsements)) {
        return SLV_OK; /* the audit has called it malformed */
    }
    if (!endorsements.count) {
        return add_finding(batch, result, SLV_FINDING_MISSING_ENDORSEMENT, place,
                           "it is marked valid, and nobody has endorsed it", err);
    }
    SLV_TRY(check_request(batch, &envelope->header, &transaction, place, result, err));
    if (endorsements.count > SLV_SIGNATURES_MAX) {
        return add_finding(batch, result, SLV_FINDING_BAD_ENDORSER_SIGNATURE, place,
                           SLV_TOO_MANY_SIGNATURES, err);
    }
    for (slv_view item; slv_loose_next_endorsement(&endorsements, &item);) {
        signed_claim claim = {SIGNS_AS_ENDORSER, place, .message = {transaction.response}};
        if (!slv_loose_read_pair(item, &claim.identity, &claim.signature)) {
            SLV_TRY(add_finding(batch, result, SLV_FINDING_BAD_ENDORSER_SIGNATURE, place,
                                "an endorsement cannot be read", err));
            continue;
        }
        claim.message[1] = claim.identity;
        SLV_TRY(add_claim(batch, &claim, result, err));
    }
    return SLV_OK;
}

/* A call is read as a peer reads it. What is passed over here is a malformed_transaction under any
 * trust file, since only a call that can be read so is excused. */
static slv_status check_transaction(claim_batch *batch, uint64_t block, slv_view bytes,
                                    bool is_config, slv_audit_result *result, slv_error *err)
{
    slv_envelope envelope;
    if (slv_envelope_parse(bytes, &envelope, NULL) != SLV_OK &&
        !slv_loose_read_envelope(bytes, &envelope)) {
        return SLV_OK; /* the audit has called it malformed */
    }
    signed_claim claim = {
        .part = SIGNS_AS_CREATOR,
        .place = {block, envelope.header.tx_id},
        .identity = envelope.header.creator_bytes,
        .message = {envelope.payload},
        .signature = envelope.signature,
    };
    SLV_TRY(add_claim(batch, &claim, result, err));
    if (is_config) {
        return SLV_OK;
    }
    if (envelope.header.type == SLV_HEADER_CONFIG) {
        return add_finding(batch, result, SLV_FINDING_MALFORMED_CONFIGURATION, claim.place,
                           "a configuration shares its block with other transactions", err);
    }
    return check_endorsers(batch, &envelope, claim.place, result, err);
}

/* A bad signature is one of the reasons for which a peer marks a transaction invalid, so only a
 * valid one must have good ones. A configuration is the orderer's own, and needs no such mark. */
static slv_status check_signatures(slv_classical *classical, const slv_block *block, bool is_config,
                                   slv_audit_result *result, slv_error *err)
{
    SLV_TRY(check_orderers(classical, block, result, err));
    slv_block_list rest = block->envelopes;
    slv_view envelope;
    for (size_t i = 0; slv_block_list_next(&rest, &envelope); i++) {
        slv_validation_code code = slv_block_code(block, i);
        if (code == SLV_TX_VALID || is_config) {
            SLV_TRY(check_transaction(&classical->batch, block->number, envelope, is_config, result,
                                      err));
        } else if (code == SLV_TX_NOT_VALIDATED) {
            classical->unvalidated++;
        }
    }
    return settle(&classical->batch, result, err);
}

/* Blocks that are missing may have changed the configuration, unless the next says otherwise. */
static void mind_gap(slv_classical *classical, const slv_block *block)
{
    uint64_t last_config;
    if (classical->next_block && block->number != classical->next_block &&
        !(slv_block_last_config(block, &last_config) && last_config == classical->config_block)) {
        slv_signatories_clear(&classical->batch.signatories);
    }
    classical->next_block = block->number + 1;
}

/* Even one with a bad signature is followed: that is a finding already, and to keep the old one
 * would turn a single damaged block into a finding for every later transaction. */
static slv_status follow_configuration(slv_classical *classical, const slv_block *block,
                                       slv_audit_result *result, slv_error *err)
{
    slv_error why;
    slv_status status = slv_classical_start_from(classical, block, &why);
    return slv_report_malformed_configuration(status, &why, block->number, result, err);
}

static const char *why_partial(const slv_classical *classical)
{
    if (classical->unconfigured_blocks) {
        return SLV_PARTIAL_WITHOUT_CONFIGURATION;
    }
    if (classical->unvalidated) {
        return "without validation codes, it cannot tell which signatures must be good";
    }
    return classical->batch.idemix ? "it cannot check Idemix signatures" : NULL;
}

static slv_status on_block(void *context, const slv_block *block, slv_audit_result *result,
                           slv_error *err)
{
    slv_classical *classical = context;
    if (!classical->checks_all) {
        return slv_orderer_check_add(&classical->minimal, block, result, err);
    }
    bool is_config = slv_block_is_config(block);
    bool is_genesis = block->number == 0; /* which nobody signs */
    result->signatures.checked = true;
    mind_gap(classical, block);
    if (!is_genesis && classical->batch.signatories.config) {
        SLV_TRY(check_signatures(classical, block, is_config, result, err));
    } else if (!is_genesis && classical->unconfigured_blocks++ == 0) {
        classical->first_unconfigured = block->number;
    }
    if (is_config || is_genesis) {
        SLV_TRY(follow_configuration(classical, block, result, err));
    }
    result->partial = SLV_OR(result->partial, why_partial(classical));
    return SLV_OK;
}

slv_status slv_classical_check_tip(slv_classical *classical, slv_audit_result *result,
                                   slv_error *err)
{
    return classical->checks_all ? SLV_OK : slv_orderer_check_tip(&classical->minimal, result, err);
}

static slv_status on_finish(void *context, const slv_audit_tables *kept, slv_audit_result *result,
                            slv_error *err)
{
    slv_classical *classical = context;
    SLV_TRY(slv_classical_check_tip(classical, result, err));
    slv_orderer_check_remark(&classical->minimal, kept->keyring != NULL, result);
    uint64_t blocks = classical->unconfigured_blocks;
    uint64_t idemix = classical->batch.idemix;
    if (blocks) {
        slv_audit_add_notice(result, SLV_NOTICE_UNKNOWN_CONFIGURATION,
                             "Fabric's signatures are not checked in %" PRIu64
                             " block%s, from block %" PRIu64
                             " on: the configuration that was in force there is not at hand",
                             blocks, slv_plural(blocks), classical->first_unconfigured);
    }
    if (classical->unvalidated) {
        slv_audit_add_notice(result, SLV_NOTICE_UNVALIDATED_SIGNATURES,
                             "creators and endorsers are not checked in %" PRIu64
                             " transaction%s without a validation code: an invalid one may "
                             "honestly have a bad signature",
                             classical->unvalidated, slv_plural(classical->unvalidated));
    }
    if (idemix) {
        slv_audit_add_notice(result, SLV_NOTICE_IDEMIX_SIGNATURES,
                             "%" PRIu64 " Idemix signature%s could not be checked", idemix,
                             slv_plural(idemix));
    }
    return SLV_OK;
}

slv_audit_observer slv_classical_observer(slv_classical *classical)
{
    return (slv_audit_observer){.context = classical, .block = on_block, .finish = on_finish};
}
