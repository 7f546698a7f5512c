#include "services/proxy/endorsing/plan.h"

#include "base/secret.h"

/* A client has seen its own commits on that peer, and gossip's heights are a moment old. */
#define OWN_PEER_HEAD_START_BLOCKS 10

slv_status slv_plan_read(slv_plan *plan, slv_view response, slv_error *err)
{
    slv_plan_clear(plan);
    SLV_TRY(slv_discovery_read_response(response, &plan->found, err));
    plan->peers = SLV_ARENA_NEW(&plan->found.arena, slv_planned_peer, plan->found.peer_count);
    if (!plan->peers) {
        return slv_fail_memory(err);
    }
    for (size_t i = 0; i < plan->found.peer_count; i++) {
        plan->peers[i].progress = SLV_PEER_IDLE;
    }
    uint16_t drawn = 0;
    if (plan->found.layout_count > 1) {
        SLV_TRY(slv_random((uint8_t *)&drawn, sizeof drawn, err));
    }
    plan->first_layout = drawn;
    return SLV_OK;
}

void slv_plan_clear(slv_plan *plan)
{
    slv_discovered_clear(&plan->found);
    *plan = (slv_plan){0};
}

slv_status slv_plan_for_organisations(slv_plan *plan, slv_pb_list msp_ids, slv_view chaincode,
                                      slv_error *err)
{
    slv_discovered *found = &plan->found;
    bool serves[SLV_DISCOVERED_GROUPS_MAX + 1] = {0};
    for (size_t i = 0; i < found->peer_count; i++) {
        if (slv_discovered_peer_runs(&found->peers[i], chaincode)) {
            serves[found->peers[i].group] = true;
        } else {
            plan->peers[i].progress = SLV_PEER_FAILED;
        }
    }
    found->quantities = SLV_ARENA_NEW(&found->arena, uint16_t, found->group_count);
    if (!found->quantities) {
        return slv_fail_memory(err);
    }
    found->layout_count = 1;
    SLV_AUTO(slv_writer_clear) slv_writer missing = {0};
    for (slv_view msp_id; slv_pb_list_next(&msp_ids, &msp_id);) {
        size_t group = slv_discovered_group(found, msp_id);
        if (serves[group]) {
            found->quantities[group] = 1;
        } else {
            slv_write_format(&missing, "%s%.*s ", missing.len ? "and " : "", SLV_SHOW(msp_id));
        }
    }
    if (missing.len || missing.failed) {
        return slv_fail(err, SLV_E_NOT_FOUND, SLV_NO_HINT,
                        "failed to find any endorsing peers: %shave none with %.*s",
                        slv_writer_text(&missing), SLV_SHOW(chaincode));
    }
    return SLV_OK;
}

typedef struct group_progress {
    uint16_t usable; /* peers that have not failed */
    uint16_t begun;  /* of those, asked or endorsed */
    uint16_t endorsed;
} group_progress;

typedef struct layout_cost {
    bool can_be_met;
    bool is_begun;
    size_t to_ask;
    size_t to_come;
} layout_cost;

static layout_cost cost_of(const uint16_t *quantities, const group_progress *groups, size_t count)
{
    layout_cost cost = {.can_be_met = true};
    for (size_t i = 0; i < count; i++) {
        if (quantities[i] > groups[i].usable) {
            return (layout_cost){0};
        }
        if (quantities[i] && groups[i].begun) {
            cost.is_begun = true;
        }
        cost.to_ask +=
            quantities[i] > groups[i].begun ? (size_t)(quantities[i] - groups[i].begun) : 0;
        cost.to_come +=
            quantities[i] > groups[i].endorsed ? (size_t)(quantities[i] - groups[i].endorsed) : 0;
    }
    return cost;
}

/* As in Fabric's Gateway, a layout with the first endorser comes before any other. */
static bool is_cheaper(layout_cost one, layout_cost other)
{
    if (one.can_be_met != other.can_be_met) {
        return one.can_be_met;
    }
    if (one.is_begun != other.is_begun) {
        return one.is_begun;
    }
    return one.to_ask != other.to_ask ? one.to_ask < other.to_ask : one.to_come < other.to_come;
}

static const uint16_t *choose_layout(const slv_plan *plan)
{
    const slv_discovered *found = &plan->found;
    group_progress groups[SLV_DISCOVERED_GROUPS_MAX];
    memset(groups, 0, found->group_count * sizeof *groups);
    for (size_t i = 0; i < found->peer_count; i++) {
        group_progress *group = &groups[found->peers[i].group];
        switch (plan->peers[i].progress) {
        case SLV_PEER_ENDORSED:
            group->endorsed++;
            __attribute__((fallthrough));
        case SLV_PEER_ASKED:
            group->begun++;
            __attribute__((fallthrough));
        case SLV_PEER_IDLE:
            group->usable++;
            break;
        case SLV_PEER_FAILED:
            break;
        }
    }
    const uint16_t *best = NULL;
    layout_cost least = {0};
    for (size_t i = 0; i < found->layout_count; i++) {
        const uint16_t *quantities =
            found->quantities + (plan->first_layout + i) % found->layout_count * found->group_count;
        const layout_cost cost = cost_of(quantities, groups, found->group_count);
        if (is_cheaper(cost, least)) {
            best = quantities;
            least = cost;
        }
    }
    return best;
}

static uint64_t rank(const slv_discovered_peer *peer, slv_view own)
{
    return peer->height + (slv_view_equal(peer->identity, own) ? OWN_PEER_HEAD_START_BLOCKS : 0);
}

static bool is_better(const slv_plan *plan, size_t one, size_t other, slv_view own)
{
    if (plan->peers[one].progress != plan->peers[other].progress) {
        return plan->peers[one].progress > plan->peers[other].progress;
    }
    if (plan->peers[one].has_endorser != plan->peers[other].has_endorser) {
        return plan->peers[one].has_endorser;
    }
    return rank(&plan->found.peers[one], own) > rank(&plan->found.peers[other], own);
}

static void choose_peer(slv_plan *plan, size_t group, slv_view own)
{
    size_t best = SIZE_MAX;
    for (size_t i = 0; i < plan->found.peer_count; i++) {
        if (plan->found.peers[i].group == group && !plan->peers[i].is_chosen &&
            (best == SIZE_MAX || is_better(plan, i, best, own))) {
            best = i;
        }
    }
    if (best != SIZE_MAX) {
        plan->peers[best].is_chosen = true;
    }
}

bool slv_plan_choose(slv_plan *plan, slv_view own)
{
    for (size_t i = 0; i < plan->found.peer_count; i++) {
        plan->peers[i].is_chosen = false;
    }
    const uint16_t *quantities = choose_layout(plan);
    for (size_t group = 0; quantities && group < plan->found.group_count; group++) {
        for (size_t i = 0; i < quantities[group]; i++) {
            choose_peer(plan, group, own);
        }
    }
    return quantities != NULL;
}
