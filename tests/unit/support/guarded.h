/* A channel with a root, an enrolled client and a rule, as a guard sees it. Whatever these calls
 * give lasts until guarded_reset is called again. */
#ifndef TEST_GUARDED_H
#define TEST_GUARDED_H

#include "fabric/request.h"
#include "services/guard/policy.h"
#include "support/forge.h"

#define GUARDED_STEADY_MS 1000000

typedef struct guarded {
    slv_key *root, *issuer, *key;
    forge_client user;
    slv_root roots[1];
    slv_rule rule; /* "asset", from block 0 */
    slv_trust trust;
    slv_keyring *keyring;     /* has no key yet */
    slv_key_view_status view; /* fresh, at height 10 */
    slv_guard_config config;  /* enforces */
    slv_guard_policy policy;
} guarded;

extern guarded world;

/* For cmocka: before each test, and after the last. */
int guarded_reset(void **state);
int guarded_clear(void **state);

slv_view guarded_enrolment(const slv_key *key, slv_role role, const slv_key *signer);
slv_view guarded_revocation(const slv_key *key, uint64_t from_block, const slv_key *signer);
void guarded_accept(slv_view record);

/* Everything defaults to an unsealed call by `world.user` at FORGE_NOW_S. */
typedef struct guarded_call {
    const forge_client *client;
    const slv_key *key;
    const char *channel;
    int64_t time_s;
    const char *transient;
} guarded_call;

slv_arrival guarded_arrival(guarded_call call);
#define ARRIVAL(...) guarded_arrival((guarded_call){__VA_ARGS__})

#endif
