/* cmocka, assertions on statuses and views, and the way to the test data. */
#ifndef TEST_SUPPORT_H
#define TEST_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/bytes.h"
#include "base/json.h"

#define TEST(name) static void name(__attribute__((unused)) void **state)

/* Pass `&test_error` as the last argument of the call under test. */
extern slv_error test_error;

#define assert_ok(call) test_expect(call, SLV_OK, "", __FILE__, __LINE__)
/* The call fails with this status, and its message holds this text. */
#define assert_fails(call, status, text) test_expect(call, status, text, __FILE__, __LINE__)
#define assert_view_equal(a, b)          test_expect_view(a, b, __FILE__, __LINE__)

void test_expect(slv_status got, slv_status wanted, const char *text, const char *file, int line);
void test_expect_view(slv_view got, slv_view wanted, const char *file, int line);

/* Results of the calls below last until the program ends. */
slv_view test_hex(const char *text);
/* Whether a JSON object has this string under this key. */
bool test_field_is(const cJSON *object, const char *key, const char *text);
/* A hex string in a JSON object. */
slv_view test_hex_field(const cJSON *object, const char *key);

/* Outside data ("vectors/...", "ledgers/...") lives in SELVAGE_TEST_DATA, by default ../shared.
 * Without it, these skip the test and say so. */
const char *test_data_path(const char *name);
slv_view test_data_file(const char *name);
/* An array of the file's JSON lines, never empty. The caller releases it. */
cJSON *test_data_lines(const char *name);

#endif
