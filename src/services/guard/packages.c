#include "services/guard/packages.h"

#include "base/log.h"

bool slv_package_ids_has(const slv_package_ids *ids, slv_view id)
{
    slv_reader rest = slv_reader_of(slv_writer_view(ids));
    for (slv_view each; slv_read_delimited(&rest, &each, NULL) == SLV_OK;) {
        if (slv_view_equal(each, id)) {
            return true;
        }
    }
    return false;
}

void slv_package_ids_add(slv_package_ids *ids, slv_view id)
{
    if (id.len && !slv_package_ids_has(ids, id)) {
        slv_write_delimited(ids, id);
    }
}

slv_view slv_package_ids_first_not_in(const slv_package_ids *ids, const slv_package_ids *others)
{
    slv_reader rest = slv_reader_of(slv_writer_view(ids));
    for (slv_view each; slv_read_delimited(&rest, &each, NULL) == SLV_OK;) {
        if (!slv_package_ids_has(others, each)) {
            return each;
        }
    }
    return SLV_EMPTY;
}

void slv_packages_clear(slv_packages *packages)
{
    slv_writer_clear(&packages->candidates);
    slv_writer_clear(&packages->accepted);
    slv_writer_clear(&packages->last_accepted);
    for (size_t i = 0; i < SLV_COUNT(packages->approved); i++) {
        slv_writer_clear(&packages->approved[i]);
    }
}

static void remember(const slv_packages *packages, slv_view id, slv_package_use use)
{
    slv_error why;
    if (slv_key_store_set_package_use(packages->store, id, use, &why) != SLV_OK) {
        slv_log_warning("cannot store what is known of a package: %s", why.message);
    }
}

static slv_package_use use_of(const slv_packages *packages, slv_view id)
{
    slv_package_use use;
    return slv_key_store_package_use(packages->store, id, &use, NULL) == SLV_OK
               ? use
               : SLV_PACKAGE_UNKNOWN;
}

/* The configured id is taken on trust, unless it was put there after the alarm was raised. */
static bool is_bypassed(const slv_packages *packages, slv_view approved)
{
    slv_package_use use = use_of(packages, approved);
    if (use == SLV_PACKAGE_DIALLED || slv_package_ids_has(&packages->accepted, approved)) {
        return false;
    }
    return use == SLV_PACKAGE_AWAITED ||
           !slv_view_is(approved, packages->config->listen.package_id);
}

static void note_approved(slv_packages *packages, size_t index, slv_view id)
{
    const slv_guard_config *config = packages->config;
    const char *channel = slv_key_view_trust(packages->views[index])->channel;
    slv_writer *known = &packages->approved[index];
    bool bypassed = id.len && is_bypassed(packages, id);
    bool changed = !slv_view_equal(id, slv_writer_view(known));
    if (changed) {
        slv_writer_clear(&packages->last_accepted);
    }
    if (bypassed && changed) {
        remember(packages, id, SLV_PACKAGE_AWAITED);
        slv_log_error("%s: the approved package of %s is '%.*s', and no peer has dialled this guard"
                      " for it; unless it has the guard's address, its writes are not guarded",
                      channel, config->chaincode, SLV_SHOW(id));
    } else if (!bypassed && packages->bypassed[index] && id.len) {
        slv_log_info("%s: the approved package of %s, '%.*s', is guarded", channel,
                     config->chaincode, SLV_SHOW(id));
    }
    packages->bypassed[index] = bypassed;
    slv_writer_truncate(known, 0);
    slv_write(known, id);
}

static void add_all(slv_package_ids *ids, const slv_package_ids *more)
{
    slv_reader rest = slv_reader_of(slv_writer_view(more));
    for (slv_view each; slv_read_delimited(&rest, &each, NULL) == SLV_OK;) {
        slv_package_ids_add(ids, each);
    }
}

void slv_packages_refresh(slv_packages *packages)
{
    const slv_guard_config *config = packages->config;
    SLV_AUTO(slv_writer_clear) slv_package_ids likely = {0};
    SLV_AUTO(slv_writer_clear) slv_package_ids possible = {0};
    slv_package_ids_add(&possible, slv_view_text(config->listen.package_id));
    for (size_t i = 0; i < config->channel_count; i++) {
        SLV_AUTO(slv_approved_packages_clear) slv_approved_packages approved = {0};
        bool certain;
        if (slv_key_view_packages(packages->views[i], config->chaincode, &approved, &certain,
                                  NULL) != SLV_OK) {
            continue; /* what was known of this channel stands */
        }
        slv_view current = slv_writer_view(&approved.current);
        if (certain) {
            note_approved(packages, i, current);
        }
        slv_package_ids_add(certain ? &likely : &possible, current);
        slv_package_ids_add(&possible, slv_writer_view(&approved.coming));
    }
    slv_writer_clear(&packages->candidates);
    slv_package_ids_add(&packages->candidates, slv_writer_view(&packages->last_accepted));
    add_all(&packages->candidates, &likely);
    add_all(&packages->candidates, &possible);
}

void slv_packages_note_accepted(slv_packages *packages, slv_view id)
{
    if (use_of(packages, id) != SLV_PACKAGE_DIALLED) {
        remember(packages, id, SLV_PACKAGE_DIALLED);
    }
    slv_package_ids_add(&packages->accepted, id);
    slv_writer_clear(&packages->last_accepted);
    slv_write(&packages->last_accepted, id);
    slv_packages_refresh(packages);
}
