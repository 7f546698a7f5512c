/* Seals with a key from a file, and checks the seal:
 *
 *   seal KEYFILE <proposal >sealed          a request, before it is signed
 *   seal KEYFILE TRUST <envelope >sealed    a whole transaction, after it is signed
 */
#include <stdio.h>
#include <stdlib.h>

#include <selvage/selvage.h>

static slv_view read_all(FILE *file, const char *what, uint8_t *buffer, size_t size)
{
    slv_view bytes = {buffer, fread(buffer, 1, size, file)};
    if (ferror(file)) {
        perror(what);
        exit(1);
    }
    if (getc(file) != EOF) {
        fprintf(stderr, "%s is over %zu bytes\n", what, size);
        exit(1);
    }
    return bytes;
}

static slv_view read_file(const char *path, uint8_t *buffer, size_t size)
{
    FILE *file = fopen(path, "rb");
    if (!file) {
        perror(path);
        exit(1);
    }
    slv_view bytes = read_all(file, path, buffer, size);
    fclose(file);
    return bytes;
}

static slv_status seal_request(const slv_key *key, slv_view proposal, slv_writer *sealed,
                               slv_error *err)
{
    slv_status status = slv_seal_proposal(key, proposal, SLV_HEDGED, sealed, err);
    if (status == SLV_OK) {
        slv_view bytes = {sealed->data, sealed->len};
        status = slv_seal_check(key, SLV_IN_PROPOSED_TRANSACTION, bytes, err);
    }
    return status;
}

static slv_status seal_transaction(const slv_key *key, slv_view trust_file, slv_view envelope,
                                   slv_writer *sealed, slv_error *err)
{
    slv_trust *trust = NULL;
    slv_status status = slv_trust_decode(trust_file, &trust, err);
    if (status == SLV_OK) {
        status =
            slv_seal_transaction(key, slv_trust_genesis(trust), envelope, SLV_HEDGED, sealed, err);
    }
    if (status == SLV_OK) {
        slv_view bytes = {sealed->data, sealed->len};
        status = slv_seal_transaction_check(key, slv_trust_genesis(trust), bytes, err);
    }
    slv_trust_free(trust);
    return status;
}

int main(int argc, char **argv)
{
    static uint8_t key_buffer[1 << 16];
    static uint8_t trust_buffer[4 << 20];
    static uint8_t input_buffer[1 << 20];
    if (argc != 2 && argc != 3) {
        fprintf(stderr,
                "usage: seal KEYFILE <proposal >sealed, or seal KEYFILE TRUST <envelope >sealed\n");
        return 2;
    }
    slv_view key_file = read_file(argv[1], key_buffer, sizeof key_buffer);
    slv_view input = read_all(stdin, argc == 2 ? "the proposal" : "the envelope", input_buffer,
                              sizeof input_buffer);

    slv_key *key = NULL;
    slv_writer sealed = {0};
    slv_error err;
    slv_status status = slv_key_decode(key_file, (slv_view){0}, &key, &err);
    if (status == SLV_OK && argc == 2) {
        status = seal_request(key, input, &sealed, &err);
    } else if (status == SLV_OK) {
        slv_view trust_file = read_file(argv[2], trust_buffer, sizeof trust_buffer);
        status = seal_transaction(key, trust_file, input, &sealed, &err);
    }
    slv_key_free(key);
    if (status != SLV_OK) {
        fprintf(stderr, "%s: %s\n", slv_status_name(status), err.message);
    } else if (fwrite(sealed.data, 1, sealed.len, stdout) != sealed.len || fflush(stdout) != 0) {
        perror("cannot write what was sealed");
        status = SLV_E_IO;
    }
    slv_writer_clear(&sealed);
    return status != SLV_OK;
}
