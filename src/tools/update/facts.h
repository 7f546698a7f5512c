/* What one value or policy of a channel's configuration says, as short lines of plain words.
 *
 * Two versions are compared line by line, so the lines leave nothing out: a field that is not known
 * here, and content that cannot be read, are given by their hash. */
#ifndef SLV_TOOLS_UPDATE_FACTS_H
#define SLV_TOOLS_UPDATE_FACTS_H

#include "base/bytes.h"

/* Each line ends in a line feed. Whatever it quotes is escaped. */
void slv_write_value_facts(slv_writer *lines, slv_view key, slv_view value);
void slv_write_policy_facts(slv_writer *lines, slv_view policy);

/* Such as "the anchor peers", or NULL for a value that is not known here. */
const char *slv_value_title(slv_view key);

/* A plain name as it is, and anything else escaped and in quotes, so that it cannot pass for the
 * words around it. */
void slv_write_config_word(slv_writer *out, slv_view text);
/* "N bytes with SHA-256 …" */
void slv_write_config_digest(slv_writer *out, slv_view bytes);
/* Its subject, and its hash. */
void slv_write_config_certificate(slv_writer *out, slv_view pem);

#endif
