/* How a command that works on several channels ends. */
#ifndef SLV_CLI_CONCLUSION_H
#define SLV_CLI_CONCLUSION_H

#include "cli/desk.h"

/* For when nothing was done anywhere: the failure of the first channel that has one, with those of
 * the others logged. SLV_OK if none has. */
SLV_MUST_CHECK slv_status slv_conclude_failed(const slv_desk *desk, slv_error *err);

/* For when something was done. It fails, for exit code 3, if a channel failed or was left out, or
 * with `trouble`, unless that is NULL or its status is SLV_OK. `undone` goes before the channels'
 * names, such as "the key is not revoked". With --json it prints `result` and releases it. */
SLV_MUST_CHECK slv_status slv_conclude(const slv_args *args, const slv_desk *desk,
                                       const char *undone, const slv_error *trouble, cJSON *result,
                                       slv_error *err);

/* " on NAME" if the command has several channels, and empty otherwise. */
typedef struct slv_channel_phrase {
    char text[260];
} slv_channel_phrase;

slv_channel_phrase slv_on_channel(const slv_desk *desk, const slv_desk_channel *channel);

#endif
