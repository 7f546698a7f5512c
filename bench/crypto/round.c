#include "bench/crypto/round.h"

#include "base/secret.h"

#define MESSAGE_BYTES 48

static const char *const operation_names[] = {"keygen", "sign", "verify"};
static const char *const use_names[] = {"expanded", "freed", "kept"};

/* In this order, each step finds the keys or signatures that it needs. */
static const struct {
    bench_operation operation;
    bench_key_use use;
} steps[] = {
    {BENCH_KEYGEN, BENCH_FREED},    {BENCH_KEYGEN, BENCH_KEPT}, {BENCH_SIGN, BENCH_EXPANDED},
    {BENCH_VERIFY, BENCH_EXPANDED}, {BENCH_SIGN, BENCH_FREED},  {BENCH_VERIFY, BENCH_FREED},
    {BENCH_SIGN, BENCH_KEPT},       {BENCH_VERIFY, BENCH_KEPT},
};

static slv_status draw_messages(bench_bytes messages[BENCH_MESSAGES], slv_error *err)
{
    for (size_t i = 0; i < BENCH_MESSAGES; i++) {
        messages[i].len = MESSAGE_BYTES;
        SLV_TRY(slv_random(messages[i].data, MESSAGE_BYTES, err));
    }
    return SLV_OK;
}

/* The maker's first signature must pass for its own message, and fail for the next. */
static slv_status cross_check(const bench_entrant *maker, const bench_library *checker,
                              const bench_task *task, slv_error *err)
{
    void *key = checker->read_public(task->set, &maker->public_keys[0]);
    if (!key) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT, "%s refuses a public key from %s",
                        checker->name, maker->library->name);
    }
    bool takes_good = checker->verify(key, &task->messages[0], &maker->signatures[0]);
    bool takes_bad = checker->verify(key, &task->messages[1], &maker->signatures[0]);
    checker->release(key);
    if (!takes_good || takes_bad) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT, "%s %s signature from %s", checker->name,
                        takes_bad ? "accepts a bad" : "refuses a good", maker->library->name);
    }
    return SLV_OK;
}

static slv_status cross_check_all(bench_field *field, const bench_task *task, slv_error *err)
{
    for (size_t i = 0; i < field->count; i++) {
        const bench_entrant *maker = &field->entrants[i];
        for (size_t j = 0; j < field->count; j++) {
            const bench_library *checker = field->entrants[j].library;
            if (i != j && !maker->library->classical && !checker->classical) {
                SLV_TRY(cross_check(maker, checker, task, err));
                field->cross_checks++;
            }
        }
    }
    return SLV_OK;
}

/* Who goes first changes with the round, so that nobody always meets the coldest caches. */
static slv_status take_turns(bench_field *field, const bench_task *task, size_t round, cJSON *turns,
                             slv_error *err)
{
    for (size_t i = 0; i < field->count; i++) {
        bench_entrant *entrant = &field->entrants[(round + i) % field->count];
        double mean_us = 0;
        SLV_TRY(bench_turn(entrant, task, &mean_us, err));
        cJSON *turn =
            slv_json_pack("{ss ss ss ss sI sf}", "set", bench_set_name(task->set), "operation",
                          operation_names[task->operation], "key", use_names[task->use], "library",
                          entrant->library->name, "count",
                          (int64_t)bench_turn_length(entrant->library, task->use), "us", mean_us);
        if (slv_json_append(turns, turn) != 0) {
            return slv_fail_memory(err);
        }
    }
    return task->operation == BENCH_SIGN ? cross_check_all(field, task, err) : SLV_OK;
}

slv_status bench_round(bench_field *field, size_t round, cJSON *turns, slv_error *err)
{
    static bench_bytes messages[BENCH_MESSAGES];
    for (bench_set set = 0; set < BENCH_SETS; set++) {
        for (size_t i = 0; i < SLV_COUNT(steps); i++) {
            bench_task task = {set, steps[i].operation, steps[i].use, messages};
            if (task.operation == BENCH_SIGN) {
                SLV_TRY(draw_messages(messages, err));
            }
            SLV_TRY_IN(take_turns(field, &task, round, turns, err), err, "%s %s",
                       bench_set_name(set), operation_names[task.operation]);
        }
    }
    return SLV_OK;
}
