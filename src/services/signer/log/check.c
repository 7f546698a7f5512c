#include "services/signer/log/check.h"

#include <inttypes.h>
#include <stdio.h>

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

static slv_status compare_with_earlier(const slv_log_check *check, slv_error *err)
{
    const slv_log_head *earlier = check->earlier;
    if (earlier && earlier->number == check->head.number &&
        strcmp(earlier->hash, check->head.hash) != 0) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("or the head is that of another log"),
                        "the chain was rewritten: entry %" PRIu64 " is not the earlier head",
                        earlier->number);
    }
    return SLV_OK;
}

/* Finds the head that the first line follows. */
static slv_status begin(slv_log_check *check, const slv_log_line *line, slv_error *err)
{
    check->first_number = line->head.number;
    check->head = slv_log_origin();
    if (line->head.number <= 1) {
        return SLV_OK;
    }
    uint64_t before = line->head.number - 1;
    if (check->earlier && check->earlier->number == before) {
        check->head = *check->earlier;
        return SLV_OK;
    }
    if (!check->partial || line->after.len != SLV_LOG_HASH_CHARS ||
        (check->earlier && check->earlier->number < before)) {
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
    return compare_with_earlier(check, err);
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
    SLV_TRY(check->first_number ? SLV_OK : begin(check, &line, err));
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
    file_line line;
    for (uint64_t number = 1; read_line(in, &line) && !ferror(in); number++) {
        SLV_TRY_IN(check_line(check, &line, err), err, "%s, line %" PRIu64, path, number);
    }
    return ferror(in) ? slv_fail_errno(err, "cannot read %s", path) : SLV_OK;
}

slv_status slv_log_check_finish(const slv_log_check *check, slv_error *err)
{
    if (!check->first_number) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("a signer writes a line whenever it starts"),
                        "the log has no entry");
    }
    if (check->earlier && check->earlier->number > check->head.number) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("or a newer file was left out"),
                        "the log was cut: it ends at entry %" PRIu64
                        ", and the earlier head is entry %" PRIu64,
                        check->head.number, check->earlier->number);
    }
    return SLV_OK;
}
