/* What the services' configuration files read alike: paths, addresses, TLS and timeouts. */
#ifndef SLV_SERVICE_CONFIG_FILE_H
#define SLV_SERVICE_CONFIG_FILE_H

#include "base/yaml.h"
#include "net/address.h"
#include "net/tls/tls.h"

typedef struct slv_config_file {
    const char *path; /* relative paths start at its folder */
    slv_arena *arena; /* holds what is read */
} slv_config_file;

SLV_MUST_CHECK slv_status slv_config_path_of(const slv_config_file *file, const slv_yaml *node,
                                             const char **path, slv_error *err);
/* Leaves `*path` as it is when the key is absent. */
SLV_MUST_CHECK slv_status slv_config_get_path(const slv_config_file *file, const slv_yaml *map,
                                              const char *key, const char **path, slv_error *err);
SLV_MUST_CHECK slv_status slv_config_require_path(const slv_config_file *file, const slv_yaml *map,
                                                  const char *key, const char **path,
                                                  slv_error *err);
SLV_MUST_CHECK slv_status slv_config_require_address(const slv_yaml *map, const char *key,
                                                     slv_address *address, slv_error *err);
/* From `tls_ca`, `tls_client_cert` and `tls_client_key`. */
SLV_MUST_CHECK slv_status slv_config_get_client_tls(const slv_config_file *file,
                                                    const slv_yaml *map, slv_tls_files *tls,
                                                    slv_error *err);
/* Leaves `*timeout_ms` as it is when the key is absent. */
SLV_MUST_CHECK slv_status slv_config_get_timeout(const slv_yaml *map, const char *key,
                                                 int64_t *timeout_ms, slv_error *err);

/* Whether they are one port, as far as the text shows: no name is looked up. */
bool slv_config_addresses_overlap(const slv_address *a, const slv_address *b);

#endif
