#include "services/signer/policy/scope.h"

#include "services/signer/policy/pattern_list.h"

#define CHANNELS   "channels"
#define CHAINCODES "chaincodes"
#define FUNCTIONS  "functions"

/* With is_init the peer calls the chaincode's Init, whatever the first argument says. */
#define INIT_ENTRY "(init)"
/* Among the chaincodes, and matched by no wildcard. */
#define CONFIGURATION_ENTRY "(configuration)"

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

static slv_status admit_function(const cJSON *list, slv_view function, bool is_init, slv_error *err)
{
    if (list && is_init && !slv_pattern_list_has(list, INIT_ENTRY)) {
        return slv_fail(err, SLV_E_DENIED, SLV_HINT("that takes the function '" INIT_ENTRY "'"),
                        "the token may not seal a call that initialises a chaincode");
    }
    /* The contract APIs send Init on to the function that is named, so that must be allowed too. */
    return is_init && !function.len ? SLV_OK : admit_name(list, "function", function, err);
}

static slv_status admit_header(const cJSON *policy, const slv_header *header, slv_error *err)
{
    SLV_TRY(admit_name(slv_json_get(policy, CHANNELS), "channel", header->channel, err));
    /* The input names a chaincode too, but the peer goes by the header. */
    return admit_name(slv_json_get(policy, CHAINCODES), "chaincode", header->chaincode, err);
}

slv_status slv_scope_admit(const cJSON *policy, const slv_proposal *proposal, slv_error *err)
{
    SLV_TRY(admit_header(policy, &proposal->header, err));
    const cJSON *functions = slv_json_get(policy, FUNCTIONS);
    if (!functions) {
        return SLV_OK;
    }
    slv_invocation invocation;
    slv_view function = SLV_EMPTY;
    SLV_TRY(slv_invocation_parse(proposal->payload.input, &invocation, err));
    (void)slv_pb_list_next(&invocation.args, &function);
    return admit_function(functions, function, invocation.is_init, err);
}

slv_status slv_scope_admit_transaction(const cJSON *policy, const slv_header *header,
                                       const slv_seal_subject *subject, slv_error *err)
{
    /* This seal stands for the submitter's signature on the update, whatever else its header names.
     */
    if (header->type != SLV_HEADER_TRANSACTION) {
        return slv_scope_admit_configuration(policy, header->channel, err);
    }
    SLV_TRY(admit_header(policy, header, err));
    return admit_function(slv_json_get(policy, FUNCTIONS), subject->function, subject->is_init,
                          err);
}

static slv_status admit_channel(const cJSON *policy, slv_view channel, slv_error *err)
{
    const cJSON *channels = slv_json_get(policy, CHANNELS);
    if (channels && !channel.len) {
        return slv_fail(err, SLV_E_DENIED, SLV_HINT("run `selvage enrol` again, which names it"),
                        "the token is held to some channels, and the signer does not know this "
                        "one's name");
    }
    return admit_name(channels, "channel", channel, err);
}

slv_status slv_scope_admit_endorsement(const cJSON *policy, slv_view channel, slv_error *err)
{
    if (slv_json_get(policy, CHAINCODES) || slv_json_get(policy, FUNCTIONS)) {
        return slv_fail(err, SLV_E_DENIED, SLV_HINT("hold an endorser's token to channels alone"),
                        "the token is held to some chaincodes or functions, and the signer cannot "
                        "tell those of an endorsement");
    }
    return admit_channel(policy, channel, err);
}

slv_status slv_scope_admit_configuration(const cJSON *policy, slv_view channel, slv_error *err)
{
    const cJSON *chaincodes = slv_json_get(policy, CHAINCODES);
    if ((chaincodes || slv_json_get(policy, FUNCTIONS)) &&
        !(chaincodes && slv_pattern_list_has(chaincodes, CONFIGURATION_ENTRY))) {
        return slv_fail(err, SLV_E_DENIED,
                        SLV_HINT("that takes the chaincode '" CONFIGURATION_ENTRY "'"),
                        "the token may not seal a configuration update");
    }
    return admit_channel(policy, channel, err);
}
