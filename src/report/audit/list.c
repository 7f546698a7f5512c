#include "report/audit/list.h"

#include <inttypes.h>

#include "audit/statistics/tx_details.h"
#include "base/clock.h"
#include "base/encoding.h"
#include "base/file.h"
#include "fabric/certificate.h"
#include "report/csv.h"

#define FIRST_COLUMNS "block,index,tx_id,time,"
#define HEADER                                                                                     \
    FIRST_COLUMNS                                                                                  \
    "type,validation,msp_id,cert_subject,cert_issuer,chaincode,function,mode,key_id,"              \
    "algorithm,class,acknowledged,seal_kind,endorsement_seals,excused_endorsements\r\n"
#define DRAIN_BYTES (64 * SLV_KIB)
#define TAIL_BYTES  64

/* In the spool, this is followed by the MSP id and by the row up to the cell `algorithm`. */
typedef struct waiting_row {
    size_t entry;
    uint64_t block;
    slv_acknowledgements own; /* that name the transaction */
    size_t msp_id_len;
    size_t cells_len;
    slv_seal_class seal_class;
    bool valid;
    bool sealed;
    slv_seal_kind kind;
    size_t endorsements; /* that were judged, under a rule on everything */
    size_t excused;
    uint8_t key_id[SLV_KEY_ID_BYTES];
} waiting_row;

void slv_audit_list_clear(slv_audit_list *list)
{
    slv_report_file_free(list->file);
    if (list->spool) {
        (void)fclose(list->spool);
    }
    slv_writer_clear(&list->row);
    for (size_t i = 0; i < SLV_COUNT(list->known); i++) {
        slv_writer_clear(&list->known[i].pem);
        slv_writer_clear(&list->known[i].cells);
    }
    *list = (slv_audit_list){0};
}

slv_status slv_audit_list_open(slv_audit_list *list, const char *path, const slv_audit_basis *basis,
                               slv_error *err)
{
    list->basis = basis;
    SLV_TRY(slv_report_file_open(path, FIRST_COLUMNS, &list->file, err));
    return slv_report_file_scratch(list->file, &list->spool, err);
}

static void write_cell(slv_writer *row, slv_view text)
{
    slv_csv_write_text(row, text);
    slv_write_u8(row, ',');
}

static void write_name_cell(slv_writer *row, slv_view der)
{
    SLV_AUTO(slv_writer_clear) slv_writer name = {0};
    if (der.len) {
        slv_write_name(&name, der);
    }
    row->failed |= name.failed;
    write_cell(row, slv_writer_view(&name));
}

/* A certificate ends in its signature, so the last bytes alone spread them evenly. */
static slv_known_names *slot_of(slv_audit_list *list, slv_view pem)
{
    size_t hash = 0;
    for (size_t i = pem.len > TAIL_BYTES ? pem.len - TAIL_BYTES : 0; i < pem.len; i++) {
        hash = 31 * hash + pem.data[i];
    }
    return &list->known[hash % SLV_COUNT(list->known)];
}

/* `cells` lasts until the next call. */
static slv_status find_names(slv_audit_list *list, slv_view pem, slv_view *cells, slv_error *err)
{
    pem = pem.len <= SLV_CERTIFICATE_MAX_BYTES ? pem : SLV_EMPTY;
    slv_known_names *known = slot_of(list, pem);
    if (!known->cells.len || !slv_view_equal(pem, slv_writer_view(&known->pem))) {
        SLV_AUTO(slv_certificate_clear) slv_certificate certificate = {0};
        slv_status status = slv_certificate_parse(pem, &certificate, NULL);
        slv_writer_truncate(&known->cells, 0);
        write_name_cell(&known->cells, status == SLV_OK ? certificate.subject : SLV_EMPTY);
        write_name_cell(&known->cells, status == SLV_OK ? certificate.issuer : SLV_EMPTY);
        slv_writer_truncate(&known->pem, 0);
        slv_write(&known->pem, pem);
        known->cells.failed |= known->pem.failed || status == SLV_E_MEMORY;
    }
    *cells = slv_writer_view(&known->cells);
    return slv_writer_check(&known->cells, err);
}

static void write_cells(slv_writer *row, const slv_audited *audited, const slv_tx_details *tx,
                        slv_view names)
{
    slv_write_format(row, "%" PRIu64 ",%zu,", audited->block, audited->index);
    write_cell(row, tx->header.tx_id);
    write_cell(row, slv_view_text(tx->readable ? slv_time_text(tx->header.time_s).text : ""));
    slv_write_format(row, "%s,%s,",
                     tx->readable ? slv_header_type_name(tx->header.type) : "UNREADABLE",
                     slv_validation_name(audited->code));
    write_cell(row, tx->header.creator.msp_id);
    slv_write(row, names);
    write_cell(row, tx->header.chaincode);
    write_cell(row, tx->function);
    write_cell(row, slv_view_text(tx->seal.present ? slv_seal_mode_name(tx->seal.mode) : ""));
    write_cell(row, slv_view_text(slv_hex(tx->seal.key_id).text));
}

static slv_status fail_to_spool(slv_error *err)
{
    return slv_fail_errno(err, "cannot keep the list's rows in a temporary file");
}

static slv_status spool_row(slv_audit_list *list, const slv_audited *audited, slv_error *err)
{
    const slv_tx_details tx = slv_tx_details_as_judged(audited);
    slv_view names;
    SLV_TRY(find_names(list, tx.header.creator.certificate, &names, err));
    slv_view msp_id = tx.seal.present ? tx.header.creator.msp_id : SLV_EMPTY;
    slv_writer_truncate(&list->row, 0);
    slv_write(&list->row, msp_id);
    write_cells(&list->row, audited, &tx, names);
    SLV_TRY(slv_writer_check(&list->row, err));

    waiting_row waiting = {
        .entry = audited->entry,
        .block = audited->block,
        .msp_id_len = msp_id.len,
        .cells_len = list->row.len - msp_id.len,
        .seal_class = audited->seal_class,
        .valid = audited->code == SLV_TX_VALID,
        .sealed = tx.seal.present,
        .kind = tx.seal.kind,
    };
    if (audited->judged && audited->judged->endorsements && !audited->judged->update.len) {
        waiting.endorsements = audited->judged->endorsements->count;
        waiting.excused = slv_judged_count_excused(audited->judged);
    }
    const slv_trust *trust = list->basis->trust;
    if (trust && waiting.valid && tx.header.tx_id.len) {
        waiting.own = slv_acknowledgements_at(trust->acknowledged, audited->block, tx.header.tx_id);
    }
    if (waiting.sealed) {
        memcpy(waiting.key_id, tx.seal.key_id.data, sizeof waiting.key_id);
    }
    list->rows++;
    bool kept = fwrite(&waiting, sizeof waiting, 1, list->spool) == 1 &&
                fwrite(list->row.data, list->row.len, 1, list->spool) == 1;
    return kept ? SLV_OK : fail_to_spool(err);
}

static slv_status read_row(slv_audit_list *list, waiting_row *waiting, slv_error *err)
{
    if (fread(waiting, sizeof *waiting, 1, list->spool) != 1) {
        return fail_to_spool(err);
    }
    slv_writer_truncate(&list->row, 0);
    uint8_t *space = slv_write_space(&list->row, waiting->msp_id_len + waiting->cells_len);
    SLV_TRY(slv_writer_check(&list->row, err));
    return fread(space, list->row.len, 1, list->spool) == 1 ? SLV_OK : fail_to_spool(err);
}

/* A seal does not name its algorithm: only the key does. */
static const char *algorithm_of(const slv_audit_basis *basis, const slv_keyring *keyring,
                                slv_view msp_id, slv_view key_id)
{
    const slv_key_source source = {
        .keyring = keyring, .keys = basis->keys, .key_count = basis->key_count};
    const slv_key *key = slv_key_source_find(&source, msp_id, key_id);
    return key ? slv_algorithm_name(slv_key_algorithm(key)) : "";
}

static const char *final_class(const waiting_row *waiting, const slv_tx_index *index)
{
    if (waiting->entry != SLV_NO_ENTRY) {
        return slv_seal_class_name(slv_tx_index_at(index, waiting->entry)->seal_class);
    }
    return waiting->valid ? slv_seal_class_name(waiting->seal_class) : "";
}

static void write_reasons(slv_writer *cell, slv_acknowledgements some, const char *scope,
                          const slv_acknowledged *all)
{
    for (size_t i = 0; i < some.count && cell->len < DRAIN_BYTES; i++) {
        const slv_acknowledgement *entry = &some.each[i];
        if (entry->count) {
            continue;
        }
        slv_write_format(cell, "%s%s%s%s: %s", cell->len ? " | " : "",
                         all->matched[entry - all->entries.each] ? "" : "unmatched ", entry->kind,
                         scope, entry->reason);
    }
}

static void write_acknowledged(slv_writer *out, const waiting_row *waiting,
                               const slv_acknowledged *all)
{
    SLV_AUTO(slv_writer_clear) slv_writer cell = {0};
    write_reasons(&cell, waiting->own, "", all);
    write_reasons(&cell, slv_acknowledgements_at(all->entries, waiting->block, SLV_LITERAL("")),
                  " in this block", all);
    for (size_t i = 0; i < all->set_count && cell.len < DRAIN_BYTES; i++) {
        const slv_acknowledgement *set = &all->entries.each[all->sets[i]];
        if (set->block <= waiting->block && waiting->block <= set->last_block) {
            slv_write_format(&cell, "%s%s%s: %s", cell.len ? " | " : "",
                             all->matched[all->sets[i]] ? "" : "unmatched ",
                             slv_acknowledgement_describe(set).text, set->reason);
        }
    }
    out->failed |= cell.failed;
    slv_csv_write_text(out, slv_writer_view(&cell));
}

static void write_seal_cells(slv_writer *out, const waiting_row *waiting)
{
    slv_write_format(out, ",%s,", waiting->sealed ? slv_seal_kind_name(waiting->kind) : "");
    if (waiting->endorsements) {
        slv_write_format(out, "%zu,%zu", waiting->endorsements - waiting->excused,
                         waiting->excused);
    } else {
        slv_write_u8(out, ',');
    }
}

static slv_status write_rows(slv_audit_list *list, const slv_tx_index *index,
                             const slv_keyring *keyring, const slv_audit_result *result,
                             slv_error *err)
{
    if (fflush(list->spool) != 0 || fseek(list->spool, 0, SEEK_SET) != 0) {
        return fail_to_spool(err);
    }
    SLV_AUTO(slv_writer_clear) slv_writer out = {0};
    slv_write_text(&out, HEADER);
    for (uint64_t i = 0; i < list->rows; i++) {
        waiting_row waiting;
        SLV_TRY(read_row(list, &waiting, err));
        slv_view msp_id = slv_view_head(slv_writer_view(&list->row), waiting.msp_id_len);
        slv_write(&out, slv_view_skip(slv_writer_view(&list->row), msp_id.len));
        if (waiting.sealed) {
            slv_write_text(&out,
                           algorithm_of(list->basis, keyring, msp_id, SLV_VIEW_OF(waiting.key_id)));
        }
        slv_write_format(&out, ",%s,", final_class(&waiting, index));
        write_acknowledged(&out, &waiting, &result->acknowledged);
        write_seal_cells(&out, &waiting);
        slv_write_text(&out, "\r\n");
        if (out.len >= DRAIN_BYTES) {
            SLV_TRY(slv_report_file_drain(list->file, &out, err));
        }
    }
    return slv_report_file_drain(list->file, &out, err);
}

/* A full disk must not keep the audit from its findings, so a failure waits for the end. */
static slv_status see_transaction(void *context, const slv_audited *audited, slv_error *err)
{
    (void)err;
    slv_audit_list *list = context;
    if (list->status == SLV_OK) {
        list->status = spool_row(list, audited, &list->why);
    }
    return SLV_OK;
}

static slv_status finish(void *context, const slv_audit_tables *kept, slv_audit_result *result,
                         slv_error *err)
{
    (void)err;
    slv_audit_list *list = context;
    if (list->status == SLV_OK) {
        list->status = write_rows(list, kept->index, kept->keyring, result, &list->why);
    }
    return SLV_OK;
}

slv_audit_observer slv_audit_list_observer(slv_audit_list *list)
{
    return (slv_audit_observer){.context = list, .transaction = see_transaction, .finish = finish};
}

slv_status slv_audit_list_publish(slv_audit_list *list, slv_error *err)
{
    return list->status == SLV_OK
               ? slv_report_file_publish(list->file, err)
               : slv_fail(err, list->status, list->why.hint, "%s", list->why.message);
}
