#include "enrol/holders.h"

#include "base/text.h"
#include "crypto/encoding/pem.h"
#include "enrol/certificate_files.h"
#include "fabric/certificate.h"
#include "fabric/name.h"

typedef struct chain {
    uint64_t fingerprint; /* of their subjects */
    slv_holder *first;
} chain;

void slv_holders_clear(slv_holders *holders)
{
    slv_table_clear(&holders->by_subject);
    slv_arena_clear(&holders->arena);
}

static chain *find_chain(const slv_holders *holders, slv_view subject)
{
    uint64_t fingerprint = slv_name_fingerprint(subject);
    return holders->by_subject.count ? slv_table_find(&holders->by_subject, &fingerprint) : NULL;
}

static slv_holder *find_in(const chain *namesakes, slv_view subject, slv_view issuer)
{
    slv_holder *at = namesakes ? namesakes->first : NULL;
    while (at && !(slv_names_equal(at->subject, subject) && slv_names_equal(at->issuer, issuer))) {
        at = at->next;
    }
    return at;
}

const slv_holder *slv_holders_find(const slv_holders *holders, slv_view subject, slv_view issuer)
{
    return find_in(find_chain(holders, subject), subject, issuer);
}

static slv_status add(slv_holders *holders, const char *path, slv_view pem, slv_error *err)
{
    static const slv_table_shape shape = {"certificates", sizeof(chain), sizeof(uint64_t)};
    SLV_AUTO(slv_certificate_clear) slv_certificate certificate = {0};
    slv_view attributes;
    SLV_TRY(slv_certificate_parse(pem, &certificate, err));
    SLV_TRY(slv_certificate_attributes(&certificate, &attributes, err));
    slv_arena *arena = &holders->arena;
    chain *namesakes = find_chain(holders, certificate.subject);
    slv_holder *holder = find_in(namesakes, certificate.subject, certificate.issuer);
    if (holder) {
        return slv_view_equal(holder->attributes, attributes)
                   ? SLV_OK
                   : slv_arena_copy_text(arena, slv_view_text(path), &holder->rival_path, err);
    }
    holder = SLV_ARENA_NEW(arena, slv_holder, 1);
    if (!holder) {
        return slv_fail_memory(err);
    }
    SLV_TRY(slv_arena_copy(arena, certificate.subject, &holder->subject, err));
    SLV_TRY(slv_arena_copy(arena, certificate.issuer, &holder->issuer, err));
    SLV_TRY(slv_arena_copy(arena, attributes, &holder->attributes, err));
    SLV_TRY(slv_arena_copy_text(arena, slv_view_text(path), &holder->path, err));
    if (namesakes) {
        holder->next = namesakes->first;
        namesakes->first = holder;
        return SLV_OK;
    }
    slv_table *table = &holders->by_subject;
    SLV_TRY(table->shape.item_bytes ? SLV_OK : slv_table_init(table, shape, NULL, err));
    return slv_table_add(table, &(chain){slv_name_fingerprint(holder->subject), holder}, err);
}

slv_status slv_holders_add_file(slv_holders *holders, const char *path, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer pem = {0};
    SLV_TRY(slv_certificate_file_read(path, &pem, err));
    SLV_TRY_IN(add(holders, path, slv_writer_view(&pem), err), err, "%s", path);
    return SLV_OK;
}

static slv_status add_found(void *holders, const char *path, slv_view der, bool *taken,
                            slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer pem = {0};
    slv_pem_write(&pem, "CERTIFICATE", der);
    SLV_TRY(slv_writer_check(&pem, err));
    *taken = true;
    return add(holders, path, slv_writer_view(&pem), err);
}

slv_status slv_holders_add_folder(slv_holders *holders, const char *folder, slv_error *err)
{
    slv_certificate_walk walk = {add_found, .context = holders};
    SLV_TRY(slv_certificates_walk(&walk, folder, err));
    if (walk.problems) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("mend or move those files"),
                        "nothing was enrolled: %s has %zu problem%s", folder, walk.problems,
                        slv_plural(walk.problems));
    }
    return SLV_OK;
}
