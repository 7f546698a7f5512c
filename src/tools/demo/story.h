/* The steps that both stories take. */
#ifndef SLV_TOOLS_DEMO_STORY_H
#define SLV_TOOLS_DEMO_STORY_H

#include "audit/findings/result.h"
#include "tools/demo/demo.h"
#include "tools/demo/setup/consortium.h"

#define SLV_DEMO_KEY_NAME "user1"
#define SLV_DEMO_OWNER    "buyer"
#define SLV_DEMO_THIEF    "thief"

/* Start from the first two members. */
typedef struct slv_story {
    const slv_demo_config *config;
    bool on_fabric;
    slv_deployment deployment;
    slv_consortium consortium;
    char first_tx_id[SLV_TX_ID_CHARS + 1];
    uint64_t first_block;
} slv_story;

void slv_story_clear(slv_story *story);

/* `own` is the state of the story that is being told. */
typedef slv_status (*slv_story_step)(void *own, slv_error *err);

/* Opens the folder, takes the steps up to a NULL, and says what to try next. */
SLV_MUST_CHECK slv_status slv_story_tell(slv_story *story, const slv_story_step *steps, void *own,
                                         slv_error *err);
/* Repeats a step until it succeeds: services learn of a record from its block, a moment later.
 * It gives up at once on the status `final`, which may be SLV_OK for none. */
SLV_MUST_CHECK slv_status slv_story_await(const slv_story *story, slv_story_step step, void *own,
                                          slv_status final, slv_error *err);

/* Starts the signer, and names it and the peer. */
SLV_MUST_CHECK slv_status slv_story_start_signer(slv_story *story, slv_error *err);

typedef struct slv_asset_id {
    char text[48];
} slv_asset_id;

slv_asset_id slv_story_asset(const slv_story *story, uint64_t number);

/* Both append the user's proposal: to create that asset, and to give the first to the thief. */
SLV_MUST_CHECK slv_status slv_story_propose_creation(const slv_story *story, uint64_t number,
                                                     slv_writer *proposed, slv_error *err);
SLV_MUST_CHECK slv_status slv_story_propose_theft(const slv_story *story, slv_writer *proposed,
                                                  slv_error *err);

/* Commits a proposal. Unless `seal_bytes` is NULL, it gets what the seals add to the block. */
typedef slv_status (*slv_story_commit)(void *own, slv_view proposed, slv_outcome *outcome,
                                       size_t *seal_bytes, slv_error *err);

/* Creates all the assets, shows the first few, and has the signer post its roll-ups. */
SLV_MUST_CHECK slv_status slv_story_create_assets(slv_story *story, slv_story_commit commit,
                                                  void *own, slv_error *err);

/* Appends the first asset as the peer has it. SLV_E_VERIFY unless it belongs to `owner`. */
SLV_MUST_CHECK slv_status slv_story_read_asset(const slv_story *story, const char *owner,
                                               slv_writer *asset, slv_error *err);

/* Whether `err` is that service's refusal with that code. */
bool slv_story_is_refusal(const slv_error *err, const char *service, const char *code);

/* Of one of the folder's ledgers. Without `trust` it checks only what Fabric itself would. */
SLV_MUST_CHECK slv_status slv_story_audit(slv_story *story, const char *ledger,
                                          const slv_trust *trust, slv_audit_result *result,
                                          slv_error *err);
/* Copies the peer's blocks to `ledger`, audits them, signs `checkpoint`, and says the verdict. */
SLV_MUST_CHECK slv_status slv_story_keep_ledger(slv_story *story, slv_error *err);
/* Audits `tampered`, and shows the first finding, which must name that transaction. */
SLV_MUST_CHECK slv_status slv_story_expose(slv_story *story, const char *tx_id, slv_error *err);

#endif
