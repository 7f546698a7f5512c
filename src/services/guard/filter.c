#include "services/guard/filter.h"

#include <stdlib.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

#include "services/guard/message.h"

enum {
    NAME_MAX_BYTES = 512, /* a channel's name has at most 249 characters, and an id has 64 */
};

/* A transaction that the chaincode is running. */
typedef struct slv_running {
    slv_writer name; /* channel, NUL, id */
    size_t channel_len;
    int64_t began_ms;
    slv_admission admission;
    slv_guard_cause cause; /* for which a write would be refused, if any */
    slv_writer text;
    slv_writer creator;
    /* Chaincode may ignore an error, so a refused write is remembered and spoils the result. */
    bool refused;
    UT_hash_handle hh;
} running;

static void running_free(running *tx)
{
    slv_writer_clear(&tx->name);
    slv_writer_clear(&tx->text);
    slv_writer_clear(&tx->creator);
    free(tx);
}
SLV_DEFINE_AUTO(running, running_free)

static bool enforces(const slv_filter *filter)
{
    return filter->policy->config->mode == SLV_GUARD_ENFORCE;
}

static running *find(const slv_filter *filter, const slv_cc_message *message)
{
    uint8_t name[NAME_MAX_BYTES];
    size_t len = message->channel.len + 1 + message->tx_id.len;
    running *tx = NULL;
    if (message->channel.len && message->tx_id.len && len <= sizeof name) {
        memcpy(name, message->channel.data, message->channel.len);
        name[message->channel.len] = '\0';
        memcpy(name + message->channel.len + 1, message->tx_id.data, message->tx_id.len);
        HASH_FIND(hh, filter->running, name, len, tx);
    }
    return tx;
}

static slv_status send_made(void (*send)(void *, slv_view), void *user, const slv_writer *message,
                            slv_error *err)
{
    SLV_TRY(slv_writer_check(message, err));
    send(user, slv_writer_view(message));
    return SLV_OK;
}

static slv_status fail_to_peer(const slv_filter *filter, const running *tx, slv_error *err)
{
    slv_view name = slv_writer_view(&tx->name);
    SLV_AUTO(slv_writer_clear) slv_writer message = {0};
    slv_write_cc_failure(&message, slv_view_head(name, tx->channel_len),
                         slv_view_skip(name, tx->channel_len + 1), &tx->text);
    return send_made(filter->output.to_peer, filter->output.user, &message, err);
}

static void report(const slv_filter *filter, const running *tx, bool failed)
{
    const slv_filter_report made = {
        .admission = tx->admission,
        .refusal = tx->refused ? tx->cause : SLV_CAUSE_NONE,
        .failed = failed,
        .creator = slv_writer_view(&tx->creator),
        .reason = slv_view_skip(slv_writer_view(&tx->text), strlen(SLV_REFUSAL_PREFIX))};
    filter->output.report(filter->output.user, &made);
}

static void set_cause(running *tx, slv_guard_cause cause, const slv_error *why)
{
    tx->cause = cause;
    slv_writer_truncate(&tx->text, 0);
    slv_write_guard_refusal(&tx->text, cause, why);
}

static void refuse(running *tx, slv_guard_cause cause, const char *reason)
{
    slv_error why = {0};
    slv_error_set(&why, SLV_E_UNAVAILABLE, SLV_HINT("make a new proposal"), "%s", reason);
    set_cause(tx, cause, &why);
    tx->refused = true;
}

static slv_status admit(const slv_filter *filter, const slv_cc_message *message,
                        const slv_arrival *arrival, running *tx, slv_error *err)
{
    slv_decision decision;
    slv_guard_decide(filter->policy, arrival, &decision);
    slv_write(&tx->name, message->channel);
    slv_write_u8(&tx->name, '\0');
    slv_write(&tx->name, message->tx_id);
    tx->channel_len = message->channel.len;
    tx->began_ms = arrival->steady_ms;
    tx->admission = decision.admission;
    if (decision.cause != SLV_CAUSE_NONE) {
        set_cause(tx, decision.cause, &decision.why);
        slv_write(&tx->creator, decision.creator);
        /* For INIT the peer itself writes that the chaincode has been initialised. */
        tx->refused = decision.admission == SLV_ADMIT_NOT || message->type == SLV_CC(INIT);
    }
    return slv_writer_check(&tx->name, err);
}

/* The peer forgets a transaction that times out, and may send its id again while the chaincode
 * still runs the first. The two could not be told apart, so one could write under the other's seal.
 */
static bool is_trackable(const slv_filter *filter, const slv_cc_message *message, running *tx)
{
    running *twin = find(filter, message);
    if (twin) {
        refuse(tx, SLV_CAUSE_DUPLICATE_TRANSACTION, "a transaction with this id is still running");
        refuse(twin, SLV_CAUSE_DUPLICATE_TRANSACTION, "the peer has given this transaction up");
    } else if (slv_filter_running(filter) >= SLV_FILTER_RUNNING_MAX) {
        refuse(tx, SLV_CAUSE_OVERLOADED, "the chaincode is running too many transactions");
    } else if (!message->channel.len || !message->tx_id.len || tx->name.len > NAME_MAX_BYTES) {
        refuse(tx, SLV_CAUSE_MALFORMED_PROPOSAL, "the channel or the id is empty, or too long");
    } else {
        return true;
    }
    return false;
}

/* A transaction that the chaincode never ends keeps its place, as it might still write. Enough of
 * them would shut every caller out for good. None of them can speak on a new stream. */
static slv_status check_abandoned(const slv_filter *filter, int64_t steady_ms, slv_error *err)
{
    const running *oldest = filter->running; /* the table keeps the order of arrival */
    if (oldest && enforces(filter) && slv_filter_running(filter) >= SLV_FILTER_RUNNING_MAX &&
        steady_ms - oldest->began_ms > SLV_FILTER_ABANDONED_MS) {
        return slv_fail(err, SLV_E_LIMIT, SLV_HINT("look for a function that never returns"),
                        "the chaincode has left %d transactions unfinished",
                        SLV_FILTER_RUNNING_MAX);
    }
    return SLV_OK;
}

static slv_status start(slv_filter *filter, const slv_cc_message *message,
                        const slv_arrival *arrival, slv_error *err)
{
    SLV_TRY(check_abandoned(filter, arrival->steady_ms, err));
    SLV_AUTO(running_freep) running *tx = calloc(1, sizeof *tx);
    if (!tx) {
        return slv_fail_memory(err);
    }
    SLV_TRY(admit(filter, message, arrival, tx, err));
    bool trackable = is_trackable(filter, message, tx);
    if (tx->refused && enforces(filter)) {
        report(filter, tx, true);
        return fail_to_peer(filter, tx, err);
    }
    if (trackable) {
        HASH_ADD_KEYPTR(hh, filter->running, tx->name.data, tx->name.len, tx);
        if (!tx->hh.tbl) {
            return slv_fail_memory(err);
        }
        tx = NULL;
    } else {
        report(filter, tx, false);
    }
    filter->output.to_chaincode(filter->output.user, message->bytes);
    return SLV_OK;
}

slv_status slv_filter_from_peer(slv_filter *filter, slv_view bytes, int64_t unix_s,
                                int64_t steady_ms, slv_error *err)
{
    slv_cc_message message;
    SLV_TRY_IN(slv_cc_message_parse(bytes, &message, err), err, "from the peer");
    if (message.type == SLV_CC(TRANSACTION) || message.type == SLV_CC(INIT)) {
        const slv_arrival arrival = {message.channel, message.tx_id, message.proposal, unix_s,
                                     steady_ms};
        return start(filter, &message, &arrival, err);
    }
    if (message.type == SLV_CC(KEEPALIVE)) {
        filter->output.to_peer(filter->output.user, bytes); /* Node's shim exits on one */
        return SLV_OK;
    }
    if (message.type == SLV_CC(REGISTERED)) {
        filter->registered = true;
    }
    filter->output.to_chaincode(filter->output.user, bytes);
    return SLV_OK;
}

slv_status slv_filter_offer_id(slv_filter *filter, slv_error *err)
{
    slv_view id = slv_package_ids_first_not_in(filter->package_ids, &filter->offered);
    if (!id.len) {
        return SLV_OK;
    }
    slv_package_ids_add(&filter->offered, id);
    slv_writer_truncate(&filter->package_id, 0);
    slv_write(&filter->package_id, id);
    SLV_AUTO(slv_writer_clear) slv_writer message = {0};
    slv_write_cc_register(&message, id);
    return send_made(filter->output.to_peer, filter->output.user, &message, err);
}

/* After an upgrade the chaincode may have been given its new id, or have kept the old. */
static slv_status introduce(slv_filter *filter, const slv_cc_message *message, slv_error *err)
{
    const slv_guard_config *config = filter->policy->config;
    if (message->type != SLV_CC(REGISTER)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("check that 'upstream' is a chaincode service"),
                        "the chaincode did not begin with REGISTER");
    }
    slv_view id;
    SLV_TRY(slv_cc_registered_id(message, &id, err));
    if (!slv_view_is(id, config->upstream.package_id) &&
        !slv_package_ids_has(filter->package_ids, id)) {
        return slv_fail(
            err, SLV_E_VERIFY,
            SLV_HINT("set the chaincode's CHAINCODE_ID, or the guard's upstream package_id"),
            "the chaincode registers as '%.*s', and the guard expects '%s'", SLV_SHOW(id),
            config->upstream.package_id);
    }
    filter->introduced = true;
    return slv_filter_offer_id(filter, err);
}

static slv_status finish(slv_filter *filter, running *found, const slv_cc_message *message,
                         slv_error *err)
{
    SLV_AUTO(running_freep) running *tx = found;
    HASH_DEL(filter->running, tx);
    bool failed = tx->refused && enforces(filter);
    report(filter, tx, failed);
    if (failed) {
        return fail_to_peer(filter, tx, err);
    }
    filter->output.to_peer(filter->output.user, message->bytes);
    return SLV_OK;
}

/* `tx` is NULL for a write that comes after its transaction's end, as from a call that Node
 * chaincode did not await. The peer might still add it to the result. */
static slv_status deny_write(const slv_filter *filter, const running *tx,
                             const slv_cc_message *message, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer late = {0};
    SLV_AUTO(slv_writer_clear) slv_writer reply = {0};
    slv_write_text(&late, "selvage guard: the transaction has ended");
    slv_write_cc_error(&reply, message->channel, message->tx_id, tx ? &tx->text : &late);
    return send_made(filter->output.to_chaincode, filter->output.user, &reply, err);
}

slv_status slv_filter_from_chaincode(slv_filter *filter, slv_view bytes, slv_error *err)
{
    slv_cc_message message;
    SLV_TRY_IN(slv_cc_message_parse(bytes, &message, err), err, "from the chaincode");
    if (!filter->introduced) {
        return introduce(filter, &message, err);
    }
    running *tx = find(filter, &message);
    bool forbidden = slv_cc_message_writes(&message) && (!tx || tx->cause != SLV_CAUSE_NONE);
    bool ends = message.type == SLV_CC(COMPLETED) || message.type == SLV_CC(ERROR);
    if (tx && forbidden) {
        tx->refused = true;
    }
    if (tx && ends) {
        return finish(filter, tx, &message, err);
    }
    if (enforces(filter) && ends) {
        return SLV_OK; /* a second ending, which could pass for that of a refused transaction */
    }
    if (enforces(filter) && forbidden) {
        return deny_write(filter, tx, &message, err);
    }
    filter->output.to_peer(filter->output.user, bytes);
    return SLV_OK;
}

size_t slv_filter_running(const slv_filter *filter)
{
    return HASH_COUNT(filter->running);
}

void slv_filter_abort(slv_filter *filter, const slv_error *why)
{
    for (running *tx = filter->running; tx; tx = tx->hh.next) {
        set_cause(tx, SLV_CAUSE_CHAINCODE_UNAVAILABLE, why);
        tx->refused = true;
        report(filter, tx, true);
        if (fail_to_peer(filter, tx, NULL) != SLV_OK) {
            break; /* the end of the stream fails the rest */
        }
    }
    slv_filter_clear(filter);
}

void slv_filter_clear(slv_filter *filter)
{
    slv_writer_clear(&filter->offered);
    slv_writer_clear(&filter->package_id);
    running *next = filter->running;
    HASH_CLEAR(hh, filter->running);
    while (next) {
        running *tx = next;
        next = tx->hh.next;
        running_free(tx);
    }
}
