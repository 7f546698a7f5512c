#include "services/gate/recent.h"

typedef struct entry {
    slv_gate_name name;
    uint32_t count;
} entry;

static entry *find(const slv_table *table, const slv_gate_name *name)
{
    return table->count ? slv_table_find(table, name) : NULL;
}

uint32_t slv_gate_recent_count(const slv_gate_recent *recent, const slv_gate_name *name)
{
    const entry *newer = find(&recent->newer, name);
    const entry *older = find(&recent->older, name);
    return (newer ? newer->count : 0) + (older ? older->count : 0);
}

slv_status slv_gate_recent_add(slv_gate_recent *recent, const slv_gate_name *name, slv_error *err)
{
    static const slv_table_shape shape = {"names", sizeof(entry), sizeof(slv_gate_name)};
    entry *known = find(&recent->newer, name);
    if (known) {
        known->count++;
        return SLV_OK;
    }
    if (recent->newer.count == SLV_GATE_RECENT_MAX) {
        slv_gate_recent_turn(recent);
    }
    if (!recent->newer.count) {
        slv_table_clear(&recent->newer);
        SLV_TRY(slv_table_init(&recent->newer, shape, NULL, err));
    }
    return slv_table_add(&recent->newer, &(entry){*name, 1}, err);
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
