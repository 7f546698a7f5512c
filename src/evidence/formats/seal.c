/* Reading a seal, and checking its signature. */
#include "evidence/formats/seal_fields.h"

#include "base/format_version.h"

static const char *const mode_names[] = {
    [SLV_SEAL_INLINE] = "inline", [SLV_SEAL_ROLLUP] = "rollup"};

const char *slv_seal_mode_name(slv_seal_mode mode)
{
    return mode_names[mode];
}

slv_status slv_seal_mode_parse(slv_view name, slv_seal_mode *mode, slv_error *err)
{
    for (size_t i = SLV_SEAL_INLINE; i < SLV_COUNT(mode_names); i++) {
        if (slv_view_is(name, mode_names[i])) {
            *mode = (slv_seal_mode)i;
            return SLV_OK;
        }
    }
    return slv_fail(err, SLV_E_USAGE, SLV_HINT("the modes are inline and rollup"),
                    "unknown seal mode '%.*s'", SLV_SHOW(name));
}

void slv_write_seal_message(slv_writer *out, const slv_seal *seal)
{
    slv_pb_write_number(out, 1, SLV_SEAL_VERSION);
    slv_pb_write_bytes(out, 2, seal->key_id);
    slv_pb_write_number(out, 3, seal->mode);
    slv_pb_write_bytes(out, 4, seal->transient);
}

static slv_status fail_seal(const char *why, slv_error *err)
{
    return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "malformed seal: %s", why);
}

static slv_status parse_message(slv_view message, slv_seal *seal, slv_error *err)
{
    uint64_t version;
    SLV_TRY(SLV_PB_PARSE(message, "seal", err, SLV_PB_NUMBER(1, "version", &version)));
    SLV_TRY(slv_format_version_check("seal", version, SLV_SEAL_VERSION, err));
    uint64_t mode;
    SLV_TRY(SLV_PB_PARSE(message, "seal", err, SLV_PB_BYTES(2, "key_id", &seal->key_id),
                         SLV_PB_NUMBER(3, "mode", &mode),
                         SLV_PB_BYTES(4, "transient", &seal->transient)));
    if (mode != SLV_SEAL_INLINE && mode != SLV_SEAL_ROLLUP) {
        return fail_seal("its mode is unknown", err);
    }
    seal->mode = (slv_seal_mode)mode;
    if (seal->key_id.len != SLV_KEY_ID_BYTES ||
        (seal->transient.len && seal->transient.len != SLV_SHA384_BYTES)) {
        return fail_seal("a field has the wrong length", err);
    }
    SLV_AUTO(slv_writer_clear) slv_writer canonical = {0};
    slv_write_seal_message(&canonical, seal);
    SLV_TRY(slv_writer_check(&canonical, err));
    if (!slv_view_equal(message, slv_writer_view(&canonical))) {
        return fail_seal("it has unknown fields, or its fields are out of order", err);
    }
    return SLV_OK;
}

/* `in` stands just after the seal field. */
static slv_status read_signature(slv_reader *in, slv_seal *seal, slv_error *err)
{
    if (seal->mode == SLV_SEAL_INLINE) {
        slv_pb_field field = {0};
        if (!slv_reader_done(in)) {
            SLV_TRY_IN(slv_pb_read_field(in, &field, err), err, "malformed seal");
        }
        if (field.number != SLV_FIELD_SIGNATURE || field.wire != SLV_PB_DELIMITED ||
            !field.bytes.len) {
            return fail_seal("its signature does not follow it", err);
        }
        seal->signature = field.bytes;
    }
    return slv_reader_done(in) ? SLV_OK : fail_seal("other bytes follow it", err);
}

slv_status slv_seal_read(slv_view input, slv_seal *seal, slv_error *err)
{
    *seal = (slv_seal){0};
    for (slv_reader in = slv_reader_of(input); !slv_reader_done(&in);) {
        slv_pb_field field;
        SLV_TRY_IN(slv_pb_read_field(&in, &field, err), err, "malformed proposal input");
        if (field.number != SLV_FIELD_SEAL && field.number != SLV_FIELD_SIGNATURE) {
            continue;
        }
        seal->present = true;
        if (field.number == SLV_FIELD_SIGNATURE) {
            return fail_seal("a signature has no seal before it", err);
        }
        if (field.wire != SLV_PB_DELIMITED) {
            return fail_seal("it has the wrong wire type", err);
        }
        seal->covered = slv_view_head(input, input.len - in.rest.len);
        SLV_TRY(parse_message(field.bytes, seal, err));
        return read_signature(&in, seal, err);
    }
    return SLV_OK;
}

slv_status slv_seal_digest(const slv_header *header, slv_view covered,
                           uint8_t digest[SLV_SEAL_DIGEST_BYTES], slv_error *err)
{
    SLV_AUTO(slv_hash_clear) slv_hash hash = {0};
    slv_hash_start(&hash, SLV_SHA384);
    slv_hash_add_prefixed(&hash, header->channel_header);
    slv_hash_add_prefixed(&hash, header->signature_header);
    slv_hash_add_prefixed(&hash, covered);
    return slv_hash_finish(&hash, digest, err);
}

slv_status slv_seal_verify(const slv_key *key, const uint8_t digest[SLV_SEAL_DIGEST_BYTES],
                           slv_view signature, slv_error *err)
{
    return slv_key_verify(key, SLV_VIEW(digest, SLV_SEAL_DIGEST_BYTES), SLV_SEAL_CONTEXT, signature,
                          err);
}

slv_status slv_seal_extension_parse(slv_view bytes, slv_seal_extension *extension, slv_error *err)
{
    return SLV_PB_PARSE(bytes, "seal extension", err,
                        SLV_PB_BYTES(1, "signature", &extension->signature),
                        SLV_PB_BYTES(2, "salt", &extension->salt));
}
