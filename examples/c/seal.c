/* Seals a proposal with a key from a file, and checks the seal:  seal KEYFILE <proposal >sealed */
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

static slv_status seal(slv_view key_file, slv_view proposal, slv_writer *sealed, slv_error *err)
{
    slv_key *key = NULL;
    slv_status status = slv_key_decode(key_file, (slv_view){0}, &key, err);
    if (status == SLV_OK) {
        status = slv_seal_proposal(key, proposal, SLV_HEDGED, sealed, err);
    }
    if (status == SLV_OK) {
        slv_view bytes = {sealed->data, sealed->len};
        status = slv_seal_check(key, SLV_IN_PROPOSED_TRANSACTION, bytes, err);
    }
    slv_key_free(key);
    return status;
}

int main(int argc, char **argv)
{
    static uint8_t key_buffer[1 << 16];
    static uint8_t proposal_buffer[1 << 20];
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    if (!file) {
        fprintf(stderr, "usage: seal KEYFILE <proposal >sealed\n");
        return 2;
    }
    slv_view key_file = read_all(file, "the key file", key_buffer, sizeof key_buffer);
    fclose(file);
    slv_view proposal = read_all(stdin, "the proposal", proposal_buffer, sizeof proposal_buffer);

    slv_writer sealed = {0};
    slv_error err;
    slv_status status = seal(key_file, proposal, &sealed, &err);
    if (status != SLV_OK) {
        fprintf(stderr, "%s: %s\n", slv_status_name(status), err.message);
    } else if (fwrite(sealed.data, 1, sealed.len, stdout) != sealed.len || fflush(stdout) != 0) {
        perror("cannot write the sealed proposal");
        status = SLV_E_IO;
    }
    slv_writer_clear(&sealed);
    return status != SLV_OK;
}
