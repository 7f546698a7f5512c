#include "support/support.h"

#include <openssl/asn1.h>

#include "crypto/encoding/der.h"
#include "fabric/name.h"

#define CN "\x55\x04\x03"
#define O  "\x55\x04\x0a"
#define OU "\x55\x04\x0b"
#define DC "\x09\x92\x26\x89\x93\xf2\x2c\x64\x01\x19"

typedef struct part {
    const char *type;
    const char *value;
    int tag;     /* 0 for a UTF8String */
    size_t len;  /* 0 for up to the NUL */
    bool joined; /* in one set with the next */
} part;

static slv_arena arena;

static slv_view name_of(const part *parts)
{
    SLV_AUTO(slv_writer_clear) slv_writer sets = {0};
    SLV_AUTO(slv_writer_clear) slv_writer set = {0};
    for (const part *at = parts; at->type; at++) {
        SLV_AUTO(slv_writer_clear) slv_writer pair = {0};
        slv_der_write(&pair, (slv_der_tag)V_ASN1_OBJECT, slv_view_text(at->type));
        slv_der_write(&pair, (slv_der_tag)SLV_OR(at->tag, V_ASN1_UTF8STRING),
                      SLV_VIEW(at->value, SLV_OR(at->len, strlen(at->value))));
        slv_der_write_nested(&set, SLV_DER_SEQUENCE, &pair);
        if (!at->joined) {
            slv_der_write_nested(&sets, (slv_der_tag)(V_ASN1_CONSTRUCTED | V_ASN1_SET), &set);
            slv_writer_truncate(&set, 0);
        }
    }
    slv_der_write_nested(&set, SLV_DER_SEQUENCE, &sets);
    slv_view name;
    assert_ok(slv_arena_copy(&arena, slv_writer_view(&set), &name, &test_error));
    return name;
}

#define NAME(...) name_of((const part[]){__VA_ARGS__, {0}})
#define IS(t, v, ...)                                                                              \
    {                                                                                              \
        .type = t, .value = v, __VA_ARGS__                                                         \
    }

static void assert_same(slv_view one, slv_view other)
{
    assert_false(slv_view_equal(one, other));
    assert_true(slv_names_equal(one, other));
    assert_true(slv_names_equal(other, one));
}

static void assert_apart(slv_view one, slv_view other)
{
    assert_false(slv_names_equal(one, other));
    assert_false(slv_names_equal(other, one));
    slv_name_contrast shown = slv_names_contrast(one, other);
    assert_string_not_equal(shown.one, shown.other);
    for (const char *at = shown.other; *at; at++) {
        assert_in_range(*at, ' ', '~');
    }
}

static void takes_units_in_any_order_and_grouping(void **state)
{
    (void)state;
    slv_view name = NAME(IS(OU, "client", .joined = true), IS(OU, "org1"), IS(CN, "alice"));
    assert_same(name, NAME(IS(OU, "org1", .joined = true), IS(OU, "client"), IS(CN, "alice")));
    assert_same(name, NAME(IS(OU, "org1"), IS(OU, "client"), IS(CN, "alice")));
    assert_same(name, NAME(IS(CN, "alice"), IS(OU, "client"), IS(OU, "org1")));
}

static void takes_any_string_type(void **state)
{
    (void)state;
    assert_same(NAME(IS(CN, "al")), NAME(IS(CN, "al", .tag = V_ASN1_PRINTABLESTRING)));
    assert_same(NAME(IS(CN, "al")), NAME(IS(CN, "al", .tag = V_ASN1_IA5STRING)));
    assert_same(NAME(IS(CN, "\xc3\xa9")), NAME(IS(CN, "\xe9", .tag = V_ASN1_T61STRING)));
    assert_same(NAME(IS(CN, "\xc3\xa9")),
                NAME(IS(CN, "\0\xe9", .tag = V_ASN1_BMPSTRING, .len = 2)));
}

static void keeps_other_identities_apart_and_shows_how(void **state)
{
    (void)state;
    slv_view alice = NAME(IS(OU, "a"), IS(OU, "b"), IS(CN, "alice"));
    assert_apart(alice, NAME(IS(OU, "a"), IS(OU, "b"), IS(CN, "Alice")));
    assert_apart(alice, NAME(IS(OU, "a"), IS(OU, "b"), IS(CN, "alice ")));
    assert_apart(alice, NAME(IS(OU, "a"), IS(OU, "b"), IS(CN, "\xd0\xb0lice")));
    assert_apart(alice, NAME(IS(OU, "a"), IS(OU, "b"), IS(CN, "alice\0", .len = 6)));
    assert_apart(alice,
                 NAME(IS(OU, "a"), IS(OU, "b"), IS(CN, "alice", .tag = V_ASN1_OCTET_STRING)));
    assert_apart(alice,
                 NAME(IS(OU, "a"), IS(OU, "b"), IS(CN, "alice", .tag = V_ASN1_VISIBLESTRING)));
    assert_apart(alice, NAME(IS(OU, "a"), IS(OU, "a"), IS(CN, "alice")));
    assert_apart(alice, NAME(IS(OU, "a"), IS(O, "b"), IS(CN, "alice")));
    assert_apart(alice, NAME(IS(OU, "a"), IS(CN, "alice")));
    assert_apart(NAME(IS(CN, "\xc3\xa9")), NAME(IS(CN, "e\xcc\x81")));
    assert_apart(NAME(IS(CN, "a"), IS(CN, "b")), NAME(IS(CN, "b"), IS(CN, "a")));
    assert_apart(NAME(IS(DC, "a"), IS(DC, "b")), NAME(IS(DC, "b"), IS(DC, "a")));
    assert_apart(alice, slv_view_head(alice, alice.len - 1));
    assert_apart(SLV_LITERAL("junk"), SLV_LITERAL("more junk"));
}

static void shows_a_difference_far_into_a_long_name(void **state)
{
    (void)state;
    char filler[900] = {0};
    memset(filler, 'x', sizeof filler - 1);
    slv_name_contrast shown = slv_names_contrast(NAME(IS(CN, "alice"), IS(O, filler)),
                                                 NAME(IS(CN, "bob"), IS(O, filler)));
    assert_non_null(strstr(shown.one, "xx,CN=alice"));
    assert_non_null(strstr(shown.other, "xx,CN=bob"));
}

static void compares_only_the_bytes_of_a_name_past_the_limit(void **state)
{
    (void)state;
    part parts[SLV_NAME_ATTRIBUTES_MAX + 2] = {{0}};
    for (size_t i = 0; i <= SLV_NAME_ATTRIBUTES_MAX; i++) {
        parts[i] = (part)IS(OU, "unit");
    }
    slv_view full = name_of(parts + 1);
    slv_view beyond = name_of(parts);
    assert_true(slv_names_equal(beyond, name_of(parts)));
    parts[1].tag = V_ASN1_PRINTABLESTRING;
    assert_same(full, name_of(parts + 1));
    assert_apart(beyond, name_of(parts));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_units_in_any_order_and_grouping),
        cmocka_unit_test(takes_any_string_type),
        cmocka_unit_test(keeps_other_identities_apart_and_shows_how),
        cmocka_unit_test(shows_a_difference_far_into_a_long_name),
        cmocka_unit_test(compares_only_the_bytes_of_a_name_past_the_limit),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    slv_arena_clear(&arena);
    return failed;
}
