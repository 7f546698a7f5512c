/* Checks a receipt, or audits a ledger:  verify TRUST receipt FILE  |  verify TRUST ledger PATH */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <selvage/selvage.h>

/* The caller frees the result. */
static uint8_t *read_file(const char *path, size_t *len)
{
    const size_t max = (size_t)128 << 20; /* the largest receipt */
    FILE *file = fopen(path, "rb");
    uint8_t *data = file ? malloc(max + 1) : NULL;
    *len = data ? fread(data, 1, max + 1, file) : 0; /* the library refuses what is longer */
    if (!data || ferror(file)) {
        perror(path);
        exit(1);
    }
    fclose(file);
    return data;
}

/* Text from a ledger is anyone's: keep it from steering the terminal. */
static void show(FILE *out, const char *label, const void *text, size_t len)
{
    fprintf(out, "%s: ", label);
    for (const uint8_t *at = text; len > 0; at++, len--) {
        fprintf(out, *at < ' ' || *at > '~' || *at == '\\' ? "\\x%02x" : "%c", *at);
    }
    fputc('\n', out);
}

static void show_view(const char *label, slv_view text)
{
    show(stdout, label, text.data, text.len);
}

/* A receipt under a request seal has neither writes nor endorsers. */
static void show_results(const slv_proof *proof)
{
    const slv_state_write *write;
    for (size_t i = 0; (write = slv_proof_write_at(proof, i)); i++) {
        if (write->is_private) {
            show_view("changes the collection",
                      write->collection); /* see slv_proof_check_private */
        } else if (write->kind == SLV_WRITE_VALUE) {
            show_view("writes in", write->chaincode);
            show_view("  key", write->key);
            show_view("  value", write->value);
        } else {
            show_view(write->kind == SLV_WRITE_DELETE ? "deletes in" : "changes metadata in",
                      write->chaincode);
            show_view("  key", write->key);
        }
    }
    const slv_proof_endorser *endorser;
    for (size_t i = 0; (endorser = slv_proof_endorser_at(proof, i)); i++) {
        show_view(endorser->is_sealed ? "endorsed by" : "excused", endorser->msp_id);
    }
}

static slv_status check_receipt(const slv_trust *trust, const char *path, slv_error *err)
{
    size_t len;
    uint8_t *file = read_file(path, &len);
    slv_proof *proof = NULL;
    slv_status status =
        slv_receipt_check(trust, (slv_view){file, len}, NULL, 0, NULL, 0, &proof, err);
    free(file);
    if (status == SLV_OK) {
        show_view("transaction", slv_proof_bytes(proof, SLV_PROOF_TX_ID));
        printf("block: %" PRId64 "\n", slv_proof_number(proof, SLV_PROOF_BLOCK));
        show_view("organisation", slv_proof_bytes(proof, SLV_PROOF_MSP_ID));
        show_view("sealed by", slv_proof_bytes(proof, SLV_PROOF_CERT_SUBJECT));
        show_view("chaincode", slv_proof_bytes(proof, SLV_PROOF_CHAINCODE));
        for (int64_t i = 0; i < slv_proof_number(proof, SLV_PROOF_ARGUMENT_COUNT); i++) {
            show_view(i ? "argument" : "function", slv_proof_argument(proof, (size_t)i));
        }
        show_results(proof);
    }
    slv_proof_free(proof);
    return status;
}

static void show_list(const slv_auditor *auditor, slv_auditor_list list)
{
    const slv_auditor_item *item;
    for (size_t i = 0; (item = slv_auditor_item_at(auditor, list, i)); i++) {
        if (item->block != UINT64_MAX) {
            printf("block %" PRIu64 ", ", item->block);
        }
        show(stdout, item->kind, item->message, strlen(item->message));
    }
}

static slv_status audit_ledger(const slv_trust *trust, const char *path, slv_error *err)
{
    slv_auditor *auditor = NULL;
    slv_status status = slv_auditor_new(trust, NULL, 0, 0, 0, &auditor, err);
    if (status == SLV_OK) {
        status = slv_auditor_add_paths(auditor, &path, 1, NULL, err);
    }
    if (status == SLV_OK) {
        status = slv_auditor_finish(auditor, err);
        show_list(auditor, SLV_LIST_FINDINGS);
        show_list(auditor, SLV_LIST_NOTICES);
        const char *verdict = slv_auditor_verdict(auditor);
        if (verdict) {
            show(stdout, "result", verdict, strlen(verdict));
        }
    }
    slv_auditor_free(auditor);
    return status;
}

int main(int argc, char **argv)
{
    if (argc != 4 || (strcmp(argv[2], "receipt") != 0 && strcmp(argv[2], "ledger") != 0)) {
        fprintf(stderr, "usage: verify TRUST receipt FILE, or verify TRUST ledger PATH\n");
        return 2;
    }
    size_t len;
    uint8_t *file = read_file(argv[1], &len);
    slv_trust *trust = NULL;
    slv_error err;
    slv_status status = slv_trust_decode((slv_view){file, len}, &trust, &err);
    free(file);
    if (status == SLV_OK) {
        status = strcmp(argv[2], "receipt") == 0 ? check_receipt(trust, argv[3], &err)
                                                 : audit_ledger(trust, argv[3], &err);
    }
    if (status != SLV_OK) {
        show(stderr, slv_status_name(status), err.message, strlen(err.message));
    }
    slv_trust_free(trust);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        perror("cannot write the result");
        return 1;
    }
    return status != SLV_OK;
}
