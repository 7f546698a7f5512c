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

bool test_field_is(const cJSON *object, const char *key, const char *text)
{
    return slv_view_is(slv_json_view(slv_json_get(object, key)), text);
}

slv_view test_hex_field(const cJSON *object, const char *key)
{
    const char *text = cJSON_GetStringValue(slv_json_get(object, key));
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

cJSON *test_data_lines(const char *name)
{
    slv_view rest = test_data_file(name);
    cJSON *lines = cJSON_CreateArray();
    while (rest.len > 1) {
        cJSON *line = NULL;
        assert_ok(slv_json_parse_next(&rest, SIZE_MAX, &line, &test_error));
        assert_int_equal(slv_json_append(lines, line), 0);
    }
    assert_true(slv_json_count(lines) > 0);
    return lines;
}
