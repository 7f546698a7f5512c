/* `selvage audit` and `selvage verify-receipt` on the public headers alone. It prints JSON.
 *
 *   api_driver audit [--trust FILE] [--checkpoint FILE]... [--classical] [--threads N] PATH...
 *   api_driver audit-blocks (the same, but each PATH is one block, which is given as bytes)
 *   api_driver verify-receipt --trust FILE [--checkpoint FILE]... [--witness-id HEX]...
 *              [--collection NAME --key TEXT --value TEXT] RECEIPT
 *   api_driver check-envelope PUBLIC_KEY GENESIS_HEX ENVELOPE
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <selvage/selvage.h>

enum {
    LIST_MAX = 2048
};

typedef struct view_list {
    slv_view each[LIST_MAX];
    size_t count;
} view_list;

typedef struct options {
    slv_trust *trust;
    view_list checkpoints;
    view_list witness_ids;
    slv_private_value claim;
    unsigned flags;
    size_t threads;
    char **paths;
    size_t path_count;
} options;

static void require(bool holds, const char *what)
{
    if (!holds) {
        (void)fprintf(stderr, "api_driver: %s\n", what);
        abort();
    }
}

static slv_view read_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    require(file && fseek(file, 0, SEEK_END) == 0, path);
    size_t size = (size_t)ftell(file);
    uint8_t *data = malloc(size ? size : 1);
    require(data && fseek(file, 0, SEEK_SET) == 0 && fread(data, 1, size, file) == size, path);
    require(fclose(file) == 0, path);
    return (slv_view){data, size};
}

static slv_view read_hex(const char *hex)
{
    size_t size = strlen(hex) / 2;
    uint8_t *data = malloc(size + 1);
    require(data, "out of memory");
    for (size_t i = 0; i < size; i++) {
        data[i] = (uint8_t)strtoul((char[]){hex[2 * i], hex[2 * i + 1], 0}, NULL, 16);
    }
    return (slv_view){data, size};
}

static void append(view_list *list, slv_view bytes)
{
    require(list->count < LIST_MAX, "too many options");
    list->each[list->count++] = bytes;
}

/* Input is released as early as the headers allow, so that a sanitizer sees any later use. */
static void release(view_list *list)
{
    while (list->count) {
        free((void *)list->each[--list->count].data);
    }
}

static slv_view text(const char *string)
{
    return (slv_view){(const uint8_t *)string, strlen(string)};
}

/* A byte becomes the code point of the same number. */
static void print_string(slv_view bytes)
{
    putchar('"');
    for (size_t i = 0; i < bytes.len; i++) {
        uint8_t byte = bytes.data[i];
        printf(byte < ' ' || byte > '~' || byte == '"' || byte == '\\' ? "\\u%04x" : "%c", byte);
    }
    putchar('"');
}

static void print_text(const char *name, slv_view bytes)
{
    printf("\"%s\": ", name);
    print_string(bytes);
    printf(", ");
}

static void print_hex(const char *name, slv_view bytes)
{
    printf("\"%s\": \"", name);
    for (size_t i = 0; i < bytes.len; i++) {
        printf("%02x", bytes.data[i]);
    }
    printf("\", ");
}

static void print_list(const slv_auditor *auditor, const char *name, slv_auditor_list list)
{
    printf("\"%s\": [", name);
    const slv_auditor_item *item;
    for (size_t i = 0; (item = slv_auditor_item_at(auditor, list, i)); i++) {
        printf(i ? ", {" : "{");
        print_text("kind", text(item->kind));
        print_text("message", text(item->message));
        if (item->tx_id.len) {
            print_text("tx_id", item->tx_id);
        } else {
            printf("\"tx_id\": null, ");
        }
        printf(item->block == UINT64_MAX ? "\"block\": null}" : "\"block\": %" PRIu64 "}",
               item->block);
    }
    printf("], ");
}

static void print_count(const slv_auditor *auditor, const char *name, slv_auditor_counter counter)
{
    printf("\"%s\": %" PRIu64 ", ", name, slv_auditor_count(auditor, counter));
}

static void print_audit(const slv_auditor *auditor)
{
    print_text("verdict", text(slv_auditor_verdict(auditor)));
    print_count(auditor, "blocks", SLV_COUNT_BLOCKS);
    print_count(auditor, "height", SLV_COUNT_HEIGHT);
    print_count(auditor, "required", SLV_COUNT_REQUIRED);
    print_count(auditor, "required_good", SLV_COUNT_REQUIRED_GOOD);
    print_count(auditor, "finding_count", SLV_COUNT_FINDINGS);
    print_count(auditor, "acknowledged_count", SLV_COUNT_ACKNOWLEDGED);
    printf("\"transactions\": {");
    print_count(auditor, "valid", SLV_COUNT_VALID);
    print_count(auditor, "invalid", SLV_COUNT_INVALID);
    print_count(auditor, "unvalidated", SLV_COUNT_UNVALIDATED);
    print_count(auditor, "verified", SLV_COUNT_VERIFIED);
    print_count(auditor, "classical", SLV_COUNT_CLASSICAL);
    print_count(auditor, "pending", SLV_COUNT_PENDING);
    print_count(auditor, "unsealed", SLV_COUNT_UNSEALED);
    print_count(auditor, "rejected", SLV_COUNT_REJECTED);
    print_count(auditor, "unchecked", SLV_COUNT_UNCHECKED);
    print_count(auditor, "exempt_writes", SLV_COUNT_EXEMPT_WRITES);
    print_count(auditor, "unlisted_msp_writes", SLV_COUNT_UNLISTED_MSP_WRITES);
    print_count(auditor, "transaction_seals", SLV_COUNT_TRANSACTION_SEALS);
    print_count(auditor, "endorsement_seals", SLV_COUNT_ENDORSEMENT_SEALS);
    print_count(auditor, "excused_endorsements", SLV_COUNT_EXCUSED_ENDORSEMENTS);
    printf("\"total\": %" PRIu64 "}, ", slv_auditor_count(auditor, SLV_COUNT_TRANSACTIONS));
    print_list(auditor, "findings", SLV_LIST_FINDINGS);
    print_list(auditor, "acknowledged", SLV_LIST_ACKNOWLEDGED);
    print_list(auditor, "unmatched_acknowledgements", SLV_LIST_UNMATCHED);
    print_list(auditor, "notices", SLV_LIST_NOTICES);
    print_list(auditor, "caveats", SLV_LIST_CAVEATS);
}

/* It looks at no status but the last, which must repeat any failure before it. */
static slv_status audit(options *given, bool as_bytes, slv_error *err)
{
    slv_auditor *auditor = NULL;
    slv_status status =
        slv_auditor_new(given->trust, given->checkpoints.each, given->checkpoints.count,
                        given->flags, given->threads, &auditor, err);
    release(&given->checkpoints);
    if (status != SLV_OK) {
        return status;
    }
    if (!as_bytes) {
        status = slv_auditor_add_paths(auditor, (const char *const *)given->paths,
                                       given->path_count, NULL, NULL);
    }
    for (size_t i = 0; as_bytes && i < given->path_count; i++) {
        slv_view block = read_file(given->paths[i]);
        status = slv_auditor_add_block(auditor, block, NULL);
        free((void *)block.data);
    }
    require(!slv_auditor_verdict(auditor) && !slv_auditor_count(auditor, SLV_COUNT_VERIFIED) &&
                !slv_auditor_item_at(auditor, SLV_LIST_FINDINGS, 0),
            "there are results before the end");
    slv_status verdict = slv_auditor_finish(auditor, err);
    require(status == SLV_OK || status == verdict, "a failure was forgotten");
    require(slv_auditor_finish(auditor, NULL) == (verdict == SLV_OK ? SLV_E_USAGE : verdict),
            "it finished twice");
    if (slv_auditor_verdict(auditor)) {
        print_audit(auditor);
    }
    slv_auditor_free(auditor);
    return verdict;
}

static void print_number(const slv_proof *proof, const char *name, slv_proof_number_field field)
{
    printf("\"%s\": %" PRId64 ", ", name, slv_proof_number(proof, field));
}

static void print_fields(const slv_proof *proof, const char *name, int first, int last)
{
    printf("\"%s\": [", name);
    for (int field = first; field <= last; field++) {
        print_string(slv_proof_bytes(proof, (slv_proof_bytes_field)field));
        printf(field < last ? ", " : "], ");
    }
}

static void print_results(const slv_proof *proof)
{
    printf("\"results\": {\"writes\": [");
    const slv_state_write *write;
    for (size_t i = 0; (write = slv_proof_write_at(proof, i)); i++) {
        printf(i ? ", {" : "{");
        print_hex("namespace", write->chaincode);
        print_hex("collection", write->collection);
        print_hex("key", write->key);
        print_hex("name", write->name);
        print_hex("value", write->value);
        printf("\"kind\": %d, \"is_private\": %d}", (int)write->kind, write->is_private);
    }
    printf("], \"endorsers\": [");
    const slv_proof_endorser *endorser;
    for (size_t i = 0; (endorser = slv_proof_endorser_at(proof, i)); i++) {
        printf(i ? ", {" : "{");
        print_text("msp_id", endorser->msp_id);
        print_text("cert_subject", endorser->cert_subject);
        print_hex("key_id", endorser->key_id);
        print_text("algorithm",
                   text(endorser->is_sealed ? slv_algorithm_name(endorser->algorithm) : ""));
        printf("\"sealed\": %d, \"by_rollup\": %d}", endorser->is_sealed, endorser->by_rollup);
    }
    printf("], ");
    print_fields(proof, "event", SLV_PROOF_EVENT_CHAINCODE, SLV_PROOF_EVENT_PAYLOAD);
    print_fields(proof, "response", SLV_PROOF_RESPONSE_MESSAGE, SLV_PROOF_RESPONSE_PAYLOAD);
    printf("\"status\": %" PRId64 "}, ", slv_proof_number(proof, SLV_PROOF_RESPONSE_STATUS));
}

static void print_proof(const slv_proof *proof)
{
    print_text("tx_id", slv_proof_bytes(proof, SLV_PROOF_TX_ID));
    print_text("channel", slv_proof_bytes(proof, SLV_PROOF_CHANNEL));
    print_text("chaincode", slv_proof_bytes(proof, SLV_PROOF_CHAINCODE));
    print_text("msp_id", slv_proof_bytes(proof, SLV_PROOF_MSP_ID));
    print_text("cert_subject", slv_proof_bytes(proof, SLV_PROOF_CERT_SUBJECT));
    print_text("witness_msp_id", slv_proof_bytes(proof, SLV_PROOF_WITNESS_MSP_ID));
    print_hex("key_id", slv_proof_bytes(proof, SLV_PROOF_KEY_ID));
    print_hex("successor_key_id", slv_proof_bytes(proof, SLV_PROOF_SUCCESSOR_KEY_ID));
    print_hex("witness", slv_proof_bytes(proof, SLV_PROOF_WITNESS_KEY_ID));
    slv_algorithm algorithm = (slv_algorithm)slv_proof_number(proof, SLV_PROOF_ALGORITHM);
    print_text("algorithm", text(slv_algorithm_name(algorithm)));
    print_number(proof, "block", SLV_PROOF_BLOCK);
    print_number(proof, "time_s", SLV_PROOF_TIME_S);
    print_number(proof, "checkpoint_height", SLV_PROOF_CHECKPOINT_HEIGHT);
    print_number(proof, "checkpoint_time_s", SLV_PROOF_CHECKPOINT_TIME_S);
    print_number(proof, "by_rollup", SLV_PROOF_BY_ROLLUP);
    print_number(proof, "has_transient_data", SLV_PROOF_HAS_TRANSIENT_DATA);
    print_number(proof, "expired_before_checkpoint", SLV_PROOF_EXPIRED_BEFORE_CHECKPOINT);
    print_number(proof, "root_ranges_compared", SLV_PROOF_ROOT_RANGES_COMPARED);
    print_number(proof, "level", SLV_PROOF_LEVEL);
    print_results(proof);
    size_t count = (size_t)slv_proof_number(proof, SLV_PROOF_ARGUMENT_COUNT);
    printf("\"args\": [");
    for (size_t i = 0; i < count; i++) {
        printf("%s", i ? ", " : "");
        print_string(slv_proof_argument(proof, i));
    }
    printf("], ");
    require(slv_proof_argument(proof, count).len == 0, "there is an argument after the last");
}

static slv_status verify_receipt(options *given, slv_error *err)
{
    require(given->path_count == 1, "give one receipt");
    slv_view receipt = read_file(given->paths[0]);
    slv_proof *proof = NULL;
    slv_status status =
        slv_receipt_check(given->trust, receipt, given->witness_ids.each, given->witness_ids.count,
                          given->checkpoints.each, given->checkpoints.count, &proof, err);
    free((void *)receipt.data);
    release(&given->checkpoints);
    if (status == SLV_OK && given->claim.key.data) {
        status = slv_proof_check_private(proof, &given->claim, err);
    }
    if (status == SLV_OK) {
        print_proof(proof);
    }
    slv_proof_free(proof);
    return status;
}

static void print_key_id(const char *name, slv_status status, const uint8_t id[SLV_KEY_ID_BYTES])
{
    if (status == SLV_OK) {
        print_hex(name, (slv_view){id, SLV_KEY_ID_BYTES});
    } else {
        print_text(name, text(slv_status_name(status)));
    }
}

/* The status is that of the transaction seal. */
static slv_status check_envelope(const options *given, slv_error *err)
{
    require(given->path_count == 3, "give a key, a genesis and an envelope");
    slv_view file = read_file(given->paths[0]);
    slv_view genesis = read_hex(given->paths[1]);
    slv_view envelope = read_file(given->paths[2]);
    slv_key *key = NULL;
    require(slv_key_decode(file, (slv_view){0}, &key, NULL) == SLV_OK, "that is no key");
    uint8_t id[SLV_KEY_ID_BYTES];
    print_key_id("key_id", slv_seal_transaction_key_id(envelope, id, NULL), id);
    print_key_id("request_key_id", slv_seal_key_id(SLV_IN_ENVELOPE, envelope, id, NULL), id);
    print_text("request",
               text(slv_status_name(slv_seal_check(key, SLV_IN_ENVELOPE, envelope, NULL))));
    slv_status status = slv_seal_transaction_check(key, genesis, envelope, err);
    slv_key_free(key);
    free((void *)file.data);
    free((void *)genesis.data);
    free((void *)envelope.data);
    return status;
}

static slv_status read_options(char **words, options *given, slv_error *err)
{
    for (; *words && strncmp(*words, "--", 2) == 0; words++) {
        const char *name = *words;
        if (strcmp(name, "--classical") == 0) {
            given->flags |= SLV_AUDIT_CLASSICAL;
            continue;
        }
        const char *value = *++words;
        require(value, name);
        if (strcmp(name, "--checkpoint") == 0) {
            append(&given->checkpoints, read_file(value));
        } else if (strcmp(name, "--witness-id") == 0) {
            append(&given->witness_ids, read_hex(value));
        } else if (strcmp(name, "--collection") == 0) {
            given->claim.collection = text(value);
        } else if (strcmp(name, "--key") == 0) {
            given->claim.key = text(value);
        } else if (strcmp(name, "--value") == 0) {
            given->claim.value = text(value);
        } else if (strcmp(name, "--threads") == 0) {
            given->threads = strtoul(value, NULL, 10);
        } else {
            require(strcmp(name, "--trust") == 0, name);
            slv_view file = read_file(value);
            slv_status status = slv_trust_decode(file, &given->trust, err);
            free((void *)file.data);
            if (status != SLV_OK) {
                return status;
            }
            print_hex("trust_hash", slv_trust_hash(given->trust));
        }
    }
    for (given->paths = words; *words; words++) {
        given->path_count++;
    }
    return SLV_OK;
}

int main(int argc, char **argv)
{
    require(argc > 1, "give audit, audit-blocks, verify-receipt or check-envelope");
    options given = {0};
    slv_error err;
    printf("{");
    slv_status status = read_options(argv + 2, &given, &err);
    if (status == SLV_OK && strcmp(argv[1], "check-envelope") == 0) {
        status = check_envelope(&given, &err);
    } else if (status == SLV_OK) {
        status = strcmp(argv[1], "verify-receipt") == 0
                     ? verify_receipt(&given, &err)
                     : audit(&given, strcmp(argv[1], "audit-blocks") == 0, &err);
    }
    if (status != SLV_OK) {
        print_text("error", text(err.message));
    }
    printf("\"status\": \"%s\"}\n", slv_status_name(status));
    release(&given.checkpoints);
    release(&given.witness_ids);
    slv_trust_free(given.trust);
    return status <= SLV_E_USAGE ? (int)status : 3; /* as the commands exit */
}
