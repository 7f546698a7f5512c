/* `audit --html`: one page that needs nothing else. */
#ifndef SLV_REPORT_AUDIT_PAGE_H
#define SLV_REPORT_AUDIT_PAGE_H

#include "audit/audit.h"
#include "audit/findings/verdict.h"
#include "audit/statistics/key_usage.h"
#include "audit/statistics/timeline.h"
#include "report/html.h"

/* What the page shows. */
typedef struct slv_audit_page {
    const slv_audit_result *result;
    const slv_audit_basis *basis;
    const slv_timeline *timeline;
    const slv_key_usage *key_usage;
    slv_audit_verdict *verdict;
} slv_audit_page;

SLV_MUST_CHECK slv_status slv_audit_page_write(const slv_audit_page *page, slv_writer *out,
                                               slv_error *err);

/* Its larger parts, which have files of their own. */
extern const char slv_page_style[];
void slv_page_write_share(const slv_audit_page *page, slv_writer *out);
void slv_page_write_growth(const slv_audit_page *page, slv_writer *out);
void slv_page_write_rules(const slv_audit_page *page, slv_writer *out);
void slv_page_write_checkpoints(const slv_audit_page *page, slv_writer *out);
void slv_page_write_keys(const slv_audit_page *page, slv_writer *out);

#endif
