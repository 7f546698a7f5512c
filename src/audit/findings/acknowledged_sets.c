#include "audit/findings/acknowledged_sets.h"

#include "audit/findings/acknowledged.h"
#include "evidence/formats/finding_set.h"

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
        all->matched_count -= all->matched[position];
        all->matched[position] = matches(result, &all->entries.each[position]);
        all->matched_count += all->matched[position];
    }
    for (size_t i = 0; i < all->held.count; i++) {
        held_finding *held = slv_table_at(&all->held, i);
        all->finding_count -= held->covered;
        held->covered = !held->reported && is_covered(all, held);
        all->finding_count += held->covered;
        if (!held->covered && !held->reported) {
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

void slv_acknowledged_sets_review(slv_audit_result *result, slv_tx_index *index)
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
        if (held->covered && slv_acknowledged_reject_one(result, index, place)) {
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
