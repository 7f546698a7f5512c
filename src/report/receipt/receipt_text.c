#include <inttypes.h>

#include "base/clock.h"
#include "base/encoding.h"
#include "base/text.h"
#include "report/output.h"
#include "report/receipt/report.h"

#define LABEL "%-13s"

enum {
    ITEMS_SHOWN = 20, /* of each list */
    BYTES_SHOWN = 200,
};

/* Appends the start of `bytes`, escaped. */
static void write_start(slv_writer *out, slv_view bytes)
{
    slv_write_escaped(out, slv_view_head(bytes, BYTES_SHOWN));
    slv_write_text(out, bytes.len > BYTES_SHOWN ? " ..." : "");
}

/* Each piece of the ledger's text has a line to itself, so none can pose as another. */
static void print_bytes(const char *label, slv_view bytes)
{
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    write_start(&text, bytes);
    slv_print_line(LABEL "%s", label, slv_writer_text(&text));
}

static void print_rest(size_t count)
{
    if (count > ITEMS_SHOWN) {
        slv_print_line(LABEL "and %zu more; --json has them all", "", count - ITEMS_SHOWN);
    }
}

static void print_keys(const char *with, const char *proven_by, const slv_proven_seal *seal)
{
    const slv_key *key = seal->credential->key;
    slv_print_line(LABEL "%s key %s, %s", with, slv_algorithm_name(slv_key_algorithm(key)),
                   slv_hex(slv_key_id(key)).text, slv_seal_mode_name(slv_proven_seal_mode(seal)));
    if (seal->successor) {
        key = seal->successor->key;
        slv_print_line(LABEL "%s key %s, of the same identity", proven_by,
                       slv_algorithm_name(slv_key_algorithm(key)), slv_hex(slv_key_id(key)).text);
    }
}

static void print_cover(const slv_receipt_content *content)
{
    const size_t sealed = content->proven->seal_count - 1;
    if (!content->has_results) {
        slv_print_line(LABEL "the request alone: its results are not proven", "seals cover");
    } else if (sealed == 0) {
        slv_print_line(LABEL
                       "the transaction: its results are as the sealer submitted them, and no "
                       "endorsement is proven",
                       "seals cover");
    } else {
        slv_print_line(LABEL "the transaction, and %zu of its %zu endorsement%s", "seals cover",
                       sealed, content->endorser_count, slv_plural(content->endorser_count));
    }
}

static void print_request(const slv_receipt_content *content)
{
    slv_print_line(LABEL "%.*s", "chaincode", SLV_SHOW(content->proven->envelope.header.chaincode));
    slv_pb_list args = content->args;
    slv_view arg;
    for (size_t i = 0; i < ITEMS_SHOWN && slv_pb_list_next(&args, &arg); i++) {
        print_bytes(i ? "argument" : "function", arg);
    }
    print_rest(args.count);
    slv_print_line(LABEL "%s", "transient",
                   content->has_transient_data
                       ? "data was sealed too, and is neither shown nor checked"
                       : "no data was sealed");
}

static void print_hash(const char *label, slv_view hash)
{
    slv_print_line(LABEL "SHA-256 %s", label, slv_hex(slv_view_head(hash, SLV_SHA256_BYTES)).text);
}

static void print_write(const slv_state_write *write)
{
    static const char *const verbs[] = {
        [SLV_WRITE_VALUE] = "writes",           [SLV_WRITE_DELETE] = "deletes",
        [SLV_WRITE_PURGE] = "purges",           [SLV_WRITE_METADATA] = "sets",
        [SLV_WRITE_METADATA_DELETE] = "clears",
    };
    bool is_metadata =
        write->kind == SLV_WRITE_METADATA || write->kind == SLV_WRITE_METADATA_DELETE;
    slv_print_line(LABEL "%sin %.*s", verbs[write->kind], is_metadata ? "metadata " : "",
                   SLV_SHOW(write->chaincode));
    if (write->is_private) {
        print_bytes("  collection", write->collection);
    }
    (write->is_private ? print_hash : print_bytes)("  key", write->key);
    if (write->kind == SLV_WRITE_METADATA) {
        print_bytes("  name", write->name);
        print_bytes("  value", write->value);
    } else if (write->kind == SLV_WRITE_VALUE) {
        (write->is_private ? print_hash : print_bytes)("  value", write->value);
    }
}

static void print_results(const slv_results *results)
{
    for (size_t i = 0; i < ITEMS_SHOWN && i < results->write_count; i++) {
        print_write(slv_results_write_at(results, i));
    }
    print_rest(results->write_count);
    if (results->write_count == 0) {
        slv_print_line(LABEL "nothing", "writes");
    }
    if (results->has_event) {
        slv_print_line(LABEL "of %.*s", "event", SLV_SHOW(results->event_chaincode));
        print_bytes("  name", results->event_name);
        if (results->event_payload.len) {
            print_bytes("  payload", results->event_payload);
        }
    }
    slv_print_line(LABEL "status %" PRId32, "response", results->status);
    if (results->message.len) {
        print_bytes("  message", results->message);
    }
    if (results->payload.len) {
        print_bytes("  payload", results->payload);
    }
}

static void print_endorsers(const slv_receipt_content *content)
{
    for (size_t i = 0; i < ITEMS_SHOWN && i < content->endorser_count; i++) {
        const slv_receipt_endorser *endorser = &content->endorsers[i];
        slv_print_line(
            LABEL "%.*s of %.*s", endorser->seal ? "endorsed by" : "excused",
            SLV_SHOW(endorser->subject.len ? endorser->subject : SLV_LITERAL("(unknown)")),
            SLV_SHOW(endorser->msp_id.len ? endorser->msp_id : SLV_LITERAL("(unknown)")));
        if (endorser->seal) {
            print_keys("  with", "  proven by", endorser->seal);
        } else {
            slv_print_line(LABEL "no rule asks for its seal, so this endorsement is not proven",
                           "");
        }
    }
    print_rest(content->endorser_count);
}

static void print_witness(const slv_statement *statement)
{
    slv_print_line(LABEL "by key %s of %.*s, at %s", "witnessed",
                   slv_hex(statement->origin.signer_id).text, SLV_SHOW(statement->origin.msp_id),
                   slv_time_text(statement->time_s).text);
    slv_print_line(LABEL "after block %" PRIu64 " are not in the receipt", "revocations",
                   statement->height - 1);
    if (!statement->scopes.len) {
        slv_print_line(LABEL "the checkpoint does not say for which blocks the witness had them",
                       "roots");
    }
}

void slv_print_receipt(const slv_receipt_report *report)
{
    const slv_receipt_content *content = report->content;
    const slv_proven *proven = content->proven;
    const slv_header *header = &proven->envelope.header;
    slv_print_line(LABEL "%.*s", "transaction", SLV_SHOW(header->tx_id));
    slv_print_line(LABEL "as valid in block %" PRIu64 " of %.*s, by the witness's word",
                   "committed", report->receipt->block, SLV_SHOW(header->channel));
    slv_print_line(LABEL "%.*s of %.*s", "sealed by", SLV_SHOW(content->subject),
                   SLV_SHOW(header->creator.msp_id));
    print_keys("with", "proven by", &proven->seals[0]);
    print_cover(content);
    slv_print_line(LABEL "%s, by its own word", "dated", slv_time_text(header->time_s).text);
    if (slv_receipt_expired_before_checkpoint(report->receipt, proven)) {
        slv_print_line(LABEL "before the checkpoint: only that date says the key was good",
                       "expiry");
    }
    print_request(content);
    if (content->has_results) {
        print_results(&content->results);
        print_endorsers(content);
    }
    if (report->private_value) {
        slv_print_line(LABEL "the value that you gave is the one that it wrote in %.*s", "private",
                       SLV_SHOW(report->private_value->collection));
    }
    print_witness(&report->receipt->signed_statement.statement);
}
