/* What the commands read from files, the library is given as bytes, under the same limits. */
#ifndef SLV_API_INPUT_H
#define SLV_API_INPUT_H

#include "audit/checkpoints/history.h"

SLV_MUST_CHECK slv_status slv_input_check_size(slv_view bytes, const char *what, size_t max,
                                               slv_error *err);

/* Copies and parses the files. They are named "checkpoint 1" and so on. */
SLV_MUST_CHECK slv_status slv_input_read_checkpoints(const slv_view *files, size_t count,
                                                     slv_arena *arena,
                                                     slv_given_checkpoint **checkpoints,
                                                     slv_error *err);

#endif
