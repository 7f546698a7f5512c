#include "fabric/config_update.h"

slv_status slv_config_update_parse(const slv_envelope *envelope, slv_config_update *update,
                                   slv_error *err)
{
    if (envelope->header.type != SLV_HEADER_CONFIG_UPDATE) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "the envelope is of type %s, and no configuration update",
                        slv_header_type_name(envelope->header.type));
    }
    SLV_TRY(SLV_PB_PARSE(envelope->data, "ConfigUpdateEnvelope", err,
                         SLV_PB_BYTES(1, "config_update", &update->changes),
                         SLV_PB_LIST(2, "signatures", &update->signatures)));
    return SLV_PB_PARSE(update->changes, "ConfigUpdate", err,
                        SLV_PB_BYTES(1, "channel_id", &update->channel));
}

slv_status slv_config_last_update(const slv_envelope *configuration, slv_view *submitted,
                                  slv_error *err)
{
    return SLV_PB_PARSE(configuration->data, "ConfigEnvelope", err,
                        SLV_PB_BYTES(2, "last_update", submitted));
}
