#include "audit/findings/acknowledged.h"

#include "base/encoding.h"
#include "evidence/formats/finding_set.h"

const char *slv_acknowledged_refusal(const char *kind, bool has_tx_id)
{
    if (slv_finding_is_about_history(kind) || strcmp(kind, SLV_FINDING_ALTERED_TRANSACTION) == 0 ||
        (!has_tx_id && strcmp(kind, SLV_FINDING_WRONG_CHANNEL) == 0)) {
        return "it says that these blocks may not be the channel's true history";
    }
    if (strcmp(kind, SLV_FINDING_NEWER_RECORD) == 0) {
        return "it says that later findings may go unseen";
    }
    return NULL;
}

static void mark(slv_audit_result *result, size_t position)
{
    if (!result->acknowledged.matched[position]) {
        result->acknowledged.matched[position] = true;
        result->acknowledged.matched_count++;
        result->acknowledged.finding_count++;
    }
}

/* Findings about the history may come from the thread that reads. They return before anything that
 * the audit's own thread changes is looked at. */
bool slv_acknowledged_match(slv_audit_result *result, slv_finding *finding, slv_view subject,
                            uint8_t storage[SLV_FINDING_FINGERPRINT_BYTES])
{
    const slv_audit_place place = finding->place;
    if (slv_acknowledged_refusal(finding->kind, place.tx_id.len > 0)) {
        return false;
    }
    slv_status status = slv_fingerprints_next(&result->fingerprints, finding->kind, place.block,
                                              place.tx_id, subject, storage);
    if (status != SLV_OK) {
        if (status != SLV_E_NOT_FOUND) {
            result->failed = true;
        }
        return false;
    }
    finding->fingerprint = SLV_VIEW(storage, SLV_FINDING_FINGERPRINT_BYTES);

    char tx_id[SLV_TX_ID_CHARS + 1] = "";
    const slv_view name = slv_acknowledgement_tx_id(place.tx_id);
    memcpy(tx_id, name.data, name.len);
    slv_acknowledgement wanted = {finding->kind, place.block, .tx_id = tx_id};
    memcpy(wanted.fingerprint, storage, sizeof wanted.fingerprint);
    const slv_acknowledgements entries = result->acknowledged.entries;
    const slv_acknowledgement *entry = slv_acknowledgements_find(entries, &wanted);
    if (entry) {
        mark(result, (size_t)(entry - entries.each));
    }
    return entry != NULL;
}

/* Keeps a transaction from counting as verified. True if it is pending, and so may yet be verified.
 * Most findings have rejected theirs already. But one about Fabric's own signatures changes no
 * class, and an audit that does not check those must not count the transaction either. The
 * credential stays, so that a later revocation still raises its finding. */
static bool reject_one(slv_audit_result *result, slv_tx_index *index, slv_audit_place place)
{
    const slv_view tx_id = slv_acknowledgement_tx_id(place.tx_id);
    SLV_AUTO(slv_writer_clear) slv_writer id = {0};
    if (tx_id.len && slv_hex_decode(tx_id, &id, NULL) != SLV_OK) {
        result->failed = true;
    }
    slv_tx_entry *tx = id.len == sizeof tx->id ? slv_table_find(index, id.data) : NULL;
    if (!tx || tx->block != place.block) {
        return false;
    }
    if (slv_seal_class_is_good(tx->seal_class)) {
        slv_tx_entry_reclassify(tx, result, SLV_CLASS_REJECTED);
    }
    return tx->seal_class == SLV_CLASS_PENDING;
}

void slv_acknowledged_write_entry(slv_writer *out, const slv_finding *finding)
{
    slv_acknowledgement entry = {finding->kind, finding->place.block, .tx_id = ""};
    if (finding->fingerprint.len == sizeof entry.fingerprint) {
        memcpy(entry.fingerprint, finding->fingerprint.data, sizeof entry.fingerprint);
        slv_write(out, SLV_VIEW(&entry, sizeof entry));
    }
}

void slv_acknowledged_write_state(slv_writer *out, const slv_audit_result *result)
{
    for (size_t i = 0; i < result->acknowledged.entries.count; i++) {
        slv_write_u8(out, result->acknowledged.matched[i]);
    }
}

void slv_acknowledged_restore(slv_audit_result *result, slv_view state)
{
    for (size_t i = 0; i < state.len && i < result->acknowledged.entries.count; i++) {
        if (state.data[i] && !result->acknowledged.entries.each[i].count) {
            mark(result, i);
        }
    }
}

typedef struct held_finding {
    uint8_t fingerprint[SLV_FINDING_FINGERPRINT_BYTES];
    const char *kind; /* the trust file's string */
    const char *message;
    uint64_t block;
    uint8_t tx_id[SLV_FINDING_TX_ID_MAX_BYTES];
    uint8_t tx_id_len;
    bool covered;
    bool reported;
} held_finding;

slv_status slv_acknowledged_sets_start(slv_audit_result *result, const char *beside, slv_error *err)
{
    slv_acknowledged *all = &result->acknowledged;
    all->sets = SLV_ARENA_NEW(&result->arena, size_t, all->entries.count);
    if (!all->sets) {
        return slv_fail_memory(err);
    }
    for (size_t i = 0; i < all->entries.count; i++) {
        if (all->entries.each[i].count) {
            all->sets[all->set_count++] = i;
        }
    }
    const slv_table_shape shape = {"findings in sets", sizeof(held_finding),
                                   SLV_FINDING_FINGERPRINT_BYTES};
    return all->set_count ? slv_table_init(&all->held, shape, beside, err) : SLV_OK;
}

static const slv_acknowledgement *find_set(const slv_acknowledged *all, const slv_finding *finding)
{
    for (size_t i = 0; i < all->set_count; i++) {
        const slv_acknowledgement *set = &all->entries.each[all->sets[i]];
        if (slv_finding_set_spans(set, finding->kind, finding->place.block)) {
            return set;
        }
    }
    return NULL;
}

/* Those of one incident mostly say the same. */
static const char *keep_message(slv_audit_result *result, const char *message)
{
    const slv_table *held = &result->acknowledged.held;
    const held_finding *last = held->count ? slv_table_at(held, held->count - 1) : NULL;
    return last && strcmp(last->message, message) == 0
               ? last->message
               : (const char *)slv_audit_keep(result, slv_view_text(message)).data;
}

bool slv_acknowledged_sets_hold(slv_audit_result *result, const slv_finding *finding)
{
    slv_acknowledged *all = &result->acknowledged;
    const slv_acknowledgement *set =
        finding->fingerprint.len == SLV_FINDING_FINGERPRINT_BYTES ? find_set(all, finding) : NULL;
    if (set && !slv_table_find(&all->held, finding->fingerprint.data)) {
        const slv_view tx_id = slv_view_head(finding->place.tx_id, SLV_FINDING_TX_ID_MAX_BYTES);
        held_finding held = {.kind = set->kind,
                             .message = keep_message(result, finding->message),
                             .block = finding->place.block,
                             .tx_id_len = (uint8_t)tx_id.len};
        memcpy(held.fingerprint, finding->fingerprint.data, sizeof held.fingerprint);
        if (tx_id.len) {
            memcpy(held.tx_id, tx_id.data, tx_id.len);
        }
        if (slv_table_add(&all->held, &held, NULL) != SLV_OK) {
            result->failed = true;
        }
    }
    return set != NULL;
}

static bool matches(slv_audit_result *result, const slv_acknowledgement *set)
{
    const slv_table *all = &result->acknowledged.held;
    SLV_AUTO(slv_writer_clear) slv_writer fingerprints = {0};
    for (size_t i = 0; i < all->count; i++) {
        const held_finding *held = slv_table_at(all, i);
        if (slv_finding_set_spans(set, held->kind, held->block)) {
            slv_write(&fingerprints, SLV_VIEW_OF(held->fingerprint));
        }
    }
    uint8_t hash[SLV_FINDING_FINGERPRINT_BYTES];
    if (slv_finding_set_hash(&fingerprints, hash, NULL) != SLV_OK) {
        result->failed = true;
        return false;
    }
    return fingerprints.len / sizeof hash == set->count &&
           memcmp(hash, set->fingerprint, sizeof hash) == 0;
}

static bool is_covered(const slv_acknowledged *all, const held_finding *held)
{
    for (size_t i = 0; i < all->set_count; i++) {
        if (all->matched[all->sets[i]] &&
            slv_finding_set_spans(&all->entries.each[all->sets[i]], held->kind, held->block)) {
            return true;
        }
    }
    return false;
}

static void settle(slv_audit_result *result)
{
    slv_acknowledged *all = &result->acknowledged;
    for (size_t i = 0; i < all->set_count; i++) {
        size_t position = all->sets[i];
        bool matched = matches(result, &all->entries.each[position]);
        if (matched && !all->matched[position]) {
            all->matched_count++;
        } else if (!matched && all->matched[position]) {
            all->matched_count--;
        }
        all->matched[position] = matched;
    }
    for (size_t i = 0; i < all->held.count; i++) {
        held_finding *held = slv_table_at(&all->held, i);
        bool covered = !held->reported && is_covered(all, held);
        if (covered && !held->covered) {
            all->finding_count++;
        } else if (!covered && held->covered) {
            all->finding_count--;
        }
        held->covered = covered;
        if (!covered && !held->reported) {
            held->reported = true;
            slv_audit_report_finding(
                result, &(slv_finding){held->kind,
                                       {held->block, SLV_VIEW(held->tx_id, held->tx_id_len)},
                                       .message = held->message,
                                       .fingerprint = SLV_VIEW_OF(held->fingerprint)});
        }
    }
    all->settled = all->held.count;
}

/* Reports each held finding that no matching set has. No transaction of the others stays verified.
 */
static void review_sets(slv_audit_result *result, slv_tx_index *index)
{
    slv_acknowledged *all = &result->acknowledged;
    if (all->settled < all->held.count) {
        settle(result);
    } else if (!all->any_pending) {
        return;
    }
    all->any_pending = false;
    for (size_t i = 0; i < all->held.count; i++) {
        const held_finding *held = slv_table_at(&all->held, i);
        const slv_audit_place place = {held->block, SLV_VIEW(held->tx_id, held->tx_id_len)};
        if (held->covered && reject_one(result, index, place)) {
            all->any_pending = true;
        }
    }
}

slv_status slv_acknowledged_sets_offer(const slv_audit_result *result, slv_writer *sets,
                                       slv_error *err)
{
    if (!result->unlisted.len) {
        return SLV_OK;
    }
    slv_write(sets, slv_writer_view(&result->unlisted));
    for (const slv_finding *at = result->findings; at; at = at->next) {
        slv_acknowledged_write_entry(sets, at);
    }
    SLV_TRY(slv_writer_check(sets, err));
    slv_acknowledgements made = {(void *)sets->data, sets->len / sizeof *made.each};
    SLV_TRY(slv_finding_sets_make(&made, 0, result->acknowledged.entries, err));
    slv_writer_truncate(sets, made.count * sizeof *made.each);
    return SLV_OK;
}

void slv_acknowledged_reject(slv_audit_result *result, slv_tx_index *index)
{
    const slv_acknowledgements entries = result->acknowledged.entries;
    for (size_t i = 0; i < entries.count; i++) {
        const slv_audit_place place = {entries.each[i].block, slv_view_text(entries.each[i].tx_id)};
        reject_one(result, index, place);
    }
    review_sets(result, index);
}
