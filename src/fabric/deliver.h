/* Asking a peer for blocks, and reading its answers. No I/O. */
#ifndef SLV_FABRIC_DELIVER_H
#define SLV_FABRIC_DELIVER_H

#include "base/pb.h"
#include "fabric/block.h"
#include "fabric/identity.h"
#include "fabric/origin.h"

#define SLV_DELIVER_PATH          "/protos.Deliver/Deliver"
#define SLV_DELIVER_FILTERED_PATH "/protos.Deliver/DeliverFiltered"
#define SLV_DELIVER_PRIVATE_PATH  "/protos.Deliver/DeliverWithPrivateData"
#define SLV_ORDERER_DELIVER_PATH  "/orderer.AtomicBroadcast/Deliver"
/* In place of a block number: the last block that the peer has. It is asked for to learn the
 * height, so Fabric 3 is told to leave its data out. */
#define SLV_DELIVER_NEWEST UINT64_MAX

/* Both ends count. With a `last` of SLV_DELIVER_ONWARDS the peer waits for each block, for ever;
 * otherwise it answers at once. */
typedef struct slv_seek {
    uint64_t first;
    uint64_t last;
} slv_seek;

#define SLV_DELIVER_ONWARDS (UINT64_MAX - 1)

/* Appends the signed request. `tls_cert_hash` is the SHA-256 of the client's TLS certificate, and
 * is empty without mutual TLS. */
SLV_MUST_CHECK slv_status slv_deliver_write_request(const slv_identity *identity,
                                                    const slv_origin *origin,
                                                    slv_view tls_cert_hash, slv_seek seek,
                                                    slv_writer *request, slv_error *err);

/* Borrows from the response. */
typedef struct slv_delivered {
    slv_view bytes; /* the Block message */
    slv_block block;
} slv_delivered;

/* Reads the answer to a request for block `number`. A status in the block's place is a failure. No
 * hash and no signature is checked. */
SLV_MUST_CHECK slv_status slv_deliver_read_block(slv_view response, uint64_t number,
                                                 slv_delivered *delivered, slv_error *err);

/* The same for a filtered block. `transactions` are its FilteredTransaction messages. */
SLV_MUST_CHECK slv_status slv_deliver_read_filtered(slv_view response, uint64_t *number,
                                                    slv_pb_list *transactions, slv_error *err);

#endif
