#include "services/gate/refusals.h"

#include <stdlib.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "fabric/certificate.h"

enum {
    QUIET_MS = 1000, /* between two lines of the log about one cause */
    SENDER_SERIES_MAX = 1024,
};

#define BAD_INPUT SLV_GRPC_INVALID_ARGUMENT
#define DENIED    SLV_GRPC_PERMISSION_DENIED
#define PASSING   SLV_GRPC_UNAVAILABLE

static const slv_refusal_kind kinds[SLV_GATE_CAUSES] = {
    [SLV_GATE_MALFORMED_ENVELOPE] = {"malformed_envelope", BAD_INPUT,
                                     "send the envelope as a Fabric SDK makes it"},
    [SLV_GATE_UNKNOWN_FIELD] = {"unknown_field", BAD_INPUT,
                                "add nothing but seals to it, or upgrade the gate"},
    [SLV_GATE_UNKNOWN_CHANNEL] = {"unknown_channel", DENIED,
                                  "add the channel's trust file to the gate's 'trust'"},
    [SLV_GATE_STALE_ENVELOPE] = {"stale_envelope", DENIED,
                                 "make a new proposal, and check the clocks"},
    [SLV_GATE_PENDING_SEAL] = {"pending_seal", DENIED,
                               "seal inline, or through a proxy whose trust file has 'gates'"},
    [SLV_GATE_NEWER_RECORD] = {"newer_record", DENIED, "upgrade the gate"},
    [SLV_GATE_UNTRUSTED_RECORD] = {"untrusted_record", DENIED,
                                   "post only records that chain to a root in the trust file"},
    [SLV_GATE_OLD_RECORD] = {"old_record", DENIED,
                             "sign a new record, or post this one through a proxy"},
    [SLV_GATE_RECORD_UNDER_WAY] = {"record_under_way", PASSING, "try again in half a minute"},
    [SLV_GATE_STALE_VIEW] = {"stale_view", PASSING,
                             "try again; the gate's log says why it cannot follow its orderer"},
    [SLV_GATE_TLS_BINDING] = {"tls_binding", DENIED, "send it as a Fabric SDK makes it"},
    [SLV_GATE_STATE_UNAVAILABLE] = {"state_unavailable", PASSING,
                                    "try another orderer, and check the gate's disk"},
    [SLV_GATE_ORDERER_UNAVAILABLE] = {"orderer_unavailable", PASSING,
                                      "check the orderer, and the gate's 'orderer'"},
    [SLV_GATE_OVERLOADED] = {"overloaded", PASSING, "try again later, with fewer calls at once"},
    [SLV_GATE_STOPPING] = {"stopping", PASSING, "try another orderer, or try again"},
};

slv_refusal_kind slv_gate_refusal_kind(slv_gate_cause cause)
{
    if (kinds[cause].code) {
        return kinds[cause];
    }
    return (slv_refusal_kind){slv_fault_name((slv_fault)cause), DENIED,
                              "send it through `selvage proxy`, and change nothing afterwards"};
}

slv_fabric_status slv_gate_refusal_status(slv_gate_cause cause)
{
    switch (slv_gate_refusal_kind(cause).grpc) {
    case BAD_INPUT:
        return SLV_FABRIC_BAD_REQUEST;
    case PASSING:
        return SLV_FABRIC_SERVICE_UNAVAILABLE;
    default:
        return SLV_FABRIC_FORBIDDEN;
    }
}

/* All of it is the envelope's own claim: escaped, cut to fit, and padded with zeros. */
typedef struct sender {
    char channel[256];
    char msp_id[128];
    char identity[384];
    char chaincode[128];
    int cause;
} sender;

typedef struct slv_gate_refused {
    sender sender;
    int64_t count;
    int64_t first_s, last_s;
    char tx_id[SLV_TX_ID_CHARS + 1]; /* these two of the last */
    slv_error why;
    UT_hash_handle hh;
} refused;

slv_status slv_gate_refusals_init(slv_gate_refusals *refusals, slv_metrics *metrics, slv_error *err)
{
    static const slv_metric_spec by_code = {SLV_COUNTER, "selvage_gate_refusals_total",
                                            "The gate's own refusals.", .labels = {"code"}};
    static const slv_metric_spec by_sender = {
        SLV_COUNTER, "selvage_gate_faults_total",
        "Envelopes that were refused, or would have been, by what they claim.",
        .labels = {"channel", "msp_id", "chaincode", "code"}, .series_max = SENDER_SERIES_MAX};
    refusals->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    SLV_TRY(slv_metrics_add(metrics, &by_code, &refusals->by_code, err));
    return slv_metrics_add(metrics, &by_sender, &refusals->by_sender, err);
}

void slv_gate_refusals_clear(slv_gate_refusals *refusals)
{
    refused *row = refusals->rows;
    HASH_CLEAR(hh, refusals->rows);
    while (row) {
        refused *next = row->hh.next;
        free(row);
        row = next;
    }
}

static void fill(char *field, size_t size, slv_view claim)
{
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    slv_write_escaped(&text, slv_view_head(claim, size));
    memset(field, 0, size);
    memcpy(field, slv_writer_text(&text), slv_view_head(slv_writer_view(&text), size - 1).len);
}
#define FILL(field, claim) fill(field, sizeof(field), claim)

static void name_sender(const slv_header *header, sender *named)
{
    SLV_AUTO(slv_certificate_clear) slv_certificate certificate = {0};
    SLV_AUTO(slv_writer_clear) slv_writer subject = {0};
    if (slv_certificate_parse(header->creator.certificate, &certificate, NULL) == SLV_OK) {
        slv_write_name(&subject, certificate.subject);
    }
    FILL(named->channel, header->channel);
    FILL(named->msp_id, header->creator.msp_id);
    FILL(named->identity, slv_writer_view(&subject));
    FILL(named->chaincode, header->type == SLV_HEADER_CONFIG_UPDATE ? SLV_LITERAL("(configuration)")
                                                                    : header->chaincode);
}

/* Takes the sender's row out of the table, or else makes one. NULL when memory is out. */
static refused *take_row(slv_gate_refusals *refusals, const sender *named)
{
    refused *row;
    HASH_FIND(hh, refusals->rows, named, sizeof *named, row);
    if (row) {
        HASH_DEL(refusals->rows, row);
        return row;
    }
    if (HASH_COUNT(refusals->rows) < SLV_GATE_REFUSED_MAX) {
        row = malloc(sizeof *row);
    } else {
        row = refusals->rows;
        refusals->forgotten += row->count;
        HASH_DEL(refusals->rows, row);
    }
    if (row) {
        *row = (refused){*named, .first_s = slv_clock_unix_s()};
    }
    return row;
}

static void add_to_report(slv_gate_refusals *refusals, const sender *named,
                          const slv_gate_refusal *refusal)
{
    pthread_mutex_lock(&refusals->lock);
    refused *row = take_row(refusals, named);
    if (row) {
        row->count++;
        row->last_s = slv_clock_unix_s();
        row->why = *refusal->why;
        FILL(row->tx_id, refusal->header->tx_id);
        HASH_ADD(hh, refusals->rows, sender, sizeof row->sender, row);
        if (!row->hh.tbl) {
            free(row);
        }
    }
    pthread_mutex_unlock(&refusals->lock);
}

void slv_gate_refusals_note(slv_gate_refusals *refusals, const slv_gate_refusal *refusal)
{
    const char *code = slv_gate_refusal_kind(refusal->cause).code;
    sender named = {.cause = (int)refusal->cause};
    if (refusal->is_enforced) {
        slv_series_add(slv_metric_series(refusals->by_code, SLV_LABELS(slv_view_text(code))), 1);
    }
    if (refusal->header) {
        name_sender(refusal->header, &named);
        const slv_view labels[] = {slv_view_text(named.channel), slv_view_text(named.msp_id),
                                   slv_view_text(named.chaincode), slv_view_text(code)};
        slv_series_add(slv_metric_series(refusals->by_sender, labels), 1);
        add_to_report(refusals, &named, refusal);
    }
    const int64_t now_ms = slv_clock_steady_ms();
    if (now_ms >= refusals->quiet_until_ms[refusal->cause]) {
        refusals->quiet_until_ms[refusal->cause] = now_ms + QUIET_MS;
        slv_log_warning("%s %s from %s (%s): %s", refusal->is_enforced ? "refused" : "would refuse",
                        *named.identity ? named.identity : "a call", refusal->remote, code,
                        refusal->why->message);
    }
}

static cJSON *describe(const refused *row)
{
    const sender *named = &row->sender;
    return slv_json_pack(
        "{s:o, s:o, s:o, s:o, s:s, s:I, s:s, s:s, s:o, s:o}", "channel",
        slv_json_string(named->channel), "msp_id", slv_json_string(named->msp_id), "identity",
        slv_json_string(named->identity), "chaincode", slv_json_string(named->chaincode), "code",
        slv_gate_refusal_kind((slv_gate_cause)named->cause).code, "count", row->count, "first",
        slv_time_text(row->first_s).text, "last", slv_time_text(row->last_s).text, "tx_id",
        slv_json_string(row->tx_id), "reason", slv_json_string(row->why.message));
}

cJSON *slv_gate_refusals_report(slv_gate_refusals *refusals)
{
    cJSON *rows = cJSON_CreateArray();
    pthread_mutex_lock(&refusals->lock);
    const UT_hash_table *table = refusals->rows ? refusals->rows->hh.tbl : NULL;
    for (const refused *row = table ? ELMT_FROM_HH(table, table->tail) : NULL; row;
         row = row->hh.prev) {
        rows = slv_json_appended(rows, describe(row));
    }
    const int64_t forgotten = refusals->forgotten;
    pthread_mutex_unlock(&refusals->lock);
    return slv_json_pack("{s:o, s:I}", "refused", rows, "forgotten", forgotten);
}
