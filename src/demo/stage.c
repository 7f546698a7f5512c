#include "demo/stage.h"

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
#include "evidence/registry.h"

#define ANY_PORT  "127.0.0.1:0"
#define ARGS(...) ((const char *const[]){__VA_ARGS__, NULL})

SLV_PRINTF(2, 3) static char *keep_text(slv_stage *stage, const char *format, ...)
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
    char *kept = SLV_ARENA_NEW(&stage->arena, char, (size_t)len + 1);
    if (kept) {
        memcpy(kept, text, (size_t)len);
    }
    free(text);
    return kept ? kept : nothing;
}

const char *slv_stage_path(slv_stage *stage, const char *name)
{
    return keep_text(stage, "%s/%s", stage->dir, name);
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

slv_status slv_stage_open(slv_stage *stage, const char *dir, slv_error *err)
{
    if (dir) {
        SLV_TRY(slv_folder_make(dir, err));
        if (!is_empty(dir)) {
            return slv_fail(err, SLV_E_EXISTS, SLV_HINT("name a new folder, or remove this one"),
                            "%s is not empty", dir);
        }
        stage->dir = dir;
    } else {
        const char *parent = getenv("TMPDIR");
        stage->dir = mkdtemp(
            keep_text(stage, "%s/selvage-demo-XXXXXX", parent && *parent ? parent : "/tmp"));
        if (!stage->dir) {
            return slv_fail_errno(err, "cannot create a temporary folder");
        }
        stage->temporary = true;
    }
    return slv_folder_make(slv_stage_path(stage, "logs"), err);
}

slv_status slv_stage_connect(slv_stage *stage, const char *profile, const char *ledger,
                             slv_error *err)
{
    stage->profile = profile;
    stage->peer_ledger = ledger;
    SLV_TRY(slv_connection_read_profile(profile, &stage->connection, err));
    return slv_gateway_open(&stage->connection, &stage->gateway, err);
}

slv_status slv_stage_start_sandbox(slv_stage *stage, slv_error *err)
{
    SLV_TRY(slv_child_start(ARGS("registry", "--listen", ANY_PORT, "--id", SLV_DEMO_PACKAGE_ID),
                            NULL, slv_stage_path(stage, "logs/registry.log"), &stage->registry,
                            err));
    SLV_TRY(slv_child_start(ARGS("demo", "chaincode", "--listen", ANY_PORT), NULL,
                            slv_stage_path(stage, "logs/chaincode.log"), &stage->chaincode, err));
    SLV_TRY(slv_port_reserve(&stage->guard_port, err));
    stage->post =
        (slv_guard_post){stage->guard_port.address, stage->chaincode.address, SLV_DEMO_PACKAGE_ID};
    const char *registry =
        keep_text(stage, SLV_REGISTRY_DEFAULT_NAME "=%s", stage->registry.address);
    const char *chaincode = keep_text(stage, SLV_DEMO_CHAINCODE "=%s", stage->post.listen);
    SLV_TRY(slv_child_start(ARGS("sandbox", "--dir", slv_stage_path(stage, "sandbox"), "--listen",
                                 ANY_PORT, "--chaincode", registry, "--chaincode", chaincode),
                            NULL, slv_stage_path(stage, "logs/sandbox.log"), &stage->sandbox, err));
    return slv_stage_connect(stage, slv_stage_path(stage, "sandbox/org1-user1.yaml"),
                             slv_stage_path(stage, "sandbox/ledger"), err);
}

slv_status slv_stage_start_signer(slv_stage *stage, slv_error *err)
{
    uint8_t random[32];
    SLV_TRY(slv_random(random, sizeof random, err));
    slv_hex_string token = slv_hex(SLV_VIEW_OF(random));
    SLV_TRY(slv_child_start(ARGS("signer", "--dev", "--listen", ANY_PORT, "--rollup-trust",
                                 slv_stage_path(stage, SLV_DEMO_TRUST_FILE), "--rollup-profile",
                                 stage->profile, "--rollup-journal",
                                 slv_stage_path(stage, "rollups.db")),
                            keep_text(stage, "SELVAGE_TOKEN=%s", token.text),
                            slv_stage_path(stage, "logs/signer.log"), &stage->signer, err));
    const slv_http_client_config config = {
        .url = keep_text(stage, "http://%s", stage->signer.address),
        .token = slv_view_text(token.text),
    };
    return slv_signer_client_new(&config, &stage->client, err);
}

static void write_setting(slv_writer *out, const char *key, const char *value)
{
    slv_write_format(out, "%s: ", key);
    slv_yaml_write_scalar(out, slv_view_text(value));
    slv_write_text(out, "\n");
}

/* The profile's path starts at the working folder, but one in the file would start at the file. */
static slv_status write_guard_config(slv_stage *stage, const char *path, slv_error *err)
{
    const char *profile = stage->profile;
    if (*profile != '/') {
        char here[PATH_MAX];
        if (!getcwd(here, sizeof here)) {
            return slv_fail_errno(err, "cannot name the working folder");
        }
        profile = keep_text(stage, "%s/%s", here, profile);
    }
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    write_setting(&text, "chaincode", SLV_DEMO_CHAINCODE);
    write_setting(&text, "mode", "enforce");
    write_setting(&text, "listen", stage->post.listen);
    write_setting(&text, "upstream", stage->post.upstream);
    write_setting(&text, "package_id", stage->post.package_id);
    write_setting(&text, "state", "guard.db");
    write_setting(&text, "channels:\n  - trust", SLV_DEMO_TRUST_FILE);
    write_setting(&text, "    profile", profile);
    SLV_TRY(slv_writer_check(&text, err));
    return slv_file_create(path, slv_writer_view(&text), SLV_MODE_PUBLIC, err);
}

slv_status slv_stage_start_guard(slv_stage *stage, slv_error *err)
{
    const char *config = slv_stage_path(stage, "guard.yaml");
    SLV_TRY(write_guard_config(stage, config, err));
    return slv_child_start(ARGS("guard", "--config", config), NULL,
                           slv_stage_path(stage, "logs/guard.log"), &stage->guard, err);
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk)
{
    (void)info, (void)type, (void)walk;
    return remove(path);
}

void slv_stage_clear(slv_stage *stage)
{
    slv_signer_client_free(stage->client);
    slv_gateway_free(stage->gateway);
    slv_connection_clear(&stage->connection);
    slv_child_stop(&stage->guard);
    slv_port_release(&stage->guard_port);
    slv_child_stop(&stage->signer);
    slv_child_stop(&stage->sandbox);
    slv_child_stop(&stage->chaincode);
    slv_child_stop(&stage->registry);
    if (stage->temporary) {
        nftw(stage->dir, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    }
    slv_arena_clear(&stage->arena);
    *stage = (slv_stage){0};
}
