/* Finds the files with blocks among the paths that a person names. */
#ifndef SLV_AUDIT_INPUT_SOURCES_H
#define SLV_AUDIT_INPUT_SOURCES_H

#include <sys/types.h>

#include "audit/findings/result.h"

typedef struct slv_source {
    const char *path;
    uint64_t first_block; /* 0 when none can be read */
    slv_view channel;     /* empty when nothing reliable tells */
    uint64_t size;
    dev_t device;
    ino_t inode;
    uint64_t folder[2]; /* the device and the inode of the folder that names it */
    struct slv_source *next;
} slv_source;

/* Start from {0}. */
typedef struct slv_sources {
    slv_source *first;
    size_t unreadable_count; /* files in folders that could not be opened to see what they are */
    slv_error unreadable;    /* why the first of them could not */
    slv_arena arena;
} slv_sources;

void slv_sources_clear(slv_sources *sources);

/* Folders are searched to any depth. Lists each file once, in the order of first blocks. */
SLV_MUST_CHECK slv_status slv_sources_find(const char *const *paths, size_t count,
                                           slv_sources *sources, slv_error *err);

/* Whether it has the name that a node gives to a block file. */
bool slv_source_is_numbered(const char *path);

/* Drops the files of other channels, with a notice. Both names may be NULL. `preferred` counts only
 * among several: a lone channel is read even if the trust file names another, which is a finding.
 */
SLV_MUST_CHECK slv_status slv_sources_choose_channel(slv_sources *sources, const char *asked,
                                                     const char *preferred,
                                                     slv_audit_result *result, slv_error *err);

#endif
