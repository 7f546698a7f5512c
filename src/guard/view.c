#include "guard/view.h"

slv_status slv_channel_view_init(slv_channel_view *view, const slv_trust *trust, slv_error *err)
{
    *view = (slv_channel_view){
        .trust = trust, .lock = PTHREAD_MUTEX_INITIALIZER, .synced_ms = SLV_NEVER_SYNCED};
    return slv_keyring_new(trust, &view->keyring, err);
}

void slv_channel_view_clear(slv_channel_view *view)
{
    slv_keyring_free(view->keyring);
    *view = (slv_channel_view){0};
}

int64_t slv_channel_view_age_ms(const slv_channel_view *view, int64_t steady_ms)
{
    return view->synced_ms == SLV_NEVER_SYNCED ? INT64_MAX : steady_ms - view->synced_ms;
}
