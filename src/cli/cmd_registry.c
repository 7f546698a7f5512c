/* selvage registry */
#include "base/log.h"
#include "base/text.h"
#include "cli/args.h"
#include "registry/chaincode.h"

#define DEFAULT_ADDRESS "127.0.0.1:9999" /* the port of Fabric's own examples */

static slv_status read_package_id(const slv_args *args, slv_writer *id, slv_error *err)
{
    const char *given = slv_args_value_or_env(args, "id", "CHAINCODE_ID");
    slv_view text = slv_text_trim(slv_view_text(given));
    const char *hint = "`peer lifecycle chaincode calculatepackageid PACKAGE` prints it";
    if (text.len == 0) {
        return slv_fail(err, SLV_E_USAGE, hint, "give the package id with --id or CHAINCODE_ID");
    }
    for (size_t i = 0; i < text.len; i++) {
        if (text.data[i] <= ' ' || text.data[i] > '~' || strchr(",\"'", text.data[i])) {
            return slv_fail(err, SLV_E_USAGE, hint, "'%.*s' is not a package id, LABEL:HASH",
                            SLV_SHOW(text));
        }
    }
    slv_write(id, text);
    return slv_writer_check(id, err);
}

static slv_status read_address(const slv_args *args, slv_address *address, slv_error *err)
{
    const char *given = slv_args_value_or_env(args, "listen", "CHAINCODE_SERVER_ADDRESS");
    if (slv_address_parse(given ? given : DEFAULT_ADDRESS, address, err) != SLV_OK) {
        slv_error_prefix(err, "%s",
                         slv_args_has(args, "listen") ? "--listen" : "CHAINCODE_SERVER_ADDRESS");
        return SLV_E_USAGE;
    }
    return SLV_OK;
}

/* Leaves `*tls` NULL when no option asks for it. */
static slv_status read_tls(const slv_args *args, slv_tls **tls, slv_error *err)
{
    const slv_tls_files files = {
        .ca = slv_args_value(args, "tls-client-ca"),
        .cert = slv_args_value(args, "tls-cert"),
        .key = slv_args_value(args, "tls-key"),
    };
    return files.ca || files.cert || files.key ? slv_tls_server_new(&files, tls, err) : SLV_OK;
}

static slv_status run_registry(const slv_args *args, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer id = {0};
    SLV_AUTO(slv_tls_freep) slv_tls *tls = NULL;
    slv_shim_config config = {.chaincode = slv_registry_chaincode};
    SLV_TRY(read_package_id(args, &id, err));
    SLV_TRY(read_address(args, &config.address, err));
    SLV_TRY(read_tls(args, &tls, err));
    config.package_id = slv_writer_text(&id);
    config.tls = tls;

    slv_log_as_service("registry");
    if (!tls && !slv_address_is_loopback(&config.address)) {
        slv_log_warning("other machines can reach %s, and TLS is off",
                        slv_address_text(&config.address).text);
    }
    return slv_shim_serve(&config, err);
}

static const slv_option registry_options[] = {
    {.name = "id", .value = "PACKAGE_ID", .help = "as the peers know it (or CHAINCODE_ID)"},
    {.name = "listen",
     .value = "ADDRESS",
     .help = "where peers dial (or CHAINCODE_SERVER_ADDRESS; default " DEFAULT_ADDRESS ")"},
    {.name = "tls-cert", .value = "FILE", .help = "serve TLS with this certificate"},
    {.name = "tls-key", .value = "FILE", .help = "the certificate's private key"},
    {.name = "tls-client-ca", .value = "FILE", .help = "admit only peers certified by this CA"},
    {0},
};

const slv_command slv_registry_commands[] = {
    {
        .name = "registry",
        .summary = "Serve the chaincode that keeps key records on the ledger",
        .options = {registry_options},
        .details = "It runs as a chaincode service: peers dial the address in its package's\n"
                   "connection.json. It keeps no files, and stops on SIGTERM or SIGINT.",
        .example = "selvage registry --id \"$(peer lifecycle chaincode calculatepackageid "
                   "registry.tgz)\"",
        .run = run_registry,
    },
    {0},
};
