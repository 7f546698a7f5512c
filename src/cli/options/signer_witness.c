#include "cli/options/signer_witness.h"

#include "cli/options/signer.h"
#include "client/signer/records.h"
#include "services/signer/store/key_info.h"

void slv_signer_witness_clear(slv_signer_witness *witness)
{
    slv_signer_client_freep(&witness->client);
}

static slv_status find_key(void *context, const slv_trust *trust, slv_key **key, slv_error *err)
{
    const slv_signer_witness *witness = context;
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
    const slv_signer_witness *witness = context;
    return slv_signer_client_sign_statement(witness->client, witness->name, statement, record, err);
}

slv_status slv_signer_witness_open(const slv_args *args, slv_signer_witness *witness,
                                   slv_error *err)
{
    witness->remote = (slv_remote_witness){find_key, {sign, witness}};
    witness->name = slv_args_value(args, "witness-key");
    return slv_signer_options_client(args, &witness->client, err);
}

slv_status slv_signer_witness_check(slv_signer_witness *witness, const slv_trust *trust,
                                    slv_error *err)
{
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    return find_key(witness, trust, &key, err);
}
