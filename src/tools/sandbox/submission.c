#include "tools/sandbox/submission.h"

#include <stdlib.h>

#include "fabric/broadcast.h"
#include "tools/sandbox/services.h"

enum {
    BROADCAST_TIMEOUT_MS = 30000 /* a peer's gateway.broadcastTimeout */
};

typedef struct submission {
    slv_grpc_stream *client;
    slv_grpc_stream *broadcast;
} submission;

/* A Gateway tries other orderers after a status of 500 or more, and here there is none. */
static void reply(slv_grpc_stream *client, slv_view answer)
{
    uint64_t status;
    slv_view info;
    slv_error failure;
    if (SLV_PB_PARSE(answer, "BroadcastResponse", &failure, SLV_PB_NUMBER(1, "status", &status),
                     SLV_PB_BYTES(2, "info", &info)) != SLV_OK) {
        slv_reply_error(client, SLV_GRPC_UNAVAILABLE, "%s", failure.message);
        return;
    }
    const char *text = info.len ? (const char *)info.data : "";
    if (status == SLV_FABRIC_SUCCESS) {
        slv_reply(client, &(slv_writer){0});
    } else if (status >= SLV_FABRIC_INTERNAL_SERVER_ERROR) {
        slv_reply_error(client, SLV_GRPC_UNAVAILABLE,
                        "no orderers could successfully process transaction: %.*s", (int)info.len,
                        text);
    } else {
        slv_reply_error(client, SLV_GRPC_ABORTED,
                        "received unsuccessful response from orderer: status=%s, info=%.*s",
                        status == SLV_FABRIC_FORBIDDEN ? "FORBIDDEN" : "BAD_REQUEST", (int)info.len,
                        text);
    }
}

static void on_answer(slv_grpc_stream *broadcast, slv_view answer, void *user)
{
    submission *sent = user;
    reply(sent->client, answer);
    slv_grpc_cancel(broadcast);
    free(sent);
}

static void on_orderer_closed(const slv_grpc_result *result, void *user)
{
    submission *sent = user;
    slv_reply_error(sent->client, SLV_GRPC_UNAVAILABLE,
                    "no orderers could successfully process transaction: %.*s",
                    SLV_SHOW(result->message));
    free(sent);
}

static void on_client_closed(const slv_grpc_result *result, void *user)
{
    (void)result;
    submission *sent = user;
    slv_grpc_cancel(sent->broadcast);
    free(sent);
}

void slv_submission_start(slv_grpc_channel *orderer, slv_grpc_stream *client, slv_view envelope)
{
    static const slv_grpc_events from_client = {.closed = on_client_closed};
    static const slv_grpc_events from_orderer = {.message = on_answer, .closed = on_orderer_closed};
    slv_error failure;
    submission *sent = malloc(sizeof *sent);
    if (!sent) {
        slv_reply_error(client, SLV_GRPC_RESOURCE_EXHAUSTED, "out of memory");
        return;
    }
    if (slv_grpc_call(orderer, SLV_BROADCAST_PATH, BROADCAST_TIMEOUT_MS, &sent->broadcast,
                      &failure) != SLV_OK) {
        slv_reply_error(client, SLV_GRPC_UNAVAILABLE, "%s", failure.message);
        free(sent);
        return;
    }
    sent->client = client;
    slv_grpc_watch(client, &from_client, sent);
    slv_grpc_watch(sent->broadcast, &from_orderer, sent);
    slv_grpc_send(sent->broadcast, envelope);
}
