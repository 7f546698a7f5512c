/* Keeping up with a peer. A stream of blocks is silent on an idle channel, and so is a broken one.
 * So the peer is also asked for its height, and only reaching that makes a reading fresh. */
#include "client/reading.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"

enum {
    GATHER_MS = 100,           /* while it catches up, for more records to share a commit */
    SAVE_POSITION_MS = 5000,   /* between commits that hold no record */
    JUNK_QUIET_MS = 60 * 1000, /* between two lines about ignored records */
};

typedef struct run {
    slv_reading *reading;
    const slv_reading_host *host;
    uint64_t saved_next;
    int64_t saved_ms;
    int64_t heard_ms; /* when the peer last gave a block, or its height */
    int64_t log_junk_ms;
    bool ever_reached;
    bool ever_reported;
} run;

static bool has_reached(const slv_reading *reading)
{
    return reading->intake.position.next >= reading->ledger->height;
}

static bool should_save(const run *r, int64_t now_ms)
{
    const slv_intake *intake = &r->reading->intake;
    bool reached = has_reached(r->reading);
    if (intake->unsaved) {
        return reached || slv_intake_is_full(intake) || now_ms - r->saved_ms >= GATHER_MS;
    }
    return intake->position.next != r->saved_next &&
           ((reached && !r->ever_reached) || now_ms - r->saved_ms >= SAVE_POSITION_MS);
}

/* A position that is not saved only costs time at the next start. A record must be. */
static slv_status save_and_report(run *r, int64_t *wanted_ns, slv_error *err)
{
    slv_reading *reading = r->reading;
    slv_intake *intake = &reading->intake;
    int64_t now_ms = slv_clock_steady_ms();
    slv_reading_progress progress = {.reached_ns = SLV_NEVER};
    slv_status saved = SLV_OK;
    if (should_save(r, now_ms)) {
        bool has_records = intake->unsaved;
        saved = slv_intake_save(intake, true, err);
        progress.stored = has_records && saved == SLV_OK;
        progress.lost = has_records && saved != SLV_OK;
        r->saved_next = saved == SLV_OK ? intake->position.next : r->saved_next;
        r->saved_ms = now_ms;
    }
    if (!intake->unsaved) {
        progress.height = intake->position.next;
        progress.reached_ns = has_reached(reading) ? reading->ledger->asked_ns : SLV_NEVER;
        r->ever_reached |= has_reached(reading);
    }
    /* It may have started beyond records that a seed or another process stored. */
    progress.stored |= !r->ever_reported;
    r->ever_reported = true;
    SLV_TRY(r->host->report(r->host->context, reading, &progress, wanted_ns, err));
    return progress.lost ? saved : SLV_OK;
}

static void log_junk(run *r, int64_t now_ms)
{
    slv_intake *intake = &r->reading->intake;
    if (intake->ignored && r->host->logs_junk && has_reached(r->reading) &&
        now_ms >= r->log_junk_ms) {
        slv_log_info("%s: ignored %" PRIu64 " record%s; the last: %s", intake->keys.trust->channel,
                     intake->ignored, slv_plural(intake->ignored), intake->last_ignored.message);
        intake->ignored = 0;
        r->log_junk_ms = now_ms + JUNK_QUIET_MS;
    }
}

static slv_status ask_height(run *r, slv_error *err)
{
    slv_peer_ledger *ledger = r->reading->ledger;
    const slv_position *position = &r->reading->intake.position;
    uint64_t before = ledger->height;
    SLV_TRY(slv_peer_ledger_ask_height(ledger, err));
    r->heard_ms = slv_clock_steady_ms();
    if (ledger->height < before ||
        (ledger->height == position->next &&
         memcmp(ledger->tip_hash, position->hash, sizeof position->hash) != 0)) {
        return slv_fail(err, SLV_E_UNAVAILABLE, SLV_NO_HINT,
                        "the peer no longer has the blocks that it gave");
    }
    return SLV_OK;
}

static slv_status take_block(run *r, int64_t wait_ms, slv_error *err)
{
    slv_reading *reading = r->reading;
    uint64_t number = reading->intake.position.next;
    slv_block block;
    bool timed_out;
    SLV_TRY(slv_peer_ledger_next(reading->ledger, number, wait_ms, &block, &timed_out, err));
    if (!timed_out) {
        SLV_TRY(slv_intake_add_block(&reading->intake, &block, err));
        r->heard_ms = slv_clock_steady_ms();
    } else if (!has_reached(reading) &&
               slv_clock_steady_ms() - r->heard_ms >=
                   slv_gateway_timeout_ms(reading->ledger->registry.gateway)) {
        return slv_fail(err, SLV_E_TIMEOUT, SLV_NO_HINT,
                        "the peer has block %" PRIu64 ", and does not send it", number);
    }
    return SLV_OK;
}

static slv_status keep_up(run *r, slv_error *err)
{
    const slv_peer_ledger *ledger = r->reading->ledger;
    for (;;) {
        int64_t wanted_ns = SLV_NEVER;
        SLV_TRY(save_and_report(r, &wanted_ns, err));
        int64_t now_ms = slv_clock_steady_ms();
        log_junk(r, now_ms);
        int64_t until_due_ms =
            ledger->asked_ns / SLV_NS_PER_MS + r->host->poll_interval_ms - now_ms;
        if (!has_reached(r->reading)) {
            SLV_TRY(take_block(r, GATHER_MS, err));
        } else if (until_due_ms <= 0 || wanted_ns > ledger->asked_ns) {
            SLV_TRY(ask_height(r, err));
        } else {
            SLV_TRY(take_block(r, until_due_ms, err));
        }
    }
}

slv_status slv_reading_run(slv_reading *reading, const slv_reading_host *host, slv_error *err)
{
    slv_intake *intake = &reading->intake;
    int64_t now_ms = slv_clock_steady_ms();
    run r = {reading, host, intake->position.next, .saved_ms = now_ms, .heard_ms = now_ms};
    SLV_TRY(slv_peer_ledger_subscribe(reading->ledger, intake->position.next, err));
    slv_status status = keep_up(&r, err);
    if (status == SLV_E_TIMEOUT) {
        slv_peer_ledger_move_on(reading->ledger);
    }
    /* Records are left for the next reading, which also reports them. */
    if (!intake->unsaved && intake->position.next != r.saved_next) {
        slv_status unneeded = slv_intake_save(intake, true, NULL);
        (void)unneeded;
    }
    return status;
}
