#include "signer/service.h"

#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>

#include "base/secret.h"
#include "net/http_server.h"
#include "signer/signer.h"

#define CACHED_KEYS 512

struct slv_signer_service {
    slv_signer signer;
    slv_http_server *server;
};

static void wipe_and_free(void *block)
{
    if (block) {
        slv_wipe(block, malloc_usable_size(block));
        free(block);
    }
}

/* Values that were made before this came from malloc too, so they are freed correctly. */
static void make_jansson_wipe(void)
{
    json_set_alloc_funcs(malloc, wipe_and_free);
}

static bool admit(void *signer, const slv_http_request *request, slv_http_response *response)
{
    return slv_signer_admit(signer, request, response);
}

static void handle(void *signer, const slv_http_request *request, slv_http_response *response)
{
    slv_signer_handle(signer, request, response);
}

slv_status slv_signer_start(const slv_signer_config *config, slv_signer_service **service,
                            slv_error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_jansson_wipe);
    SLV_AUTO(slv_signer_stopp) slv_signer_service *made = calloc(1, sizeof(*made));
    if (!made) {
        return slv_fail_memory(err);
    }
    made->signer = (slv_signer){.store = config->store, .log = config->log, .dev = config->dev};
    SLV_TRY(slv_key_cache_new(config->store, CACHED_KEYS, &made->signer.cache, err));
    slv_http_server_config http = {
        .address = config->address,
        .limits = SLV_HTTP_DEFAULT_LIMITS,
        .handler = {admit, handle, &made->signer},
    };
    SLV_TRY(slv_http_server_start(&http, &made->server, err));
    *service = SLV_TAKE(made);
    return SLV_OK;
}

void slv_signer_stop(slv_signer_service *service)
{
    if (service) {
        slv_http_server_stop(service->server);
        slv_key_cache_free(service->signer.cache);
        free(service);
    }
}

const slv_address *slv_signer_address(const slv_signer_service *service)
{
    return slv_http_server_address(service->server);
}
