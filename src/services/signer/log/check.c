#include "services/signer/log/check.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <openssl/crypto.h>

#include "base/text.h"

/* A power cut can leave zeros in place of what the signer wrote since its last sync. */
#define ZEROS_MAX_BYTES ((size_t)64 << 20)
#define COMPRESSED_HINT "a compressed file goes through `zcat -f`"

SLV_DEFINE_AUTO(FILE, fclose)

typedef struct file_line {
    uint8_t bytes[SLV_LOG_LINE_MAX_BYTES];
    slv_view text; /* cut at the limit, which no good line reaches */
    bool ended;    /* by a newline */
    bool too_long; /* and not read to its end, which may never come */
} file_line;

static bool read_line(FILE *in, file_line *line)
{
    size_t len = 0;
    size_t zeros = 0;
    int byte = EOF;
    line->too_long = false;
    while (!line->too_long && (byte = getc_unlocked(in)) != EOF && byte != '\n') {
        if (len < sizeof(line->bytes)) {
            line->bytes[len++] = (uint8_t)byte;
        } else {
            line->too_long = byte || ++zeros > ZEROS_MAX_BYTES;
        }
    }
    line->text = SLV_VIEW(line->bytes, len);
    line->ended = byte == '\n';
    return line->ended || len;
}

/* The first 128 bits of an entry's hash, at its number modulo SLV_LOG_RECOVERED_MAX_LINES. */
typedef struct slv_log_recent {
    uint8_t bytes[16];
} recent_hash;

static recent_hash shortened(const char *hash)
{
    recent_hash result;
    for (size_t i = 0; i < sizeof result.bytes; i++) {
        result.bytes[i] = (uint8_t)(OPENSSL_hexchar2int((uint8_t)hash[2 * i]) * 16 +
                                    OPENSSL_hexchar2int((uint8_t)hash[2 * i + 1]));
    }
    return result;
}

void slv_log_check_clear(slv_log_check *check)
{
    free(check->recent);
    check->recent = NULL;
}

/* A number can come twice, on each side of a `recover` line, so only the end tells of a miss. */
static void look_for(slv_log_landmark *landmark, const slv_log_head *head)
{
    if (landmark->head && landmark->head->number == head->number &&
        strcmp(landmark->head->hash, head->hash) == 0) {
        landmark->met = true;
    }
}

static void note_head(slv_log_check *check)
{
    const slv_log_head *head = &check->head;
    check->recent[head->number % SLV_LOG_RECOVERED_MAX_LINES] = shortened(head->hash);
    if (head->number > check->highest_number) {
        check->highest_number = head->number;
    }
    look_for(&check->earlier, head);
    look_for(&check->kept, head);
}

/* Finds the head that the first line follows. */
static slv_status begin(slv_log_check *check, const slv_log_line *line, slv_error *err)
{
    check->first_number = line->head.number;
    check->head = slv_log_origin();
    if (line->head.number <= 1) {
        return SLV_OK;
    }
    const slv_log_head *earlier = check->earlier.head;
    uint64_t before = line->head.number - 1;
    if (earlier && earlier->number == before) {
        check->head = *earlier;
        return SLV_OK;
    }
    if (!check->partial || line->after.len != SLV_LOG_HASH_CHARS ||
        (earlier && earlier->number < before)) {
        return slv_fail(err, SLV_E_VERIFY,
                        SLV_HINT("name the older files first; without them, give their last head "
                                 "to --head, or add --partial"),
                        "it is entry %" PRIu64 ", and those before it are missing",
                        line->head.number);
    }
    check->head.number = before;
    memcpy(check->head.hash, line->after.data, SLV_LOG_HASH_CHARS);
    return SLV_OK;
}

/* A signer that crashed, and found its file gone, went on from the keystore's head. The lines that
 * it had written after that head have passed, and nothing that follows depends on them. */
static slv_status step_back(slv_log_check *check, const slv_log_line *line, slv_error *err)
{
    slv_log_head from = {.number = line->head.number - 1};
    if (line->after.len != SLV_LOG_HASH_CHARS || from.number >= check->head.number) {
        return SLV_OK;
    }
    if (check->highest_number - from.number >= SLV_LOG_RECOVERED_MAX_LINES) {
        return slv_fail(err, SLV_E_LIMIT, SLV_HINT("check from this line on, with --partial"),
                        "it goes on from entry %" PRIu64 ", beyond the limit of %zu entries back",
                        from.number, SLV_LOG_RECOVERED_MAX_LINES - 1);
    }
    memcpy(from.hash, line->after.data, SLV_LOG_HASH_CHARS);
    recent_hash claimed = shortened(from.hash);
    const recent_hash *seen = &check->recent[from.number % SLV_LOG_RECOVERED_MAX_LINES];
    if (from.number + 1 < check->first_number || memcmp(&claimed, seen, sizeof claimed) != 0) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                        "it goes on from an entry %" PRIu64 " that is not in this chain",
                        from.number);
    }
    check->unvouched_lines += check->head.number - from.number;
    check->head = from;
    return SLV_OK;
}

static slv_status check_link(slv_log_check *check, const slv_log_line *line, slv_error *err)
{
    if (line->head.number != check->head.number + 1) {
        return slv_fail(err, SLV_E_VERIFY,
                        SLV_HINT("if there are several files, name the oldest first"),
                        "entry %" PRIu64 " is where entry %" PRIu64
                        " belongs: a line was dropped, moved or added",
                        line->head.number, check->head.number + 1);
    }
    SLV_TRY(slv_log_head_advance(&check->head, line->hashed, err));
    if (strcmp(check->head.hash, line->head.hash) != 0) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                        "entry %" PRIu64 " was altered: its hash does not follow from the chain",
                        line->head.number);
    }
    check->signatures += line->after.len == 0;
    note_head(check);
    return SLV_OK;
}

static slv_status check_line(slv_log_check *check, const file_line *read, slv_error *err)
{
    if (read->too_long) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT(COMPRESSED_HINT),
                        "it was altered, or is not a line of a signing log: it is over %d bytes",
                        SLV_LOG_LINE_MAX_BYTES);
    }
    if (read->text.len < sizeof(read->bytes) && !slv_text_trim(read->text).len) {
        return SLV_OK;
    }
    slv_log_line line;
    slv_status status = slv_log_line_parse(read->text, &line, err);
    if (status == SLV_E_FORMAT && !read->ended && slv_log_line_is_torn(read->text)) {
        check->torn_lines++;
        return SLV_OK;
    }
    if (status == SLV_E_FORMAT) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT(COMPRESSED_HINT),
                        "it was altered, or is not a line of a signing log");
    }
    SLV_TRY(status);
    if (!check->first_number) {
        SLV_TRY(begin(check, &line, err));
        note_head(check);
    }
    SLV_TRY(line.recovers ? step_back(check, &line, err) : SLV_OK);
    return check_link(check, &line, err);
}

slv_status slv_log_check_file(slv_log_check *check, const char *path, slv_error *err)
{
    bool piped = strcmp(path, "-") == 0;
    SLV_AUTO(fclosep) FILE *opened = piped ? NULL : fopen(path, "re");
    FILE *in = piped ? stdin : opened;
    if (!in) {
        return slv_fail_errno(err, "cannot open %s", path);
    }
    if (!check->recent) {
        check->recent = calloc(SLV_LOG_RECOVERED_MAX_LINES, sizeof *check->recent);
    }
    if (!check->recent) {
        return slv_fail_memory(err);
    }
    file_line line;
    for (uint64_t number = 1; read_line(in, &line) && !ferror(in); number++) {
        SLV_TRY_IN(check_line(check, &line, err), err, "%s, line %" PRIu64, path, number);
    }
    return ferror(in) ? slv_fail_errno(err, "cannot read %s", path) : SLV_OK;
}

static slv_status require_met(const slv_log_check *check, const slv_log_landmark *landmark,
                              const char *name, slv_error *err)
{
    const slv_log_head *head = landmark->head;
    if (!head || landmark->met) {
        return SLV_OK;
    }
    if (head->number > check->head.number) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("or a newer file was left out"),
                        "the log was cut: it ends at entry %" PRIu64 ", and %s is entry %" PRIu64,
                        check->head.number, name, head->number);
    }
    return slv_fail(err, SLV_E_VERIFY, SLV_HINT("or the head is that of another log"),
                    "the chain was rewritten: entry %" PRIu64 " is not %s", head->number, name);
}

slv_status slv_log_check_finish(const slv_log_check *check, slv_error *err)
{
    if (!check->first_number) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("a signer writes a line whenever it starts"),
                        "the log has no entry");
    }
    SLV_TRY(require_met(check, &check->earlier, "the earlier head", err));
    if (check->kept.head && check->kept.head->number < check->first_number - 1) {
        return SLV_OK;
    }
    return require_met(check, &check->kept, "the keystore's head", err);
}
