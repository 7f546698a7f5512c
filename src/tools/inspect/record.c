#include "tools/inspect/record.h"

#include "evidence/formats/rollup.h"

static cJSON *describe_origin(const slv_record_origin *origin)
{
    return SLV_OBJECT({"genesis", slv_json_hex(origin->genesis)},
                      {"msp_id", slv_json_text(origin->msp_id)},
                      {"signer_id", slv_json_hex(origin->signer_id)});
}

static cJSON *describe_algorithm(slv_view public_key)
{
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    slv_status status = slv_key_decode_public(public_key, &key, NULL);
    if (status == SLV_E_MEMORY) {
        return NULL;
    }
    return slv_json_string(status == SLV_OK ? slv_algorithm_name(slv_key_algorithm(key))
                                            : "unknown");
}

static cJSON *describe_enrolment(const slv_enrolment *enrolment)
{
    cJSON *terms = SLV_OBJECT({"algorithm", describe_algorithm(enrolment->public_key)},
                              {"role", slv_json_string(slv_role_name(enrolment->role))},
                              {"expires", slv_describe_time(enrolment->expires_s)});
    if (slv_role_seals(enrolment->role)) {
        terms = SLV_OBJECT_WITH(terms, {"cert_subject", slv_describe_name(enrolment->cert_subject)},
                                {"cert_issuer", slv_describe_name(enrolment->cert_issuer)});
    }
    if (enrolment->cert_attributes.len) {
        terms =
            SLV_OBJECT_WITH(terms, {"cert_attributes", slv_json_text(enrolment->cert_attributes)});
    }
    if (enrolment->address.len) {
        terms = SLV_OBJECT_WITH(terms, {"address", slv_json_text(enrolment->address)});
    }
    return SLV_OBJECT_WITH(terms, {"public_key", slv_describe_value(enrolment->public_key)});
}

static cJSON *describe_revocation(const slv_revocation *revocation)
{
    return SLV_OBJECT({"from_block", slv_describe_number(revocation->from_block)},
                      {"reason", slv_json_text(revocation->reason)});
}

static cJSON *describe_key_body(const slv_draft *draft)
{
    return slv_describe_both(SLV_OBJECT_WITH(describe_origin(&draft->origin),
                                             {"key_id", slv_json_hex(SLV_VIEW_OF(draft->key_id))}),
                             slv_draft_enrols(draft) ? describe_enrolment(&draft->enrolment)
                                                     : describe_revocation(&draft->revocation));
}

static cJSON *describe_key_record(const slv_record *record)
{
    slv_error why;
    slv_draft draft;
    SLV_DESCRIBE_TRY(slv_draft_of_record(record->bytes, &draft, &why), &why);
    return describe_key_body(&draft);
}

static cJSON *describe_rollup(const slv_record *record)
{
    slv_error why;
    slv_rollup rollup;
    uint8_t link[SLV_ROLLUP_LINK_BYTES];
    SLV_DESCRIBE_TRY(slv_rollup_parse(record, &rollup, &why), &why);
    SLV_DESCRIBE_TRY(slv_rollup_link(record, link, &why), &why);
    return SLV_OBJECT_WITH(
        describe_origin(&rollup.origin), {"series", slv_json_hex(rollup.series)},
        {"number", slv_describe_number(rollup.number)},
        {"previous", slv_describe_hash(rollup.previous)}, {"link", slv_json_hex(SLV_VIEW_OF(link))},
        {"count", slv_describe_number(rollup.count)}, {"root", slv_json_hex(rollup.root)},
        {"predecessor_id", slv_describe_hash(rollup.predecessor_id)},
        {"digests", slv_describe_hashes(rollup.digests, SLV_SEAL_DIGEST_BYTES)});
}

static cJSON *describe_posted_signature(const slv_record *record)
{
    slv_error why;
    slv_rollup posted;
    SLV_DESCRIBE_TRY(slv_rollup_parse(record, &posted, &why), &why);
    return SLV_OBJECT_WITH(describe_origin(&posted.origin),
                           {"seal", slv_json_string(slv_seal_kind_name(posted.posted_kind))},
                           {"digest", slv_json_hex(posted.digests)});
}

static cJSON *describe_unknown(const slv_record *record)
{
    return SLV_OBJECT({"kind_number", slv_describe_number(record->kind)},
                      {"body", slv_describe_value(record->body)});
}

static const struct {
    const slv_record_type *type;
    cJSON *(*describe)(const slv_record *record);
} kinds[] = {
    {&slv_enrolment_type, describe_key_record},
    {&slv_revocation_type, describe_key_record},
    {&slv_rollup_type, describe_rollup},
    {&slv_posted_signature_type, describe_posted_signature},
};

static cJSON *describe_frame(const char *kind, uint64_t version, bool is_draft, cJSON *body)
{
    return slv_describe_both(SLV_OBJECT({"kind", slv_json_string(kind)},
                                        {"version", slv_describe_number(version)},
                                        {"draft", cJSON_CreateBool(is_draft)}),
                             body);
}

static cJSON *describe_by_kind(const slv_record *record)
{
    for (size_t i = 0; i < SLV_COUNT(kinds); i++) {
        if (kinds[i].type->kind == record->kind) {
            return describe_frame(kinds[i].type->name, record->version, false,
                                  kinds[i].describe(record));
        }
    }
    return describe_frame("unknown", record->version, false, describe_unknown(record));
}

cJSON *slv_describe_record(slv_view bytes)
{
    slv_error why;
    slv_record record;
    uint8_t hash[SLV_RECORD_HASH_BYTES];
    SLV_DESCRIBE_TRY(slv_record_parse(bytes, &record, &why), &why);
    SLV_DESCRIBE_TRY(slv_record_hash(&record, hash, &why), &why);
    return SLV_OBJECT_WITH(describe_by_kind(&record), {"hash", slv_json_hex(SLV_VIEW_OF(hash))});
}

cJSON *slv_describe_draft(const slv_draft *draft)
{
    return describe_frame(draft->type->name, draft->type->version, true, describe_key_body(draft));
}
