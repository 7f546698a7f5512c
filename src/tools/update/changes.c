#include "tools/update/changes.h"

#include <stdlib.h>

#include "base/pb.h"
#include "tools/update/facts.h"

typedef enum element_kind {
    GROUP,
    VALUE,
    POLICY,
    KINDS
} element_kind;

static const char *const kind_names[KINDS] = {"group", "value", "policy"};

/* A ConfigGroup, a ConfigValue or a ConfigPolicy. All zero if it is absent. */
typedef struct element {
    bool present;
    element_kind kind;
    slv_view key;
    uint64_t version;
    slv_view mod_policy;
    slv_view content;           /* of a value or a policy */
    slv_pb_list members[KINDS]; /* of a group: the entries of its three maps */
} element;

typedef struct walk {
    bool knows_current;
    slv_writer path;
    unsigned depth; /* 0 for /Channel */
    slv_view keys[SLV_UPDATE_DEPTH_MAX + 1];
    size_t elements;
    size_t lines;
    size_t text_bytes;
    cJSON *changes;
} walk;

static void walk_clear(walk *w)
{
    slv_writer_clear(&w->path);
    cJSON_Delete(w->changes);
}

static slv_status parse_element(element_kind kind, slv_view key, slv_view bytes, element *e,
                                slv_error *err)
{
    *e = (element){.present = true, .kind = kind, .key = key};
    if (kind != GROUP) {
        return SLV_PB_PARSE(bytes, kind_names[kind], err, SLV_PB_NUMBER(1, "version", &e->version),
                            SLV_PB_BYTES(2, "content", &e->content),
                            SLV_PB_BYTES(3, "mod_policy", &e->mod_policy));
    }
    SLV_TRY(SLV_PB_PARSE(bytes, "ConfigGroup", err, SLV_PB_NUMBER(1, "version", &e->version),
                         SLV_PB_LIST(2, "groups", &e->members[GROUP]),
                         SLV_PB_LIST(3, "values", &e->members[VALUE]),
                         SLV_PB_LIST(4, "policies", &e->members[POLICY]),
                         SLV_PB_BYTES(5, "mod_policy", &e->mod_policy)));
    for (element_kind each = GROUP; each < KINDS; each++) {
        if (e->members[each].count > SLV_UPDATE_MEMBERS_MAX) {
            return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT,
                            "a group has %zu members of one kind; the limit is %d",
                            e->members[each].count, SLV_UPDATE_MEMBERS_MAX);
        }
    }
    return SLV_OK;
}

static slv_status parse_entry(slv_view entry, slv_view *key, slv_view *bytes, slv_error *err)
{
    return SLV_PB_PARSE(entry, "map entry", err, SLV_PB_BYTES(1, "key", key),
                        SLV_PB_BYTES(2, "value", bytes));
}

static slv_status find(const element *group, element_kind kind, slv_view key, element *found,
                       slv_error *err)
{
    *found = (element){0};
    slv_pb_list rest = group->members[kind];
    for (slv_view entry; slv_pb_list_next(&rest, &entry);) {
        slv_view name;
        slv_view bytes;
        SLV_TRY(parse_entry(entry, &name, &bytes, err));
        if (!slv_view_equal(name, key)) {
            continue;
        }
        if (found->present) {
            return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "the %s '%.*s' is defined twice",
                            kind_names[kind], SLV_SHOW(key));
        }
        SLV_TRY(parse_element(kind, name, bytes, found, err));
    }
    return SLV_OK;
}

/* A walk through a group's members. Start from {group}. */
typedef struct members {
    const element *group;
    size_t kinds_begun;
    slv_pb_list rest;
} members;

/* Values and policies come before groups, so that all of one organisation stands together.
 * `next` is absent at the end. */
static slv_status next_member(walk *w, members *all, element *next, slv_error *err)
{
    static const element_kind order[KINDS] = {VALUE, POLICY, GROUP};
    slv_view entry;
    *next = (element){0};
    while (!all->kinds_begun || !slv_pb_list_next(&all->rest, &entry)) {
        if (all->kinds_begun == KINDS) {
            return SLV_OK;
        }
        all->rest = all->group->members[order[all->kinds_begun++]];
    }
    if (++w->elements > SLV_UPDATE_ELEMENTS_MAX) {
        return slv_fail(err, SLV_E_LIMIT, SLV_HINT("split it into several updates"),
                        "it touches more than %d groups, values and policies",
                        SLV_UPDATE_ELEMENTS_MAX);
    }
    slv_view key;
    slv_view bytes;
    SLV_TRY(parse_entry(entry, &key, &bytes, err));
    return find(all->group, order[all->kinds_begun - 1], key, next, err);
}

/* Fabric keeps elements by their paths, and allows only these names (validateConfigID). */
static slv_status enter(walk *w, slv_view key, slv_error *err)
{
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-";
    bool is_name = key.len > 0 && key.len <= 249;
    for (size_t i = 0; is_name && i < key.len; i++) {
        is_name = key.data[i] && strchr(allowed, key.data[i]);
    }
    if (!is_name) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "%s has '%.*s', which Fabric takes for no name", slv_writer_text(&w->path),
                        SLV_SHOW(key));
    }
    if (w->depth == SLV_UPDATE_DEPTH_MAX) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT, "its groups are nested more than %d deep",
                        SLV_UPDATE_DEPTH_MAX);
    }
    w->keys[++w->depth] = key;
    slv_write_u8(&w->path, '/');
    slv_write(&w->path, key);
    return slv_writer_check(&w->path, err);
}

static void leave(walk *w)
{
    slv_writer_truncate(&w->path, w->path.len - 1 - w->keys[w->depth--].len);
}

static bool has_organisations(const walk *w)
{
    return slv_view_is(w->keys[1], "Application") || slv_view_is(w->keys[1], "Orderer");
}

static void write_title(slv_writer *out, const walk *w, const element *e)
{
    const char *known = e->kind == VALUE ? slv_value_title(e->key) : NULL;
    if (e->kind == GROUP && w->depth == 2 && has_organisations(w)) {
        slv_write_format(out, "the %sorganisation %.*s",
                         slv_view_is(w->keys[1], "Orderer") ? "ordering " : "", (int)e->key.len,
                         e->key.data);
    } else if (known) {
        slv_write_text(out, known);
    } else {
        slv_write_format(out, "the %s %.*s", kind_names[e->kind], (int)e->key.len, e->key.data);
    }
    if (e->kind != GROUP) {
        const slv_view parent = w->keys[w->depth - 1];
        slv_write_format(out, " of %.*s", (int)parent.len, parent.data);
    }
}

/* With the current configuration, members that come and go are changes of their own. */
static slv_status write_facts(walk *w, const element *e, slv_writer *lines, slv_error *err)
{
    if (!e->present) {
        return SLV_OK;
    }
    if (e->kind == VALUE) {
        slv_write_value_facts(lines, e->key, e->content);
    } else if (e->kind == POLICY) {
        slv_write_policy_facts(lines, e->content);
    }
    members all = {.group = e};
    for (element next; e->kind == GROUP && !w->knows_current && e->version;) {
        SLV_TRY(next_member(w, &all, &next, err));
        if (!next.present) {
            break;
        }
        slv_write_format(lines, "has the %s ", kind_names[next.kind]);
        slv_write_config_word(lines, next.key);
        slv_write_u8(lines, '\n');
    }
    slv_write_text(lines, "may be changed under the policy ");
    slv_write_config_word(lines, e->mod_policy);
    slv_write_u8(lines, '\n');
    return slv_writer_check(lines, err);
}

/* Start from {0}. */
typedef struct facts {
    slv_writer text;
    slv_writer sorted; /* of slv_view: its lines */
    size_t count;
} facts;

static void facts_clear(facts *f)
{
    slv_writer_clear(&f->text);
    slv_writer_clear(&f->sorted);
}

static slv_view take_line(slv_view *rest)
{
    const uint8_t *feed = memchr(rest->data, '\n', rest->len);
    const slv_view line = slv_view_head(*rest, feed ? (size_t)(feed - rest->data) : rest->len);
    *rest = slv_view_skip(*rest, line.len + 1);
    return line;
}

static int compare_lines(const void *first, const void *second)
{
    const slv_view *one = first;
    const slv_view *other = second;
    if (one->len != other->len) {
        return one->len < other->len ? -1 : 1;
    }
    return memcmp(one->data, other->data, one->len);
}

static slv_status read_facts(walk *w, const element *e, facts *f, slv_error *err)
{
    SLV_TRY(write_facts(w, e, &f->text, err));
    w->text_bytes += f->text.len;
    if (w->text_bytes > SLV_UPDATE_MAX_BYTES) {
        return slv_fail(err, SLV_E_LIMIT, SLV_HINT("split it into several updates"),
                        "it takes more than %zu bytes to describe", SLV_UPDATE_MAX_BYTES);
    }
    for (slv_view rest = slv_writer_view(&f->text); rest.len; f->count++) {
        if (++w->lines > SLV_UPDATE_LINES_MAX) {
            return slv_fail(err, SLV_E_LIMIT, SLV_HINT("split it into several updates"),
                            "it takes more than %d lines to describe", SLV_UPDATE_LINES_MAX);
        }
        const slv_view line = take_line(&rest);
        slv_write(&f->sorted, SLV_VIEW(&line, sizeof line));
    }
    SLV_TRY(slv_writer_check(&f->sorted, err));
    if (f->count) {
        qsort(f->sorted.data, f->count, sizeof(slv_view), compare_lines);
    }
    return SLV_OK;
}

/* The lines that `other` lacks, in their own order. */
static cJSON *only_in(const facts *one, const facts *other)
{
    cJSON *list = cJSON_CreateArray();
    for (slv_view rest = slv_writer_view(&one->text); rest.len;) {
        const slv_view line = take_line(&rest);
        if (!other->count ||
            !bsearch(&line, other->sorted.data, other->count, sizeof line, compare_lines)) {
            list = slv_json_appended(list, slv_json_text(line));
        }
    }
    return list;
}

static cJSON *with_digest(cJSON *list, slv_view content)
{
    SLV_AUTO(slv_writer_clear) slv_writer line = {0};
    slv_write_text(&line, "in another order or form: ");
    slv_write_config_digest(&line, content);
    return slv_json_appended(list, line.failed ? NULL : slv_json_text(slv_writer_view(&line)));
}

/* One of the two may be absent. */
static slv_status add_change(walk *w, const char *action, const element *old, const element *new,
                             slv_error *err)
{
    SLV_AUTO(facts_clear) facts before = {0};
    SLV_AUTO(facts_clear) facts after = {0};
    SLV_TRY(read_facts(w, old, &before, err));
    SLV_TRY(read_facts(w, new, &after, err));
    SLV_AUTO(slv_json_freep) cJSON *was = only_in(&before, &after);
    SLV_AUTO(slv_json_freep) cJSON *now = only_in(&after, &before);
    if (was && now && !slv_json_first(was) && !slv_json_first(now)) {
        if (new->kind == GROUP) {
            return SLV_OK;
        }
        if (!slv_view_equal(old->content, new->content)) {
            was = with_digest(was, old->content);
            now = with_digest(now, new->content);
        }
    }
    SLV_AUTO(slv_writer_clear) slv_writer title = {0};
    write_title(&title, w, new->present ? new : old);
    SLV_TRY(slv_writer_check(&title, err));
    cJSON *change = slv_json_pack("{s:s, s:s, s:s, s:o, s:o}", "action", action, "what",
                                  slv_writer_text(&title), "path", slv_writer_text(&w->path), "was",
                                  SLV_TAKE(was), "now", SLV_TAKE(now));
    return slv_json_append(w->changes, change) == 0 ? SLV_OK : slv_fail_memory(err);
}

static slv_status refuse_stale(walk *w, const element *old, slv_error *err)
{
    const char *hint = "it was applied already, or another came first: make it anew";
    return old->present
               ? slv_fail(err, SLV_E_REJECTED, hint,
                          "it was not made from this configuration, where %s has version %" PRIu64,
                          slv_writer_text(&w->path), old->version)
               : slv_fail(err, SLV_E_REJECTED, hint,
                          "it was not made from this configuration, which has no %s",
                          slv_writer_text(&w->path));
}

static slv_status add_removals(walk *w, const element *old, const element *written, slv_error *err)
{
    members all = {.group = old};
    for (;;) {
        element member;
        element kept;
        SLV_TRY(next_member(w, &all, &member, err));
        if (!member.present) {
            return SLV_OK;
        }
        SLV_TRY(find(written, member.kind, member.key, &kept, err));
        if (!kept.present) {
            SLV_TRY(enter(w, member.key, err));
            SLV_TRY(add_change(w, "removes", &member, &kept, err));
            leave(w);
        }
    }
}

/* NOLINTBEGIN(misc-no-recursion): SLV_UPDATE_DEPTH_MAX bounds it. */
static slv_status check_read_set(walk *w, const element *read, const element *old, slv_error *err)
{
    if (!old->present || old->version != read->version) {
        return refuse_stale(w, old, err);
    }
    members all = {.group = read};
    for (;;) {
        element member;
        element current;
        SLV_TRY(next_member(w, &all, &member, err));
        if (!member.present) {
            return SLV_OK;
        }
        SLV_TRY(find(old, member.kind, member.key, &current, err));
        SLV_TRY(enter(w, member.key, err));
        SLV_TRY(check_read_set(w, &member, &current, err));
        leave(w);
    }
}

static slv_status visit(walk *w, const element *written, const element *read, const element *old,
                        slv_error *err)
{
    if (!read->present || read->version != written->version) {
        if (w->knows_current && written->version != (old->present ? old->version + 1 : 0)) {
            return refuse_stale(w, old, err);
        }
        const char *action = w->knows_current ? "changes" : "sets";
        SLV_TRY(add_change(w, written->version ? action : "adds", old, written, err));
        SLV_TRY(add_removals(w, old, written, err));
    }
    members all = {.group = written};
    for (;;) {
        element member;
        element as_read;
        element current;
        SLV_TRY(next_member(w, &all, &member, err));
        if (!member.present) {
            return SLV_OK;
        }
        SLV_TRY(find(read, member.kind, member.key, &as_read, err));
        SLV_TRY(find(old, member.kind, member.key, &current, err));
        SLV_TRY(enter(w, member.key, err));
        SLV_TRY(visit(w, &member, &as_read, &current, err));
        leave(w);
    }
}
/* NOLINTEND(misc-no-recursion) */

static slv_status parse_root(const walk *w, slv_view bytes, element *root, slv_error *err)
{
    *root = (element){0};
    return bytes.data ? parse_element(GROUP, w->keys[0], bytes, root, err) : SLV_OK;
}

slv_status slv_update_describe(slv_view update, slv_view current, cJSON **changes, slv_error *err)
{
    SLV_AUTO(walk_clear)
    walk w = {.knows_current = current.data != NULL,
              .keys = {SLV_LITERAL("Channel")},
              .changes = cJSON_CreateArray()};
    slv_view read_set;
    slv_view write_set;
    element read;
    element written;
    element old;
    slv_write_text(&w.path, "/Channel");
    SLV_TRY(w.changes ? slv_writer_check(&w.path, err) : slv_fail_memory(err));
    SLV_TRY(SLV_PB_PARSE(update, "ConfigUpdate", err, SLV_PB_BYTES(2, "read_set", &read_set),
                         SLV_PB_BYTES(3, "write_set", &write_set)));
    SLV_TRY(parse_root(&w, read_set, &read, err));
    SLV_TRY(parse_root(&w, write_set, &written, err));
    SLV_TRY_IN(parse_root(&w, current, &old, err), err, "the current configuration");
    SLV_TRY(w.knows_current && read.present ? check_read_set(&w, &read, &old, err) : SLV_OK);
    SLV_TRY(written.present ? visit(&w, &written, &read, &old, err) : SLV_OK);
    *changes = SLV_TAKE(w.changes);
    return SLV_OK;
}
