/* One envelope's way through the gate. Most are decided at once; the rest wait for newer keys,
 * for the disk or, if they are large, for the worker. */
#ifndef SLV_SERVICES_GATE_PASSAGE_H
#define SLV_SERVICES_GATE_PASSAGE_H

#include "services/gate/judging.h"

#define SLV_GATE_WAITING_MAX_BYTES ((size_t)512 << 20) /* five of the largest */

/* Set the first four members, and zero the rest. It takes one envelope at a time. */
typedef struct slv_gate_passage {
    slv_gate *gate;
    const char *remote;
    /* Once for each, and perhaps before the start returns. It may clear the passage. An envelope
     * that is SLV_GATE_ADMITTED is in `bytes`; for any other, `bytes` is the refusal's text. */
    void (*done)(slv_gate_cause cause, slv_view bytes, void *user);
    void *user;

    slv_writer held; /* the envelope, while it waits */
    slv_gate_judging *judging;
    const slv_gate_channel *awaited; /* once it has had to wait for that one's keys */
    struct event *timer;
    int64_t began_ms;
    int64_t asked_ns;
    bool is_last_ask;
    slv_gate_keeping *keeping;
} slv_gate_passage;

void slv_gate_passage_start(slv_gate_passage *passage, slv_view envelope);
static inline bool slv_gate_passage_is_waiting(const slv_gate_passage *passage)
{
    return passage->held.len != 0;
}
/* Abandons an envelope that waits, and `done` does not follow. */
void slv_gate_passage_clear(slv_gate_passage *passage);

#endif
