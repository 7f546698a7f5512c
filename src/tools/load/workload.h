/* What a load sends, and when. No I/O. */
#ifndef SLV_TOOLS_LOAD_WORKLOAD_H
#define SLV_TOOLS_LOAD_WORKLOAD_H

#include "fabric/request.h"

#define SLV_LOAD_STEPS_MAX        256
#define SLV_LOAD_TRANSACTIONS_MAX 10000000
#define SLV_LOAD_PREFIX_MAX_BYTES 200

#define SLV_SLOT_KEY        "{key}"
#define SLV_SLOT_NUMBER     "{number}"
#define SLV_SLOT_PAYLOAD    "{payload}"
#define SLV_SLOT_SIGNATURE  "{signature}"
#define SLV_SLOT_PUBLIC_KEY "{public_key}"

typedef enum slv_payload_kind {
    SLV_PAYLOAD_TEXT, /* letters and digits */
    SLV_PAYLOAD_BINARY,
    SLV_PAYLOAD_UNICODE, /* UTF-8 with characters of two, three and four bytes */
} slv_payload_kind;

/* Transactions `first` to `first + count`, evenly spaced. */
typedef struct slv_load_step {
    double rate;
    int64_t start_ns;
    size_t first;
    size_t count;
} slv_load_step;

typedef struct slv_workload {
    slv_request call; /* with slots in its arguments and transient values */
    const char *key_prefix;
    uint64_t key_count; /* to draw from, so that some conflict; 0 gives each its own */
    uint64_t seed;
    size_t payload_bytes;
    slv_payload_kind payload_kind;

    int64_t step_ns; /* set it before adding steps */
    slv_load_step steps[SLV_LOAD_STEPS_MAX];
    size_t step_count;
    size_t count;
} slv_workload;

SLV_MUST_CHECK slv_status slv_workload_add_step(slv_workload *work, double rate, slv_error *err);
const slv_load_step *slv_workload_step_of(const slv_workload *work, size_t number);
/* From the start of the load. */
int64_t slv_workload_due_ns(const slv_workload *work, size_t number);

bool slv_workload_has_slot(const slv_workload *work, const char *slot);

/* Both depend on the seed and the number alone. */
void slv_workload_write_key(slv_writer *out, const slv_workload *work, size_t number);
void slv_workload_write_payload(slv_writer *out, const slv_workload *work, size_t number);

typedef struct slv_filling {
    size_t number;
    slv_view payload;
    slv_view signature; /* these two in base64 */
    slv_view public_key;
} slv_filling;

/* The call with its slots filled. It borrows from `work` and from `arena`. */
SLV_MUST_CHECK slv_status slv_workload_request(const slv_workload *work, const slv_filling *filling,
                                               slv_arena *arena, slv_request *request,
                                               slv_error *err);

#endif
