/* The registry's functions and state keys, as its writers and its readers must agree on them. */
#ifndef SLV_EVIDENCE_FORMATS_REGISTRY_H
#define SLV_EVIDENCE_FORMATS_REGISTRY_H

#include "base/bytes.h"

#define SLV_REGISTRY_DEFAULT_NAME "selvage-registry"

#define SLV_REGISTRY_PUT  "put"  /* RECORD... */
#define SLV_REGISTRY_HEAD "head" /* the id of the last transaction that stored something */
#define SLV_REGISTRY_GET  "get"  /* HEX_HASH... gives {1: repeated record} */
/* KIND [AFTER] gives {1: repeated {1: hash, 2: tx_id}, 2: more, 3: head} */
#define SLV_REGISTRY_LIST "list"

#define SLV_REGISTRY_HEAD_KEY      "head"
#define SLV_REGISTRY_RECORD_PREFIX "record/"
#define SLV_REGISTRY_INDEX_PREFIX  "index/"

typedef struct slv_registry_key {
    char text[160];
} slv_registry_key;

/* Holds the record with that hash. */
slv_registry_key slv_registry_record_key(slv_view hash);
/* Holds the id of the transaction that brought it. A suffix makes the bound of a range. */
slv_registry_key slv_registry_index_key(uint64_t kind, slv_view hash, const char *suffix);

#define SLV_REGISTRY_BATCH_MAX 1000 /* records in one put or get, and entries in one list */

#endif
