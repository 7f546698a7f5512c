#include "services/signer/sealing/recent_seals.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "base/file.h"
#include "crypto/keys/key.h"
#include "fabric/genesis.h"
#include "fabric/proposal.h"

#define FORMAT  UINT64_C(0x534c565300000001) /* "SLVS", and version 1 */
#define BUCKETS 4096
#define WRITING UINT64_MAX

typedef struct seal {
    int64_t time_ms;
    uint8_t key_id[SLV_KEY_ID_BYTES];
    char tx_id[SLV_TX_ID_CHARS];
    char channel[SLV_CHANNEL_NAME_MAX_CHARS];
} seal;

#define SEAL_WORDS (sizeof(seal) / sizeof(uint64_t))

/* The ticket is 0 in a slot that was never used, and changes whenever the words do. */
typedef struct slot {
    _Atomic uint64_t ticket;
    _Atomic uint64_t words[SEAL_WORDS];
} slot;

/* The file's bytes, in this machine's byte order. All zeros is a good start. */
struct slv_recent_seals {
    _Atomic uint64_t format;
    _Atomic uint64_t last_ticket;
    _Atomic int64_t dropped_ms[BUCKETS]; /* the time of the newest seal dropped, by key id */
    slot slots[SLV_RECENT_SEALS_KEPT];
};

static slv_status open_file(const char *path, int *fd, slv_error *err)
{
    SLV_TRY_IN(slv_file_refuse_special(path, err), err, "%s", path);
    *fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, SLV_MODE_PRIVATE);
    if (*fd < 0) {
        return slv_fail_errno(err, "cannot open %s", path);
    }
    /* With its blocks taken now, a full disk cannot fault a write to the mapping. */
    errno = posix_fallocate(*fd, 0, sizeof(slv_recent_seals));
    return errno ? slv_fail_errno(err, "cannot make room for %s", path) : SLV_OK;
}

slv_status slv_recent_seals_open(const char *path, slv_recent_seals **seals, slv_error *err)
{
    SLV_AUTO(slv_fd_close) int fd = -1;
    SLV_TRY(path ? open_file(path, &fd, err) : SLV_OK);
    slv_recent_seals *mapped = mmap(NULL, sizeof(*mapped), PROT_READ | PROT_WRITE,
                                    path ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS, fd, 0);
    if (mapped == MAP_FAILED) {
        return slv_fail_errno(err, "cannot map the list of recent seals");
    }
    uint64_t format = 0;
    if (!atomic_compare_exchange_strong(&mapped->format, &format, FORMAT) && format != FORMAT) {
        slv_recent_seals_close(mapped);
        return slv_fail(err, SLV_E_FORMAT,
                        SLV_HINT("stop the signers on this keystore, and delete that file"),
                        "%s is damaged, or from another release", path);
    }
    *seals = mapped;
    return SLV_OK;
}

void slv_recent_seals_close(slv_recent_seals *seals)
{
    if (seals) {
        (void)munmap(seals, sizeof(*seals));
    }
}

/* Ids are hashes, so any of their bytes spread evenly. */
static _Atomic int64_t *dropped_of(slv_recent_seals *seals, const uint8_t *key_id)
{
    return &seals->dropped_ms[(key_id[0] << 8 | key_id[1]) % BUCKETS];
}

static void note_dropped(slv_recent_seals *seals, const seal *dropped)
{
    _Atomic int64_t *newest_ms = dropped_of(seals, dropped->key_id);
    int64_t known_ms = *newest_ms;
    while (known_ms < dropped->time_ms &&
           !atomic_compare_exchange_weak(newest_ms, &known_ms, dropped->time_ms)) {
    }
}

/* Gives the slot's ticket, or WRITING if `copy` may be torn. */
static uint64_t read_slot(slot *from, seal *copy)
{
    uint64_t words[SEAL_WORDS];
    uint64_t ticket = from->ticket;
    for (size_t i = 0; i < SEAL_WORDS; i++) {
        words[i] = atomic_load_explicit(&from->words[i], memory_order_acquire);
    }
    memcpy(copy, words, sizeof(*copy));
    return from->ticket == ticket ? ticket : WRITING;
}

static void copy_into(void *field, size_t size, slv_view bytes)
{
    if (bytes.len) {
        memcpy(field, bytes.data, slv_view_head(bytes, size).len);
    }
}

void slv_recent_seals_add(slv_recent_seals *seals, slv_view key_id, slv_view channel,
                          slv_view tx_id, int64_t now_ms)
{
    seal made;
    memset(&made, 0, sizeof(made)); /* its padding goes into the file too */
    made.time_ms = now_ms;
    copy_into(made.key_id, sizeof(made.key_id), key_id);
    copy_into(made.tx_id, sizeof(made.tx_id), tx_id);
    copy_into(made.channel, sizeof(made.channel), channel);
    if (!tx_id.len) {
        note_dropped(seals, &made);
        atomic_thread_fence(memory_order_seq_cst);
        return;
    }

    uint64_t ticket = ++seals->last_ticket;
    slot *place = &seals->slots[ticket % SLV_RECENT_SEALS_KEPT];
    seal earlier;
    uint64_t taken = read_slot(place, &earlier);
    if (taken != WRITING) {
        note_dropped(seals, &earlier); /* first, so that a reader finds it here or there */
    }
    if (taken == WRITING || !atomic_compare_exchange_strong(&place->ticket, &taken, WRITING)) {
        note_dropped(seals, &made); /* a writer a whole round behind still has the slot */
    } else {
        uint64_t words[SEAL_WORDS];
        memcpy(words, &made, sizeof(words));
        for (size_t i = 0; i < SEAL_WORDS; i++) {
            atomic_store_explicit(&place->words[i], words[i], memory_order_release);
        }
        place->ticket = ticket;
    }
    atomic_thread_fence(memory_order_seq_cst);
}

static int newest_first(const void *one, const void *other)
{
    int64_t one_ms = ((const seal *)one)->time_ms;
    int64_t other_ms = ((const seal *)other)->time_ms;
    return (one_ms < other_ms) - (one_ms > other_ms);
}

/* The clock may have been set back. */
static int64_t age_of(int64_t time_ms, int64_t now_ms)
{
    return time_ms < now_ms ? now_ms - time_ms : 0;
}

static cJSON *seal_json(const seal *one, int64_t now_ms)
{
    slv_view channel = SLV_VIEW(one->channel, strnlen(one->channel, sizeof(one->channel)));
    slv_view tx_id = SLV_VIEW(one->tx_id, strnlen(one->tx_id, sizeof(one->tx_id)));
    return slv_json_pack("{s:o, s:o, s:I}", "channel", slv_json_text(channel), "tx_id",
                         slv_json_text(tx_id), "age_ms", (int64_t)age_of(one->time_ms, now_ms));
}

slv_status slv_recent_seals_list(slv_recent_seals *seals, slv_view key_id, int64_t now_ms,
                                 cJSON *listed, int64_t *unlisted_age_ms, slv_error *err)
{
    seal *found = malloc(SLV_RECENT_SEALS_KEPT * sizeof(*found));
    if (!found) {
        return slv_fail_memory(err);
    }
    size_t count = 0;
    atomic_thread_fence(memory_order_seq_cst);
    for (size_t i = 0; i < SLV_RECENT_SEALS_KEPT; i++) {
        if (read_slot(&seals->slots[i], &found[count]) != WRITING && found[count].time_ms > 0 &&
            slv_view_equal(SLV_VIEW_OF(found[count].key_id), key_id)) {
            count++;
        }
    }
    qsort(found, count, sizeof(*found), newest_first);

    int64_t unlisted_ms = *dropped_of(seals, key_id.data);
    bool failed = false;
    for (size_t i = 0; i < count && !failed; i++) {
        if (i == SLV_RECENT_SEALS_LISTED ||
            age_of(found[i].time_ms, now_ms) > SLV_RECENT_SEALS_AGE_MS) {
            unlisted_ms = found[i].time_ms > unlisted_ms ? found[i].time_ms : unlisted_ms;
            break;
        }
        failed = slv_json_append(listed, seal_json(&found[i], now_ms)) != 0;
    }
    free(found);
    *unlisted_age_ms = unlisted_ms > 0 ? age_of(unlisted_ms, now_ms) : INT64_MAX;
    return failed ? slv_fail_memory(err) : SLV_OK;
}
