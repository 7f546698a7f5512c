#include "fabric/creator_pem.h"

#include "base/encoding.h"

#define DASHES      "-----"
#define BEGIN       DASHES "BEGIN "
#define END         DASHES "END "
#define PIECE_BYTES 128

static bool take_prefix(slv_view *text, slv_view prefix)
{
    bool found = slv_view_starts_with(*text, prefix);
    *text = slv_view_skip(*text, found ? prefix.len : 0);
    return found;
}

static bool drop_suffix(slv_view *text, slv_view suffix)
{
    bool found = text->len >= suffix.len &&
                 slv_view_equal(slv_view_skip(*text, text->len - suffix.len), suffix);
    text->len -= found ? suffix.len : 0;
    return found;
}

/* Gives it without its end, and without spaces and tabs before that. */
static slv_view take_line(slv_view *text)
{
    const uint8_t *feed = text->len ? memchr(text->data, '\n', text->len) : NULL;
    slv_view line = slv_view_head(*text, feed ? (size_t)(feed - text->data) + 1 : text->len);
    *text = slv_view_skip(*text, line.len);
    if (!drop_suffix(&line, SLV_LITERAL("\r\n"))) {
        (void)drop_suffix(&line, SLV_LITERAL("\n"));
    }
    while (drop_suffix(&line, SLV_LITERAL(" ")) || drop_suffix(&line, SLV_LITERAL("\t"))) {
    }
    return line;
}

/* Whether the line is `mark`, a label and five dashes. */
static bool read_label(slv_view line, slv_view mark, slv_view *label)
{
    *label = line;
    return take_prefix(label, mark) && drop_suffix(label, SLV_LITERAL(DASHES));
}

/* Padded, and of the standard alphabet: slv_base64_decode takes more than Go's decoder does. */
static bool is_plain_base64(slv_view body)
{
    /* Without a branch, and in pieces of a fixed size, so that compilers vectorise it. */
    uint8_t foreign = 0;
    uint8_t digits = 0; /* modulo 256 */
    for (; body.len; body = slv_view_skip(body, PIECE_BYTES)) {
        uint8_t last[PIECE_BYTES] = {0};
        const uint8_t *piece =
            body.len < PIECE_BYTES ? memcpy(last, body.data, body.len) : body.data;
        for (size_t i = 0; i < PIECE_BYTES; i++) {
            foreign |= (uint8_t)((piece[i] == '_') | (piece[i] == '\v') | (piece[i] == '\f'));
            digits = (uint8_t)(digits + (piece[i] > ' '));
        }
    }
    return !foreign && digits % 4 == 0;
}

/* Older releases of Go search forward from a BEGIN, and newer ones back from an END. They agree
 * unless one of those marks stands where only one of the two searches meets it. */
static slv_status fail_ambiguous(slv_error *err)
{
    return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                    "a BEGIN or an END stands where Fabric's releases may read it differently");
}

static slv_status skip_headers(slv_view *text, bool *has_headers, slv_error *err)
{
    *has_headers = false;
    for (slv_view rest = *text;; *text = rest) {
        slv_view line = take_line(&rest);
        if (!slv_view_contains(line, SLV_LITERAL(":"))) {
            return SLV_OK;
        }
        /* Without its space, which take_line drops at the end of a line. */
        if (slv_view_contains(line, SLV_LITERAL(DASHES "BEGIN")) ||
            slv_view_starts_with(line, SLV_LITERAL(END))) {
            return fail_ambiguous(err);
        }
        *has_headers = true;
    }
}

/* `text` starts after the headers. Base64 has no dash, so the first one must start the END line. */
static bool find_body(slv_view text, slv_view label, bool has_headers, slv_view *body)
{
    const uint8_t *dash = text.len ? memchr(text.data, '-', text.len) : NULL;
    if (!dash) {
        return false;
    }
    *body = slv_view_head(text, (size_t)(dash - text.data));
    if (body->len ? dash[-1] != '\n' : has_headers) {
        return false;
    }
    slv_view rest = slv_view_skip(text, body->len);
    slv_view end_label;
    return read_label(take_line(&rest), SLV_LITERAL(END), &end_label) &&
           slv_view_equal(end_label, label) && is_plain_base64(*body);
}

slv_status slv_creator_pem_decode(slv_view pem, slv_writer *der, slv_error *err)
{
    while (pem.len) {
        slv_view line = take_line(&pem);
        slv_view label;
        if (slv_view_starts_with(line, SLV_LITERAL(END BEGIN))) {
            return fail_ambiguous(err);
        }
        if (!read_label(line, SLV_LITERAL(BEGIN), &label)) {
            continue;
        }
        if (slv_view_contains(label, SLV_LITERAL(BEGIN))) {
            return fail_ambiguous(err);
        }
        bool has_headers;
        slv_view body;
        SLV_TRY(skip_headers(&pem, &has_headers, err));
        if (find_body(pem, label, has_headers, &body)) {
            slv_status status = slv_base64_decode(body, der, NULL);
            if (status != SLV_E_FORMAT) {
                return status == SLV_OK ? SLV_OK : slv_fail_memory(err);
            }
        }
    }
    return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "it has no whole PEM block");
}
