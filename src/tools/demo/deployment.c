#include "tools/demo/deployment.h"

#include <dirent.h>
#include <ftw.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/encoding.h"
#include "base/file.h"
#include "base/secret.h"
#include "base/yaml.h"
#include "evidence/formats/registry.h"

#define ANY_PORT  "127.0.0.1:0"
#define ARGS(...) ((const char *const[]){__VA_ARGS__, NULL})

SLV_PRINTF(2, 3) static char *keep_text(slv_deployment *deployment, const char *format, ...)
{
    static char nothing[] = "";
    va_list args;
    va_start(args, format);
    char *text = NULL;
    int len = vasprintf(&text, format, args);
    va_end(args);
    if (len < 0) {
        return nothing;
    }
    char *kept = SLV_ARENA_NEW(&deployment->arena, char, (size_t)len + 1);
    if (kept) {
        memcpy(kept, text, (size_t)len);
    }
    free(text);
    return kept ? kept : nothing;
}

const char *slv_deployment_path(slv_deployment *deployment, const char *name)
{
    return keep_text(deployment, "%s/%s", deployment->dir, name);
}

static bool is_empty(const char *path)
{
    DIR *folder = opendir(path);
    size_t entries = 0;
    while (folder && readdir(folder)) {
        entries++;
    }
    return folder && closedir(folder) == 0 && entries <= 2; /* "." and ".." */
}

slv_status slv_deployment_open(slv_deployment *deployment, const char *dir, slv_error *err)
{
    if (dir) {
        SLV_TRY(slv_folder_make(dir, err));
        if (!is_empty(dir)) {
            return slv_fail(err, SLV_E_EXISTS, SLV_HINT("name a new folder, or remove this one"),
                            "%s is not empty", dir);
        }
        deployment->dir = dir;
    } else {
        const char *parent = getenv("TMPDIR");
        deployment->dir = mkdtemp(
            keep_text(deployment, "%s/selvage-demo-XXXXXX", parent && *parent ? parent : "/tmp"));
        if (!deployment->dir) {
            return slv_fail_errno(err, "cannot create a temporary folder");
        }
        deployment->temporary = true;
    }
    return slv_folder_make(slv_deployment_path(deployment, "logs"), err);
}

slv_status slv_deployment_connect(slv_deployment *deployment, const char *profile,
                                  const char *ledger, slv_error *err)
{
    deployment->profile = profile;
    deployment->peer_ledger = ledger;
    SLV_TRY(slv_connection_read_profile(profile, &deployment->connection, err));
    return slv_gateway_open(&deployment->connection, &deployment->gateway, err);
}

slv_status slv_deployment_start_sandbox(slv_deployment *deployment, slv_error *err)
{
    SLV_TRY(slv_child_start(ARGS("registry", "--listen", ANY_PORT, "--id", SLV_DEMO_PACKAGE_ID),
                            NULL, slv_deployment_path(deployment, "logs/registry.log"),
                            &deployment->registry, err));
    SLV_TRY(slv_child_start(ARGS("demo", "chaincode", "--listen", ANY_PORT), NULL,
                            slv_deployment_path(deployment, "logs/chaincode.log"),
                            &deployment->chaincode, err));
    SLV_TRY(slv_port_reserve(&deployment->guard_port, err));
    deployment->addresses = (slv_guard_addresses){
        deployment->guard_port.address, deployment->chaincode.address, SLV_DEMO_PACKAGE_ID};
    const char *registry =
        keep_text(deployment, SLV_REGISTRY_DEFAULT_NAME "=%s", deployment->registry.address);
    const char *chaincode =
        keep_text(deployment, SLV_DEMO_CHAINCODE "=%s", deployment->addresses.listen);
    SLV_TRY(slv_child_start(
        ARGS("sandbox", "--dir", slv_deployment_path(deployment, "sandbox"), "--listen", ANY_PORT,
             "--chaincode", registry, "--chaincode", chaincode),
        NULL, slv_deployment_path(deployment, "logs/sandbox.log"), &deployment->sandbox, err));
    return slv_deployment_connect(deployment,
                                  slv_deployment_path(deployment, "sandbox/org1-user1.yaml"),
                                  slv_deployment_path(deployment, "sandbox/ledger"), err);
}

slv_status slv_deployment_start_signer(slv_deployment *deployment, slv_error *err)
{
    uint8_t random[32];
    SLV_TRY(slv_random(random, sizeof random, err));
    slv_hex_string token = slv_hex(SLV_VIEW_OF(random));
    SLV_TRY(slv_child_start(ARGS("signer", "--dev", "--listen", ANY_PORT, "--rollup-trust",
                                 slv_deployment_path(deployment, SLV_DEMO_TRUST_FILE),
                                 "--rollup-profile", deployment->profile, "--rollup-journal",
                                 slv_deployment_path(deployment, "rollups.db")),
                            keep_text(deployment, "SELVAGE_TOKEN=%s", token.text),
                            slv_deployment_path(deployment, "logs/signer.log"), &deployment->signer,
                            err));
    const slv_http_client_config config = {
        .url = keep_text(deployment, "http://%s", deployment->signer.address),
        .token = slv_view_text(token.text),
    };
    return slv_signer_client_new(&config, &deployment->client, err);
}

static void write_setting(slv_writer *out, const char *key, const char *value)
{
    slv_write_format(out, "%s: ", key);
    slv_yaml_write_scalar(out, slv_view_text(value));
    slv_write_text(out, "\n");
}

/* The profile's path starts at the working folder, but one in the file would start at the file. */
static slv_status write_guard_config(slv_deployment *deployment, const char *path, slv_error *err)
{
    const char *profile = deployment->profile;
    if (*profile != '/') {
        char here[PATH_MAX];
        if (!getcwd(here, sizeof here)) {
            return slv_fail_errno(err, "cannot name the working folder");
        }
        profile = keep_text(deployment, "%s/%s", here, profile);
    }
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    write_setting(&text, "chaincode", SLV_DEMO_CHAINCODE);
    write_setting(&text, "mode", "enforce");
    write_setting(&text, "listen", deployment->addresses.listen);
    write_setting(&text, "upstream", deployment->addresses.upstream);
    write_setting(&text, "package_id", deployment->addresses.package_id);
    write_setting(&text, "state", "guard.db");
    write_setting(&text, "channels:\n  - trust", SLV_DEMO_TRUST_FILE);
    write_setting(&text, "    profile", profile);
    SLV_TRY(slv_writer_check(&text, err));
    return slv_file_create(path, slv_writer_view(&text), SLV_MODE_PUBLIC, err);
}

slv_status slv_deployment_start_guard(slv_deployment *deployment, slv_error *err)
{
    const char *config = slv_deployment_path(deployment, "guard.yaml");
    SLV_TRY(write_guard_config(deployment, config, err));
    return slv_child_start(ARGS("guard", "--config", config), NULL,
                           slv_deployment_path(deployment, "logs/guard.log"), &deployment->guard,
                           err);
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk)
{
    (void)info, (void)type, (void)walk;
    return remove(path);
}

void slv_deployment_clear(slv_deployment *deployment)
{
    slv_signer_client_free(deployment->client);
    slv_gateway_free(deployment->gateway);
    slv_connection_clear(&deployment->connection);
    slv_child_stop(&deployment->guard);
    slv_port_release(&deployment->guard_port);
    slv_child_stop(&deployment->signer);
    slv_child_stop(&deployment->sandbox);
    slv_child_stop(&deployment->chaincode);
    slv_child_stop(&deployment->registry);
    if (deployment->temporary) {
        nftw(deployment->dir, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    }
    slv_arena_clear(&deployment->arena);
    *deployment = (slv_deployment){0};
}
