/* selvage root sign, selvage root submit: the way of a request to an offline root and back. */
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/args.h"
#include "cli/options/gateway.h"
#include "cli/options/job.h"
#include "cli/options/key.h"
#include "cli/options/signer.h"
#include "enrol/held_keys.h"
#include "enrol/posting.h"
#include "enrol/record_list.h"
#include "enrol/revocation.h"
#include "report/enrolment.h"
#include "report/output.h"

/* A request holds enrolments, or one revocation. */
static slv_status read_request(const char *path, slv_record_list *list, slv_error *err)
{
    SLV_TRY(slv_request_file_read(path, list, err));
    for (const slv_record_item *item = list->items; item; item = item->next) {
        slv_name name;
        if (!slv_draft_enrols(&item->draft) && list->count > 1) {
            return slv_fail(err, SLV_E_FORMAT, SLV_HINT("prepare a request for each revocation"),
                            "%s: a revocation is not alone in its request", path);
        }
        if (item->key_name) {
            SLV_TRY_IN(slv_name_parse(slv_view_text(item->key_name), &name, err), err, "%s", path);
        }
    }
    return SLV_OK;
}

static slv_status confirm(slv_error *err)
{
    SLV_TRY(slv_print_finish(err));
    if (!isatty(STDIN_FILENO)) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("read the above, then pass --yes"),
                        "nothing was signed: there is no terminal to ask on");
    }
    char line[16] = "";
    (void)fputs("Sign this? Type yes: ", stderr);
    slv_view answer = slv_text_trim(slv_view_text(fgets(line, sizeof line, stdin)));
    if (!slv_text_is_word(answer, "yes")) {
        return slv_fail(err, SLV_E_DENIED, SLV_NO_HINT,
                        "nothing was signed: the answer was not yes");
    }
    return SLV_OK;
}

static slv_status run_sign(const slv_args *args, slv_error *err)
{
    const char *path = args->operands[0];
    const char *out = slv_args_value(args, "out");
    SLV_AUTO(slv_record_list_clear) slv_record_list list = {0};
    SLV_TRY(read_request(path, &list, err));
    if (list.items->record.len) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("`selvage root submit` is the next step"),
                        "%s is signed already", path);
    }
    if (access(out, F_OK) == 0) {
        return slv_fail(err, SLV_E_EXISTS, SLV_HINT("choose another name"), "%s exists already",
                        out);
    }
    /* The signatures stay in memory until the answer, and a wrong key shows before the question. */
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    SLV_TRY(slv_args_read_private_key(args, slv_args_value(args, "authority"), &key, err));
    SLV_TRY(slv_record_list_sign(&list, key, err));
    SLV_TRY(slv_report_drafts(&list, err));
    SLV_TRY(slv_args_has(args, "yes") ? SLV_OK : confirm(err));
    SLV_TRY(slv_request_file_create(out, &list, err));
    slv_print_line("Wrote %s. Take it back, and run `selvage root submit`.", out);
    return SLV_OK;
}

static slv_status run_submit(const slv_args *args, slv_error *err)
{
    const char *path = args->operands[0];
    SLV_AUTO(slv_record_list_clear) slv_record_list list = {0};
    SLV_TRY(read_request(path, &list, err));
    if (!list.items->record.len) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("run `selvage root sign` where the root is"),
                        "%s is not signed", path);
    }
    if (slv_args_has(args, "unchecked") && slv_draft_enrols(&list.items->draft)) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "--unchecked is for a revocation only");
    }
    bool names_keys = false;
    for (const slv_record_item *item = list.items; item; item = item->next) {
        names_keys |= item->key_name != NULL;
    }
    SLV_AUTO(slv_key_job_clear) slv_key_job job = {0};
    SLV_TRY(slv_args_open_posting_job(args, names_keys, &job, err));
    for (const slv_record_item *item = list.items; item; item = item->next) {
        SLV_TRY(item->key_name ? slv_held_key_check_name(&job, item, err) : SLV_OK);
    }
    bool enrols = slv_draft_enrols(&list.items->draft);
    job.channels->records = list;
    list = (slv_record_list){0};
    if (enrols) {
        SLV_TRY(slv_enrol_listed(&job, err));
        return slv_report_enrolled(slv_args_has(args, "json"), &job, err);
    }
    const slv_revocation_plan plan = {.unchecked = slv_args_has(args, "unchecked")};
    slv_revoked revoked;
    SLV_TRY(slv_args_allow_bypass(args, &job, err));
    SLV_TRY(slv_revoke(&job, &plan, &revoked, err));
    return slv_report_revoked(slv_args_has(args, "json"), &job, &revoked, err);
}

static const slv_option sign_options[] = {
    {.name = "authority", .value = "KEYFILE", .help = "the root's private key", .required = true},
    {.name = "out",
     .value = "FILE",
     .help = "where the signed request goes",
     .required = true,
     .is_output = true},
    {.name = "yes", .help = "do not ask before signing"},
    {0},
};

static const slv_option submit_options[] = {
    {.name = "unchecked", .help = "do not check first that a revocation will have an effect"},
    {0},
};

const slv_command slv_request_commands[] = {
    {
        .name = "root sign",
        .summary = "Show a request in plain words and sign it, with no network",
        .operands = "REQUEST",
        .options = {sign_options, slv_passphrase_option},
        .details =
            "`selvage enrol --prepare` and `selvage revoke --prepare` write requests. Compare\n"
            "the fingerprint with the one that they printed.",
        .example = "selvage root sign --authority root.key --out signed.json request.json",
        .run = run_sign,
    },
    {
        .name = "root submit",
        .summary = "Check a signed request, put it on the ledger and tell the signer",
        .operands = "SIGNED",
        .options = {slv_trust_option, submit_options, slv_new_attributes_option,
                    slv_gateway_options, slv_orderer_options, slv_signer_options, slv_json_option},
        .details = "Submitting a request twice is harmless.",
        .example = "selvage root submit --profile user1.yaml --trust trust.yaml signed.json",
        .run = run_submit,
    },
    {0},
};
