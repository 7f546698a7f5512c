#include "fabric/name.h"

#include <ctype.h>
#include <stdio.h>

#include <openssl/err.h>
#include <openssl/x509.h>

#include "base/encoding.h"
#include "base/text.h"

enum {
    LEAD_CHARS = 60, /* shown before the first difference of two long names */
    TYPE_MAX_CHARS = 63,
};

typedef struct slv_name_attribute {
    int nid;
    slv_view value; /* UTF-8 */
} attribute;

SLV_DEFINE_AUTO(X509_NAME, X509_NAME_free)
SLV_DEFINE_AUTO(BIO, BIO_free)

static X509_NAME *decode(slv_view der)
{
    X509_NAME *name = d2i_X509_NAME(NULL, &der.data, (long)der.len);
    if (!name) {
        ERR_clear_error();
    }
    return name;
}

static void write_name(slv_writer *out, slv_view der, unsigned long flags)
{
    SLV_AUTO(X509_NAME_freep) X509_NAME *name = decode(der);
    SLV_AUTO(BIO_freep) BIO *text = BIO_new(BIO_s_mem());
    if (!name || !text || X509_NAME_print_ex(text, name, 0, flags) < 0) {
        slv_write_text(out, "(an unreadable name)");
        return;
    }
    char *data = NULL;
    long len = BIO_get_mem_data(text, &data);
    slv_write(out, SLV_VIEW(data, (size_t)len));
}

void slv_write_name(slv_writer *out, slv_view der)
{
    write_name(out, der, XN_FLAG_RFC2253 & ~(unsigned long)ASN1_STRFLGS_ESC_MSB);
}

static void copy_excerpt(char *out, size_t size, slv_view text, size_t start)
{
    slv_view rest = slv_view_skip(text, start);
    slv_view shown = slv_view_head(rest, size - sizeof "......");
    (void)snprintf(out, size, "%s%.*s%s", start ? "..." : "", (int)shown.len,
                   shown.len ? (const char *)shown.data : "", shown.len < rest.len ? "..." : "");
}

slv_name_contrast slv_names_contrast(slv_view one, slv_view other)
{
    SLV_AUTO(slv_writer_clear) slv_writer left = {0};
    SLV_AUTO(slv_writer_clear) slv_writer right = {0};
    write_name(&left, one, XN_FLAG_RFC2253);
    write_name(&right, other, XN_FLAG_RFC2253);
    if (slv_view_equal(slv_writer_view(&left), slv_writer_view(&right))) {
        slv_write_text(&left, " in DER ");
        slv_write_hex(&left, one);
        slv_write_text(&right, " in DER ");
        slv_write_hex(&right, other);
    }
    size_t alike = 0;
    while (alike < left.len && alike < right.len && left.data[alike] == right.data[alike]) {
        alike++;
    }
    slv_name_contrast shown;
    size_t start = alike + LEAD_CHARS > sizeof shown.one ? alike - LEAD_CHARS : 0;
    copy_excerpt(shown.one, sizeof shown.one, slv_writer_view(&left), start);
    copy_excerpt(shown.other, sizeof shown.other, slv_writer_view(&right), start);
    return shown;
}

static int nid_of(slv_view type)
{
    char text[TYPE_MAX_CHARS + 1] = {0};
    if (!type.len || type.len > TYPE_MAX_CHARS) {
        return NID_undef;
    }
    memcpy(text, type.data, type.len);
    int nid = OBJ_txt2nid(text);
    for (size_t i = 0; i < type.len; i++) {
        text[i] = (char)toupper(type.data[i]);
    }
    nid = nid == NID_undef ? OBJ_txt2nid(text) : nid;
    ERR_clear_error();
    return nid;
}

/* Reads up to the next separator that is neither quoted nor escaped, and gives what follows it. */
static const char *read_value(const char *text, const char *separators, slv_writer *value)
{
    for (bool quoted = false; *text && (quoted || !strchr(separators, *text)); text++) {
        if (*text == '"') {
            quoted = !quoted;
        } else if (*text != '\\' || !text[1]) {
            slv_write_u8(value, (uint8_t)*text);
        } else if (isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2])) {
            value->failed |= slv_hex_decode(SLV_VIEW(text + 1, 2), value, NULL) != SLV_OK;
            text += 2;
        } else {
            slv_write_u8(value, (uint8_t)text[1]);
            text++;
        }
    }
    return *text ? text + 1 : text;
}

/* What copying, or a system that decomposes letters, slips into a text without changing its look.
 */
static const char *disguise_of(uint32_t point)
{
    if (point == 0xa0 || point == 0x202f) {
        return "a no-break space";
    }
    if (point == 0xad || point == 0x200b || point == 0xfeff) {
        return "an invisible character";
    }
    bool accent = (point >= 0x300 && point <= 0x36f) || point == 0x3099 || point == 0x309a;
    bool jamo = point >= 0x1161 && point <= 0x11c2; /* the vowels and final consonants of Hangul */
    return accent || jamo ? "a letter in several parts" : NULL;
}

/* Names are compared by their bytes, so such a value would match nobody without a word. */
static slv_status check_typed(slv_view type, slv_view typed, slv_error *err)
{
    for (slv_view rest = slv_text_trim(typed); rest.len;) {
        uint32_t point;
        size_t len = slv_utf8_decode(rest, &point);
        if (len && disguise_of(point)) {
            return slv_fail(err, SLV_E_FORMAT,
                            SLV_HINT("type it again, or copy it with its escapes from "
                                     "`openssl x509 -noout -subject -nameopt RFC2253`"),
                            "the value of %.*s holds %s, U+%04X", SLV_SHOW(type),
                            disguise_of(point), (unsigned)point);
        }
        rest = slv_view_skip(rest, len ? len : 1);
    }
    return SLV_OK;
}

static slv_status read_attribute(const char **text, const char *separators, slv_arena *arena,
                                 attribute *out, slv_error *err)
{
    const char *equals = strchrnul(*text, '=');
    slv_view type = slv_text_trim(SLV_VIEW(*text, (size_t)(equals - *text)));
    out->nid = *equals ? nid_of(type) : NID_undef;
    if (out->nid == NID_undef) {
        return slv_fail(err, SLV_E_FORMAT,
                        SLV_HINT("copy the whole subject from `openssl x509 -noout -subject`"),
                        "'%.*s' is not an attribute such as CN=...", SLV_SHOW(type));
    }
    SLV_AUTO(slv_writer_clear) slv_writer value = {0};
    *text = read_value(equals + 1, separators, &value);
    const char *end = strchr(separators, (*text)[-1]) ? *text - 1 : *text;
    SLV_TRY(check_typed(type, SLV_VIEW(equals + 1, (size_t)(end - equals - 1)), err));
    SLV_TRY(slv_writer_check(&value, err));
    return slv_arena_copy(arena, slv_text_trim(slv_writer_view(&value)), &out->value, err);
}

slv_status slv_name_pattern_parse(const char *text, slv_arena *arena, slv_name_pattern *pattern,
                                  slv_error *err)
{
    static const char label[] = "subject=";
    text += strncmp(text, label, sizeof label - 1) == 0 ? sizeof label - 1 : 0;
    text += strspn(text, " ");
    const char *separators = *text == '/' ? "/+" : ",+";
    text += *text == '/';

    *pattern =
        (slv_name_pattern){.attributes = SLV_ARENA_NEW(arena, attribute, SLV_NAME_ATTRIBUTES_MAX)};
    if (!pattern->attributes) {
        return slv_fail_memory(err);
    }
    do {
        if (pattern->count == SLV_NAME_ATTRIBUTES_MAX) {
            return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT, "a name has more than %d attributes",
                            SLV_NAME_ATTRIBUTES_MAX);
        }
        SLV_TRY(
            read_attribute(&text, separators, arena, &pattern->attributes[pattern->count++], err));
    } while (*text);
    return SLV_OK;
}

static bool entry_is(const X509_NAME_ENTRY *entry, const attribute *wanted)
{
    if (OBJ_obj2nid(X509_NAME_ENTRY_get_object(entry)) != wanted->nid) {
        return false;
    }
    unsigned char *value = NULL;
    int len = ASN1_STRING_to_UTF8(&value, X509_NAME_ENTRY_get_data(entry));
    bool equal = len >= 0 && slv_view_equal(SLV_VIEW(value, (size_t)len), wanted->value);
    OPENSSL_free(value);
    return equal;
}

bool slv_name_matches(const slv_name_pattern *pattern, slv_view der)
{
    SLV_AUTO(X509_NAME_freep) X509_NAME *name = decode(der);
    if (!name || (size_t)X509_NAME_entry_count(name) != pattern->count) {
        return false;
    }
    bool used[SLV_NAME_ATTRIBUTES_MAX] = {false};
    for (size_t i = 0; i < pattern->count; i++) {
        const X509_NAME_ENTRY *entry = X509_NAME_get_entry(name, (int)i);
        size_t j = 0;
        while (j < pattern->count && (used[j] || !entry_is(entry, &pattern->attributes[j]))) {
            j++;
        }
        if (j == pattern->count) {
            return false;
        }
        used[j] = true;
    }
    return true;
}
