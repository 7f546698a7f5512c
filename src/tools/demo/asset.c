#include "tools/demo/asset.h"

#include "base/json.h"
#include "base/text.h"

static slv_status load(slv_shim_tx *tx, slv_view id, slv_view *stored, slv_error *err)
{
    SLV_TRY(slv_shim_get(tx, id, stored, err));
    if (!stored->len) {
        return slv_fail(err, SLV_E_NOT_FOUND, SLV_NO_HINT, "asset %.*s does not exist",
                        SLV_SHOW(id));
    }
    return SLV_OK;
}

static slv_status store(slv_shim_tx *tx, slv_view id, const cJSON *asset, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    slv_write_json(&text, asset, SLV_JSON_COMPACT);
    SLV_TRY(slv_writer_check(&text, err));
    return slv_shim_put(tx, id, slv_writer_view(&text), err);
}

/* Takes over the reference to `value`. */
static slv_status change(slv_shim_tx *tx, slv_view id, const char *field, cJSON *value,
                         slv_error *err)
{
    SLV_AUTO(slv_json_freep) cJSON *owned = value;
    slv_view stored;
    SLV_TRY(load(tx, id, &stored, err));
    SLV_AUTO(slv_json_freep) cJSON *asset = NULL;
    if (slv_json_parse_next(&stored, SIZE_MAX, &asset, err) != SLV_OK ||
        slv_json_set(asset, field, SLV_TAKE(owned)) != 0) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "asset %.*s cannot be read", SLV_SHOW(id));
    }
    return store(tx, id, asset, err);
}

static slv_status create_asset(slv_shim_tx *tx, const slv_view *args, slv_error *err)
{
    slv_view stored;
    SLV_TRY(slv_shim_get(tx, args[0], &stored, err));
    if (stored.len) {
        return slv_fail(err, SLV_E_EXISTS, SLV_NO_HINT, "asset %.*s already exists",
                        SLV_SHOW(args[0]));
    }
    SLV_AUTO(slv_json_freep)
    cJSON *asset = slv_json_pack("{s:o, s:o, s:o}", "id", slv_json_text(args[0]), "owner",
                                 slv_json_text(args[1]), "data", slv_json_base64(args[2]));
    return store(tx, args[0], asset, err);
}

static slv_status update_asset(slv_shim_tx *tx, const slv_view *args, slv_error *err)
{
    return change(tx, args[0], "data", slv_json_base64(args[1]), err);
}

static slv_status transfer_asset(slv_shim_tx *tx, const slv_view *args, slv_error *err)
{
    return change(tx, args[0], "owner", slv_json_text(args[1]), err);
}

static slv_status delete_asset(slv_shim_tx *tx, const slv_view *args, slv_error *err)
{
    slv_view stored;
    SLV_TRY(load(tx, args[0], &stored, err));
    return slv_shim_delete(tx, args[0], err);
}

static const struct function {
    const char *name;
    const char *usage;
    size_t arg_count;
    slv_status (*write)(slv_shim_tx *tx, const slv_view *args, slv_error *err); /* NULL: a read */
} functions[] = {
    {"CreateAsset", "ID OWNER DATA", 3, create_asset},
    {"ReadAsset", "ID", 1, NULL},
    {"UpdateAsset", "ID DATA", 2, update_asset},
    {"TransferAsset", "ID NEW_OWNER", 2, transfer_asset},
    {"DeleteAsset", "ID", 1, delete_asset},
};

slv_status slv_asset_chaincode(slv_shim_tx *tx, const slv_shim_call *call, slv_writer *payload,
                               void *user, slv_error *err)
{
    (void)user;
    const struct function *function = functions;
    while (!slv_view_is(call->function, function->name)) {
        if (++function == functions + SLV_COUNT(functions)) {
            return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "unknown function %.*s",
                            SLV_SHOW(call->function));
        }
    }
    if (call->arg_count != function->arg_count || !call->args[0].len ||
        !slv_is_utf8(call->args[0])) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "%s takes %s", function->name,
                        function->usage);
    }
    if (function->write) {
        return function->write(tx, call->args, err);
    }
    slv_view stored;
    SLV_TRY(load(tx, call->args[0], &stored, err));
    slv_write(payload, stored);
    return slv_writer_check(payload, err);
}
