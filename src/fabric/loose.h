/* Protobuf as Fabric reads it, in forms that the strict reader refuses and any member can send. It
 * tells what a peer made of such bytes. No seal that is read here is ever verified. */
#ifndef SLV_FABRIC_LOOSE_H
#define SLV_FABRIC_LOOSE_H

#include "fabric/transaction.h"

/* Reads one whole field. A group is one, with all that it holds. A number of 2^29 or more is 0. */
bool slv_loose_read_field(slv_reader *in, slv_pb_field *field);

/* Of a message whose fields 1 and 2 are bytes, such as an identity or an endorsement. */
bool slv_loose_read_pair(slv_view message, slv_view *first, slv_view *second);

/* False unless it is a call. The header gets no time and no chaincode. */
bool slv_loose_read_envelope(slv_view bytes, slv_envelope *envelope);

/* Whether Go is certain to decode that envelope down to its id. The functions above take more. */
bool slv_loose_is_decodable(slv_view bytes, const slv_envelope *envelope);

/* The endorsements in every copy of the endorsed action, since Go merges those. */
typedef struct slv_loose_endorsements {
    size_t count;
    slv_reader actions;
    slv_reader action;
} slv_loose_endorsements;

bool slv_loose_next_endorsement(slv_loose_endorsements *endorsements, slv_view *item);

/* `transaction` gets its action's header, its proposal's bytes and its response. */
bool slv_loose_read_transaction(const slv_envelope *envelope, slv_transaction *transaction,
                                slv_loose_endorsements *endorsements);

/* The creator of a signature header. */
bool slv_loose_read_creator(slv_view signature_header, slv_creator *creator);

#endif
