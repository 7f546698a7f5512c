#include "client/seed.h"

#include "client/intake.h"
#include "evidence/formats/revocation.h"
#include "fabric/block.h"

/* The registry lists by hash, so an enrolment may come before that of its issuer. */
typedef struct deferred {
    uint8_t hash[SLV_RECORD_HASH_BYTES];
    uint8_t signer_id[SLV_KEY_ID_BYTES];
} deferred;

/* A batch of records shares one transaction, which is looked up once. */
typedef struct placed_tx {
    uint8_t tx_id[SLV_TX_ID_CHARS];
    uint64_t block;
    bool before_snapshot;
} placed_tx;

typedef struct seed {
    slv_peer_ledger *ledger;
    slv_intake intake;
    slv_table deferred;
    slv_table placed;
    slv_table issuers; /* key ids */
} seed;

static void seed_clear(seed *s)
{
    slv_intake_clear(&s->intake);
    slv_table_clear(&s->deferred);
    slv_table_clear(&s->placed);
    slv_table_clear(&s->issuers);
}

static slv_status place(seed *s, slv_stored_record *record, slv_error *err)
{
    placed_tx tx = {0};
    if (record->tx_id.len != sizeof tx.tx_id) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "the registry lists a malformed id");
    }
    const placed_tx *known = slv_table_find(&s->placed, record->tx_id.data);
    if (known) {
        tx = *known;
    } else {
        uint64_t oldest = s->ledger->oldest;
        slv_status status =
            slv_registry_block_of(&s->ledger->registry, record->tx_id, oldest > 0, &tx.block, err);
        if (status == SLV_E_NOT_FOUND && oldest) {
            tx = (placed_tx){.block = oldest - 1, .before_snapshot = true};
        } else if (status != SLV_OK) {
            return status;
        }
        memcpy(tx.tx_id, record->tx_id.data, sizeof tx.tx_id);
        SLV_TRY(slv_table_add(&s->placed, &tx, err));
    }
    record->block = tx.block;
    record->before_snapshot = tx.before_snapshot;
    return SLV_OK;
}

/* A root or an issuer with that id, in whichever blocks; or NULL. */
static const slv_key *signer_of(const slv_stored_keyring *keys, const slv_record_origin *origin)
{
    const slv_root *root = slv_trust_find_root(keys->trust, origin->msp_id, origin->signer_id, 0);
    const slv_credential *issuer =
        slv_keyring_first_of_key(keys->keyring, origin->msp_id, origin->signer_id);
    if (root) {
        return root->key;
    }
    return issuer ? issuer->key : NULL;
}

/* Asking for a record's block costs the peer a call, which junk is not worth. */
static bool is_signed(const slv_record *record, const slv_key *signer)
{
    slv_record_type type =
        record->kind == SLV_RECORD_ENROLMENT ? slv_enrolment_type : slv_revocation_type;
    type.version = record->version;
    slv_status status = slv_record_verify(record, &type, signer, NULL);
    return status != SLV_E_VERIFY && status != SLV_E_FORMAT;
}

static slv_status take(void *context, const slv_registry_entry *entry, slv_error *err)
{
    seed *s = context;
    slv_intake *intake = &s->intake;
    slv_record frame;
    slv_record_origin origin;
    if (slv_record_parse(entry->record, &frame, NULL) != SLV_OK ||
        slv_record_origin_parse(frame.body, &origin, NULL) != SLV_OK) {
        return SLV_OK;
    }
    SLV_TRY(slv_stored_keyring_load(&intake->keys, SLV_EMPTY, intake->position.next, err));
    const slv_key *signer = signer_of(&intake->keys, &origin);
    if (signer && !is_signed(&frame, signer)) {
        return SLV_OK;
    }
    bool counts = false;
    if (signer) {
        slv_stored_record record = {.bytes = entry->record, .tx_id = entry->tx_id};
        SLV_TRY(place(s, &record, err));
        SLV_TRY(slv_intake_add_record(intake, &record, true, &counts, err));
    }
    if (!counts && !slv_table_find(&s->deferred, entry->hash.data)) {
        deferred later;
        memcpy(later.hash, entry->hash.data, sizeof later.hash);
        memcpy(later.signer_id, origin.signer_id.data, sizeof later.signer_id);
        SLV_TRY(slv_table_add(&s->deferred, &later, err));
    }
    return slv_intake_is_full(intake) ? slv_intake_save(intake, false, err) : SLV_OK;
}

/* If the store cannot say, the record is fetched. */
static bool is_not_stored(void *context, slv_view hash)
{
    const slv_stored_keyring *keys = &((seed *)context)->intake.keys;
    bool found;
    return slv_key_store_find(keys->store, keys->trust, hash, &found, NULL, NULL) != SLV_OK ||
           !found;
}

static bool deserves_second_try(void *context, slv_view hash)
{
    const seed *s = context;
    const deferred *record = slv_table_find(&s->deferred, hash.data);
    return record && slv_table_find(&s->issuers, record->signer_id);
}

/* Only roots enrol issuers, so after one listing every signer that there is has been met. */
static slv_status list_issuers(seed *s, slv_error *err)
{
    SLV_TRY(slv_stored_keyring_load(&s->intake.keys, SLV_EMPTY, s->intake.position.next, err));
    for (const slv_credential *at = NULL; (at = slv_keyring_next(s->intake.keys.keyring, at));) {
        const uint8_t *id = slv_key_id(at->key).data;
        if (at->enrolment.role == SLV_ROLE_ISSUER && !slv_table_find(&s->issuers, id)) {
            SLV_TRY(slv_table_add(&s->issuers, id, err));
        }
    }
    return SLV_OK;
}

static slv_status read_registry(seed *s, slv_error *err)
{
    const slv_registry_client *registry = &s->ledger->registry;
    const slv_registry_visitor first_try = {is_not_stored, take, s};
    const slv_registry_visitor second_try = {deserves_second_try, take, s};
    SLV_TRY(slv_registry_scan(registry, SLV_RECORD_ENROLMENT, &first_try, err));
    if (s->deferred.count) {
        SLV_TRY(list_issuers(s, err));
        SLV_TRY(slv_registry_scan(registry, SLV_RECORD_ENROLMENT, &second_try, err));
    }
    return slv_registry_scan(registry, SLV_RECORD_REVOCATION, &first_try, err);
}

static bool fetch(const seed *s, uint64_t number, slv_writer *bytes, slv_block *block)
{
    slv_writer_truncate(bytes, 0);
    return slv_gateway_fetch_block(s->ledger->registry.gateway, number, bytes, NULL) == SLV_OK &&
           slv_block_parse(slv_writer_view(bytes), block, NULL) == SLV_OK;
}

/* A command ends before the older blocks are read. The keys do not depend on this one, and a peer
 * that joined from a snapshot may not have it. */
static slv_status read_configuration(seed *s, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer bytes = {0};
    slv_block block;
    uint64_t number;
    bool found = fetch(s, s->ledger->height - 1, &bytes, &block) &&
                 slv_block_last_config(&block, &number) && fetch(s, number, &bytes, &block);
    return found ? slv_intake_add_configuration(&s->intake, &block, err) : SLV_OK;
}

/* The registry only adds, so any listing that begins at a height has all that came before it. */
slv_status slv_seed(slv_peer_ledger *ledger, const slv_roots *roots, slv_key_store *store,
                    slv_error *err)
{
    static const slv_table_shape records = {"records", sizeof(deferred), SLV_RECORD_HASH_BYTES};
    static const slv_table_shape calls = {"transactions", sizeof(placed_tx), SLV_TX_ID_CHARS};
    static const slv_table_shape key_ids = {"issuers", SLV_KEY_ID_BYTES, SLV_KEY_ID_BYTES};
    SLV_AUTO(seed_clear) seed s = {ledger, .intake.keys = {.store = store, .trust = &roots->trust}};
    SLV_TRY(slv_table_init(&s.deferred, records, NULL, err));
    SLV_TRY(slv_table_init(&s.placed, calls, NULL, err));
    SLV_TRY(slv_table_init(&s.issuers, key_ids, NULL, err));

    uint64_t next = ledger->height - ledger->oldest > SLV_SEED_OVERLAP_BLOCKS
                        ? ledger->height - SLV_SEED_OVERLAP_BLOCKS
                        : ledger->oldest;
    slv_position position = {roots->encoded, .first = next, .next = next};
    SLV_TRY(slv_peer_ledger_hash_before(ledger, next, position.hash, err));
    s.intake.position.next = ledger->height;
    SLV_TRY(read_registry(&s, err));
    SLV_TRY(read_configuration(&s, err));
    s.intake.position = position;
    return slv_intake_save(&s.intake, true, err);
}
