#include "services/signer/policy/scope.h"

#include "services/signer/policy/pattern_list.h"

#define CHANNELS   "channels"
#define CHAINCODES "chaincodes"
#define FUNCTIONS  "functions"

/* With is_init the peer calls the chaincode's Init, whatever the first argument says. */
#define INIT_ENTRY "(init)"

/* A space or a comma is a list typed as one entry, which would match nothing. */
static slv_status check_entry(slv_view entry, slv_error *err)
{
    bool valid = entry.len > 0 && entry.len <= SLV_SCOPE_ENTRY_MAX_BYTES;
    (void)slv_pattern_strip_wildcard(&entry);
    for (size_t i = 0; valid && i < entry.len; i++) {
        valid = entry.data[i] > ' ' && entry.data[i] != ',' && entry.data[i] != '*';
    }
    if (!valid) {
        return slv_fail(
            err, SLV_E_USAGE, SLV_HINT("give each name as an entry of its own"),
            "an entry is 1 to %d bytes, with no space or comma, and '*' only at its end",
            SLV_SCOPE_ENTRY_MAX_BYTES);
    }
    return SLV_OK;
}

slv_status slv_scope_check(const cJSON *policy, size_t *count, slv_error *err)
{
    static const char *const lists[] = {CHANNELS, CHAINCODES, FUNCTIONS};
    *count = 0;
    for (size_t i = 0; i < SLV_COUNT(lists); i++) {
        if (slv_json_get(policy, lists[i])) {
            SLV_TRY(
                slv_pattern_list_check(policy, lists[i], SLV_SCOPE_ENTRIES_MAX, check_entry, err));
            ++*count;
        }
    }
    return SLV_OK;
}

static slv_status admit_name(const cJSON *list, const char *kind, slv_view name, slv_error *err)
{
    if (!list || slv_pattern_list_covers(list, name)) {
        return SLV_OK;
    }
    return slv_fail(err, SLV_E_DENIED,
                    SLV_HINT("`selvage signer list-tokens` shows what it may seal"),
                    "the token may not seal for the %s '%.*s'", kind, SLV_SHOW(name));
}

static slv_status admit_function(const cJSON *list, slv_view input, slv_error *err)
{
    slv_invocation invocation;
    SLV_TRY(slv_invocation_parse(input, &invocation, err));
    if (invocation.is_init && !slv_pattern_list_has(list, INIT_ENTRY)) {
        return slv_fail(err, SLV_E_DENIED, SLV_HINT("that takes the function '" INIT_ENTRY "'"),
                        "the token may not seal a call that initialises a chaincode");
    }
    slv_view function = SLV_EMPTY;
    (void)slv_pb_list_next(&invocation.args, &function);
    /* The contract APIs send Init on to the function that is named, so that must be allowed too. */
    return invocation.is_init && !function.len ? SLV_OK
                                               : admit_name(list, "function", function, err);
}

slv_status slv_scope_admit(const cJSON *policy, const slv_proposal *proposal, slv_error *err)
{
    const slv_header *header = &proposal->header;
    SLV_TRY(admit_name(slv_json_get(policy, CHANNELS), "channel", header->channel, err));
    /* The input names a chaincode too, but the peer goes by the header. */
    SLV_TRY(admit_name(slv_json_get(policy, CHAINCODES), "chaincode", header->chaincode, err));
    const cJSON *functions = slv_json_get(policy, FUNCTIONS);
    return functions ? admit_function(functions, proposal->payload.input, err) : SLV_OK;
}
