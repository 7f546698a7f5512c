#include <openssl/x509.h>

#include "fabric/certificate.h"
#include "fabric/name.h"
#include "support/forge.h"

static const char *pem_of(const char *common_name)
{
    slv_creator creator;
    slv_writer text = {0};
    assert_ok(slv_creator_parse(forge_make_client("Org1MSP", common_name).creator, &creator,
                                &test_error));
    slv_write(&text, creator.certificate);
    return (const char *)forge_keep(&text).data;
}

/* `text`, with the first `old` made `new`, and then `tail`. */
static slv_view edit(const char *text, const char *old, const char *new, const char *tail)
{
    const char *at = strstr(text, old);
    assert_non_null(at);
    slv_writer out = {0};
    slv_write_format(&out, "%.*s%s%s%s", (int)(at - text), text, new, at + strlen(old), tail);
    return forge_keep(&out);
}

TEST(reads_the_first_certificate_however_it_was_saved)
{
    const char *pem = pem_of("user");
    const slv_view variants[] = {
        slv_view_text(pem),
        edit(pem, "-----BEGIN", "Bag Attributes\n-----BEGIN", ""),
        edit(pem, "-----\n", "----- \r\n", "\r\n"),
        edit(pem, "END CERTIFICATE-----\n", "END CERTIFICATE-----", ""),
        edit(pem, "", "", pem_of("the CA")),
        edit(pem, "-----\n", "-----\nName: value\nOther:\n\n", ""),
        edit((const char *)edit(pem, "BEGIN CERTIFICATE", "BEGIN ", "").data, "END CERTIFICATE",
             "END ", pem_of("the CA")),
    };
    for (size_t i = 0; i < SLV_COUNT(variants); i++) {
        SLV_AUTO(slv_certificate_clear) slv_certificate certificate = {0};
        SLV_AUTO(slv_writer_clear) slv_writer name = {0};
        assert_ok(slv_certificate_parse(variants[i], &certificate, &test_error));
        slv_write_name(&name, certificate.subject);
        assert_string_equal(slv_writer_text(&name), "CN=user");
    }
}

TEST(passes_over_a_first_block_as_fabric_does)
{
    const char *victim = pem_of("victim");
    const char *own = pem_of("impostor");
    const slv_view tricks[] = {
        edit(victim, "-----BEGIN", " -----BEGIN", own),
        edit(victim, "-----\n", "-----x\n", own),
        edit(victim, "-----\n", "-----\r\r\n", own),
        edit(victim, "-----\n", "-----\n\f", own),
        edit(victim, "\n-----END", "-----END", own),
        edit(victim, "\n-----END", "=\n-----END", own),
        edit(victim, "END CERTIFICATE-----", "END CERTIFICATE-----x", own),
        edit(victim, "END CERTIFICATE", "END KEY", own),
    };
    for (size_t i = 0; i < SLV_COUNT(tricks); i++) {
        SLV_AUTO(slv_certificate_clear) slv_certificate certificate = {0};
        SLV_AUTO(slv_writer_clear) slv_writer name = {0};
        assert_ok(slv_certificate_parse(tricks[i], &certificate, &test_error));
        slv_write_name(&name, certificate.subject);
        assert_string_equal(slv_writer_text(&name), "CN=impostor");
    }
}

TEST(refuses_pem_that_releases_of_fabric_may_read_differently)
{
    const char *victim = pem_of("victim");
    const char *own = pem_of("impostor");
    const slv_view tricks[] = {
        edit(victim, "-----\n", "-----\nNote: -----BEGIN it\n", own),
        edit(victim, "-----\n", "-----\nNote: -----BEGIN \n", own),
        edit(victim, "-----\n", "-----\n-----END it: now\n", own),
        edit(victim, "-----BEGIN", "\n-----END -----BEGIN", own),
        edit(victim, "BEGIN ", "BEGIN -----BEGIN ", own),
    };
    for (size_t i = 0; i < SLV_COUNT(tricks); i++) {
        SLV_AUTO(slv_certificate_clear) slv_certificate certificate = {0};
        assert_fails(slv_certificate_parse(tricks[i], &certificate, &test_error), SLV_E_FORMAT,
                     "may read it differently");
    }
}

TEST(tries_no_other_block_after_a_whole_one)
{
    SLV_AUTO(slv_certificate_clear) slv_certificate certificate = {0};
    slv_view pem = edit("-----BEGIN NOTE-----\nAAAA\n-----END NOTE-----\n", "", "", pem_of("user"));
    assert_fails(slv_certificate_parse(pem, &certificate, &test_error), SLV_E_FORMAT,
                 "its DER is malformed");
}

static slv_view fabric_style_name(void)
{
    static const char *const parts[][2] = {
        {"C", "US"}, {"O", "Loom, Inc."}, {"OU", "client"}, {"CN", "Us\xc3\xa9r1@org1"}};
    X509_NAME *name = X509_NAME_new();
    for (size_t i = 0; i < SLV_COUNT(parts); i++) {
        assert_true(X509_NAME_add_entry_by_txt(name, parts[i][0], MBSTRING_UTF8,
                                               (const unsigned char *)parts[i][1], -1, -1, 0));
    }
    slv_view der;
    slv_writer copy = {0};
    assert_true(X509_NAME_get0_der(name, &der.data, &der.len));
    slv_write(&copy, der);
    X509_NAME_free(name);
    return forge_keep(&copy);
}

static bool matches(const char *typed)
{
    SLV_AUTO(slv_arena_clear) slv_arena arena = {0};
    slv_name_pattern pattern;
    assert_ok(slv_name_pattern_parse(typed, &arena, &pattern, &test_error));
    return slv_name_matches(&pattern, fabric_style_name());
}

TEST(matches_a_name_as_each_tool_prints_it)
{
    SLV_AUTO(slv_writer_clear) slv_writer ours = {0};
    slv_write_name(&ours, fabric_style_name());
    assert_string_equal(slv_writer_text(&ours),
                        "CN=Us\xc3\xa9r1@org1,OU=client,O=Loom\\, Inc.,C=US");
    assert_true(matches(slv_writer_text(&ours)));
    assert_true(matches("subject=C = US, O = \"Loom, Inc.\", OU = client, CN = Us\\C3\\A9r1@org1"));
    assert_true(matches("subject= /C=US/O=Loom, Inc./OU=client/CN=Us\xc3\xa9r1@org1"));
    assert_true(matches("cn=Us\xc3\xa9r1@org1, ou=client + o=Loom\\, Inc., c=US"));
}

TEST(matches_no_other_name)
{
    assert_false(matches("CN=Us\xc3\xa9r1@org1"));
    assert_false(matches("CN=Us\xc3\xa9r1@org1,OU=Client,O=Loom\\, Inc.,C=US"));
    assert_false(matches("CN=Us\xc3\xa9r1@org1,OU=client,OU=client,C=US"));
    assert_false(matches("CN=Us\xc3\xa9r1@org1,OU=client,O=Loom\\, Inc.,C=US,L=x"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_the_first_certificate_however_it_was_saved),
        cmocka_unit_test(passes_over_a_first_block_as_fabric_does),
        cmocka_unit_test(refuses_pem_that_releases_of_fabric_may_read_differently),
        cmocka_unit_test(tries_no_other_block_after_a_whole_one),
        cmocka_unit_test(matches_a_name_as_each_tool_prints_it),
        cmocka_unit_test(matches_no_other_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
