/* The users in a folder of certificates, such as an organisation's MSP tree. */
#ifndef SLV_ENROL_USER_LIST_H
#define SLV_ENROL_USER_LIST_H

#include "base/arena.h"
#include "client/signer/name.h"

typedef struct slv_user {
    slv_name key_name; /* the prefix, then its common name in the characters that a name may have */
    const char *path;
    slv_view subject; /* two DER Names */
    slv_view issuer;
    slv_view attributes; /* Fabric CA's, if they were asked for */
    struct slv_user *prev, *next;
} slv_user;

/* Start from {0}. */
typedef struct slv_user_list {
    slv_user *items; /* in the order of their key names */
    size_t count;
    size_t passed_over; /* files without a user's certificate */
    slv_arena arena;
} slv_user_list;

/* Several certificates of one identity make one user. Logs each file that cannot be read and each
 * name that two identities would share, and then fails. `with_attributes` makes those part of an
 * identity. */
SLV_MUST_CHECK slv_status slv_user_list_read(const char *folder, const char *prefix,
                                             bool with_attributes, slv_user_list *users,
                                             slv_error *err);

#endif
