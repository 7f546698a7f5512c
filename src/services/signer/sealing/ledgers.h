/* The ledgers that a signer follows, one view of the keys for each channel. Any thread may ask.
 *
 * After a start a channel is held, and nothing is sealed for it, until its view has caught up. If
 * the peer cannot be reached the hold ends all the same, unless the keystore came from a backup.
 * Once it has ended it never comes back, however old the view grows. */
#ifndef SLV_SERVICES_SIGNER_SEALING_LEDGERS_H
#define SLV_SERVICES_SIGNER_SEALING_LEDGERS_H

#include "client/key_view.h"
#include "services/signer/store/keystore.h"

#define SLV_LEDGERS_START_MS 5000 /* the longest that a start waits for the holds to end */

typedef struct slv_followed_channel {
    const slv_trust *trust;
    const slv_connection *connection;
    const char *trust_path;
} slv_followed_channel;

/* What the pointers lead to outlives the ledgers. */
typedef struct slv_ledgers_config {
    const slv_followed_channel *channels;
    size_t count;
    const char *state; /* the file that keeps the views; NULL for none */
} slv_ledgers_config;

typedef struct slv_ledgers slv_ledgers;

/* `store` outlives the ledgers. */
SLV_MUST_CHECK slv_status slv_ledgers_start(const slv_ledgers_config *config, slv_keystore *store,
                                            slv_ledgers **ledgers, slv_error *err);
void slv_ledgers_stop(slv_ledgers *ledgers);
SLV_DEFINE_AUTO(slv_ledgers, slv_ledgers_stop)

/* These take NULL for a signer that follows none, and give NULL where there is no such view. */
slv_key_view *slv_ledgers_at(const slv_ledgers *ledgers, size_t index);
slv_key_view *slv_ledgers_view(const slv_ledgers *ledgers, slv_view genesis);
slv_key_view *slv_ledgers_view_named(const slv_ledgers *ledgers, slv_view channel);

/* Whether the view has had every record at some moment since the start. */
bool slv_ledgers_caught_up(slv_ledgers *ledgers, const slv_key_view *view);

/* SLV_E_UNAVAILABLE while that view's channel is held. NULL passes. */
SLV_MUST_CHECK slv_status slv_ledgers_check_hold(slv_ledgers *ledgers, const slv_key_view *view,
                                                 slv_error *err);
/* The same while any is. */
SLV_MUST_CHECK slv_status slv_ledgers_check_holds(slv_ledgers *ledgers, slv_error *err);

#endif
