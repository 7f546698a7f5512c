#include "services/signer/store/row_cache.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include <uthash.h>

/* A question may sit in any slot of its set, so that a few busy ones cannot keep evicting each
 * other. */
#define WAYS 4
#define SETS (SLV_ROW_CACHE_SLOTS / WAYS)

/* Never changes once it is made. */
typedef struct answer {
    atomic_uint holders;
    uint64_t generation;
    const char *sql;
    slv_row parameters;
    slv_row row;      /* without columns when nothing was found */
    slv_cell cells[]; /* of both, and then their bytes */
} answer;

typedef struct set {
    pthread_mutex_t lock;
    answer *ways[WAYS];
    size_t next_victim;
} set;

struct slv_row_cache {
    set sets[SETS];
};

static void let_go(answer *held)
{
    if (held && --held->holders == 0) {
        free(held);
    }
}
SLV_DEFINE_AUTO(answer, let_go)

slv_status slv_row_cache_new(slv_row_cache **cache, slv_error *err)
{
    *cache = malloc(sizeof(**cache));
    if (!*cache) {
        return slv_fail_memory(err);
    }
    for (size_t i = 0; i < SETS; i++) {
        (*cache)->sets[i] = (set){.lock = PTHREAD_MUTEX_INITIALIZER};
    }
    return SLV_OK;
}

void slv_row_cache_free(slv_row_cache *cache)
{
    for (size_t i = 0; cache && i < SETS; i++) {
        for (size_t way = 0; way < WAYS; way++) {
            let_go(cache->sets[i].ways[way]);
        }
        pthread_mutex_destroy(&cache->sets[i].lock);
    }
    free(cache);
}

static size_t bytes_of(slv_row row)
{
    size_t len = 0;
    for (size_t i = 0; i < row.count; i++) {
        len += sizeof(slv_cell) + row.at[i].bytes.len + 1;
    }
    return len;
}

/* Each value gets the NUL that text from the database has. */
static slv_row copy_row(slv_row row, slv_cell *cells, uint8_t **space)
{
    for (size_t i = 0; i < row.count; i++) {
        slv_view bytes = row.at[i].bytes;
        cells[i] = row.at[i];
        if (bytes.data) {
            cells[i].bytes.data = *space;
            *space = mempcpy(*space, bytes.data, bytes.len);
            *(*space)++ = '\0';
        }
    }
    return (slv_row){cells, row.count};
}

/* NULL if it is too large or memory is out: then it is just not kept. */
static answer *answer_new(uint64_t generation, const slv_query *query, slv_row row)
{
    size_t len = sizeof(answer) + bytes_of(query->parameters) + bytes_of(row);
    answer *made = len <= SLV_ROW_CACHE_ROW_BYTES ? malloc(len) : NULL;
    if (made) {
        *made = (answer){1, generation, .sql = query->sql};
        uint8_t *space = (uint8_t *)(made->cells + query->parameters.count + row.count);
        made->parameters = copy_row(query->parameters, made->cells, &space);
        made->row = copy_row(row, made->cells + query->parameters.count, &space);
    }
    return made;
}

static bool answers(const answer *known, uint64_t generation, const slv_query *query)
{
    bool same = known && known->generation == generation && known->sql == query->sql;
    for (size_t i = 0; same && i < query->parameters.count; i++) {
        const slv_cell *a = &known->parameters.at[i];
        const slv_cell *b = &query->parameters.at[i];
        same = a->type == b->type && a->number == b->number && slv_view_equal(a->bytes, b->bytes);
    }
    return same;
}

static set *set_of(slv_row_cache *cache, const slv_query *query)
{
    uint64_t mixed = (uintptr_t)query->sql;
    for (size_t i = 0; i < query->parameters.count; i++) {
        const slv_cell *cell = &query->parameters.at[i];
        unsigned hash = 0;
        HASH_FNV(cell->bytes.data, (unsigned)cell->bytes.len, hash);
        mixed = mixed * 31 + hash + (uint64_t)cell->number;
    }
    return &cache->sets[mixed % SETS];
}

static answer *take(set *s, uint64_t generation, const slv_query *query)
{
    answer *found = NULL;
    pthread_mutex_lock(&s->lock);
    for (size_t way = 0; way < WAYS && !found; way++) {
        if (answers(s->ways[way], generation, query)) {
            found = s->ways[way];
            found->holders++;
        }
    }
    pthread_mutex_unlock(&s->lock);
    return found;
}

static void keep(set *s, answer *fresh)
{
    pthread_mutex_lock(&s->lock);
    answer **slot = &s->ways[s->next_victim++ % WAYS];
    let_go(*slot);
    *slot = fresh;
    pthread_mutex_unlock(&s->lock);
}

typedef struct reading {
    uint64_t generation;
    const slv_query *query;
    size_t rows;
    answer *first;
} reading;

static slv_status note_and_visit(void *context, slv_row row, slv_error *err)
{
    reading *r = context;
    if (r->rows++ == 0) {
        r->first = answer_new(r->generation, r->query, row);
    }
    return r->query->visit(r->query->context, row, err);
}

slv_status slv_row_cache_find(slv_row_cache *cache, uint64_t generation, slv_query query,
                              slv_row_source *source, void *context, slv_error *err)
{
    set *s = cache ? set_of(cache, &query) : NULL;
    SLV_AUTO(let_gop) answer *known = s ? take(s, generation, &query) : NULL;
    if (known) {
        return known->row.count ? query.visit(query.context, known->row, err) : SLV_E_NOT_FOUND;
    }
    reading r = {generation, &query, .rows = 0};
    slv_status status =
        source(context, (slv_query){query.sql, query.parameters, note_and_visit, &r}, err);
    known = r.rows ? r.first : answer_new(generation, &query, (slv_row){0});
    if (status == SLV_OK && s && known && r.rows <= 1) {
        keep(s, SLV_TAKE(known));
    }
    return status == SLV_OK && !r.rows ? SLV_E_NOT_FOUND : status;
}
