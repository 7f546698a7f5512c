/* The registry's functions and state keys, as its writers and its readers must agree on them. */
#ifndef SLV_EVIDENCE_SHELF_H
#define SLV_EVIDENCE_SHELF_H

#define SLV_SHELF_DEFAULT_NAME "selvage-registry"

#define SLV_SHELF_PUT  "put"  /* RECORD... */
#define SLV_SHELF_HEAD "head" /* the id of the last transaction that stored something */
#define SLV_SHELF_GET  "get"  /* HEX_HASH... gives {1: repeated record} */
/* KIND [AFTER] gives {1: repeated {1: hash, 2: tx_id}, 2: more, 3: head} */
#define SLV_SHELF_LIST "list"

#define SLV_SHELF_HEAD_KEY      "head"
#define SLV_SHELF_RECORD_PREFIX "record/" /* + hex hash: the record */
#define SLV_SHELF_INDEX_PREFIX  "index/"  /* + two-digit kind + "/" + hex hash: its transaction */

#define SLV_SHELF_BATCH_MAX 1000 /* records in one put or get, and entries in one list */

#endif
