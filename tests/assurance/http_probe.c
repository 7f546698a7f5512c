/* http_probe: an HTTP server that answers /secret with random bytes, and anything else with
 * nothing. It holds on to a copy of its first answer alone, and serves until its input ends. */
#include <stdio.h>

#include "base/secret.h"
#include "net/http/server.h"

#define SECRET_BYTES 512

static void handle(void *kept, const slv_http_request *request, slv_http_response *response)
{
    response->status = 200;
    if (strcmp(request->path, "/secret") != 0) {
        return;
    }
    uint8_t *secret = slv_write_space(&response->body, SECRET_BYTES);
    response->body.failed = !secret || slv_random(secret, SECRET_BYTES, NULL) != SLV_OK;
    if (!slv_writer_view(kept).len) {
        slv_write(kept, slv_writer_view(&response->body));
    }
}

int main(void)
{
    SLV_AUTO(slv_writer_clear) slv_writer kept = {0};
    const slv_http_server_config config = {.address.host = "127.0.0.1",
                                           .workers = 1,
                                           .limits = SLV_HTTP_DEFAULT_LIMITS,
                                           .handler = {.handle = handle, .context = &kept}};
    SLV_AUTO(slv_http_server_stopp) slv_http_server *server = NULL;
    slv_error err;
    if (slv_http_server_start(&config, &server, &err) != SLV_OK) {
        (void)fprintf(stderr, "%s\n", err.message);
        return 1;
    }
    slv_address_announce(slv_http_server_address(server));
    (void)getchar();
    return 0;
}
