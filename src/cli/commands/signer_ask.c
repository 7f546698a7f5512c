#include "cli/commands/signer_ask.h"

#include "cli/options/signer.h"
#include "report/output.h"

slv_status slv_signer_ask(const slv_args *args, slv_signer_call call,
                          void (*show)(const cJSON *data), slv_error *err)
{
    SLV_AUTO(slv_signer_client_freep) slv_signer_client *client = NULL;
    SLV_AUTO(slv_json_freep) cJSON *reply = NULL;
    SLV_TRY(slv_signer_options_client(args, &client, err));
    SLV_TRY(slv_signer_client_call(client, call, &reply, err));

    cJSON *given = slv_json_get(reply, "data");
    SLV_AUTO(slv_json_freep)
    cJSON *data = given ? slv_json_copy(given) : slv_json_pack("{s:s?}", "name", call.name);
    if (slv_args_has(args, "json")) {
        SLV_AUTO(slv_json_freep) cJSON *result = slv_json_pack("{s:b}", "ok", true);
        cJSON_DeleteItemFromObjectCaseSensitive(data, "ok");
        bool failed = slv_json_merge(result, SLV_TAKE(data)) != 0;
        return slv_print_json(failed ? NULL : SLV_TAKE(result), err);
    }
    show(data);
    return SLV_OK;
}

const char *slv_shown_text(const cJSON *object, const char *field)
{
    const char *text = cJSON_GetStringValue(slv_json_get(object, field));
    return text ? text : "-";
}
