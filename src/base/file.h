/* Whole files. Every error names the path. */
#ifndef SLV_BASE_FILE_H
#define SLV_BASE_FILE_H

#include <sys/types.h>

#include "base/bytes.h"

#define SLV_KIB ((size_t)1024)
#define SLV_MIB (1024 * SLV_KIB)

#define SLV_MODE_PRIVATE 0600
#define SLV_MODE_PUBLIC  0644

/* For SLV_AUTO. Leaves a negative descriptor alone. */
void slv_fd_close(int *fd);

/* Appends the file, or standard input for "-", to `out`. SLV_E_LIMIT beyond `max_bytes`. */
SLV_MUST_CHECK slv_status slv_file_read(const char *path, size_t max_bytes, slv_writer *out,
                                        slv_error *err);

/* For a file that the user did not name: a pipe in its place would be waited for without end. */
SLV_MUST_CHECK slv_status slv_file_read_regular(const char *path, size_t max_bytes, slv_writer *out,
                                                slv_error *err);
/* SLV_E_IO for a folder, a pipe or a device. The caller adds the path. A missing file passes. */
SLV_MUST_CHECK slv_status slv_file_refuse_special(const char *path, slv_error *err);

/* Reads a token or a passphrase: one line of UTF-8 or UTF-16, without a byte-order mark, its line
 * ending or blank lines around it. Marks `out` as secret, and warns when other users can read the
 * file. */
SLV_MUST_CHECK slv_status slv_file_read_secret_line(const char *path, slv_writer *out,
                                                    slv_error *err);

/* Warns when a file with a secret in it can be read by other users. Root may share one with
 * the group of a process that is not root. */
void slv_file_warn_if_exposed(const char *path);

/* Both are durable and all or nothing. `create` fails with SLV_E_EXISTS rather than overwrite. */
SLV_MUST_CHECK slv_status slv_file_create(const char *path, slv_view content, mode_t mode,
                                          slv_error *err);
SLV_MUST_CHECK slv_status slv_file_replace(const char *path, slv_view content, mode_t mode,
                                           slv_error *err);

/* Fail as those two would for a regular file, and leave nothing: for work that takes long. */
SLV_MUST_CHECK slv_status slv_file_try_create(const char *path, slv_error *err);
SLV_MUST_CHECK slv_status slv_file_try_replace(const char *path, slv_error *err);

/* Makes the name of a new file durable. */
SLV_MUST_CHECK slv_status slv_file_sync_folder(const char *path, slv_error *err);

/* Creates a hidden file beside `path`, for the caller to fill and rename. The empty `draft` gets
 * its name. */
SLV_MUST_CHECK slv_status slv_file_start_draft(const char *path, mode_t mode, slv_writer *draft,
                                               int *fd, slv_error *err);

/* Opens a new file without a name, for reading and writing, in the folder that holds `beside`. */
SLV_MUST_CHECK slv_status slv_file_open_unnamed(const char *beside, int *fd, slv_error *err);

/* `path` names the descriptor in an error. */
SLV_MUST_CHECK slv_status slv_fd_write(int fd, const char *path, slv_view content, slv_error *err);

/* Makes a folder and any parents that are missing. */
SLV_MUST_CHECK slv_status slv_folder_make(const char *path, slv_error *err);

/* Appends `path` as seen from the folder that holds `file`; an absolute one stays as it is. */
void slv_write_path_beside(slv_writer *out, const char *file, const char *path);

#endif
