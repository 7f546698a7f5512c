#include "net/ingress.h"

const char *slv_ingress_hint(unsigned http_status, const char *otherwise)
{
    switch (http_status) {
    case 400:
        return "a proxy in front of the service may want TLS, or a client certificate; see its log";
    case 401:
    case 403:
        return "a proxy in front of the service turns this client away; check its access rules";
    case 413:
        return "a proxy in front of the service limits the size of a request; raise that limit, "
               "which nginx calls client_max_body_size";
    case 429:
        return "a proxy in front of the service limits the rate of calls; try again, or raise it";
    case 502:
        return "a proxy cannot reach the service behind it; check that the service is running, and "
               "that both agree on the protocol and on TLS";
    case 503:
        return "a proxy has no running service behind it, or is at its limit of calls; see its log";
    case 504:
        return "a proxy gave up waiting for the service behind it; check the service, or raise the "
               "proxy's read timeout";
    default:
        return otherwise;
    }
}
