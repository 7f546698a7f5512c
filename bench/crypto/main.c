/* bench_crypto ROUNDS: times the libraries, and prints every turn as JSON for report.py. */
#include <stdio.h>
#include <stdlib.h>

#include "bench/crypto/load.h"

#define ROUNDS_MAX 1000

static slv_status parse_rounds(int argc, char **argv, size_t *rounds, slv_error *err)
{
    char *end = NULL;
    *rounds = argc == 2 ? strtoul(argv[1], &end, 10) : 0;
    if (*rounds < 2 || *rounds > ROUNDS_MAX || *end != '\0') {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "the number of rounds must be from 2 to %d",
                        ROUNDS_MAX);
    }
    return SLV_OK;
}

static slv_status print(const bench_field *field, size_t rounds, cJSON *turns, slv_error *err)
{
    SLV_AUTO(slv_json_freep) cJSON *versions = cJSON_CreateObject();
    for (size_t i = 0; i < field->count; i++) {
        const bench_library *library = field->entrants[i].library;
        if (slv_json_set(versions, library->name, slv_json_string(library->version())) != 0) {
            return slv_fail_memory(err);
        }
    }
    SLV_AUTO(slv_json_freep)
    cJSON *run = slv_json_pack("{ss sO sI sI sO}", "compiler", COMPILER, "versions", versions,
                               "rounds", (int64_t)rounds, "cross_checks",
                               (int64_t)field->cross_checks, "turns", turns);
    if (!run) {
        return slv_fail_memory(err);
    }
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    slv_write_json(&text, run, 0);
    SLV_TRY(slv_writer_check(&text, err));
    if (fputs(slv_writer_text(&text), stdout) < 0 || fflush(stdout) != 0) {
        return slv_fail_errno(err, "cannot write the results");
    }
    return SLV_OK;
}

static slv_status measure(int argc, char **argv, slv_error *err)
{
    static bench_field field;
    size_t rounds = 0;
    SLV_TRY(parse_rounds(argc, argv, &rounds, err));
    SLV_TRY(bench_load(&field, err));

    /* One round is thrown away: it pays for self-tests, seeding and the loading of code. */
    SLV_AUTO(slv_json_freep) cJSON *turns = cJSON_CreateArray();
    SLV_AUTO(slv_json_freep) cJSON *discarded = cJSON_CreateArray();
    SLV_TRY(bench_round(&field, 0, discarded, err));
    for (size_t round = 0; round < rounds; round++) {
        SLV_TRY(bench_round(&field, round, turns, err));
    }
    return print(&field, rounds, turns, err);
}

int main(int argc, char **argv)
{
    slv_error err = {0};
    if (measure(argc, argv, &err) == SLV_OK) {
        return EXIT_SUCCESS;
    }
    fprintf(stderr, "bench-crypto: error: %s\n", err.message);
    if (err.hint[0] != '\0') {
        fprintf(stderr, "bench-crypto: hint: %s\n", err.hint);
    }
    return EXIT_FAILURE;
}
