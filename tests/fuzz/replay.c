/* Runs a target without libFuzzer.
 * replay TARGET:         on its seeds, on seeded mutations of them, and on its corpus
 * replay TARGET FILE...: on these inputs alone */
#include <stdio.h>

#include "base/encoding.h"
#include "base/file.h"
#include "harness/fuzz.h"

enum {
    /* For each seed. A long one costs more, and so gets fewer. */
    MUTATIONS_MAX = 10,
    MUTATED_BYTES = 16 << 10,
};

static const fuzz_target *target;
static size_t inputs;
static size_t stale_seeds;

static uint64_t random_below(uint64_t bound)
{
    static uint64_t state = 1;
    state = state * UINT64_C(6364136223846793005) + 1; /* Knuth's multiplier, from MMIX */
    return (state >> 33) % bound;
}

/* Replaces a few bytes with a random one, with none, or with others from the same seed. */
static void write_mutation(slv_writer *out, slv_view seed)
{
    size_t at = random_below(seed.len);
    size_t removed = 1;
    slv_write(out, slv_view_head(seed, at));
    switch (random_below(4)) {
    case 0:
        slv_write_u8(out, (uint8_t)(seed.data[at] ^ 1 << random_below(8)));
        break;
    case 1:
        slv_write_u8(out, (uint8_t)random_below(256));
        break;
    case 2:
        removed += random_below(8);
        break;
    default:
        removed = 0;
        slv_view other = slv_view_skip(seed, random_below(seed.len));
        slv_write(out, slv_view_head(other, 1 + random_below(32)));
    }
    slv_write(out, slv_view_skip(seed, at + removed));
}

/* The last line before a failure says which input it was. */
static void replay_seed(const fuzz_seed *seed)
{
    static size_t number;
    printf("seed %zu, which reaches '%s', and its mutations\n", ++number, seed->reaches);
    if (!fuzz_run(target, seed->stencil, seed->reaches)) {
        printf("it does not reach that; the last error: %s\n", fuzz_error.message);
        stale_seeds++;
    }
    inputs++;
    for (size_t i = 0; i < MUTATIONS_MAX && i * seed->stencil.len < MUTATED_BYTES; i++, inputs++) {
        SLV_AUTO(slv_writer_clear) slv_writer mutation = {0};
        write_mutation(&mutation, seed->stencil);
        (void)fuzz_run(target, slv_writer_view(&mutation), NULL);
    }
}

static void replay_corpus(void)
{
    SLV_AUTO(slv_writer_clear) slv_writer path = {0};
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    slv_write_format(&path, CORPUS "%s.base64", target->name);
    MUST(slv_file_read(slv_writer_text(&path), SLV_MIB, &text, ERR));
    slv_view rest = slv_view_text(slv_writer_text(&text));
    for (size_t number = 1; rest.len; number++, inputs++) {
        SLV_AUTO(slv_writer_clear) slv_writer input = {0};
        size_t len = strcspn((const char *)rest.data, "\n");
        printf("line %zu of the corpus\n", number);
        MUST(slv_base64_decode(slv_view_head(rest, len), &input, ERR));
        (void)fuzz_run(target, slv_writer_view(&input), NULL);
        rest = slv_view_skip(rest, len + 1);
    }
}

static void replay_file(const char *path)
{
    SLV_AUTO(slv_writer_clear) slv_writer input = {0};
    printf("%s\n", path);
    MUST(slv_file_read(path, SLV_MIB, &input, ERR));
    (void)fuzz_run(target, slv_writer_view(&input), NULL);
    inputs++;
}

int main(int argc, char **argv)
{
    target = fuzz_find_target(argc > 1 ? argv[1] : "");
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (argc == 2) {
        fuzz_each_seed(target, replay_seed);
        replay_corpus();
    }
    for (int i = 2; i < argc; i++) {
        replay_file(argv[i]);
    }
    printf("%zu inputs, %zu stale seeds\n", inputs, stale_seeds);
    return stale_seeds != 0;
}
