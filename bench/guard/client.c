#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "bench/guard/driver.h"
#include "crypto/keys/key_file.h"
#include "evidence/formats/seal.h"

#define PAYLOAD_BYTES 256

slv_status bench_client_open(const char *profile, const char *key_file, bench_client *client,
                             slv_error *err)
{
    SLV_AUTO(slv_connection_clear) slv_connection connection = {0};
    SLV_TRY(slv_connection_read_profile(profile, &connection, err));
    SLV_TRY(slv_gateway_open(&connection, &client->gateway, err));
    return slv_key_file_read(key_file, SLV_EMPTY, &client->key, err);
}

void bench_client_clear(bench_client *client)
{
    slv_gateway_free(client->gateway);
    slv_key_free(client->key);
}

slv_status bench_client_propose(const bench_client *client, slv_writer *sealed, slv_error *err)
{
    char id[48];
    uint8_t data[PAYLOAD_BYTES];
    (void)snprintf(id, sizeof id, "%d-%lld", getpid(), (long long)slv_clock_steady_ns());
    memset(data, 'x', sizeof data);
    const slv_view args[] = {slv_view_text(id), SLV_LITERAL("buyer"), SLV_VIEW_OF(data)};
    const slv_request request = {"asset", "CreateAsset", .args = args,
                                 .arg_count = SLV_COUNT(args)};
    SLV_AUTO(slv_writer_clear) slv_writer bytes = {0};
    slv_proposed proposed;
    SLV_TRY(slv_gateway_propose(client->gateway, &request, &bytes, err));
    SLV_TRY(slv_proposed_parse(slv_writer_view(&bytes), &proposed, err));
    const slv_sealing how = {.key = client->key, .mode = SLV_SEAL_INLINE, .signing = SLV_HEDGED};
    uint8_t digest[SLV_SEAL_DIGEST_BYTES];
    return slv_seal_apply(&proposed, &how, sealed, digest, err);
}
