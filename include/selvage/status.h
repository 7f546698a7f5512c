/* How every Selvage call reports failure. */
#ifndef SELVAGE_STATUS_H
#define SELVAGE_STATUS_H

#define SLV_API        __attribute__((visibility("default")))
#define SLV_MUST_CHECK __attribute__((warn_unused_result))

#ifdef __cplusplus
extern "C" {
#endif

/* A bad signature is a failure too, so only SLV_OK means verified. The numbers never change. A
 * later release may add some: take one that you do not know for a failure. */
typedef enum slv_status {
    SLV_OK = 0,
    SLV_E_VERIFY = 1,          /* a signature, a hash or a rule was checked and does not hold */
    SLV_E_USAGE = 2,           /* the caller asked for something that makes no sense */
    SLV_E_FORMAT = 3,          /* malformed input */
    SLV_E_UNSUPPORTED = 4,     /* well formed, but of a version or kind that is not known here */
    SLV_E_LIMIT = 5,           /* beyond a stated limit */
    SLV_E_NOT_FOUND = 6,       /* no such file, key or record */
    SLV_E_EXISTS = 7,          /* it is already there and will not be overwritten */
    SLV_E_UNAUTHENTICATED = 8, /* a wrong or missing token or passphrase */
    SLV_E_DENIED = 9,          /* a known caller who may not do this */
    SLV_E_REJECTED = 10,       /* Fabric or the chaincode turned the transaction down */
    SLV_E_UNAVAILABLE = 11,    /* a peer or a service cannot be reached; a retry may help */
    SLV_E_TIMEOUT = 12,
    SLV_E_IO = 13,
    SLV_E_MEMORY = 14,
    SLV_E_INTERNAL = 15, /* a library or the random source failed */
} slv_status;

/* Filled in on failure only. Every `slv_error *` parameter may be NULL. */
typedef struct slv_error {
    slv_status status;
    char message[768]; /* the cause; may quote untrusted text, so escape it for display */
    char hint[256];    /* the remedy, or empty */
} slv_error;

/* A stable lower-case name, such as "not_found". */
SLV_API const char *slv_status_name(slv_status status);

#ifdef __cplusplus
}
#endif

#endif
