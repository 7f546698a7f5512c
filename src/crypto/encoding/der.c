#include "crypto/encoding/der.h"

#include <limits.h>

#include <openssl/asn1.h>
#include <openssl/err.h>

/* Beside V_ASN1_CONSTRUCTED, the bits of ASN1_get_object's result. */
enum {
    INDEFINITE_LENGTH = 0x01,
    MALFORMED = 0x80,
};

slv_der_tag slv_der_peek(const slv_reader *in)
{
    return slv_reader_done(in) ? SLV_DER_END : (slv_der_tag)in->rest.data[0];
}

slv_status slv_der_read(slv_reader *in, slv_der_tag tag, const char *name, slv_view *content,
                        slv_error *err)
{
    if (slv_reader_done(in) || slv_der_peek(in) != tag) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "%s is missing", name);
    }
    const uint8_t *start = in->rest.data;
    long len;
    int number;
    int tag_class;
    int flags = ASN1_get_object(&start, &len, &number, &tag_class, (long)in->rest.len);
    if (flags & (MALFORMED | INDEFINITE_LENGTH)) {
        ERR_clear_error();
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "%s is cut short or has a bad length",
                        name);
    }
    in->rest = slv_view_skip(in->rest, (size_t)(start - in->rest.data));
    return slv_read_view(in, (uint64_t)len, content, err);
}

slv_status slv_der_unwrap(slv_view der, slv_der_tag tag, const char *name, slv_view *content,
                          slv_error *err)
{
    slv_reader in = slv_reader_of(der);
    SLV_TRY(slv_der_read(&in, tag, name, content, err));
    if (!slv_reader_done(&in)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "stray bytes follow %s", name);
    }
    return SLV_OK;
}

void slv_der_write(slv_writer *out, slv_der_tag tag, slv_view content)
{
    if (content.len > INT_MAX) {
        out->failed = true;
        return;
    }
    int bits = (int)tag;
    uint8_t header[2 + sizeof(int)];
    uint8_t *end = header;
    ASN1_put_object(&end, (bits & V_ASN1_CONSTRUCTED) != 0, (int)content.len,
                    bits & V_ASN1_PRIMITIVE_TAG, bits & V_ASN1_PRIVATE);
    slv_write(out, SLV_VIEW(header, (size_t)(end - header)));
    slv_write(out, content);
}

void slv_der_write_nested(slv_writer *out, slv_der_tag tag, const slv_writer *content)
{
    out->failed |= content->failed;
    slv_der_write(out, tag, slv_writer_view(content));
}
