#include "tools/demo/setup/deployment.h"

#include <assert.h>
#include <dirent.h>
#include <ftw.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/encoding.h"
#include "base/file.h"
#include "base/secret.h"
#include "base/yaml.h"
#include "evidence/formats/registry.h"

char *slv_deployment_text(slv_deployment *deployment, const char *format, ...)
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
    return slv_deployment_text(deployment, "%s/%s", deployment->dir, name);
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
        deployment->dir = mkdtemp(slv_deployment_text(deployment, "%s/selvage-demo-XXXXXX",
                                                      parent && *parent ? parent : "/tmp"));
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

slv_status slv_deployment_start(slv_deployment *deployment, const char *name,
                                const char *const *args, const char **address, slv_error *err)
{
    assert(deployment->service_count < SLV_COUNT(deployment->services));
    slv_child *child = &deployment->services[deployment->service_count++];
    const slv_child_command command = {
        args, deployment->variables,
        slv_deployment_text(deployment, "%s/logs/%s.log", deployment->dir, name)};
    *address = child->address;
    return slv_child_start(&command, child, err);
}

slv_status slv_deployment_start_configured(slv_deployment *deployment, const char *name,
                                           const slv_demo_setting *settings, const char **address,
                                           slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    for (; settings->key; settings++) {
        slv_write_format(&text, "%s: ", settings->key);
        slv_yaml_write_scalar(&text, slv_view_text(settings->value));
        slv_write_text(&text, "\n");
    }
    SLV_TRY(slv_writer_check(&text, err));
    const char *path = slv_deployment_text(deployment, "%s/%s.yaml", deployment->dir, name);
    SLV_TRY(slv_file_create(path, slv_writer_view(&text), SLV_MODE_PUBLIC, err));
    return slv_deployment_start(deployment, name, SLV_STRINGS(name, "--config", path), address,
                                err);
}

slv_status slv_deployment_start_asset(slv_deployment *deployment, const char **address,
                                      slv_error *err)
{
    return slv_deployment_start(deployment, "chaincode",
                                SLV_STRINGS("demo", "chaincode", "--listen", SLV_ANY_PORT), address,
                                err);
}

slv_status slv_deployment_start_sandbox(slv_deployment *deployment, const char *asset,
                                        const char *orderer, slv_error *err)
{
    const char *registry;
    const char *peer;
    SLV_TRY(slv_deployment_start(
        deployment, "registry",
        SLV_STRINGS("registry", "--listen", SLV_ANY_PORT, "--id", SLV_DEMO_PACKAGE_ID), &registry,
        err));
    SLV_TRY(slv_deployment_start(
        deployment, "sandbox",
        SLV_STRINGS("sandbox", "--dir", slv_deployment_path(deployment, "sandbox"), "--listen",
                    SLV_ANY_PORT, "--chaincode",
                    slv_deployment_text(deployment, SLV_REGISTRY_DEFAULT_NAME "=%s", registry),
                    "--chaincode", slv_deployment_text(deployment, SLV_DEMO_CHAINCODE "=%s", asset),
                    orderer ? "--orderer" : NULL, orderer),
        &peer, err));
    return slv_deployment_connect(deployment,
                                  slv_deployment_path(deployment, "sandbox/org1-user1.yaml"),
                                  slv_deployment_path(deployment, "sandbox/ledger"), err);
}

slv_status slv_deployment_start_signer(slv_deployment *deployment, slv_error *err)
{
    uint8_t random[32];
    SLV_TRY(slv_random(random, sizeof random, err));
    const slv_hex_string token = slv_hex(SLV_VIEW_OF(random));
    deployment->variables[0] = slv_deployment_text(deployment, "SELVAGE_TOKEN=%s", token.text);
    SLV_TRY(slv_deployment_start(
        deployment, "signer",
        SLV_STRINGS("signer", "--dev", "--listen", SLV_ANY_PORT, "--rollup-trust",
                    slv_deployment_path(deployment, SLV_DEMO_TRUST_FILE), "--rollup-profile",
                    deployment->profile, "--rollup-journal",
                    slv_deployment_path(deployment, "rollups.db")),
        &deployment->signer_address, err));
    const slv_http_client_config config = {
        .url = slv_deployment_text(deployment, "http://%s", deployment->signer_address),
        .token = slv_view_text(token.text),
    };
    deployment->variables[1] = slv_deployment_text(deployment, "SELVAGE_SIGNER=%s", config.url);
    return slv_signer_client_new(&config, &deployment->signer, err);
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk)
{
    (void)info, (void)type, (void)walk;
    return remove(path);
}

void slv_deployment_clear(slv_deployment *deployment)
{
    slv_signer_client_free(deployment->signer);
    slv_gateway_free(deployment->gateway);
    slv_connection_clear(&deployment->connection);
    /* Each may need those before it to the end, as a signer does to post its last roll-ups. */
    while (deployment->service_count) {
        slv_child_stop(&deployment->services[--deployment->service_count]);
    }
    slv_port_release(&deployment->reserved);
    if (deployment->temporary) {
        nftw(deployment->dir, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    }
    slv_arena_clear(&deployment->arena);
    *deployment = (slv_deployment){0};
}
