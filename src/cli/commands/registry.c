/* selvage registry */
#include "base/log.h"
#include "base/text.h"
#include "cli/args.h"
#include "services/registry/chaincode.h"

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

static slv_status run_registry(const slv_args *args, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer id = {0};
    slv_address address;
    slv_address operations;
    SLV_AUTO(slv_service_clear) slv_service service = {.name = "registry"};
    SLV_TRY(read_package_id(args, &id, err));
    SLV_TRY(read_address(args, &address, err));
    if (slv_args_has(args, "operations")) {
        SLV_TRY(slv_args_address(args, "operations", NULL, &operations, err));
        service.operations = &operations;
    }
    const slv_tls_files tls = {.ca = slv_args_value(args, "tls-client-ca"),
                               .cert = slv_args_value(args, "tls-cert"),
                               .key = slv_args_value(args, "tls-key")};
    SLV_TRY(slv_service_load_tls(&service, &tls, SLV_TLS_HTTP2, err));

    slv_log_as_service(service.name);
    const slv_shim_config config = {.package_id = slv_writer_text(&id),
                                    .chaincode = slv_registry_chaincode};
    return slv_shim_serve(&service, &address, &config, err);
}

static const slv_option registry_options[] = {
    {.name = "id", .value = "PACKAGE_ID", .help = "as the peers know it (or CHAINCODE_ID)"},
    {.name = "listen",
     .value = "ADDRESS",
     .help = "where peers dial (or CHAINCODE_SERVER_ADDRESS; default " DEFAULT_ADDRESS ")"},
    {.name = "tls-cert", .value = "FILE", .help = "serve TLS with this certificate"},
    {.name = "tls-key", .value = "FILE", .help = "the certificate's private key"},
    {.name = "tls-client-ca", .value = "FILE", .help = "admit only peers certified by this CA"},
    {.name = "operations", .value = "HOST:PORT", .help = "serve probes and metrics"},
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
