/* What a transaction did to the channel's state. */
#ifndef SELVAGE_RESULTS_H
#define SELVAGE_RESULTS_H

#include <selvage/bytes.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum slv_state_write_kind {
    SLV_WRITE_VALUE = 1,
    SLV_WRITE_DELETE = 2,          /* also a write of no bytes, which Fabric takes for one */
    SLV_WRITE_PURGE = 3,           /* a delete that peers apply to a private key's history too */
    SLV_WRITE_METADATA = 4,        /* one entry; a key's entries together replace its metadata */
    SLV_WRITE_METADATA_DELETE = 5, /* of all of a key's metadata */
} slv_state_write_kind;

/* All of it comes from the ledger: escape it for display. */
typedef struct slv_state_write {
    slv_state_write_kind kind;
    bool is_private;     /* then `key`, and the `value` of SLV_WRITE_VALUE, are SHA-256 hashes */
    slv_view chaincode;  /* the namespace */
    slv_view collection; /* of a private one */
    slv_view key;
    slv_view name; /* of a metadata entry */
    slv_view value;
} slv_state_write;

/* What someone says that a transaction put into a private data collection. */
typedef struct slv_private_value {
    slv_view chaincode; /* whose collection it is; empty for the one that was called */
    slv_view collection;
    slv_view key; /* a composite one is a NUL, and then its type and each attribute with a NUL */
    slv_view value;
} slv_private_value;

#ifdef __cplusplus
}
#endif

#endif
