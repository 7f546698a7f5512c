/* The two charts. Their x is in percent and their y in pixels, so that they fit any width while
 * their text keeps its size. */
#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/text.h"
#include "report/audit/page.h"

#define PLOT_PX 160.0

enum {
    GRID_STEPS = 4
};

/* The y axis ends at `top` of `unit`. */
typedef struct scale {
    double top;
    const char *unit;
} scale;

/* From the bottom of a bar to its top. */
static const struct {
    slv_seal_class seal_class;
    const char *meaning;
} layers[SLV_CLASSES] = {
    {SLV_CLASS_VERIFIED, "a good post-quantum seal"},
    {SLV_CLASS_CLASSICAL, "a good ECDSA seal"},
    {SLV_CLASS_PENDING, "its roll-up has not landed"},
    {SLV_CLASS_UNCHECKED, "no key to check its seal against"},
    {SLV_CLASS_REJECTED, "sealed, and named in a finding"},
    {SLV_CLASS_UNSEALED, "no seal, whether or not one was due"},
};

static double column_percent(const slv_timeline *timeline)
{
    return 100.0 / (double)timeline->count;
}

static void write_y_axis(slv_writer *out, scale y)
{
    for (int step = 0; step <= GRID_STEPS; step++) {
        double at = PLOT_PX * (GRID_STEPS - step) / GRID_STEPS;
        slv_write_format(out,
                         "<line x2=\"100%%\" y1=\"%g\" y2=\"%g\"/>"
                         "<text x=\"-6\" y=\"%g\" text-anchor=\"end\">%g%s</text>\n",
                         at, at, at + 4, y.top * step / GRID_STEPS, y.unit);
    }
}

static void write_tick(slv_writer *out, const char *place, uint64_t block, int64_t time_s)
{
    slv_write_format(out, "<text %s y=\"%g\">%" PRIu64 "</text>", place, PLOT_PX + 16, block);
    if (time_s) {
        slv_time_string time = slv_time_text(time_s);
        slv_write_format(out, "<text %s y=\"%g\">%.10s %.5s</text>\n", place, PLOT_PX + 31,
                         time.text, time.text + strlen("2026-01-31T"));
    }
}

static void write_x_axis(slv_writer *out, const slv_timeline *timeline)
{
    const slv_span *spans = timeline->spans;
    size_t last = timeline->count - 1;
    write_tick(out, "x=\"0\"", spans[0].first_block, spans[0].time_s);
    for (size_t third = 1; third <= 2 && timeline->count >= 6; third++) {
        size_t at = timeline->count * third / 3;
        char place[80];
        (void)snprintf(place, sizeof place, "class=\"inner\" text-anchor=\"middle\" x=\"%.2f%%\"",
                       ((double)at + 0.5) * column_percent(timeline));
        write_tick(out, place, spans[at].first_block, spans[at].time_s);
    }
    if (last > 0) {
        write_tick(out, "text-anchor=\"end\" x=\"100%\"", spans[last].last_block,
                   spans[last].time_s);
    }
    slv_write_format(out,
                     "<text x=\"50%%\" y=\"%g\" text-anchor=\"middle\">"
                     "Block, and claimed time in UTC</text>\n",
                     PLOT_PX + 50);
}

static void begin_chart(slv_writer *out, const char *y_label, const slv_timeline *timeline, scale y)
{
    slv_write_text(out, "<figure>\n");
    slv_html(out, "figcaption", "%s", y_label);
    slv_write_format(out, "<svg class=\"chart\" role=\"img\" aria-label=\"%s\" height=\"%g\">\n",
                     y_label, PLOT_PX + 56);
    write_y_axis(out, y);
    write_x_axis(out, timeline);
}

/* A part of the bar of one span. `from` and `to` are shares of the plot's height. */
static void write_bar(slv_writer *out, const slv_timeline *timeline, size_t at, const char *series,
                      double from, double to, const char *figure)
{
    const slv_span *span = &timeline->spans[at];
    double column = column_percent(timeline);
    slv_write_format(
        out, "<rect class=\"%s\" x=\"%.2f%%\" width=\"%.2f%%\" y=\"%.2f\" height=\"%.2f\">", series,
        ((double)at + 0.05) * column, 0.9 * column, PLOT_PX * (1 - to), PLOT_PX * (to - from));
    slv_html(out, "title", "Blocks %" PRIu64 " to %" PRIu64 ": %s %s", span->first_block,
             span->last_block, figure, series);
    slv_write_text(out, "</rect>\n");
}

static void begin_legend_item(slv_writer *out, const char *series)
{
    slv_write_format(out,
                     "<li><svg aria-hidden=\"true\"><rect class=\"%s\" width=\"12\" height=\"12\"/>"
                     "</svg>",
                     series);
}

static void write_shares(slv_writer *out, const slv_timeline *timeline, size_t at)
{
    const uint64_t *by_class = timeline->spans[at].by_class;
    double valid = 0;
    for (slv_seal_class each = 0; each < SLV_CLASSES; each++) {
        valid += (double)by_class[each];
    }
    uint64_t below = 0;
    for (size_t i = 0; i < SLV_COUNT(layers); i++) {
        uint64_t count = by_class[layers[i].seal_class];
        if (count) {
            write_bar(out, timeline, at, slv_seal_class_name(layers[i].seal_class),
                      (double)below / valid, (double)(below + count) / valid,
                      slv_count_text(count).text);
        }
        below += count;
    }
}

/* One bad transaction in a million is too thin to see, and a missing seal is grey like any other.
 */
static void mark_findings(slv_writer *out, const slv_audit_page *page, size_t at)
{
    const slv_timeline *timeline = page->timeline;
    const slv_span *span = &timeline->spans[at];
    bool marked = span->by_class[SLV_CLASS_REJECTED] > 0;
    for (const slv_finding *each = page->result->findings; each && !marked; each = each->next) {
        marked = span->first_block <= each->place.block && each->place.block <= span->last_block;
    }
    if (marked) {
        slv_write_format(out, "<circle class=\"rejected\" cx=\"%.2f%%\" cy=\"-6\" r=\"3\"/>\n",
                         ((double)at + 0.5) * column_percent(timeline));
    }
}

static void write_share_legend(slv_writer *out, const slv_audit_counts *counts)
{
    slv_write_text(out, "<ul class=legend>\n");
    for (size_t i = 0; i < SLV_COUNT(layers); i++) {
        const char *name = slv_seal_class_name(layers[i].seal_class);
        uint64_t count = counts->by_class[layers[i].seal_class];
        if (count) {
            begin_legend_item(out, name);
            slv_html(out, "b", "%s %s", slv_count_text(count).text, name);
            slv_html(out, "span", "(%s)", layers[i].meaning);
            slv_write_text(out, "</li>\n");
        }
    }
    slv_write_text(out, "</ul>\n");
}

void slv_page_write_share(const slv_audit_page *page, slv_writer *out)
{
    const slv_timeline *timeline = page->timeline;
    slv_html(out, "h2", "Sealed share over time");
    if (!page->result->transactions.valid) {
        slv_html(out, "p", "No transaction is known to be valid.");
        return;
    }
    begin_chart(out, "Share of valid transactions", timeline, (scale){100, "%"});
    for (size_t at = 0; at < timeline->count; at++) {
        write_shares(out, timeline, at);
        mark_findings(out, page, at);
    }
    slv_write_text(out, "</svg>\n");
    write_share_legend(out, &page->result->transactions);
    slv_write_text(out, "</figure>\n");
    slv_html(out, "p class=note",
             "A bar is %s block%s, and a dot marks one with a finding. Configuration and "
             "registry transactions count as unsealed. Blocks carry no clock, so a time is the "
             "first that a client claims in that bar.",
             slv_count_text(timeline->spans[0].blocks).text, slv_plural(timeline->spans[0].blocks));
    if (page->result->finding_count > SLV_AUDIT_FINDINGS_MAX) {
        slv_html(out, "p class=note", "Findings after the first %s may have no dot.",
                 slv_count_text(SLV_AUDIT_FINDINGS_MAX).text);
    }
    if (timeline->impossible_times) {
        slv_html(out, "p class=note",
                 "Valid transactions that claim a time before 2016 or in the future: %s. The axis "
                 "leaves those times out.",
                 slv_count_text(timeline->impossible_times).text);
    }
}

/* `bytes` in the largest unit that leaves at least 1. */
static scale in_units(uint64_t bytes)
{
    static const char *const units[] = {" B", " kB", " MB", " GB", " TB"};
    double amount = (double)bytes;
    size_t unit = 0;
    for (; amount >= 1000 && unit + 1 < SLV_COUNT(units); unit++) {
        amount /= 1000;
    }
    return (scale){amount, units[unit]};
}

static slv_count_string size_text(uint64_t bytes)
{
    slv_count_string size;
    scale scaled = in_units(bytes);
    (void)snprintf(size.text, sizeof size.text, "%.*f%s", bytes >= 1000, scaled.top, scaled.unit);
    return size;
}

/* The least top of an axis that holds `bytes` and has a round number on each line of the grid. */
static uint64_t round_up(uint64_t bytes)
{
    static const uint64_t steps[] = {10, 15, 20, 25, 30, 40, 50, 75};
    for (uint64_t power = 1;; power *= 10) {
        for (size_t i = 0; i < SLV_COUNT(steps); i++) {
            if (GRID_STEPS * steps[i] * power >= bytes) {
                return GRID_STEPS * steps[i] * power;
            }
        }
    }
}

void slv_page_write_growth(const slv_audit_page *page, slv_writer *out)
{
    const slv_timeline *timeline = page->timeline;
    slv_html(out, "h2", "Ledger growth");
    uint64_t total = 0;
    for (size_t at = 0; at < timeline->count; at++) {
        total += timeline->spans[at].bytes;
    }
    if (!total) {
        slv_html(out, "p", "There is no transaction.");
        return;
    }
    uint64_t top = round_up(total);
    begin_chart(out, "Size of all transactions so far", timeline, in_units(top));
    uint64_t rest = 0;
    uint64_t signatures = 0;
    for (size_t at = 0; at < timeline->count; at++) {
        signatures += timeline->spans[at].signature_bytes;
        rest += timeline->spans[at].bytes - timeline->spans[at].signature_bytes;
        double between = (double)rest / (double)top;
        write_bar(out, timeline, at, "other", 0, between, size_text(rest).text);
        write_bar(out, timeline, at, "signatures", between,
                  (double)(rest + signatures) / (double)top, size_text(signatures).text);
    }
    slv_write_text(out, "</svg>\n<ul class=legend>\n");
    begin_legend_item(out, "signatures");
    slv_html(out, "b", "%s", size_text(signatures).text);
    slv_write_text(out, "<span>signatures of inline seals</span></li>\n");
    begin_legend_item(out, "other");
    slv_html(out, "b", "%s", size_text(rest).text);
    slv_write_text(out, "<span>all else, key records and roll-ups included</span></li>\n"
                        "</ul>\n</figure>\n");
}
