/* The tables of a following audit's state, and how those of an earlier version become them. */
#ifndef SLV_AUDIT_FOLLOW_STATE_FILE_H
#define SLV_AUDIT_FOLLOW_STATE_FILE_H

#include "base/database_file.h"

extern const slv_database_kind slv_follow_state_kind;

#endif
