#include "cli/options/sidecar.h"

#include "report/output.h"

static const char *describe_tls(bool is_on, bool is_mutual)
{
    if (!is_on) {
        return "no TLS";
    }
    return is_mutual ? "mutual TLS" : "TLS";
}

void slv_sidecar_describe(const slv_sidecar_config *config, const char *node)
{
    slv_print_line("listen     %s, %s", slv_address_text(&config->listen).text,
                   describe_tls(config->tls.cert, config->tls.ca));
    slv_print_line("%-10s %s, %s%s", node, slv_address_text(&config->node).text,
                   describe_tls(config->node_tls.ca, config->node_tls.cert),
                   slv_address_is_loopback(&config->node) ? "" : ", on a link that you protect");
    for (size_t i = 0; i < config->channel_count; i++) {
        slv_print_line("channel    %s", config->trust_files[i]);
    }
}
