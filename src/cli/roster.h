/* The users in a folder of certificates, such as an organisation's MSP tree. */
#ifndef SLV_CLI_ROSTER_H
#define SLV_CLI_ROSTER_H

#include "base/arena.h"
#include "client/signer/name.h"

typedef struct slv_member {
    slv_name key_name; /* the prefix, then its common name in the characters that a name may have */
    const char *path;
    slv_view subject; /* two DER Names */
    slv_view issuer;
    struct slv_member *prev, *next;
} slv_member;

/* Start from {0}. */
typedef struct slv_roster {
    slv_member *members; /* in the order of their key names */
    size_t count;
    size_t passed_over; /* files without a user's certificate */
    slv_arena arena;
} slv_roster;

void slv_roster_clear(slv_roster *roster);

/* Several certificates of one identity make one member. Logs each file that cannot be read and each
 * name that two identities would share, and then fails. */
SLV_MUST_CHECK slv_status slv_roster_read(const char *folder, const char *prefix,
                                          slv_roster *roster, slv_error *err);

#endif
