/* What a fuzz target is, and how it states a property. docs/fuzzing.md lists the targets. */
#ifndef FUZZ_FUZZ_H
#define FUZZ_FUZZ_H

#include "base/json.h"

/* An input is a stencil with any number of steps. Each is a letter, and bytes for one parser. */
typedef struct fuzz_step {
    uint8_t letter;
    void (*take)(slv_view bytes);
} fuzz_step;

/* The replay fails unless a seed gets as far as it says, so none can go stale unnoticed. */
typedef struct fuzz_seed {
    const char *reaches;
    slv_view stencil;
} fuzz_seed;

#define SEED(reaches, text)                                                                        \
    {                                                                                              \
        reaches,                                                                                   \
        {                                                                                          \
            (const uint8_t *)(text), sizeof(text) - 1                                              \
        }                                                                                          \
    }

typedef void fuzz_seed_visitor(const fuzz_seed *seed);

/* Both lists end with {0}. The functions may be NULL. */
typedef struct fuzz_target {
    const char *name;
    const fuzz_step *steps;
    const fuzz_seed *seeds;
    void (*recorded_seeds)(fuzz_seed_visitor *visit);
    void (*end)(void); /* after each input: the last checks, and forgetting it */
} fuzz_target;

/* Exits for a name that no target has. */
const fuzz_target *fuzz_find_target(const char *name);
void fuzz_each_seed(const fuzz_target *target, fuzz_seed_visitor *visit);
/* Whether the input reached `goal`, which may be NULL. */
bool fuzz_run(const fuzz_target *target, slv_view input, const char *goal);
void fuzz_reach(const char *goal);

#define REQUIRE(property) ((property) ? (void)0 : fuzz_fail(#property, __FILE__, __LINE__))
_Noreturn void fuzz_fail(const char *property, const char *file, int line);

/* Whether a call, which gets ERR as its error, succeeds. It may fail only in words, and never
 * through Selvage's own fault. */
#define TAKES(call) fuzz_judge((fuzz_error.message[0] = '\0', (call)), #call, __FILE__, __LINE__)
#define MUST(call)  (TAKES(call) ? (void)0 : fuzz_fail(#call, __FILE__, __LINE__))
#define ERR         (&fuzz_error)
extern slv_error fuzz_error;
bool fuzz_judge(slv_status status, const char *call, const char *file, int line);

/* Bytes in an allocation of just their size, so that ASan sees a read past their end. */
typedef struct fuzz_copy {
    uint8_t *data;
    size_t len;
} fuzz_copy;

fuzz_copy fuzz_copy_of(slv_view bytes);
/* With one bit changed within `part` of them, which is not empty. The bytes choose the bit. */
fuzz_copy fuzz_copy_changed(slv_view bytes, slv_view part);
/* With a NUL after them. */
fuzz_copy fuzz_copy_text(slv_view bytes);
void fuzz_copy_clear(fuzz_copy *copy);

static inline slv_view fuzz_view(fuzz_copy copy)
{
    return SLV_VIEW(copy.data, copy.len);
}

/* The path of the socket "server" or "listener" in a folder of this process, and of a file there.
 * Each lasts until the next call. */
const char *fuzz_path(const char *name);
const char *fuzz_file(slv_view content);

/* UTF-8 with no control character but the line feed. */
bool fuzz_is_harmless(slv_view text);
/* Takes over one of `selvage inspect`'s descriptions, which must print harmlessly. */
void fuzz_show(cJSON *description);

#endif
