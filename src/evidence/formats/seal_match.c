#include "evidence/formats/seal_match.h"

static slv_status expect(bool holds, const char *otherwise, slv_error *err)
{
    if (!holds) {
        return slv_fail(err, SLV_E_VERIFY,
                        SLV_HINT("nothing was submitted; check that this is the right signer"),
                        "the sealed proposal has %s", otherwise);
    }
    return SLV_OK;
}

static bool same_items(slv_pb_list a, slv_pb_list b)
{
    bool same = a.count == b.count;
    for (slv_view from_a, from_b; same && slv_pb_list_next(&a, &from_a);) {
        same = slv_pb_list_next(&b, &from_b) && slv_view_equal(from_a, from_b);
    }
    return same;
}

/* `covered` ends with the seal field. Any field between the input and it could add arguments,
 * because Fabric merges a message that comes twice. */
static bool adds_one_field(slv_view input, slv_view covered)
{
    slv_reader added = slv_reader_of(slv_view_skip(covered, input.len));
    slv_pb_field field;
    return slv_view_starts_with(covered, input) &&
           slv_pb_read_field(&added, &field, NULL) == SLV_OK && slv_reader_done(&added);
}

slv_status slv_seal_match(slv_view original, slv_view sealed, slv_seal_mode mode, slv_error *err)
{
    slv_proposed ours;
    slv_proposed theirs;
    slv_seal seal;
    SLV_TRY(slv_proposed_parse(original, &ours, err));
    SLV_TRY(slv_proposed_parse(sealed, &theirs, err));
    const slv_proposal *before = &ours.body.proposal;
    const slv_proposal *after = &theirs.body.proposal;
    SLV_TRY(slv_seal_read(after->payload.input, &seal, err));

    SLV_TRY(expect(seal.present, "no seal", err));
    SLV_TRY(
        expect(slv_view_equal(before->header_bytes, after->header_bytes), "another header", err));
    SLV_TRY(expect(adds_one_field(before->payload.input, seal.covered), "other arguments", err));
    SLV_TRY(expect(same_items(before->payload.transient, after->payload.transient),
                   "other transient data", err));
    SLV_TRY(expect(same_items(ours.endorsers, theirs.endorsers), "other endorsers", err));
    return expect(mode != SLV_SEAL_INLINE || seal.mode == mode, "another mode", err);
}
