#include "services/signer/sealing/ledgers.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/log.h"
#include "services/signer/store/flags.h"

#define START_TICK_MS 5

typedef struct ledger {
    slv_key_view *view;
    atomic_bool caught_up;
    atomic_bool released; /* from its hold, though it had not caught up */
} ledger;

struct slv_ledgers {
    slv_keystore *store;
    slv_key_store *records;
    bool restored;
    atomic_size_t behind; /* views that have not caught up */
    size_t count;
    ledger at[];
};

slv_key_view *slv_ledgers_at(const slv_ledgers *ledgers, size_t index)
{
    return ledgers && index < ledgers->count ? ledgers->at[index].view : NULL;
}

slv_key_view *slv_ledgers_view(const slv_ledgers *ledgers, slv_view genesis)
{
    slv_key_view *view;
    for (size_t i = 0; (view = slv_ledgers_at(ledgers, i)); i++) {
        if (slv_view_equal(SLV_VIEW_OF(slv_key_view_trust(view)->genesis), genesis)) {
            break;
        }
    }
    return view;
}

slv_key_view *slv_ledgers_view_named(const slv_ledgers *ledgers, slv_view channel)
{
    slv_key_view *view;
    for (size_t i = 0; (view = slv_ledgers_at(ledgers, i)); i++) {
        if (slv_view_is(channel, slv_key_view_trust(view)->channel)) {
            break;
        }
    }
    return view;
}

static ledger *ledger_of(slv_ledgers *ledgers, const slv_key_view *view)
{
    size_t i = 0;
    while (i < ledgers->count && ledgers->at[i].view != view) {
        i++;
    }
    assert(i < ledgers->count);
    return &ledgers->at[i];
}

bool slv_ledgers_caught_up(slv_ledgers *ledgers, const slv_key_view *view)
{
    ledger *one = ledger_of(ledgers, view);
    if (one->caught_up) {
        return true;
    }
    slv_key_view_status status = slv_key_view_read_status(one->view);
    if (status.age_ms == INT64_MAX || !status.has_all_roots) {
        return false;
    }
    slv_error why;
    if (!atomic_exchange(&one->caught_up, true) && --ledgers->behind == 0 && ledgers->restored &&
        slv_keystore_unmark_restored(ledgers->store, &why) != SLV_OK) {
        slv_log_warning("the next start will need the peer again: %s", why.message);
    }
    return true;
}

slv_status slv_ledgers_check_hold(slv_ledgers *ledgers, const slv_key_view *view, slv_error *err)
{
    if (!view || slv_ledgers_caught_up(ledgers, view)) {
        return SLV_OK;
    }
    ledger *one = ledger_of(ledgers, view);
    const char *channel = slv_key_view_trust(view)->channel;
    if (ledgers->restored) {
        return slv_fail(
            err, SLV_E_UNAVAILABLE, SLV_HINT("try again; the log says if the peer fails"),
            "the keystore is from a backup, and the signer has not caught up with %s", channel);
    }
    if (!one->released && slv_key_view_read_status(one->view).failing &&
        !atomic_exchange(&one->released, true)) {
        slv_log_warning("cannot catch up with %s, and goes on with what it knows", channel);
    }
    return one->released ? SLV_OK
                         : slv_fail(err, SLV_E_UNAVAILABLE, SLV_HINT("try again in a moment"),
                                    "the signer has not caught up with %s", channel);
}

slv_status slv_ledgers_check_holds(slv_ledgers *ledgers, slv_error *err)
{
    const slv_key_view *view;
    for (size_t i = 0; (view = slv_ledgers_at(ledgers, i)); i++) {
        SLV_TRY(slv_ledgers_check_hold(ledgers, view, err));
    }
    return SLV_OK;
}

static slv_status add_view(slv_ledgers *ledgers, slv_followed_channel channel, slv_error *err)
{
    const slv_trust *trust = channel.trust;
    if (slv_ledgers_view_named(ledgers, slv_view_text(trust->channel))) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("name each channel's trust file once"),
                        "two trust files are for the channel %s", trust->channel);
    }
    const slv_key_view_config config = {trust, .connection = channel.connection};
    SLV_TRY(slv_key_view_new(&config, &ledgers->at[ledgers->count].view, err));
    ledgers->count++;
    return SLV_OK;
}

/* Whether it is worth waiting: some channel is held, and its peer has not failed. */
static bool is_catching_up(slv_ledgers *ledgers)
{
    slv_key_view *view;
    for (size_t i = 0; (view = slv_ledgers_at(ledgers, i)); i++) {
        if (slv_ledgers_check_hold(ledgers, view, NULL) != SLV_OK &&
            !slv_key_view_read_status(view).failing) {
            return true;
        }
    }
    return false;
}

slv_status slv_ledgers_start(const slv_ledgers_config *config, slv_keystore *store,
                             slv_ledgers **ledgers, slv_error *err)
{
    SLV_AUTO(slv_ledgers_stopp)
    slv_ledgers *made = calloc(1, sizeof(*made) + config->count * sizeof(ledger));
    if (!made) {
        return slv_fail_memory(err);
    }
    made->store = store;
    made->behind = config->count;
    SLV_TRY(slv_keystore_is_restored(store, &made->restored, err));
    for (size_t i = 0; i < config->count; i++) {
        SLV_TRY(add_view(made, config->channels[i], err));
    }
    SLV_TRY(slv_key_store_open(config->state, &made->records, err));
    for (size_t i = 0; i < made->count; i++) {
        SLV_TRY(slv_key_view_start(made->at[i].view, made->records, err));
    }
    /* Callers take a signer that listens for one that seals, and mostly this is a moment. */
    int64_t deadline_ms = slv_clock_steady_ms() + SLV_LEDGERS_START_MS;
    while (is_catching_up(made) && slv_clock_steady_ms() < deadline_ms) {
        slv_sleep_ms(START_TICK_MS);
    }
    *ledgers = SLV_TAKE(made);
    return SLV_OK;
}

void slv_ledgers_stop(slv_ledgers *ledgers)
{
    if (!ledgers) {
        return;
    }
    for (size_t i = 0; i < ledgers->count; i++) {
        /* One that caught up while nobody asked has still earned the end of the backup's mark. */
        (void)slv_ledgers_caught_up(ledgers, ledgers->at[i].view);
    }
    for (size_t i = 0; i < ledgers->count; i++) {
        slv_key_view_free(ledgers->at[i].view);
    }
    slv_key_store_close(ledgers->records);
    free(ledgers);
}
