/* Telling a client's connection that has gone silent from one whose calls are merely waiting.
 *
 * The probe is an empty SETTINGS frame, which the other side must acknowledge (RFC 9113, 6.5.3).
 * A PING would not do: Fabric's servers hang up on more than one a minute. Each stage has a timer
 * of its own, so a loop that stood still reads what has come before it takes the next. */
#include <inttypes.h>

#include "net/grpc/internal.h"

void slv_grpc_silence_watch(slv_grpc_connection *connection)
{
    if (!evtimer_pending(connection->silence_timer, NULL)) {
        slv_grpc_silence_break(connection);
    }
}

void slv_grpc_silence_break(slv_grpc_connection *connection)
{
    connection->silence = SLV_GRPC_HEARD;
    slv_timer_start(connection->silence_timer, connection->host->probe_after_ms);
}

/* An ingress answers probes for a server that hangs behind it. A short deadline proves nothing. */
void slv_grpc_silence_note_timeout(const slv_grpc_stream *stream, slv_grpc_connection *connection)
{
    bool never_answered = stream->replay.sent != NULL;
    if (connection && never_answered &&
        stream->timeout_ms >= 2 * connection->host->probe_after_ms) {
        slv_error why;
        slv_error_set(&why, SLV_E_TIMEOUT, SLV_NO_HINT, "a call to %s timed out",
                      connection->remote.text);
        slv_grpc_channel_blame(connection, &why);
    }
}

static slv_error silent_for(int64_t duration_ms)
{
    slv_error why;
    slv_error_set(&why, SLV_E_UNAVAILABLE, SLV_HINT("check that it is running, and the network"),
                  "it has been silent for %" PRId64 " ms", duration_ms);
    return why;
}

void slv_grpc_silence_on_timer(evutil_socket_t fd, short what, void *user)
{
    (void)fd, (void)what;
    slv_grpc_connection *connection = user;
    const slv_grpc_host *host = connection->host;
    int64_t retired_at_ms = 2 * host->probe_after_ms;
    slv_error why;
    switch (connection->silence) {
    case SLV_GRPC_HEARD:
        if (connection->streams) {
            (void)nghttp2_submit_settings(connection->session, 0, NULL, 0);
            connection->silence = SLV_GRPC_PROBED;
            slv_timer_start(connection->silence_timer, host->probe_after_ms);
        }
        break;
    case SLV_GRPC_PROBED:
        why = silent_for(retired_at_ms);
        slv_error_prefix(&why, "%s", connection->remote.text);
        slv_grpc_channel_blame(connection, &why);
        connection->retired = true;
        connection->silence = SLV_GRPC_SILENT;
        slv_timer_start(connection->silence_timer, host->silence_timeout_ms - retired_at_ms);
        break;
    case SLV_GRPC_SILENT:
        why = silent_for(host->silence_timeout_ms);
        slv_grpc_connection_fail(connection, SLV_LOG_DEBUG, &why);
        return;
    }
    slv_event_raise(connection->flush);
}
