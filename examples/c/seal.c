/* Seals a proposal with a key from a file, and checks the seal:  seal KEYFILE <proposal >sealed */
#include <stdio.h>

#include <selvage/selvage.h>

static slv_view read_all(FILE *file, uint8_t *buffer, size_t size)
{
    return (slv_view){buffer, fread(buffer, 1, size, file)};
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
    slv_view key_file = read_all(file, key_buffer, sizeof key_buffer);
    fclose(file);

    slv_writer sealed = {0};
    slv_error err;
    slv_status status =
        seal(key_file, read_all(stdin, proposal_buffer, sizeof proposal_buffer), &sealed, &err);
    if (status == SLV_OK) {
        fwrite(sealed.data, 1, sealed.len, stdout);
    } else {
        fprintf(stderr, "%s: %s\n", slv_status_name(status), err.message);
    }
    slv_writer_clear(&sealed);
    return status != SLV_OK || fflush(stdout) != 0;
}
