#include "audit/classical/signatories.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>
#include <utlist.h>

#include "fabric/loose.h"
#include "fabric/name.h"
#include "fabric/proposal.h"

typedef struct slv_signatories_entry {
    uint8_t id[SLV_SHA256_BYTES]; /* of the identity, which may be of any size */
    slv_signatory signatory;
    UT_hash_handle hh;
    struct slv_signatories_entry *prev, *next;
} entry;

static void entry_free(entry *gone)
{
    EVP_PKEY_free(gone->signatory.key);
    free(gone);
}
SLV_DEFINE_AUTO(entry, entry_free)

static void set_name(slv_signatory *signatory, slv_view msp_id, const X509 *certificate)
{
    SLV_AUTO(slv_writer_clear) slv_writer subject = {0};
    slv_view der;
    if (certificate &&
        X509_NAME_get0_der(X509_get_subject_name(certificate), &der.data, &der.len)) {
        slv_write_name(&subject, der);
    }
    (void)snprintf(signatory->name, sizeof signatory->name, "%.160s of %.*s",
                   subject.len ? slv_writer_text(&subject) : "an identity",
                   SLV_SHOW(slv_view_head(msp_id, 80)));
}

static slv_status validate(const slv_channel_config *config, slv_view identity,
                           slv_signatory *signatory, slv_error *why)
{
    slv_creator creator;
    if (!slv_loose_read_pair(identity, &creator.msp_id, &creator.certificate)) {
        return slv_fail(why, SLV_E_FORMAT, SLV_NO_HINT, "malformed SerializedIdentity");
    }
    set_name(signatory, creator.msp_id, NULL);
    const slv_channel_member *member = slv_channel_config_member(config, creator.msp_id);
    if (!member) {
        return slv_fail(why, SLV_E_NOT_FOUND, SLV_NO_HINT, "the channel has no such MSP");
    }
    signatory->orders = member->orders;
    if (member->msp.is_idemix) {
        signatory->membership = SLV_MEMBERSHIP_IDEMIX;
        return SLV_OK;
    }
    SLV_AUTO(X509_freep) X509 *certificate = NULL;
    SLV_TRY(slv_x509_decode(creator.certificate, &certificate, why));
    set_name(signatory, creator.msp_id, certificate);
    SLV_TRY(slv_x509_check_key(certificate, why));
    SLV_TRY(slv_msp_validate(&member->msp, certificate, why));
    signatory->key = X509_get_pubkey(certificate);
    signatory->digest = member->msp.digest;
    return signatory->key ? SLV_OK : slv_fail_memory(why);
}

static slv_status judge(const slv_channel_config *config, slv_view identity,
                        slv_signatory *signatory, slv_error *err)
{
    *signatory =
        (slv_signatory){.membership = SLV_MEMBERSHIP_GOOD, .name = "an unreadable identity"};
    slv_error why;
    slv_status status = validate(config, identity, signatory, &why);
    if (status == SLV_E_MEMORY) {
        return slv_fail_memory(err);
    }
    if (status != SLV_OK) {
        signatory->membership =
            status == SLV_E_DENIED ? SLV_MEMBERSHIP_REVOKED : SLV_MEMBERSHIP_UNTRUSTED;
        (void)snprintf(signatory->objection, sizeof signatory->objection, "%.255s", why.message);
    }
    return SLV_OK;
}

static slv_status add(slv_signatories *signatories, const uint8_t id[SLV_SHA256_BYTES],
                      slv_view identity, entry **added, slv_error *err)
{
    SLV_AUTO(entry_freep) entry *made = calloc(1, sizeof *made);
    if (!made) {
        return slv_fail_memory(err);
    }
    memcpy(made->id, id, sizeof made->id);
    SLV_TRY(judge(signatories->config, identity, &made->signatory, err));
    HASH_ADD(hh, signatories->entries, id, sizeof made->id, made);
    if (!made->hh.tbl) {
        return slv_fail_memory(err);
    }
    *added = SLV_TAKE(made);
    return SLV_OK;
}

slv_status slv_signatories_find(slv_signatories *signatories, slv_view identity,
                                const slv_signatory **signatory, slv_error *err)
{
    uint8_t id[SLV_SHA256_BYTES];
    SLV_TRY(slv_hash_once(SLV_SHA256, identity, id, err));
    entry *found = NULL;
    HASH_FIND(hh, signatories->entries, id, sizeof id, found);
    if (found) {
        DL_DELETE(signatories->by_use, found);
    } else {
        SLV_TRY(add(signatories, id, identity, &found, err));
    }
    DL_APPEND(signatories->by_use, found);
    *signatory = &found->signatory;
    return SLV_OK;
}

size_t slv_signatories_count(const slv_signatories *signatories)
{
    return HASH_COUNT(signatories->entries);
}

static void keep_latest(slv_signatories *signatories, size_t count)
{
    while (slv_signatories_count(signatories) > count) {
        entry *oldest = signatories->by_use;
        assert(oldest && signatories->entries); /* the list and the table hold the same */
        DL_DELETE(signatories->by_use, oldest);
        HASH_DELETE(hh, signatories->entries, oldest);
        entry_free(oldest);
    }
}

void slv_signatories_trim(slv_signatories *signatories)
{
    keep_latest(signatories, SLV_SIGNATORIES_KEPT);
}

void slv_signatories_clear(slv_signatories *signatories)
{
    keep_latest(signatories, 0);
    slv_channel_config_free(SLV_TAKE(signatories->config));
}
