#include "cli/audit_outputs.h"

#include "cli/audit_report.h"
#include "cli/output.h"

const slv_option slv_audit_output_options[] = {
    {0},
};

void slv_audit_outputs_clear(slv_audit_outputs *outputs)
{
    *outputs = (slv_audit_outputs){0};
}

slv_status slv_audit_outputs_open(slv_audit_outputs *outputs, const slv_args *args,
                                  slv_audit_input *input, slv_audit_basis *basis, slv_error *err)
{
    (void)input, (void)basis, (void)err;
    outputs->json = slv_args_has(args, "json");
    return SLV_OK;
}

slv_status slv_audit_outputs_write(slv_audit_outputs *outputs, const slv_audit_result *result,
                                   const slv_audit_basis *basis, slv_error *err)
{
    if (outputs->json) {
        return slv_print_json(slv_audit_json(result, basis), err);
    }
    slv_print_audit(result, basis);
    return SLV_OK;
}
