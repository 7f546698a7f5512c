/* selvage enrol */
#include "cli/args.h"
#include "cli/options/gateway.h"
#include "cli/options/job.h"
#include "cli/options/key.h"
#include "cli/options/signer.h"
#include "enrol/certificate_files.h"
#include "enrol/folder.h"
#include "enrol/posting.h"
#include "fabric/certificate.h"
#include "net/address.h"
#include "report/enrolment.h"

/* A key on the signer got its role when it was made, and the signer holds it to that. */
static slv_status read_key(const slv_args *args, const slv_key_job *job, slv_key **key,
                           slv_role *role, slv_error *err)
{
    const char *given = slv_args_value(args, "role");
    slv_role wanted = SLV_ROLE_CLIENT;
    if (given) {
        SLV_TRY(slv_args_blame("role", slv_role_parse(slv_view_text(given), &wanted, err), err));
    }
    *role = wanted;
    SLV_TRY(slv_args_read_subject(args, job, false, key, role, err));
    if (!*role || (given && *role != wanted)) {
        return slv_fail(err, SLV_E_USAGE,
                        SLV_HINT("make one with `selvage signer create-key --role`"),
                        "key %s on the signer was not made for the role %s",
                        slv_args_value(args, "key"), slv_role_name(wanted));
    }
    return SLV_OK;
}

/* `enrolment` borrows from `certificate`. */
static slv_status read_holder(const slv_args *args, const slv_key_job *job,
                              slv_certificate *certificate, slv_enrolment *enrolment,
                              slv_error *err)
{
    const char *path = slv_args_value(args, "cert");
    if (!path && enrolment->role == SLV_ROLE_ENDORSER) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("pass the file in its msp/signcerts to --cert"),
                        "an endorser's key is enrolled to its peer's certificate");
    }
    const slv_authority *authority = &job->channels->authority;
    SLV_AUTO(slv_writer_clear) slv_writer loaded = {0};
    slv_view pem = slv_identity_certificate_pem(slv_gateway_identity(authority->gateway));
    if (path) {
        SLV_TRY(slv_certificate_file_read(path, &loaded, err));
        pem = slv_writer_view(&loaded);
    }
    SLV_TRY_IN(slv_certificate_parse(pem, certificate, err), err, "%s",
               SLV_OR(path, "the profile"));
    SLV_TRY_IN(slv_enrolment_set_holder(enrolment, certificate, err), err, "%s",
               SLV_OR(path, "the profile"));
    slv_authority_warn_if_misplaced(authority, certificate->subject, certificate->issuer);
    return SLV_OK;
}

/* `enrolment` borrows from `tidy`. */
static slv_status read_address(const slv_args *args, slv_address_string *tidy,
                               slv_enrolment *enrolment, slv_error *err)
{
    const char *text = slv_args_value(args, "address");
    if (enrolment->role != SLV_ROLE_ENDORSER) {
        return text ? slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "--address is for endorser keys only")
                    : SLV_OK;
    }
    if (!text) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("pass --address HOST:PORT"),
                        "an endorser's enrolment says where proxies reach it");
    }
    slv_address address;
    SLV_TRY(slv_args_blame("address", slv_address_parse(text, &address, err), err));
    if (address.is_unix || !address.port || !strcmp(address.host, "0.0.0.0") ||
        !strcmp(address.host, "::")) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("give the HOST:PORT that proxies are to dial"),
                        "--address %s is one to listen on, and no other machine can dial it", text);
    }
    *tidy = slv_address_text(&address);
    enrolment->address = slv_view_text(tidy->text);
    return SLV_OK;
}

static slv_status enrol_one(const slv_args *args, slv_key_job *job, int64_t expires_s,
                            slv_error *err)
{
    slv_enrolment enrolment = {.version = slv_key_job_version(job), .expires_s = expires_s};
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    SLV_TRY(read_key(args, job, &key, &enrolment.role, err));
    SLV_AUTO(slv_certificate_clear) slv_certificate certificate = {0};
    slv_address_string address;
    SLV_TRY(read_address(args, &address, &enrolment, err));
    if (slv_role_seals(enrolment.role)) {
        SLV_TRY(read_holder(args, job, &certificate, &enrolment, err));
    } else if (slv_args_has(args, "cert")) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT,
                        "--cert is for client and endorser keys only");
    }
    enrolment.public_key = slv_key_public_der(key);

    for (slv_job_channel *channel = job->channels; channel; channel = channel->next) {
        SLV_TRY(slv_authority_draft_enrolment(&channel->authority, enrolment,
                                              slv_args_value(args, "key"), &channel->records, err));
    }
    SLV_TRY(slv_enrol_listed(job, err));
    return slv_report_enrolled(slv_args_has(args, "json"), job, err);
}

static slv_status enrol_folder(const slv_args *args, slv_key_job *job, int64_t expires_s,
                               slv_error *err)
{
    slv_folder_plan plan = {.folder = slv_args_value(args, "certs"),
                            .prefix = SLV_OR(slv_args_value(args, "prefix"), ""),
                            .expires_s = expires_s,
                            .renew = slv_args_has(args, "renew")};
    if (*plan.prefix) {
        slv_name name;
        SLV_TRY(
            slv_args_blame("prefix", slv_name_parse(slv_view_text(plan.prefix), &name, err), err));
    }
    SLV_TRY(slv_args_algorithm(args, &plan.algorithm, err));
    SLV_TRY(job->signer ? SLV_OK : slv_signer_options_client(args, &job->signer, err));
    slv_folder_counts counts = {0};
    SLV_TRY(slv_enrol_folder(job, &plan, &counts, err));
    return slv_report_folder(slv_args_has(args, "json"), job, &counts, err);
}

static slv_status run_enrol(const slv_args *args, slv_error *err)
{
    bool folder = slv_args_has(args, "certs");
    SLV_TRY(slv_args_require_one(args, "the key", SLV_NAMES("key", "public", "certs"), err));
    const char *stray = slv_args_any(args, folder ? SLV_NAMES("role", "cert", "address")
                                                  : SLV_NAMES("prefix", "algorithm", "renew"));
    if (stray) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "--%s %s with --certs", stray,
                        folder ? "does not go" : "goes");
    }
    int64_t expires_s;
    SLV_TRY(slv_args_expiry(args, &expires_s, err));
    SLV_AUTO(slv_key_job_clear) slv_key_job job = {0};
    SLV_TRY(slv_args_open_job(args, &job, err));
    return folder ? enrol_folder(args, &job, expires_s, err)
                  : enrol_one(args, &job, expires_s, err);
}

static const slv_option enrol_options[] = {
    {.name = "role",
     .value = "ROLE",
     .help = "client, endorser, issuer or witness (default: the signer's, or client)"},
    {.name = "cert",
     .value = "FILE",
     .help = "a client's certificate (default: the profile's), or a peer's"},
    {.name = "address", .value = "HOST:PORT", .help = "where proxies reach an endorser"},
    {.name = "certs", .value = "DIR", .help = "make and enrol a key for each identity in a folder"},
    {.name = "prefix", .value = "TEXT", .help = "with --certs: goes before each key's name"},
    {.name = "renew", .help = "with --certs: enrol again the keys that are enrolled"},
    {0},
};

const slv_command slv_enrol_commands[] = {
    {
        .name = "enrol",
        .summary = "Put public keys on the ledger, under a root or an issuer",
        .options = {slv_trusts_option, slv_authority_options, slv_subject_options,
                    slv_organisation_options, enrol_options, slv_algorithm_option,
                    slv_expires_option, slv_new_attributes_option, slv_passphrase_option,
                    slv_gateway_options, slv_signer_options, slv_json_option},
        .details =
            "A client's or an endorser's key is bound to the subject and the issuer of a\n"
            "certificate and, under a trust file of version 2, to its Fabric CA attributes.\n"
            "It survives a renewal that keeps those. To extend its life, enrol it again.\n"
            "With --certs, each key is named after its certificate's common name, and a\n"
            "second run does only what the first left undone. A renewal that leaves out one\n"
            "of the key's channels names it, and exits with 3.",
        .example = "selvage enrol --profile user1.yaml --trust trust.yaml --authority root.key "
                   "--key user1",
        .run = run_enrol,
    },
    {0},
};
