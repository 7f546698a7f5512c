#include "report/config_update.h"

#include "base/text.h"
#include "report/output.h"

static slv_view member(const cJSON *object, const char *name)
{
    return slv_json_view(slv_json_get(object, name));
}

/* Nothing is cut: an administrator signs all of it. */
static void write_line(slv_writer *out, const char *start, slv_view text)
{
    slv_write_text(out, start);
    slv_write_escaped(out, text);
    slv_write_u8(out, '\n');
}

static void write_change(slv_writer *out, const cJSON *change)
{
    slv_write_format(out, "It %s %s", (const char *)member(change, "action").data,
                     (const char *)member(change, "what").data);
    write_line(out, ", at ", member(change, "path"));
    SLV_JSON_EACH (line, slv_json_get(change, "was")) {
        write_line(out, "  - ", slv_json_view(line));
    }
    SLV_JSON_EACH (line, slv_json_get(change, "now")) {
        write_line(out, "  + ", slv_json_view(line));
    }
}

static void write_signature(slv_writer *out, const cJSON *signature)
{
    const cJSON *seal = slv_json_get(signature, "seal");
    const slv_view subject = member(signature, "cert_subject");
    slv_write_text(out, "signed by    ");
    slv_write_escaped(out, subject.data ? subject : SLV_LITERAL("an unreadable certificate"));
    write_line(out, " of ", member(signature, "msp_id"));
    if (!cJSON_IsTrue(slv_json_get(signature, "signature_is_good"))) {
        slv_write_text(out, "               Fabric's signature is NOT GOOD\n");
    }
    if (cJSON_IsNull(seal)) {
        slv_write_text(out, "               NOT SEALED\n");
    } else if (slv_json_get(seal, "error")) {
        write_line(out, "               NOT SEALED: ", member(seal, "error"));
    } else {
        write_line(out, "               has a seal that names key ", member(seal, "key_id"));
    }
}

slv_status slv_print_config_update(const cJSON *report, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer out = {0};
    const cJSON *changes = slv_json_get(report, "changes");
    const cJSON *signatures = slv_json_get(report, "signatures");
    write_line(&out, "channel      ", member(report, "channel"));
    write_line(&out, "fingerprint  ", member(report, "fingerprint"));
    slv_write_text(&out, slv_json_first(changes) ? "\n" : "\nIt changes nothing.\n");
    SLV_JSON_EACH (change, changes) {
        write_change(&out, change);
    }
    if (!cJSON_IsTrue(slv_json_get(report, "compared"))) {
        slv_write_text(&out,
                       "\nWithout the current configuration, this cannot show what the update "
                       "replaces or REMOVES:\nwhatever it sets keeps only what is listed. Pass "
                       "--current FILE or --fetch to see that.\n");
    }
    slv_write_text(&out, slv_json_first(signatures) ? "\n" : "\nNobody has signed it.\n");
    SLV_JSON_EACH (signature, signatures) {
        write_signature(&out, signature);
    }
    if (cJSON_IsTrue(slv_json_get(report, "sealed"))) {
        slv_write_text(&out, "\nThe file now has your seal.\n");
    }
    SLV_TRY(slv_writer_check(&out, err));
    slv_print_raw(slv_writer_view(&out));
    return SLV_OK;
}
