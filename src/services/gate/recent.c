#include "services/gate/recent.h"

static bool holds(const slv_table *table, const slv_gate_name *name)
{
    return table->count && slv_table_find(table, name);
}

bool slv_gate_recent_has(const slv_gate_recent *recent, const slv_gate_name *name)
{
    return holds(&recent->newer, name) || holds(&recent->older, name);
}

slv_status slv_gate_recent_add(slv_gate_recent *recent, const slv_gate_name *name, slv_error *err)
{
    static const slv_table_shape shape = {"names", sizeof *name, sizeof *name};
    if (holds(&recent->newer, name)) {
        return SLV_OK;
    }
    if (recent->newer.count == SLV_GATE_RECENT_MAX) {
        slv_gate_recent_turn(recent);
    }
    if (!recent->newer.count) {
        slv_table_clear(&recent->newer);
        SLV_TRY(slv_table_init(&recent->newer, shape, NULL, err));
    }
    return slv_table_add(&recent->newer, name, err);
}

void slv_gate_recent_turn(slv_gate_recent *recent)
{
    slv_table_clear(&recent->older);
    recent->older = recent->newer;
    recent->newer = (slv_table){0};
}

void slv_gate_recent_clear(slv_gate_recent *recent)
{
    slv_table_clear(&recent->newer);
    slv_table_clear(&recent->older);
    *recent = (slv_gate_recent){0};
}
