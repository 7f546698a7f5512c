/* The settings for reaching a peer, or any of several, as one user. */
#ifndef SLV_CLIENT_PEER_CONNECTION_H
#define SLV_CLIENT_PEER_CONNECTION_H

#include "base/arena.h"
#include "base/yaml.h"

#define SLV_CONNECTION_TIMEOUT_MS     INT64_C(30000)
#define SLV_CONNECTION_TIMEOUT_MAX_MS INT64_C(86400000)

typedef struct slv_fallback_peer {
    const char *address; /* HOST:PORT */
    const char *tls_server_name;
} slv_fallback_peer;

/* Start from {0}, or fill it in by hand. What is absent is NULL. */
typedef struct slv_connection {
    const char *peer; /* HOST:PORT */
    const char *channel;
    const char *msp_id;
    const char *msp_dir;
    const char *tls_ca; /* absent: no TLS */
    const char *tls_server_name;
    const char *tls_client_cert;
    const char *tls_client_key;
    int64_t timeout_ms;                 /* for each call; 0 for SLV_CONNECTION_TIMEOUT_MS */
    const slv_fallback_peer *fallbacks; /* a profile's peers after the first */
    size_t fallback_count;
    slv_arena arena; /* holds the text that the calls below read */
} slv_connection;

/* Reads a YAML profile. Its relative paths start at the profile's own folder. Neither call needs a
 * channel to be named, so that the caller can supply one. */
SLV_MUST_CHECK slv_status slv_connection_read_profile(const char *path, slv_connection *connection,
                                                      slv_error *err);
/* Reads the CORE_PEER_* variables of Fabric's `peer` command, and CHANNEL_NAME. */
SLV_MUST_CHECK slv_status slv_connection_read_environment(slv_connection *connection,
                                                          slv_error *err);
void slv_connection_clear(slv_connection *connection);

/* The same settings with one of their peers alone, counted from 0. It borrows from `all`. */
slv_connection slv_connection_to_one(const slv_connection *all, size_t index);

/* As slv_yaml_list. But `a:1, b:1` is one value to YAML, and so are two lines without dashes: this
 * makes them, in `tree`, the list that was meant. */
SLV_MUST_CHECK slv_status slv_connection_list_addresses(const slv_yaml *map, const char *key,
                                                        slv_arena *tree, slv_yaml_items *listed,
                                                        slv_error *err);

/* For a timeout that a user gave. */
SLV_MUST_CHECK slv_status slv_connection_check_timeout(int64_t timeout_ms, slv_error *err);

#endif
