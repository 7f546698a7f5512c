/* A small ledger in memory, and assertions on its audit. */
#ifndef TEST_LEDGER_H
#define TEST_LEDGER_H

#include "audit/audit.h"
#include "support/forge.h"

enum {
    LEDGER_BLOCKS_MAX = 32
};

/* A test may change any of it, to play someone who tampers. */
typedef struct test_ledger {
    slv_block blocks[LEDGER_BLOCKS_MAX];
    size_t height;
    size_t first; /* the blocks before this one are left out of the audit */
} test_ledger;

/* With a genesis block, and no other. */
test_ledger ledger_start(void);

/* Each adds one block. */
void ledger_add_block(test_ledger *ledger, const slv_view *envelopes, size_t count, slv_view codes);
void ledger_add(test_ledger *ledger, slv_validation_code code, slv_view envelope);
void ledger_commit(test_ledger *ledger, slv_view envelope);

/* Changes a byte of `text` in the block, and mends no hash. */
void ledger_tamper(test_ledger *ledger, size_t block, const char *text);

/* The result lasts until the next call. */
const slv_audit_result *ledger_audit(const test_ledger *ledger, slv_audit_basis basis);

/* Every finding in order, such as "broken_chain@3 missing_seal@4"; or every notice's kind. */
const char *findings_of(const slv_audit_result *result);
const char *notices_of(const slv_audit_result *result);
/* The classes that are not empty, such as "2 verified, 1 unsealed". */
const char *classes_of(const slv_audit_result *result);

#endif
