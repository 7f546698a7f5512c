/* Enrolments and revocations on their way from draft, by a signature, to the ledger. */
#ifndef SLV_ENROL_RECORD_LIST_H
#define SLV_ENROL_RECORD_LIST_H

#include "base/arena.h"
#include "base/encoding.h"
#include "evidence/formats/draft.h"

#define SLV_RECORD_LIST_MAX 10000

typedef struct slv_record_commit {
    bool ordered;                    /* the record is in a block */
    bool valid;                      /* in a valid transaction, and so in the registry's state */
    char tx_id[SLV_TX_ID_CHARS + 1]; /* empty if it is not known */
    uint64_t block;
} slv_record_commit;

typedef struct slv_record_item {
    const char *key_name; /* of its key on the signer, or NULL */
    slv_draft draft;
    slv_view record; /* empty until it is signed */
    slv_record_commit commit;
    /* Its effect beside the other records, once it has been checked. */
    int64_t expires_s;   /* of an enrolment: its issuer may end it sooner than it says */
    bool renews_issuer;  /* which moves the expiry of the keys that the issuer enrolled */
    uint64_t from_block; /* of a revocation: an earlier one may reach further back */
    struct slv_record_item *prev, *next;
} slv_record_item;

/* Start from {0}. It owns all that its items point to. They share one origin. */
typedef struct slv_record_list {
    slv_record_item *items;
    size_t count;
    size_t committed;
    slv_arena arena;
} slv_record_list;

void slv_record_list_clear(slv_record_list *list);

/* Adds a draft at the end. */
SLV_MUST_CHECK slv_status slv_record_list_add(slv_record_list *list, slv_view draft,
                                              const char *key_name, slv_error *err);
SLV_MUST_CHECK slv_status slv_record_list_add_signed(slv_record_list *list, slv_view record,
                                                     const char *key_name, slv_error *err);

/* SLV_E_FORMAT unless `record` is the item's draft with a signature. */
SLV_MUST_CHECK slv_status slv_record_list_attach(slv_record_list *list, slv_record_item *item,
                                                 slv_view record, slv_error *err);

/* Signs each item that has no record yet. */
SLV_MUST_CHECK slv_status slv_record_list_sign(slv_record_list *list, const slv_key *signer,
                                               slv_error *err);

/* Covers all that will be signed, so two people can compare a request by telephone. */
SLV_MUST_CHECK slv_status slv_record_list_fingerprint(const slv_record_list *list,
                                                      slv_hex_string *text, slv_error *err);

static inline bool slv_record_item_is_committed(const slv_record_item *item)
{
    return item->commit.valid;
}

/* A list as a file that can be carried to an offline root and back. See docs/formats.md. */

/* Never overwrites a file. */
SLV_MUST_CHECK slv_status slv_request_file_create(const char *path, const slv_record_list *list,
                                                  slv_error *err);

/* Fills an empty list with one item or more. Either all of them are signed, or none is. */
SLV_MUST_CHECK slv_status slv_request_file_read(const char *path, slv_record_list *list,
                                                slv_error *err);

#endif
