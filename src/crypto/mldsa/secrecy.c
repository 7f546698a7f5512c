#include "crypto/mldsa/secrecy.h"

/* Deeper than the frames below signing and key expansion, none of which holds a polynomial. */
#define SPILL_BYTES 8192

__attribute__((noinline)) void slv_wipe_spills(void)
{
    uint8_t below[SPILL_BYTES];
    slv_wipe(below, sizeof below);
}
