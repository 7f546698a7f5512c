/* The encoding is {1: registry, 2: repeated {1: msp_id, 2: key_id, 3: first, 4: last}}. */
#include "client/roots.h"

void slv_roots_clear(slv_roots *roots)
{
    slv_arena_clear(&roots->arena);
    *roots = (slv_roots){0};
}

static slv_status encode(slv_roots *roots, slv_error *err)
{
    const slv_trust *trust = &roots->trust;
    SLV_AUTO(slv_writer_clear) slv_writer all = {0};
    slv_pb_write_bytes(&all, 1, slv_view_text(trust->registry));
    for (const slv_root *root = trust->roots; root < trust->roots + trust->root_count; root++) {
        SLV_AUTO(slv_writer_clear) slv_writer one = {0};
        slv_pb_write_bytes(&one, 1, slv_view_text(root->msp_id));
        slv_pb_write_bytes(&one, 2, slv_key_id(root->key));
        slv_pb_write_number(&one, 3, root->blocks.first);
        slv_pb_write_number(&one, 4, root->blocks.last);
        slv_pb_write_nested(&all, 2, &one);
    }
    SLV_TRY(slv_writer_check(&all, err));
    return slv_arena_copy(&roots->arena, slv_writer_view(&all), &roots->encoded, err);
}

slv_status slv_roots_all(const slv_trust *trust, slv_roots *roots, slv_error *err)
{
    roots->trust = *trust;
    return encode(roots, err);
}

typedef struct stored_root {
    slv_view msp_id;
    slv_view key_id;
    slv_block_range blocks;
} stored_root;

static bool next_root(slv_pb_list *list, stored_root *root)
{
    slv_view item;
    return slv_pb_list_next(list, &item) &&
           SLV_PB_PARSE(item, "root", NULL, SLV_PB_BYTES(1, "msp_id", &root->msp_id),
                        SLV_PB_BYTES(2, "key_id", &root->key_id),
                        SLV_PB_NUMBER(3, "first", &root->blocks.first),
                        SLV_PB_NUMBER(4, "last", &root->blocks.last)) == SLV_OK;
}

/* False if `others` trust the root in none of its blocks. */
static bool narrow(slv_root *root, slv_pb_list others)
{
    for (stored_root other; next_root(&others, &other);) {
        if (!slv_view_is(other.msp_id, root->msp_id) ||
            !slv_view_equal(other.key_id, slv_key_id(root->key))) {
            continue;
        }
        const slv_block_range theirs = other.blocks;
        const slv_block_range ours = root->blocks;
        const slv_block_range both = {ours.first > theirs.first ? ours.first : theirs.first,
                                      ours.last < theirs.last ? ours.last : theirs.last};
        if (both.first <= both.last) {
            root->blocks = both;
            return true;
        }
    }
    return false;
}

slv_status slv_roots_shared(const slv_trust *trust, slv_view encoded, slv_roots *roots,
                            slv_error *err)
{
    SLV_TRY(slv_roots_all(trust, roots, err));
    if (slv_view_equal(roots->encoded, encoded)) {
        return SLV_OK;
    }
    slv_view registry;
    slv_pb_list others;
    SLV_TRY(SLV_PB_PARSE(encoded, "stored roots", err, SLV_PB_BYTES(1, "registry", &registry),
                         SLV_PB_LIST(2, "roots", &others)));
    slv_trust *shared = &roots->trust;
    shared->root_count = 0;
    shared->roots = SLV_ARENA_NEW(&roots->arena, slv_root, trust->root_count);
    if (!shared->roots) {
        return slv_fail_memory(err);
    }
    for (size_t i = 0; i < trust->root_count && slv_view_is(registry, trust->registry); i++) {
        slv_root root = trust->roots[i];
        if (narrow(&root, others)) {
            shared->roots[shared->root_count++] = root;
        }
    }
    return encode(roots, err);
}

slv_status slv_roots_visit_dropped(const slv_roots *roots, slv_view encoded,
                                   slv_root_visitor *visit, void *context, slv_error *err)
{
    slv_pb_list others;
    SLV_TRY(SLV_PB_PARSE(encoded, "stored roots", err, SLV_PB_LIST(2, "roots", &others)));
    for (stored_root was; next_root(&others, &was);) {
        const slv_root *now =
            slv_trust_find_root(&roots->trust, was.msp_id, was.key_id, was.blocks.first);
        if (!now) {
            SLV_TRY(visit(context, was.key_id, was.blocks, err));
            continue;
        }
        if (was.blocks.first < now->blocks.first) {
            const slv_block_range before = {was.blocks.first, now->blocks.first - 1};
            SLV_TRY(visit(context, was.key_id, before, err));
        }
        if (was.blocks.last > now->blocks.last) {
            const slv_block_range after = {now->blocks.last + 1, was.blocks.last};
            SLV_TRY(visit(context, was.key_id, after, err));
        }
    }
    return SLV_OK;
}
