#include "report/audit/kinds.h"

#include <assert.h>

static uint64_t count_not_kept(const slv_audit_result *result, const char *kind)
{
    for (size_t i = 0; i < SLV_COUNT(result->beyond) && result->beyond[i].kind; i++) {
        const slv_kind_count *beyond = &result->beyond[i];
        if (strcmp(beyond->kind, kind) == 0 && beyond->count > SLV_AUDIT_FINDINGS_EACH) {
            return beyond->count - SLV_AUDIT_FINDINGS_EACH;
        }
    }
    return 0;
}

slv_finding_kinds slv_count_finding_kinds(const slv_audit_result *result, const slv_finding *first)
{
    slv_finding_kinds kinds = {0};
    for (const slv_finding *finding = first; finding; finding = finding->next) {
        size_t at = 0;
        while (at < kinds.count && strcmp(kinds.each[at].first->kind, finding->kind) != 0) {
            at++;
        }
        if (at == kinds.count) {
            assert(at < SLV_COUNT(kinds.each));
            kinds.each[kinds.count++] =
                (slv_finding_kind){finding, .count = count_not_kept(result, finding->kind)};
        }
        kinds.each[at].kept++;
        kinds.each[at].count++;
        kinds.kept++;
    }
    return kinds;
}

slv_notice_kinds slv_find_notice_kinds(const slv_notice *notices)
{
    slv_notice_kinds kinds = {0};
    for (const slv_notice *notice = notices; notice; notice = notice->next) {
        size_t at = 0;
        while (at < kinds.count && strcmp(kinds.first[at]->kind, notice->kind) != 0) {
            at++;
        }
        if (at == kinds.count) {
            assert(at < SLV_COUNT(kinds.first));
            kinds.first[kinds.count++] = notice;
        }
    }
    return kinds;
}
