/* The inside of a keystore: rows that carry a tag, under the data key, over their table's name and
 * all their other columns. Whoever can write the file still cannot grant themselves a key. */
#ifndef SLV_SERVICES_SIGNER_STORE_ROWS_H
#define SLV_SERVICES_SIGNER_STORE_ROWS_H

#include "base/database.h"
#include "services/signer/store/data_key.h"
#include "services/signer/store/keystore.h"

struct slv_keystore {
    slv_data_key *data_key;
    slv_database *writer;
    /* A second connection, so that no read waits for a commit to reach the disk. In memory it is
     * the writer again. */
    slv_database *reader;
    slv_database *request_readers[SLV_KEYSTORE_READERS_MAX];
    size_t request_reader_count;
};

/* As slv_keystore_open, for reading a file's bytes. `image` outlives the keystore. */
SLV_MUST_CHECK slv_status slv_keystore_open_image(slv_view image, slv_view secret,
                                                  slv_keystore **store, slv_error *err);
/* Writes those bytes to a new file, all or nothing. */
SLV_MUST_CHECK slv_status slv_keystore_create_file(const char *path, slv_view image,
                                                   slv_error *err);

/* The connection that this thread is to read from. */
slv_database *slv_keystore_reader(const slv_keystore *store);

/* An encoding that no other label and row share. */
void slv_write_row(slv_writer *out, const char *label, slv_row row);

/* Runs `sql` with the columns of `row` and then their tag. */
SLV_MUST_CHECK slv_status slv_keystore_put(slv_keystore *store, const char *table, const char *sql,
                                           slv_row row, slv_error *err);

/* `query` selects every column of `table`, in order, and its parameters are the values that the
 * first columns must have. Each row is checked before it is visited. */
SLV_MUST_CHECK slv_status slv_keystore_select(slv_keystore *store, const char *table,
                                              slv_query query, slv_error *err);
/* The same, and SLV_E_NOT_FOUND, with nothing in `err`, when there is no such row. */
SLV_MUST_CHECK slv_status slv_keystore_find(slv_keystore *store, const char *table, slv_query query,
                                            slv_error *err);

/* Checks each row that `sql` selects from `table`. It need not be a literal. */
SLV_MUST_CHECK slv_status slv_keystore_check_rows(slv_keystore *store, const char *table,
                                                  const char *sql, slv_error *err);

#endif
