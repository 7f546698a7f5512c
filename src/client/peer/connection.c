#include "client/peer/connection.h"

#include <stdlib.h>
#include <strings.h>

#include "base/file.h"
#include "base/text.h"
#include "net/grpc/client.h"

/* One setting, under both of its names. */
typedef struct setting {
    const char *key;
    const char *variable;
    size_t offset; /* of its field in slv_connection */
    bool required;
    bool is_path;
} setting;

#define SETTING(field, name)                                                                       \
    .key = #field, .variable = (name), .offset = offsetof(slv_connection, field)

enum {
    PEER,
    CHANNEL,
    MSP_ID,
    MSP_DIR,
    TLS_CA,
    TLS_SERVER_NAME,
    TLS_CLIENT_CERT,
    TLS_CLIENT_KEY,
    SETTINGS,
};

static const setting settings[SETTINGS] = {
    [PEER] = {SETTING(peer, "CORE_PEER_ADDRESS"), .required = true},
    [CHANNEL] = {SETTING(channel, "CHANNEL_NAME")},
    [MSP_ID] = {SETTING(msp_id, "CORE_PEER_LOCALMSPID"), .required = true},
    [MSP_DIR] = {SETTING(msp_dir, "CORE_PEER_MSPCONFIGPATH"), .required = true, .is_path = true},
    [TLS_CA] = {SETTING(tls_ca, "CORE_PEER_TLS_ROOTCERT_FILE"), .is_path = true},
    [TLS_SERVER_NAME] = {SETTING(tls_server_name, "CORE_PEER_TLS_SERVERHOSTOVERRIDE")},
    [TLS_CLIENT_CERT] = {SETTING(tls_client_cert, "CORE_PEER_TLS_CLIENTCERT_FILE"),
                         .is_path = true},
    [TLS_CLIENT_KEY] = {SETTING(tls_client_key, "CORE_PEER_TLS_CLIENTKEY_FILE"), .is_path = true},
};

/* Where the settings come from, so that an error can name them as the user did. */
typedef enum source {
    PROFILE,
    ENVIRONMENT,
} source;

static const char *name_in(source from, size_t index)
{
    return from == PROFILE ? settings[index].key : settings[index].variable;
}

static const char **field_of(slv_connection *connection, size_t index)
{
    return (const char **)(void *)((char *)connection + settings[index].offset);
}

/* Keeps a copy of a value. A relative path starts at the folder of the file `beside`. */
static slv_status store(slv_connection *connection, size_t index, slv_view value,
                        const char *beside, slv_error *err)
{
    if (value.len == 0) {
        return SLV_OK;
    }
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    const char *home = getenv("HOME");
    if (settings[index].is_path && home && slv_view_starts_with(value, SLV_LITERAL("~/"))) {
        slv_write_text(&text, home);
        value = slv_view_skip(value, 1);
    } else if (settings[index].is_path && value.data[0] != '/') {
        slv_write_path_beside(&text, beside, "");
    }
    slv_write(&text, value);
    SLV_TRY(slv_writer_check(&text, err));
    slv_view copy;
    SLV_TRY(slv_arena_copy(&connection->arena, slv_writer_view(&text), &copy, err));
    *field_of(connection, index) = (const char *)copy.data;
    return SLV_OK;
}

static bool drop_prefix(const char **text, const char *prefix)
{
    bool found = strncasecmp(*text, prefix, strlen(prefix)) == 0;
    *text += found ? strlen(prefix) : 0;
    return found;
}

/* The SDKs' connection profiles give a peer as a URL, and people copy it from there. */
static slv_status check_peer(const slv_connection *connection, const char **peer, source from,
                             slv_error *err)
{
    if (drop_prefix(peer, "grpcs://") && !connection->tls_ca) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "a grpcs:// peer needs %s",
                        name_in(from, TLS_CA));
    }
    if (drop_prefix(peer, "grpc://") && connection->tls_ca) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("for TLS, write the peer as HOST:PORT"),
                        "a grpc:// peer has no TLS, but %s is set", name_in(from, TLS_CA));
    }
    slv_address address;
    SLV_TRY_IN(slv_address_parse(*peer, &address, err), err, "%s", name_in(from, PEER));
    return SLV_OK;
}

static slv_status check_needs(slv_connection *connection, source from, size_t given, size_t needed,
                              slv_error *err)
{
    if (*field_of(connection, given) && !*field_of(connection, needed)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "%s needs %s as well", name_in(from, given),
                        name_in(from, needed));
    }
    return SLV_OK;
}

static slv_status check_settings(slv_connection *connection, source from, slv_error *err)
{
    for (size_t i = 0; i < SETTINGS; i++) {
        if (settings[i].required && !*field_of(connection, i)) {
            slv_error_set(err, SLV_E_FORMAT, SLV_NO_HINT, "%s is not set", name_in(from, i));
            slv_error_hint(err, "%s, %s and %s are all needed", name_in(from, PEER),
                           name_in(from, MSP_ID), name_in(from, MSP_DIR));
            return SLV_E_FORMAT;
        }
    }
    SLV_TRY(check_needs(connection, from, TLS_SERVER_NAME, TLS_CA, err));
    SLV_TRY(check_needs(connection, from, TLS_CLIENT_CERT, TLS_CA, err));
    SLV_TRY(check_needs(connection, from, TLS_CLIENT_CERT, TLS_CLIENT_KEY, err));
    SLV_TRY(check_needs(connection, from, TLS_CLIENT_KEY, TLS_CLIENT_CERT, err));
    return check_peer(connection, &connection->peer, from, err);
}

static slv_status read_timeout(const slv_yaml *root, slv_connection *connection, slv_error *err)
{
    const slv_yaml *node = slv_yaml_find(root, "timeout");
    SLV_TRY(slv_yaml_get_duration(root, "timeout", &connection->timeout_ms, err));
    if (node) {
        SLV_TRY_AT(slv_connection_check_timeout(connection->timeout_ms, err), node, err);
    }
    return SLV_OK;
}

static slv_status keep_text(slv_connection *connection, const char **text, slv_error *err)
{
    slv_view copy = {0};
    if (*text && **text) {
        SLV_TRY(slv_arena_copy(&connection->arena, slv_view_text(*text), &copy, err));
    }
    *text = (const char *)copy.data;
    return SLV_OK;
}

/* An address, or a map with the address and the name in its certificate. */
static slv_status read_peer(const slv_yaml *node, slv_connection *connection,
                            slv_fallback_peer *peer, slv_error *err)
{
    *peer = (slv_fallback_peer){.tls_server_name = connection->tls_server_name};
    if (node->kind == SLV_YAML_MAP) {
        SLV_TRY(slv_yaml_check_keys(node, SLV_YAML_KEYS("address", "tls_server_name"), err));
        SLV_TRY(slv_yaml_require_text(node, "address", &peer->address, err));
        SLV_TRY(slv_yaml_get_text(node, "tls_server_name", &peer->tls_server_name, err));
    } else {
        SLV_TRY(slv_yaml_scalar(node, &peer->address, err));
    }
    SLV_TRY(keep_text(connection, &peer->address, err));
    return keep_text(connection, &peer->tls_server_name, err);
}

static slv_status check_fallback(const slv_connection *connection, slv_fallback_peer *peer,
                                 slv_error *err)
{
    if (!peer->address) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "a peer has no address");
    }
    if (peer->tls_server_name && !connection->tls_ca) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "tls_server_name needs tls_ca as well");
    }
    return check_peer(connection, &peer->address, PROFILE, err);
}

/* Only a socket's path can hold a comma or a space. */
slv_status slv_connection_list_addresses(const slv_yaml *map, const char *key, slv_arena *tree,
                                         slv_yaml_items *listed, slv_error *err)
{
    *listed = slv_yaml_list(map, key);
    const slv_yaml *whole = listed->node;
    if (listed->count != 1 || whole->kind != SLV_YAML_SCALAR || !strpbrk(whole->text, ", \n") ||
        strncmp(whole->text, "unix:", strlen("unix:")) == 0) {
        return SLV_OK;
    }
    *listed = (slv_yaml_items){0};
    slv_yaml *last = NULL;
    slv_view rest = slv_view_text(whole->text);
    for (slv_view item; slv_text_next_item(&rest, &item); listed->count++) {
        slv_yaml *node = SLV_ARENA_NEW(tree, slv_yaml, 1);
        SLV_TRY(node ? slv_arena_copy(tree, item, &item, err) : slv_fail_memory(err));
        *node = *whole;
        node->text = (const char *)item.data;
        if (last) {
            last->next = node;
        } else {
            listed->node = node;
        }
        last = node;
    }
    return SLV_OK;
}

/* After the other settings, as a peer's own `tls_server_name` takes the place of the profile's. */
static slv_status read_peers(slv_yaml_items listed, slv_connection *connection, slv_error *err)
{
    if (listed.count > SLV_GRPC_TARGETS_MAX) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT, "line %zu: %zu peers; the limit is %d",
                        listed.node->line, listed.count, SLV_GRPC_TARGETS_MAX);
    }
    slv_fallback_peer *peers = SLV_ARENA_NEW(&connection->arena, slv_fallback_peer, listed.count);
    if (!peers) {
        return slv_fail_memory(err);
    }
    const slv_yaml *node = listed.node;
    for (size_t i = 0; i < listed.count; i++, node = node->next) {
        SLV_TRY(read_peer(node, connection, &peers[i], err));
        if (i > 0) {
            SLV_TRY_IN(check_fallback(connection, &peers[i], err), err, "line %zu", node->line);
        }
    }
    connection->peer = peers[0].address;
    connection->tls_server_name = peers[0].tls_server_name;
    connection->fallbacks = peers + 1;
    connection->fallback_count = listed.count - 1;
    return SLV_OK;
}

static slv_status parse_profile(slv_view text, const char *path, slv_connection *connection,
                                slv_error *err)
{
    SLV_AUTO(slv_arena_clear) slv_arena tree = {0};
    const slv_yaml *root = NULL;
    SLV_TRY(slv_yaml_parse(text, &tree, &root, err));

    const char *keys[SETTINGS + 3] = {[SETTINGS] = "timeout", "version"};
    for (size_t i = 0; i < SETTINGS; i++) {
        keys[i] = settings[i].key;
    }
    SLV_TRY(slv_yaml_check_versioned(root, "profile", 1, keys, err));
    for (size_t i = PEER + 1; i < SETTINGS; i++) {
        const char *value = NULL;
        SLV_TRY(slv_yaml_get_text(root, settings[i].key, &value, err));
        SLV_TRY(store(connection, i, slv_view_text(value), path, err));
    }
    slv_yaml_items peers;
    SLV_TRY(slv_connection_list_addresses(root, settings[PEER].key, &tree, &peers, err));
    SLV_TRY(peers.count ? read_peers(peers, connection, err) : SLV_OK);
    SLV_TRY(read_timeout(root, connection, err));
    return check_settings(connection, PROFILE, err);
}

slv_status slv_connection_read_profile(const char *path, slv_connection *connection, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    SLV_TRY(slv_file_read(path, SLV_YAML_MAX_BYTES, &text, err));
    SLV_TRY_IN(parse_profile(slv_writer_view(&text), path, connection, err), err, "%s", path);
    return SLV_OK;
}

/* Trimmed, because a script saved on Windows leaves a carriage return in each variable. */
static slv_view variable(const char *name)
{
    return slv_text_trim(slv_view_text(getenv(name)));
}

/* A switch that is off drops the settings from `first` on; one that is on demands `first`. Left
 * unset, it follows them. (`peer` would ask core.yaml, which is not read here.) */
static slv_status apply_switch(slv_connection *connection, const char *name, size_t first,
                               slv_error *err)
{
    slv_view value = variable(name);
    if (slv_text_is_word(value, "false") || slv_text_is_word(value, "0")) {
        for (size_t i = first; i < SETTINGS; i++) {
            *field_of(connection, i) = NULL;
        }
    } else if (value.len && !slv_text_is_word(value, "true") && !slv_text_is_word(value, "1")) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("set it to true or false"), "%s is '%.*s'",
                        name, SLV_SHOW(value));
    } else if (value.len && !*field_of(connection, first)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "%s is true, but %s is not set", name,
                        settings[first].variable);
    }
    return SLV_OK;
}

slv_status slv_connection_read_environment(slv_connection *connection, slv_error *err)
{
    if (variable(settings[PEER].variable).len == 0) {
        return slv_fail(err, SLV_E_USAGE,
                        SLV_HINT("pass --profile FILE, or set CORE_PEER_ADDRESS and the other "
                                 "variables of Fabric's `peer` command"),
                        "no peer is named");
    }
    /* To `peer`, a relative path starts at the folder of core.yaml. */
    SLV_AUTO(slv_writer_clear) slv_writer core_yaml = {0};
    slv_write(&core_yaml, variable("FABRIC_CFG_PATH"));
    slv_write_text(&core_yaml, core_yaml.len ? "/core.yaml" : "core.yaml");
    SLV_TRY(slv_writer_check(&core_yaml, err));

    for (size_t i = 0; i < SETTINGS; i++) {
        SLV_TRY(
            store(connection, i, variable(settings[i].variable), slv_writer_text(&core_yaml), err));
    }
    SLV_TRY(apply_switch(connection, "CORE_PEER_TLS_ENABLED", TLS_CA, err));
    if (connection->tls_ca) {
        SLV_TRY(apply_switch(connection, "CORE_PEER_TLS_CLIENTAUTHREQUIRED", TLS_CLIENT_CERT, err));
    }
    return check_settings(connection, ENVIRONMENT, err);
}

slv_connection slv_connection_to_one(const slv_connection *all, size_t index)
{
    slv_connection one = *all;
    one.arena = (slv_arena){0};
    one.fallback_count = 0;
    if (index > 0) {
        one.peer = all->fallbacks[index - 1].address;
        one.tls_server_name = all->fallbacks[index - 1].tls_server_name;
    }
    return one;
}

slv_status slv_connection_check_timeout(int64_t timeout_ms, slv_error *err)
{
    if (timeout_ms <= 0 || timeout_ms > SLV_CONNECTION_TIMEOUT_MAX_MS) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT, "must be from 1ms to 24h");
    }
    return SLV_OK;
}

void slv_connection_clear(slv_connection *connection)
{
    slv_arena_clear(&connection->arena);
    *connection = (slv_connection){0};
}
