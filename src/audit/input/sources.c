#include "audit/input/sources.h"

#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <search.h>
#include <stdlib.h>
#include <sys/stat.h>

#include <utlist.h>

#include "base/file.h"
#include "fabric/block_file.h"

#define WHERE_BLOCKS_ARE                                                                           \
    "name blockfile_NNNNNN files (a peer has them under ledgersData/chains/chains/CHANNEL), "      \
    "single blocks (as bytes, hex or base64), or a folder with either"

SLV_DEFINE_AUTO(FTS, fts_close)

void slv_sources_clear(slv_sources *sources)
{
    slv_arena_clear(&sources->arena);
    *sources = (slv_sources){0};
}

/* A file with such a name is damaged, not foreign, when it does not hold blocks. FNM_PERIOD leaves
 * out the ._NAME files that macOS puts beside whatever it copies. */
static bool is_named_like_blocks(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    return slv_source_is_numbered(path) || fnmatch("*.block", name, FNM_PERIOD | FNM_CASEFOLD) == 0;
}

/* Damage is passed over here, and reported when the file is read in earnest. */
static slv_status find_first_block(slv_block_file *file, slv_source *source, slv_error *err)
{
    const slv_block *block;
    slv_status status = slv_block_file_next(file, &block, err);
    source->first_block = block ? block->number : 0;
    return status == SLV_E_FORMAT ? SLV_OK : status;
}

static slv_status find_folder(slv_source *source, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer path = {0};
    slv_write_path_beside(&path, source->path, ".");
    SLV_TRY(slv_writer_check(&path, err));
    struct stat info;
    if (stat(slv_writer_text(&path), &info) != 0) {
        return slv_fail_errno(err, "cannot open the folder of %s", source->path);
    }
    source->folder[0] = info.st_dev;
    source->folder[1] = info.st_ino;
    return SLV_OK;
}

/* A node's folder also has keys that only the node may read, and database files that come and go.
 */
static bool open_stranger(slv_sources *sources, const char *path, slv_block_file **file)
{
    slv_error why;
    slv_status status = slv_block_file_open(path, file, &why);
    if (status != SLV_OK && status != SLV_E_NOT_FOUND && sources->unreadable_count++ == 0) {
        sources->unreadable = why;
    }
    return status == SLV_OK;
}

static slv_status add_file(slv_sources *sources, const FTSENT *entry, slv_error *err)
{
    bool named = entry->fts_level == FTS_ROOTLEVEL;
    bool expected = is_named_like_blocks(entry->fts_path);
    SLV_AUTO(slv_block_file_closep) slv_block_file *file = NULL;
    if (named || expected) {
        SLV_TRY(slv_block_file_open(entry->fts_path, &file, err));
    } else if (!open_stranger(sources, entry->fts_path, &file)) {
        return SLV_OK;
    }
    SLV_TRY(named ? slv_block_file_refuse_json(file, err) : SLV_OK);
    if (!expected && !slv_block_file_is_plausible(file)) {
        if (named) {
            return slv_fail(err, SLV_E_FORMAT, SLV_HINT(WHERE_BLOCKS_ARE),
                            "%s is neither a block nor a block file", entry->fts_path);
        }
        return SLV_OK;
    }
    slv_source *source = SLV_ARENA_NEW(&sources->arena, slv_source, 1);
    if (!source) {
        return slv_fail_memory(err);
    }
    slv_view path;
    SLV_TRY(slv_arena_copy(&sources->arena, slv_view_text(entry->fts_path), &path, err));
    *source = (slv_source){.path = (const char *)path.data,
                           .size = slv_block_file_tell(file).size,
                           .device = entry->fts_statp->st_dev,
                           .inode = entry->fts_statp->st_ino};
    LL_PREPEND(sources->first, source);
    SLV_TRY(find_folder(source, err));
    return find_first_block(file, source, err);
}

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int by_identity(const slv_source *a, const slv_source *b)
{
    int order = compare_numbers(a->device, b->device);
    return order ? order : compare_numbers(a->inode, b->inode);
}

typedef struct folder_walk {
    FTS *tree;
    void *entered; /* a tsearch tree of folders, as slv_source with only their identity */
} folder_walk;

static void folder_walk_clear(folder_walk *walk)
{
    fts_closep(&walk->tree);
    tdestroy(walk->entered, free);
}

static int compare_folders(const void *a, const void *b)
{
    return by_identity(a, b);
}

/* Links that lead to one folder by several ways would multiply the work at each level. */
static slv_status enter_once(folder_walk *walk, FTSENT *entry, slv_error *err)
{
    slv_source *folder = malloc(sizeof *folder);
    if (!folder) {
        return slv_fail_memory(err);
    }
    *folder = (slv_source){.device = entry->fts_statp->st_dev, .inode = entry->fts_statp->st_ino};
    slv_source *const *known =
        (slv_source *const *)tsearch(folder, &walk->entered, compare_folders);
    if (!known || *known != folder) {
        free(folder);
        (void)fts_set(walk->tree, entry, FTS_SKIP);
    }
    return known ? SLV_OK : slv_fail_memory(err);
}

static slv_status visit(slv_sources *sources, folder_walk *walk, FTSENT *entry, slv_error *err)
{
    switch (entry->fts_info) {
    case FTS_D:
        return enter_once(walk, entry, err);
    case FTS_DP:
    case FTS_DC:
        return SLV_OK;
    case FTS_DNR:
    case FTS_ERR:
        errno = entry->fts_errno;
        return slv_fail_errno(err, "cannot search %s", entry->fts_path);
    case FTS_DEFAULT: /* a device, a pipe or a socket: merely opening one can have effects */
        return entry->fts_level == FTS_ROOTLEVEL ? add_file(sources, entry, err) : SLV_OK;
    default:
        return add_file(sources, entry, err);
    }
}

static slv_status search(const char *path, slv_sources *sources, slv_error *err)
{
    const slv_source *before = sources->first;
    char *const roots[] = {(char *)path, NULL};
    SLV_AUTO(folder_walk_clear)
    folder_walk walk = {.tree = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, NULL)};
    if (!walk.tree) {
        return slv_fail_errno(err, "cannot open '%s'", path);
    }
    for (FTSENT *entry; (entry = fts_read(walk.tree));) {
        SLV_TRY(visit(sources, &walk, entry, err));
    }
    if (errno) { /* fts_read clears it at the true end */
        return slv_fail_errno(err, "cannot search %s", path);
    }
    if (sources->first == before) {
        return slv_fail(err, SLV_E_NOT_FOUND, SLV_HINT(WHERE_BLOCKS_ARE),
                        "there are no blocks in %s", path);
    }
    return SLV_OK;
}

static int by_first_block(const slv_source *a, const slv_source *b)
{
    int order = compare_numbers(a->first_block, b->first_block);
    return order ? order : strcmp(a->path, b->path);
}

static void sort(slv_sources *sources, int (*compare)(const slv_source *, const slv_source *))
{
    LL_SORT(sources->first, compare);
}

slv_status slv_sources_find(const char *const *paths, size_t count, slv_sources *sources,
                            slv_error *err)
{
    for (size_t i = 0; i < count; i++) {
        SLV_TRY(search(paths[i], sources, err));
    }
    sort(sources, by_identity);
    for (slv_source *source = sources->first; source; source = source->next) {
        while (source->next && by_identity(source, source->next) == 0) {
            source->next = source->next->next;
        }
    }
    sort(sources, by_first_block);
    return SLV_OK;
}
