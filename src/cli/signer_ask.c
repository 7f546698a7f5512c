#include "cli/signer_ask.h"

#include "cli/output.h"
#include "cli/signer_options.h"

slv_status slv_signer_ask(const slv_args *args, slv_signer_call call,
                          void (*show)(const json_t *data), slv_error *err)
{
    SLV_AUTO(slv_signer_client_freep) slv_signer_client *client = NULL;
    json_auto_t *reply = NULL;
    SLV_TRY(slv_signer_options_client(args, &client, err));
    SLV_TRY(slv_signer_client_call(client, call, &reply, err));

    json_t *given = json_object_get(reply, "data");
    json_auto_t *data = given ? json_incref(given) : json_pack("{s:s?}", "name", call.name);
    if (slv_args_has(args, "json")) {
        json_auto_t *result = json_pack("{s:b}", "ok", true);
        bool failed = json_object_update_missing(result, data) != 0;
        return slv_print_json(failed ? NULL : SLV_TAKE(result), err);
    }
    show(data);
    return SLV_OK;
}

const char *slv_shown_text(const json_t *object, const char *field)
{
    const char *text = json_string_value(json_object_get(object, field));
    return text ? text : "-";
}
