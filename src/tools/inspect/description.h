/* A description is a JSON value that says what some bytes hold. It is printed as it is, or laid out
 * for reading by report/layout.h. docs/inspect.md lists the fields.
 *
 * Whatever gives a description gives a new reference, or NULL when it has no room. Whatever takes
 * one takes it over, and gives NULL for NULL. A part that cannot be read is described too, as
 * {"error": why}, so that the parts around it still show. */
#ifndef SLV_TOOLS_INSPECT_DESCRIPTION_H
#define SLV_TOOLS_INSPECT_DESCRIPTION_H

#include "base/json.h"
#include "base/pb.h"

/* What the bytes themselves do not say of their channel. */
typedef struct slv_described_channel {
    const char *registry; /* what is put to this chaincode is described as records */
    slv_view genesis;     /* empty if it is not known */
    slv_view name;        /* whose genesis that is; empty for any channel's */
} slv_described_channel;

typedef struct slv_described_member {
    const char *name;
    cJSON *value;
} slv_described_member;

cJSON *slv_describe_members(cJSON *object, const slv_described_member *members, size_t count);

/* SLV_OBJECT({"name", value}, ...), and the same members at the end of an object. */
#define SLV_OBJECT(...) SLV_OBJECT_WITH(cJSON_CreateObject(), __VA_ARGS__)
#define SLV_OBJECT_WITH(object, ...)                                                               \
    slv_describe_members(object, (const slv_described_member[]){__VA_ARGS__},                      \
                         sizeof((const slv_described_member[]){__VA_ARGS__}) /                     \
                             sizeof(slv_described_member))

/* One object with the members of both. */
cJSON *slv_describe_both(cJSON *first, cJSON *second);
/* Begins one report. All its lists share one limit. */
void slv_describe_start(void);
/* As slv_json_appended, for a list whose length the input decides. */
cJSON *slv_describe_item(cJSON *list, cJSON *item);
/* The error for a description that is NULL. */
SLV_MUST_CHECK slv_status slv_describe_why_not(slv_error *err);
cJSON *slv_describe_each(slv_pb_list items, cJSON *(*describe)(slv_view item));
cJSON *slv_describe_failure(const slv_error *why);

/* As SLV_TRY, in a function that gives a description. */
#define SLV_DESCRIBE_TRY(call, why)                                                                \
    do {                                                                                           \
        if ((call) != SLV_OK) {                                                                    \
            return slv_describe_failure(why);                                                      \
        }                                                                                          \
    } while (0)

/* A string of digits from 2^63 on, where signed integers end. */
cJSON *slv_describe_number(uint64_t number);
cJSON *slv_describe_time(int64_t unix_s);
/* A DER Name. */
cJSON *slv_describe_name(slv_view der);
/* Hex, or null for no bytes. */
cJSON *slv_describe_hash(slv_view hash);
/* A list of the hashes that lie end to end in `hashes`. */
cJSON *slv_describe_hashes(slv_view hashes, size_t each_bytes);
/* Bytes whose meaning is the application's: {"size", "text"} for UTF-8 without a NUL, and otherwise
 * {"size", "hex"}. */
cJSON *slv_describe_value(slv_view bytes);

#endif
