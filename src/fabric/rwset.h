/* What a transaction read and wrote, namespace by namespace. Results borrow from the input. */
#ifndef SLV_FABRIC_RWSET_H
#define SLV_FABRIC_RWSET_H

#include "base/pb.h"

/* rwset.NsReadWriteSet, counted. A namespace is a chaincode's name. */
typedef struct slv_rwset {
    slv_view name;
    slv_pb_list reads; /* of KVRead */
    size_t range_queries;
    slv_pb_list writes;      /* of KVWrite; deletes are among them */
    slv_pb_list collections; /* of CollectionHashedReadWriteSet */
    size_t private_writes;   /* the hashes that stand for them, purges included */
    size_t metadata_writes;  /* such as a key's endorsement policy, public or private */
    bool has_private_data;   /* a collection has the hash of a private write set */
} slv_rwset;

/* Checks a whole rwset.TxReadWriteSet, so that walking `namespaces` cannot fail. */
SLV_MUST_CHECK slv_status slv_rwsets_parse(slv_view results, slv_pb_list *namespaces,
                                           slv_error *err);
bool slv_rwsets_next(slv_pb_list *namespaces, slv_rwset *rwset);

/* Fabric's rule: letters and digits, in words that one - or _ joins. */
bool slv_is_chaincode_name(slv_view name);

bool slv_rwset_changes_state(const slv_rwset *rwset);
bool slv_rwset_writes_collection(const slv_rwset *rwset, slv_view name);

#endif
