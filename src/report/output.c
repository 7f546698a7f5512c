#include "report/output.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"

static bool json_printed;
static bool json_in_lines;
static int stdout_errno; /* of the first write that failed: stdio remembers only that one did */

static void note_stdout_failure(void)
{
    if (!stdout_errno && ferror(stdout)) {
        stdout_errno = errno;
    }
}

slv_status slv_print_finish(slv_error *err)
{
    (void)fflush(stdout);
    note_stdout_failure();
    errno = stdout_errno;
    return ferror(stdout) ? slv_fail_errno(err, "cannot write to standard output") : SLV_OK;
}

static void put_line(FILE *stream, const char *label, const char *text)
{
    SLV_AUTO(slv_writer_clear) slv_writer line = {0};
    slv_write_escaped(&line, slv_view_text(text));
    (void)fprintf(stream, "%s%s\n", label,
                  line.failed ? "(out of memory)" : slv_writer_text(&line));
}

void slv_print_line(const char *format, ...)
{
    char *text = NULL;
    va_list args;
    va_start(args, format);
    int len = vasprintf(&text, format, args);
    va_end(args);
    put_line(stdout, "", len < 0 ? "(out of memory)" : text);
    note_stdout_failure();
    if (len >= 0) {
        free(text);
    }
}

void slv_print_raw(slv_view bytes)
{
    if (bytes.len) {
        (void)fwrite(bytes.data, 1, bytes.len, stdout);
        note_stdout_failure();
    }
}

void slv_print_json_on_one_line(void)
{
    json_in_lines = true;
}

slv_status slv_print_json(cJSON *result, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    slv_write_json(&text, result, SLV_JSON_ASCII | (json_in_lines ? 0 : SLV_JSON_INDENTED));
    cJSON_Delete(result);
    slv_write_u8(&text, '\n');
    SLV_TRY(slv_writer_check(&text, err));
    slv_print_raw(slv_writer_view(&text));
    json_printed = true;
    return SLV_OK;
}

void slv_print_failure(slv_status status, const slv_error *err, bool json)
{
    (void)fflush(stdout); /* so that the error comes last where both go to one place */
    put_line(stderr, "selvage: error: ", err->message);
    if (*err->hint) {
        put_line(stderr, "selvage: hint: ", err->hint);
    }
    if (json && (json_in_lines || !json_printed)) {
        cJSON *failure =
            slv_json_pack("{s:b, s:o}", "ok", false, "error", slv_json_error(status, err));
        if (slv_print_json(failure, NULL) != SLV_OK) {
            (void)puts("{\"ok\": false}");
        }
    }
}
