/* The chain of blocks, in one block file and in memory, and the state that it leads to. */
#ifndef SLV_TOOLS_SANDBOX_LEDGER_H
#define SLV_TOOLS_SANDBOX_LEDGER_H

#include "base/file.h"
#include "fabric/block.h"
#include "fabric/identity.h"
#include "tools/sandbox/state.h"

#define SLV_LEDGER_MAX_BYTES (1024 * SLV_MIB)

typedef struct slv_ledger slv_ledger;

/* Creates the file, or replays it. As a peer does, it drops a last record that a crash cut short.
 */
SLV_MUST_CHECK slv_status slv_ledger_open(const char *path, slv_ledger **ledger, slv_error *err);
void slv_ledger_close(slv_ledger *ledger);

/* Adds a block with these transactions and their validation codes, signed by `orderer`. It is on
 * disk before anything here can show it. */
SLV_MUST_CHECK slv_status slv_ledger_append(slv_ledger *ledger, const slv_identity *orderer,
                                            const slv_view *envelopes, slv_view codes,
                                            slv_error *err);

uint64_t slv_ledger_height(const slv_ledger *ledger);
slv_state *slv_ledger_state(slv_ledger *ledger);

/* Each gives NULL when there is no such block. A block lasts as long as the ledger. */
const slv_block *slv_ledger_block(const slv_ledger *ledger, uint64_t number);
/* That of the first transaction with this id, valid or not. `code`, which may be NULL, gets its. */
const slv_block *slv_ledger_find(const slv_ledger *ledger, slv_view tx_id,
                                 slv_validation_code *code);

#endif
