#include "base/yaml.h"
#include "support/support.h"

static slv_arena arena;

static const slv_yaml *parse(slv_view text)
{
    const slv_yaml *root = NULL;
    assert_ok(slv_yaml_parse(text, &arena, &root, &test_error));
    return root;
}

static slv_status try_parse(slv_view text)
{
    const slv_yaml *root;
    return slv_yaml_parse(text, &arena, &root, &test_error);
}

static const char *text_at(const slv_yaml *map, const char *key)
{
    const char *text = NULL;
    assert_ok(slv_yaml_require_text(map, key, &text, &test_error));
    return text;
}

TEST(reads_a_file_however_it_was_typed_or_saved)
{
    const slv_view files[] = {
        SLV_LITERAL("a_b: x"),
        SLV_LITERAL("\ufeff# note\r\nA-B: 'x'\r\n"),
        SLV_LITERAL("---\na_b: \u201cx\u201d\u00a0\r---\n"),
        SLV_LITERAL("```yaml\n\u00a0\u00a0a_b:\u00a0x\n```\n"),
        SLV_LITERAL("c: &name x\na_b: *name\n"),
        test_hex("fffe61005f0062003a00200078000d000a00"),
        test_hex("feff0061005f0062003a00a00078"), /* with a no-break space */
        SLV_LITERAL("# no %TAG here\nc: nor %TAG here\na_b: x"),
    };
    for (size_t i = 0; i < SLV_COUNT(files); i++) {
        assert_string_equal(text_at(parse(files[i]), "a_b"), "x");
    }
}

TEST(refuses_a_tag_directive_after_any_line_break)
{
    const slv_view files[] = {
        SLV_LITERAL("%TAG ! a\n---\nb: c"),          SLV_LITERAL("\ufeff%TAG\t! a\n---\nb: c"),
        SLV_LITERAL("#\n%TAG ! a\n---\nb: c"),       SLV_LITERAL("#\r%TAG ! a\n---\nb: c"),
        SLV_LITERAL("#\xc2\x85%TAG ! a\n---\nb: c"), SLV_LITERAL("#\u2028%TAG ! a\n---\nb: c"),
        SLV_LITERAL("#\u2029%TAG ! a\n---\nb: c"),   test_hex("fffe25005400410047002000"),
        test_hex("feff202800250054004100470009"),
    };
    for (size_t i = 0; i < SLV_COUNT(files); i++) {
        assert_fails(try_parse(files[i]), SLV_E_UNSUPPORTED, "%TAG directive");
    }
}

TEST(names_the_line_of_what_is_not_configuration)
{
    const char *cases[][2] = {
        {"# nothing\n", "is empty"},
        {"- a\n", "key: value"},
        {"a:\n\tb: 1\n", "line 2: not YAML"},
        {"a: \xff\n", "not YAML"},
        {"a: 1\nb: *c\n", "line 2: no anchor"},
        {"a: &a [*a]\n", "no anchor"},
        {"a: 1\n---\nb: 2\n", "line 3: a second"},
        {"[a]: 1\n", "key must be plain text"},
        {"a: \"x\\0y\"\n", "NUL"},
    };
    for (size_t i = 0; i < SLV_COUNT(cases); i++) {
        assert_fails(try_parse(slv_view_text(cases[i][0])), SLV_E_FORMAT, cases[i][1]);
    }
}

static slv_status try_repeated(const char *start, const char *piece, size_t count)
{
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    slv_write_text(&text, start);
    for (size_t i = 0; i < count; i++) {
        slv_write_text(&text, piece);
    }
    return try_parse(slv_writer_view(&text));
}

TEST(keeps_to_its_limits)
{
    assert_ok(try_repeated("a:\n", "- ", SLV_YAML_MAX_DEPTH - 1));
    assert_fails(try_repeated("a:\n", "- ", SLV_YAML_MAX_DEPTH), SLV_E_LIMIT, "deep");
    assert_fails(try_repeated("a:\n", "- &x 1\n", 257), SLV_E_LIMIT, "256 anchors");
    assert_fails(try_repeated("a: 1", "\n", SLV_YAML_MAX_BYTES), SLV_E_LIMIT, "larger than");
}

TEST(an_unknown_or_repeated_key_is_an_error)
{
    const char *const *keys = SLV_YAML_KEYS("a", "b_c");
    assert_ok(slv_yaml_check_keys(parse(SLV_LITERAL("a: 1\nb_c:")), keys, &test_error));
    assert_fails(slv_yaml_check_keys(parse(SLV_LITERAL("a: 1\nd: 2")), keys, &test_error),
                 SLV_E_FORMAT, "line 2: unknown key 'd'");
    assert_fails(slv_yaml_check_keys(parse(SLV_LITERAL("b_c: 1\nB-C: 2")), keys, &test_error),
                 SLV_E_FORMAT, "already set on line 1");
    assert_fails(slv_yaml_check_keys(parse(SLV_LITERAL("a: 1"))->first, keys, &test_error),
                 SLV_E_FORMAT, "expected keys");
}

TEST(reads_typed_values_and_leaves_defaults_alone)
{
    const slv_yaml *root = parse(SLV_LITERAL("n: 12\nflag: Off\nwait: 2s\nnone: ~\nlist: [1]\n"));
    uint64_t number = 7;
    assert_ok(slv_yaml_get_u64(root, "none", &number, &test_error));
    assert_int_equal(number, 7);
    assert_ok(slv_yaml_get_u64(root, "n", &number, &test_error));
    assert_int_equal(number, 12);
    bool flag = true;
    assert_ok(slv_yaml_get_bool(root, "flag", &flag, &test_error));
    assert_false(flag);
    int64_t ms = 0;
    assert_ok(slv_yaml_get_duration(root, "wait", &ms, &test_error));
    assert_int_equal(ms, 2000);

    const char *text;
    assert_fails(slv_yaml_get_u64(root, "wait", &number, &test_error), SLV_E_FORMAT,
                 "line 3: wait");
    assert_fails(slv_yaml_get_bool(root, "n", &flag, &test_error), SLV_E_FORMAT, "neither true");
    assert_fails(slv_yaml_get_text(root, "list", &text, &test_error), SLV_E_FORMAT, "one value");
    assert_fails(slv_yaml_require_text(root, "none", &text, &test_error), SLV_E_FORMAT, "missing");
}

TEST(a_lone_value_is_a_list_of_one)
{
    const slv_yaml *root = parse(SLV_LITERAL("one: a\ntwo: [b, c]\nnone:\n"));
    assert_int_equal(slv_yaml_list(root, "none").count, 0);
    assert_int_equal(slv_yaml_list(root, "one").count, 1);
    assert_string_equal(slv_yaml_list(root, "one").node->text, "a");
    assert_int_equal(slv_yaml_list(root, "two").count, 2);
    assert_string_equal(slv_yaml_list(root, "two").node->next->text, "c");
}

TEST(a_written_scalar_reads_back_the_same)
{
    const char *texts[] = {
        "Org1MSP",    "null",          "~",
        "*a",         "a: b # c",      "a\nb: c",
        "\"\\",       "\u201cx\u201d", "Zo\u00eb \U0001f511",
        "a\x7f",      "a\xc2\x85z",    "a\xc2\x9bz",
        "a \u2028 z", "a\ufeffz",      "a\xef\xbf\xbf",
        "a%TAG z",    "a \u00a0z",     "a-\u00a0z",
    };
    for (size_t i = 0; i < SLV_COUNT(texts); i++) {
        SLV_AUTO(slv_writer_clear) slv_writer file = {0};
        slv_write_text(&file, "key: ");
        slv_yaml_write_scalar(&file, slv_view_text(texts[i]));
        assert_string_equal(text_at(parse(slv_writer_view(&file)), "key"), texts[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_a_file_however_it_was_typed_or_saved),
        cmocka_unit_test(refuses_a_tag_directive_after_any_line_break),
        cmocka_unit_test(names_the_line_of_what_is_not_configuration),
        cmocka_unit_test(keeps_to_its_limits),
        cmocka_unit_test(an_unknown_or_repeated_key_is_an_error),
        cmocka_unit_test(reads_typed_values_and_leaves_defaults_alone),
        cmocka_unit_test(a_lone_value_is_a_list_of_one),
        cmocka_unit_test(a_written_scalar_reads_back_the_same),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
