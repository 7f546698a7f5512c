/* memory_probe ALGORITHM KEYFILE: takes a key through its life, and stops itself after each step so
 * that its parent can search its memory before the next step overwrites the stack. */
#include <signal.h>
#include <stdio.h>

#include "crypto/keys/key.h"
#include "crypto/keys/key_file.h"
#include "crypto/process.h"

static void pause_after(const char *step)
{
    puts(step);
    fflush(stdout);
    raise(SIGSTOP);
}

static slv_status create(slv_algorithm algorithm, const char *path, slv_error *err)
{
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    SLV_TRY(slv_key_generate(algorithm, &key, err));
    pause_after("generate");
    SLV_TRY(slv_key_file_create(path, key, err));
    SLV_AUTO(slv_writer_clear) slv_writer pem = {0};
    SLV_TRY(slv_key_encode_private_pem(key, &pem, err));
    pause_after("encode");
    return SLV_OK;
}

static slv_status use(const char *path, slv_error *err)
{
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    SLV_TRY(slv_key_file_read(path, SLV_EMPTY, &key, err));
    pause_after("read");
    /* With a known mu and no randomness, the parent can work out the masks. */
    const uint8_t mu[SLV_MU_BYTES] = {0};
    SLV_AUTO(slv_writer_clear) slv_writer signature = {0};
    SLV_TRY(slv_key_algorithm(key) == SLV_ECDSA_P256
                ? slv_key_sign_digest(key, SLV_VIEW_OF(mu), &signature, err)
                : slv_key_sign_mu(key, SLV_VIEW_OF(mu), SLV_DETERMINISTIC, &signature, err));
    pause_after("sign");
    return SLV_OK;
}

static slv_status run(const char *name, const char *path, slv_error *err)
{
    slv_algorithm algorithm;
    SLV_TRY(slv_process_protect(err));
    SLV_TRY(slv_algorithm_parse(name, &algorithm, err));
    SLV_TRY(create(algorithm, path, err));
    SLV_TRY(use(path, err));
    pause_after("free");
    return SLV_OK;
}

int main(int argc, char **argv)
{
    slv_error err = {.message = "usage: memory_probe ALGORITHM KEYFILE"};
    if (argc != 3 || run(argv[1], argv[2], &err) != SLV_OK) {
        fprintf(stderr, "%s\n", err.message);
        return 1;
    }
    return 0;
}
