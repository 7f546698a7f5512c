#include "cli/options/witness_files.h"

#include <unistd.h>

#include "base/file.h"
#include "cli/options/key.h"
#include "cli/options/signer.h"
#include "client/signer/records.h"
#include "services/signer/store/key_info.h"

static slv_status find_key(void *context, const slv_trust *trust, slv_key **key, slv_error *err)
{
    const slv_witness_files *witness = context;
    SLV_AUTO(slv_held_key_clear) slv_held_key held = {0};
    SLV_TRY(slv_signer_client_read_key(witness->client, witness->name, &held, err));
    if (held.role != SLV_ROLE_WITNESS) {
        return slv_fail(err, SLV_E_USAGE,
                        SLV_HINT("`selvage signer create-key --role witness` makes one"),
                        "key %s has the role %s, and is no witness", witness->name,
                        slv_key_role_name(held.role));
    }
    int64_t version = slv_held_key_version_on(&held, SLV_VIEW_OF(trust->genesis));
    if (!version) {
        return slv_fail(err, SLV_E_NOT_FOUND, SLV_HINT("enrol it with `selvage enrol --key`"),
                        "witness %s is not enrolled on %s", witness->name, trust->channel);
    }
    return slv_held_key_public(&held, version, key, err);
}

static slv_status sign(void *context, const slv_statement *statement, slv_writer *record,
                       slv_error *err)
{
    const slv_witness_files *witness = context;
    return slv_signer_client_sign_statement(witness->client, witness->name, statement, record, err);
}

slv_status slv_witness_files_check(slv_witness_files *files, const slv_trust *trust, slv_error *err)
{
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    return files->client ? find_key(files, trust, &key, err) : SLV_OK;
}

void slv_witness_files_clear(slv_witness_files *files)
{
    slv_key_freep(&files->key);
    slv_writer_clear(&files->enrolment);
    slv_signer_client_freep(&files->client);
}

slv_status slv_witness_enrolment_path(const char *key_path, slv_writer *path, slv_error *err)
{
    slv_write_format(path, "%s.enrolment", key_path);
    return slv_writer_check(path, err);
}

/* Signing comes after a whole audit, which is too late to hear of this. */
static slv_status check_readable(slv_view bytes, slv_error *err)
{
    slv_record record;
    slv_enrolment enrolment;
    SLV_TRY_IN(slv_record_parse(bytes, &record, err), err, "the witness's enrolment");
    return slv_enrolment_parse(&record, &enrolment, err);
}

static slv_status read_enrolment(const char *key_path, slv_writer *record, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer path = {0};
    SLV_TRY(slv_witness_enrolment_path(key_path, &path, err));
    slv_status status =
        slv_file_read_regular(slv_writer_text(&path), SLV_STORED_RECORD_MAX_BYTES, record, err);
    if (status == SLV_E_NOT_FOUND || (status == SLV_OK && !record->len)) {
        return SLV_OK;
    }
    SLV_TRY(status);
    SLV_TRY_IN(check_readable(slv_writer_view(record), err), err, "%s", slv_writer_text(&path));
    return SLV_OK;
}

static slv_status read_key(const slv_args *args, slv_witness_files *files, slv_error *err)
{
    if (slv_args_has(args, "witness-key")) {
        files->name = slv_args_value(args, "witness-key");
        files->remote = (slv_remote_witness){find_key, {sign, files}};
        files->witness.remote = &files->remote;
        return slv_signer_options_client(args, &files->client, err);
    }
    const char *key_path = slv_args_value(args, "witness");
    SLV_TRY(slv_args_read_private_key(args, key_path, &files->key, err));
    SLV_TRY(read_enrolment(key_path, &files->enrolment, err));
    files->witness = (slv_witness){files->key, .enrolment = slv_writer_view(&files->enrolment)};
    return SLV_OK;
}

slv_status slv_args_witness(const slv_args *args, const char *out, slv_witness_files *files,
                            slv_ledger_choice *ledger, slv_error *err)
{
    SLV_TRY(read_key(args, files, err));
    SLV_TRY_IN(slv_file_refuse_special(out, err), err, "cannot keep a checkpoint in %s", out);
    return access(out, F_OK) == 0 ? slv_ledger_add_checkpoint(ledger, out, err) : SLV_OK;
}
