/* selvage speed: what ML-DSA costs on this machine. */
#include <stdlib.h>
#include <time.h>

#include "base/secret.h"
#include "cli/args.h"
#include "crypto/mldsa/mldsa.h"
#include "report/output.h"

#define MESSAGES_DEFAULT 1000
#define MESSAGES_MAX     1000000
#define MESSAGE_BYTES    48 /* a seal's digest */
/* The operations take turns, a round at a time, so that a busy spell slows them all alike. */
#define ROUND_MESSAGES 50

typedef struct sample {
    uint8_t seed[SLV_MLDSA_SEED_BYTES];
    uint8_t message[MESSAGE_BYTES];
    uint8_t signature[SLV_MLDSA_SIGNATURE_MAX_BYTES];
} sample;

/* What the operations of one round work on. The key is thrown away afterwards. */
typedef struct workload {
    const slv_mldsa_params *params;
    slv_mldsa_private *key;
    sample *samples;
} workload;

static void workload_clear(workload *work)
{
    slv_mldsa_private_free(work->key);
    free(work->samples);
}

static slv_status compute_mu(const slv_mldsa_public *key, const sample *s, uint8_t *mu,
                             slv_error *err)
{
    slv_mldsa_mu hash;
    SLV_TRY(slv_mldsa_mu_start(&hash, key, SLV_EMPTY, err));
    slv_mldsa_mu_add(&hash, SLV_VIEW_OF(s->message));
    slv_mldsa_mu_finish(&hash, mu);
    return SLV_OK;
}

static slv_status sign_with(const slv_mldsa_private *key, sample *s, slv_error *err)
{
    uint8_t mu[SLV_MLDSA_MU_BYTES];
    uint8_t rnd[SLV_MLDSA_RND_BYTES];
    SLV_TRY(compute_mu(slv_mldsa_private_public(key), s, mu, err));
    SLV_TRY(slv_random(rnd, sizeof rnd, err));
    slv_mldsa_sign(key, mu, rnd, s->signature);
    return SLV_OK;
}

static slv_status verify_with(const workload *work, const slv_mldsa_public *key, const sample *s,
                              slv_error *err)
{
    uint8_t mu[SLV_MLDSA_MU_BYTES];
    SLV_TRY(compute_mu(key, s, mu, err));
    return slv_mldsa_verify(key, mu, SLV_VIEW(s->signature, work->params->signature_bytes), err);
}

static slv_status keygen(const workload *work, sample *s, slv_error *err)
{
    SLV_AUTO(slv_mldsa_private_freep) slv_mldsa_private *key = NULL;
    return slv_mldsa_private_from_seed(work->params, s->seed, &key, err);
}

static slv_status sign(const workload *work, sample *s, slv_error *err)
{
    return sign_with(work->key, s, err);
}

static slv_status verify(const workload *work, sample *s, slv_error *err)
{
    return verify_with(work, slv_mldsa_private_public(work->key), s, err);
}

static slv_status sign_cold(const workload *work, sample *s, slv_error *err)
{
    SLV_AUTO(slv_mldsa_private_freep) slv_mldsa_private *key = NULL;
    SLV_TRY(slv_mldsa_private_decode(work->params, slv_mldsa_private_bytes(work->key), &key, err));
    return sign_with(key, s, err);
}

static slv_status verify_cold(const workload *work, sample *s, slv_error *err)
{
    SLV_AUTO(slv_mldsa_public_freep) slv_mldsa_public *key = NULL;
    slv_view pk = slv_mldsa_public_bytes(slv_mldsa_private_public(work->key));
    SLV_TRY(slv_mldsa_public_decode(work->params, pk, &key, err));
    return verify_with(work, key, s, err);
}

/* Each way to verify follows a way to sign, so every signature that is timed is also checked. */
static const struct operation {
    const char *field;
    slv_status (*run)(const workload *work, sample *s, slv_error *err);
} operations[] = {
    {"keygen_us", keygen},           {"sign_us", sign},
    {"verify_us", verify},           {"sign_cold_us", sign_cold},
    {"verify_cold_us", verify_cold},
};

/* Means, in the order of `operations`. */
typedef struct timings {
    double us[SLV_COUNT(operations)];
} timings;

/* Leaves out the time that other programs have the processor. */
static double thread_time_us(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

/* Adds the round's share of the means over `total` messages. */
static slv_status run_round(const slv_mldsa_params *params, size_t count, size_t total,
                            timings *means, slv_error *err)
{
    SLV_AUTO(workload_clear) workload work = {params, NULL, calloc(count, sizeof(sample))};
    if (!work.samples) {
        return slv_fail_memory(err);
    }
    SLV_TRY(slv_random(work.samples, count * sizeof(sample), err));
    SLV_TRY(slv_mldsa_private_from_seed(params, work.samples[0].seed, &work.key, err));
    for (size_t op = 0; op < SLV_COUNT(operations); op++) {
        double start_us = thread_time_us();
        for (size_t i = 0; i < count; i++) {
            SLV_TRY(operations[op].run(&work, &work.samples[i], err));
        }
        means->us[op] += (thread_time_us() - start_us) / (double)total;
    }
    return SLV_OK;
}

static slv_status measure(const slv_mldsa_params *params, size_t messages, timings *means,
                          slv_error *err)
{
    for (size_t left = messages; left > 0;) {
        size_t count = left < ROUND_MESSAGES ? left : ROUND_MESSAGES;
        SLV_TRY_IN(run_round(params, count, messages, means, err), err, "%s", params->name);
        left -= count;
    }
    return SLV_OK;
}

static const slv_mldsa_params *const sets[] = {&slv_mldsa_44, &slv_mldsa_65, &slv_mldsa_87};

static slv_status print_json(const char *backend, const timings *means, slv_error *err)
{
    cJSON *result = cJSON_CreateObject();
    int failed = 0;
    for (size_t set = 0; set < SLV_COUNT(sets); set++) {
        cJSON *entry = slv_json_pack("{s:s}", "backend", backend);
        for (size_t op = 0; op < SLV_COUNT(operations); op++) {
            failed |= slv_json_set(entry, operations[op].field, slv_json_real(means[set].us[op]));
        }
        failed |= slv_json_set(result, sets[set]->name, entry);
    }
    if (failed) {
        cJSON_Delete(result);
        return slv_fail_memory(err);
    }
    return slv_print_json(result, err);
}

static void print_table(const char *backend, size_t messages, const timings *means)
{
    slv_print_line("%s back end; mean microseconds; distinct messages: %zu", backend, messages);
    slv_print_line("%-9s %9s %9s %9s %12s %12s", "", "keygen", "sign", "verify", "sign cold",
                   "verify cold");
    for (size_t set = 0; set < SLV_COUNT(sets); set++) {
        const double *us = means[set].us;
        slv_print_line("%-9s %9.1f %9.1f %9.1f %12.1f %12.1f", sets[set]->name, us[0], us[1], us[2],
                       us[3], us[4]);
    }
}

static slv_status run_speed(const slv_args *args, slv_error *err)
{
    uint64_t messages = MESSAGES_DEFAULT;
    const char *backend = NULL;
    SLV_TRY(slv_args_u64(args, "messages", 1, MESSAGES_MAX, &messages, err));
    SLV_TRY(slv_mldsa_backend_name(&backend, err));

    timings means[SLV_COUNT(sets)] = {0};
    for (size_t set = 0; set < SLV_COUNT(sets); set++) {
        SLV_TRY(measure(sets[set], messages, &means[set], err));
    }
    if (slv_args_has(args, "json")) {
        return print_json(backend, means, err);
    }
    print_table(backend, messages, means);
    return SLV_OK;
}

static const slv_option speed_options[] = {
    {.name = "messages", .value = "N", .help = "how many to sign, up to 1000000 (default 1000)"},
    {0},
};

const slv_command slv_speed_commands[] = {
    {
        .name = "speed",
        .summary = "Measure ML-DSA on this machine",
        .options = {speed_options, slv_json_option},
        .details = "Times are means of processor time on one thread. Signing is hedged. A cold\n"
                   "operation also reads, expands and frees its key. SELVAGE_BACKEND=portable or\n"
                   "avx2 forces a back end.",
        .example = "selvage speed --messages 5000",
        .run = run_speed,
    },
    {0},
};
