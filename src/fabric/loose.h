/* Protobuf as Fabric reads it, in forms that the strict reader refuses and any member can send. It
 * serves only to tell that such bytes do no harm: nothing that is read here is ever verified. */
#ifndef SLV_FABRIC_LOOSE_H
#define SLV_FABRIC_LOOSE_H

#include "fabric/transaction.h"

/* Reads one whole field. A group is one, with all that it holds. A number of 2^29 or more is 0. */
bool slv_loose_read_field(slv_reader *in, slv_pb_field *field);

/* The effects that a peer applies for this envelope. False unless it is a call, and they themselves
 * can be read strictly, as they can when endorsers wrote them. */
bool slv_loose_read_effects(slv_view envelope, slv_effects *effects);

#endif
