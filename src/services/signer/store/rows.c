#include "services/signer/store/rows.h"

#include <assert.h>

#include "base/secret.h"

void slv_write_row(slv_writer *out, const char *label, slv_row row)
{
    slv_write_delimited(out, slv_view_text(label));
    for (size_t i = 0; i < row.count; i++) {
        slv_write_u8(out, (uint8_t)row.at[i].type);
        slv_write_varint(out, (uint64_t)row.at[i].number);
        slv_write_delimited(out, row.at[i].bytes);
    }
}

static slv_status tag_row(const slv_keystore *store, const char *table, slv_row row,
                          uint8_t tag[SLV_ROW_TAG_BYTES], slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer encoded = {0};
    slv_write_row(&encoded, table, row);
    SLV_TRY(slv_writer_check(&encoded, err));
    return slv_data_key_tag(store->data_key, slv_writer_view(&encoded), tag, err);
}

slv_status slv_keystore_put(slv_keystore *store, const char *table, const char *sql, slv_row row,
                            slv_error *err)
{
    uint8_t tag[SLV_ROW_TAG_BYTES];
    SLV_TRY(tag_row(store, table, row, tag, err));
    slv_cell cells[SLV_COLUMNS_MAX];
    assert(row.count < SLV_COLUMNS_MAX);
    memcpy(cells, row.at, row.count * sizeof(*cells));
    cells[row.count] = SLV_BYTES(SLV_VIEW_OF(tag));
    slv_query query = {sql, .parameters = {cells, row.count + 1}};
    return slv_database_run(store->writer, query, err);
}

typedef struct checked_query {
    const slv_keystore *store;
    const char *table;
    slv_query query;
    bool found;
} checked_query;

/* The file also holds the indexes and the schema, which no tag covers. Altered, they could answer
 * one question with the genuine row of another. */
static bool was_asked_for(slv_row row, slv_row asked)
{
    for (size_t i = 0; i < asked.count; i++) {
        if (row.at[i].number != asked.at[i].number ||
            !slv_view_equal(row.at[i].bytes, asked.at[i].bytes)) {
            return false;
        }
    }
    return true;
}

static const char *name_in(slv_row row)
{
    return slv_cell_text(row.at[0].type == SLV_CELL_TEXT ? row.at[0] : row.at[1]);
}

static slv_status check_and_visit(void *context, slv_row row, slv_error *err)
{
    checked_query *select = context;
    slv_view stored = row.at[--row.count].bytes;
    uint8_t tag[SLV_ROW_TAG_BYTES];
    SLV_TRY(tag_row(select->store, select->table, row, tag, err));
    if (!slv_secret_equal(stored, SLV_VIEW_OF(tag)) ||
        !was_asked_for(row, select->query.parameters)) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("restore the keystore from a backup"),
                        "the row for '%.128s' in the keystore's %s is damaged or was altered",
                        name_in(row), select->table);
    }
    select->found = true;
    return select->query.visit ? select->query.visit(select->query.context, row, err) : SLV_OK;
}

static slv_status run_selection(checked_query *select, slv_error *err)
{
    slv_query checked = {select->query.sql, select->query.parameters, check_and_visit, select};
    return slv_database_run(slv_keystore_reader(select->store), checked, err);
}

slv_status slv_keystore_select(slv_keystore *store, const char *table, slv_query query,
                               slv_error *err)
{
    return run_selection(&(checked_query){store, table, .query = query}, err);
}

slv_status slv_keystore_find(slv_keystore *store, const char *table, slv_query query,
                             slv_error *err)
{
    checked_query select = {store, table, .query = query};
    SLV_TRY(run_selection(&select, err));
    return select.found ? SLV_OK : SLV_E_NOT_FOUND;
}

slv_status slv_keystore_check_rows(slv_keystore *store, const char *table, const char *sql,
                                   slv_error *err)
{
    checked_query select = {.store = store, .table = table};
    slv_query query = {sql, .visit = check_and_visit, .context = &select};
    return slv_database_run_once(store->reader, query, err);
}
