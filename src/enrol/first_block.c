/* The first block of a revocation that is to make no honest seal a finding. */
#include "enrol/authority.h"

#include "base/clock.h"

#define ANSWER_MS 500 /* for the peer to say that it has a transaction which is overdue */

static void sleep_until(int64_t due_ms)
{
    int64_t left_ms = due_ms - slv_clock_steady_ms();
    if (left_ms > 0) {
        slv_sleep_ms(left_ms);
    }
}

/* Once one is overdue, all that are older are too. */
static bool await_sealed(const slv_authority *authority, const slv_in_flight *in_flight)
{
    for (size_t i = 0; i < in_flight->sealed_count; i++) {
        const slv_sealed_transaction *sealed = &in_flight->sealed[i];
        int64_t left_ms = sealed->due_ms - slv_clock_steady_ms();
        if (slv_authority_bypasses_peer(authority) ||
            slv_gateway_await_ordered(authority->gateway, sealed->tx_id,
                                      left_ms > ANSWER_MS ? left_ms : ANSWER_MS, NULL) != SLV_OK) {
            sleep_until(sealed->due_ms); /* the peer may have failed at once */
            return false;
        }
    }
    return true;
}

slv_status slv_authority_first_block(const slv_authority *authority, const slv_in_flight *in_flight,
                                     uint64_t *block, slv_error *err)
{
    SLV_TRY(slv_authority_height(authority, block, err)); /* no wait if nothing can be posted */
    bool all_seen = await_sealed(authority, in_flight) && !in_flight->unlisted_due_ms;
    sleep_until(in_flight->unlisted_due_ms);
    SLV_TRY(slv_authority_height(authority, block, err));
    if (all_seen && !slv_authority_bypasses_peer(authority) && in_flight->rollup_block < *block) {
        return SLV_OK;
    }
    /* The rest may be with the orderers, or in blocks that this node does not have yet. */
    return slv_authority_catch_up(authority, block, err);
}
