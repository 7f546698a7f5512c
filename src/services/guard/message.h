/* The little that a filter needs to know of a ChaincodeMessage, and the few that it makes itself.
 */
#ifndef SLV_SERVICES_GUARD_MESSAGE_H
#define SLV_SERVICES_GUARD_MESSAGE_H

#include "base/bytes.h"
#include "fabric/proto/chaincode.pb-c.h"

#define SLV_CC(type) FABRIC__CHAINCODE_MESSAGE__TYPE__##type

/* Borrows from the bytes that it was parsed from, so that a 100 MB argument is never copied. */
typedef struct slv_cc_message {
    slv_view bytes;
    uint64_t type;
    slv_view payload;
    slv_view tx_id;
    slv_view proposal;
    slv_view event;
    slv_view channel;
} slv_cc_message;

SLV_MUST_CHECK slv_status slv_cc_message_parse(slv_view bytes, slv_cc_message *message,
                                               slv_error *err);

/* Whether a chaincode's message can change the ledger. One of a type that is not known here can. */
bool slv_cc_message_writes(const slv_cc_message *message);

/* The package id in a REGISTER, and a REGISTER with another. */
SLV_MUST_CHECK slv_status slv_cc_registered_id(const slv_cc_message *message, slv_view *id,
                                               slv_error *err);
void slv_write_cc_register(slv_writer *out, slv_view package_id);

/* For the chaincode: its request has failed. For the peer: the transaction has. */
void slv_write_cc_error(slv_writer *out, slv_view channel, slv_view tx_id, const slv_writer *text);
void slv_write_cc_failure(slv_writer *out, slv_view channel, slv_view tx_id,
                          const slv_writer *text);

#endif
