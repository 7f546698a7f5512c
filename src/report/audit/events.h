/* What `audit --follow` prints: a line for each event. */
#ifndef SLV_REPORT_AUDIT_EVENTS_H
#define SLV_REPORT_AUDIT_EVENTS_H

#include "audit/follow/follow.h"

extern const slv_follow_events slv_follow_as_text;
extern const slv_follow_events slv_follow_as_json;

#endif
