#include "support/support.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/encoding.h"
#include "base/file.h"

slv_error test_error;
static slv_arena kept;

/* A pattern for the names of the tests to run, which not every release of cmocka reads by itself.
 */
__attribute__((constructor)) static void take_test_filter(void)
{
    cmocka_set_test_filter(getenv("CMOCKA_TEST_FILTER"));
}

void test_expect(slv_status got, slv_status wanted, const char *text, const char *file, int line)
{
    if (got != wanted || (got != SLV_OK && !strstr(test_error.message, text))) {
        print_error("wanted %s \"%s\", got %s \"%s\"\n", slv_status_name(wanted), text,
                    slv_status_name(got), got == SLV_OK ? "" : test_error.message);
        _fail(file, line);
        abort(); /* not reached; says so to the analyser */
    }
    test_error = (slv_error){0};
}

void test_expect_view(slv_view got, slv_view wanted, const char *file, int line)
{
    if (!slv_view_equal(got, wanted)) {
        print_error("wanted %zu bytes, %s\ngot    %zu bytes, %s\n", wanted.len,
                    slv_hex(wanted).text, got.len, slv_hex(got).text);
        _fail(file, line);
    }
}

static slv_view keep(slv_writer *bytes)
{
    slv_view copy;
    assert_ok(slv_arena_copy(&kept, slv_writer_view(bytes), &copy, &test_error));
    slv_writer_clear(bytes);
    return copy;
}

slv_view test_hex(const char *text)
{
    slv_writer bytes = {0};
    assert_ok(slv_hex_decode(slv_view_text(text), &bytes, &test_error));
    return keep(&bytes);
}

bool test_field_is(const json_t *object, const char *key, const char *text)
{
    return slv_view_is(slv_json_view(json_object_get(object, key)), text);
}

slv_view test_hex_field(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    assert_non_null(text);
    return test_hex(text);
}

const char *test_data_path(const char *name)
{
    const char *folder = getenv("SELVAGE_TEST_DATA");
    slv_writer joined = {0};
    slv_write_format(&joined, "%s/%s", folder ? folder : TEST_SOURCE_DIR "/../shared", name);
    const char *path = (const char *)keep(&joined).data;
    if (access(path, R_OK) != 0) {
        print_message("outside test data is absent: %s\n", path);
        skip();
    }
    return path;
}

slv_view test_data_file(const char *name)
{
    slv_writer bytes = {0};
    assert_ok(slv_file_read(test_data_path(name), 64 * SLV_MIB, &bytes, &test_error));
    return keep(&bytes);
}

json_t *test_data_lines(const char *name)
{
    slv_view rest = test_data_file(name);
    json_t *lines = json_array();
    while (rest.len > 1) {
        json_error_t problem;
        json_t *line =
            json_loadb((const char *)rest.data, rest.len, JSON_DISABLE_EOF_CHECK, &problem);
        assert_int_equal(json_array_append_new(lines, line), 0);
        rest = slv_view_skip(rest, (size_t)problem.position);
    }
    assert_true(json_array_size(lines) > 0);
    return lines;
}
