/* The table of subcommands. Each list is defined in the file of its name under commands/. */
#include "cli/command.h"

extern const slv_command slv_demo_commands[];

extern const slv_command slv_key_commands[];
extern const slv_command slv_sign_commands[];

extern const slv_command slv_speed_commands[];

extern const slv_command slv_signer_commands[];
extern const slv_command slv_signer_store_commands[];
extern const slv_command slv_signer_admin_commands[];
extern const slv_command slv_signer_token_commands[];
extern const slv_command slv_signer_log_commands[];

extern const slv_command slv_registry_commands[];
extern const slv_command slv_guard_commands[];

extern const slv_command slv_trust_commands[];
extern const slv_command slv_acknowledge_commands[];
extern const slv_command slv_enrol_commands[];
extern const slv_command slv_revoke_commands[];
extern const slv_command slv_rotate_commands[];
extern const slv_command slv_request_commands[];

extern const slv_command slv_submit_commands[];
extern const slv_command slv_load_commands[];

extern const slv_command slv_audit_commands[];
extern const slv_command slv_checkpoint_commands[];
extern const slv_command slv_receipt_commands[];
extern const slv_command slv_inspect_commands[];

extern const slv_command slv_sandbox_commands[];

extern const slv_command slv_reference_commands[];
extern const slv_command slv_complete_commands[];

const slv_command *const slv_command_lists[] = {
    slv_demo_commands,

    slv_key_commands,
    slv_sign_commands,

    slv_speed_commands,

    slv_signer_commands,
    slv_signer_store_commands,
    slv_signer_admin_commands,
    slv_signer_token_commands,
    slv_signer_log_commands,

    slv_registry_commands,
    slv_guard_commands,

    slv_trust_commands,
    slv_acknowledge_commands,
    slv_enrol_commands,
    slv_revoke_commands,
    slv_rotate_commands,
    slv_request_commands,

    slv_submit_commands,
    slv_load_commands,

    slv_audit_commands,
    slv_checkpoint_commands,
    slv_receipt_commands,
    slv_inspect_commands,

    slv_sandbox_commands,

    slv_reference_commands,
    slv_complete_commands,

    NULL,
};
