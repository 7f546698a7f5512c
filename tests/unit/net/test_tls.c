#include <ftw.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "support/grpc.h"

/* The tests run in this folder, among the files NAME.crt and NAME.key. */
static char folder[] = "/tmp/selvage-test-XXXXXX";

typedef struct holder {
    X509 *certificate;
    EVP_PKEY *key;
} holder;

static void holder_clear(holder *it)
{
    X509_free(it->certificate);
    EVP_PKEY_free(it->key);
}

static FILE *create(const char *name, const char *extension)
{
    char path[64];
    (void)snprintf(path, sizeof path, "%s.%s", name, extension);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    return file;
}

/* With no `issuer`, a CA. Otherwise a certificate for `names`. */
static holder issue(const char *name, const holder *issuer, const char *names, long days)
{
    holder made = {X509_new(), EVP_EC_gen("P-256")};
    X509 *it = made.certificate;
    X509_NAME *subject = X509_NAME_new();
    X509_EXTENSION *extension =
        X509V3_EXT_conf_nid(NULL, NULL, issuer ? NID_subject_alt_name : NID_basic_constraints,
                            issuer ? names : "CA:TRUE");
    issuer = issuer ? issuer : &made;
    assert_true(
        X509_set_version(it, X509_VERSION_3) && X509_set_pubkey(it, made.key) &&
        X509_NAME_add_entry_by_txt(subject, "CN", MBSTRING_ASC, (const uint8_t *)name, -1, -1, 0) &&
        X509_set_subject_name(it, subject) &&
        X509_set_issuer_name(it, X509_get_subject_name(issuer->certificate)) &&
        X509_gmtime_adj(X509_getm_notBefore(it), -2 * SLV_DAY_S) &&
        X509_gmtime_adj(X509_getm_notAfter(it), days * SLV_DAY_S) &&
        X509_add_ext(it, extension, -1) && X509_sign(it, issuer->key, EVP_sha256()));
    X509_EXTENSION_free(extension);
    X509_NAME_free(subject);
    FILE *certificate = create(name, "crt");
    FILE *key = create(name, "key");
    assert_true(PEM_write_X509(certificate, it) &&
                PEM_write_PrivateKey(key, made.key, NULL, NULL, 0, NULL, NULL));
    assert_true(fclose(certificate) == 0 && fclose(key) == 0);
    return made;
}

static int make_files(__attribute__((unused)) void **state)
{
    assert_true(mkdtemp(folder) && chdir(folder) == 0);
    umask(077);
    SLV_AUTO(holder_clear) holder ca = issue("ca", NULL, NULL, 1);
    SLV_AUTO(holder_clear) holder other = issue("other-ca", NULL, NULL, 1);
    SLV_AUTO(holder_clear) holder server = issue("server", &ca, "IP:127.0.0.1,DNS:peer0", 1);
    SLV_AUTO(holder_clear) holder named = issue("named", &ca, "DNS:peer0", 1);
    SLV_AUTO(holder_clear) holder expired = issue("expired", &ca, "IP:127.0.0.1", -1);
    SLV_AUTO(holder_clear) holder stranger = issue("stranger", &other, "DNS:stranger", 1);
    FILE *locked = create("locked", "key");
    assert_true(PEM_write_PrivateKey(locked, server.key, EVP_aes_256_cbc(),
                                     (const uint8_t *)"secret", 6, NULL, NULL));
    return fclose(locked);
}

static int remove_one(const char *path, const struct stat *file, int type, struct FTW *where)
{
    (void)file;
    (void)type;
    (void)where;
    return remove(path);
}

static int remove_files(__attribute__((unused)) void **state)
{
    return nftw(folder, remove_one, 4, FTW_DEPTH | FTW_PHYS);
}

#define AS(name)   .cert = name ".crt", .key = name ".key"
#define FILES(...) (&(const slv_tls_files){__VA_ARGS__})

/* NULL files mean no TLS on that side. */
static slv_status try_call(const slv_tls_files *server, const slv_tls_files *client,
                           const char *server_name)
{
    static const slv_grpc_method methods[] = {{"/test/Echo", .request = test_echo}, {0}};
    static const uint8_t many_records[3 << 20];
    SLV_AUTO(slv_tls_freep) slv_tls *server_tls = NULL;
    SLV_AUTO(slv_tls_freep) slv_tls *client_tls = NULL;
    SLV_TRY(server ? slv_tls_server_new(server, SLV_TLS_HTTP2, &server_tls, &test_error) : SLV_OK);
    SLV_TRY(client ? slv_tls_client_new(client, &client_tls, &test_error) : SLV_OK);
    SLV_AUTO(test_link_clear) test_link link = {0};
    test_link_open(&link, (slv_grpc_server_config){.methods = methods, .tls = server_tls},
                   (slv_grpc_channel_config){.tls = client_tls, .server_name = server_name});
    return test_call_echo(&link, SLV_VIEW_OF(many_records));
}

TEST(connects_by_address_or_by_name)
{
    assert_ok(try_call(FILES(AS("server")), FILES(.ca = "ca.crt"), NULL));
    assert_ok(try_call(FILES(AS("named")), FILES(.ca = "ca.crt"), "peer0"));
}

TEST(says_which_names_a_certificate_has)
{
    assert_fails(try_call(FILES(AS("server")), FILES(.ca = "ca.crt"), "peer1"), SLV_E_UNAVAILABLE,
                 "its certificate is for 127.0.0.1, peer0, not for peer1");
    assert_fails(try_call(FILES(AS("named")), FILES(.ca = "ca.crt"), NULL), SLV_E_UNAVAILABLE,
                 "is for peer0, not for 127.0.0.1");
}

TEST(a_common_name_does_not_count)
{
    assert_fails(try_call(FILES(AS("expired")), FILES(.ca = "ca.crt"), "expired"),
                 SLV_E_UNAVAILABLE, "not for expired");
}

TEST(refuses_another_ca_and_an_expired_certificate)
{
    assert_fails(try_call(FILES(AS("server")), FILES(.ca = "other-ca.crt"), NULL),
                 SLV_E_UNAVAILABLE, "not from the CA that is trusted");
    assert_fails(try_call(FILES(AS("expired")), FILES(.ca = "ca.crt"), NULL), SLV_E_UNAVAILABLE,
                 "has expired");
}

TEST(mutual_tls_admits_only_clients_of_its_ca)
{
    const slv_tls_files *server = FILES(AS("server"), .ca = "ca.crt");
    assert_ok(try_call(server, FILES(AS("named"), .ca = "ca.crt"), NULL));
    assert_fails(try_call(server, FILES(.ca = "ca.crt"), NULL), SLV_E_UNAVAILABLE,
                 "requires a client certificate");
    assert_fails(try_call(server, FILES(AS("stranger"), .ca = "ca.crt"), NULL), SLV_E_UNAVAILABLE,
                 "does not trust the CA of our certificate");
    assert_fails(try_call(server, FILES(AS("expired"), .ca = "ca.crt"), NULL), SLV_E_UNAVAILABLE,
                 "finds our certificate expired");
}

TEST(says_when_only_one_side_speaks_tls)
{
    assert_fails(try_call(NULL, FILES(.ca = "ca.crt"), NULL), SLV_E_UNAVAILABLE,
                 "it does not speak TLS");
    assert_fails(try_call(FILES(AS("server")), NULL, NULL), SLV_E_UNAVAILABLE, "s TLS");
}

TEST(names_the_file_that_is_wrong)
{
    assert_fails(try_call(FILES("ca.crt", "server.crt", "named.key"), NULL, NULL), SLV_E_USAGE,
                 "named.key does not belong to the certificate server.crt");
    assert_fails(try_call(FILES(.cert = "server.key", .key = "server.crt"), NULL, NULL),
                 SLV_E_FORMAT, "server.key holds no certificate");
    assert_fails(try_call(FILES(.cert = "server.crt", .key = "server.crt"), NULL, NULL),
                 SLV_E_FORMAT, "server.crt holds no private key");
    assert_fails(try_call(FILES(.cert = "server.crt", .key = "locked.key"), NULL, NULL),
                 SLV_E_FORMAT, "locked.key holds an encrypted private key");
    assert_fails(try_call(FILES(.cert = "server.crt"), NULL, NULL), SLV_E_USAGE, "needs its key");
    assert_fails(try_call(NULL, FILES(.ca = "gone.crt"), NULL), SLV_E_NOT_FOUND, "gone.crt");
    assert_fails(try_call(NULL, FILES(AS("named")), NULL), SLV_E_USAGE, "needs the CA");
}

TEST(reads_a_bundle_as_windows_saves_it)
{
    SLV_AUTO(slv_writer_clear) slv_writer both = {0};
    SLV_AUTO(slv_writer_clear) slv_writer saved = {0};
    assert_ok(slv_file_read("other-ca.crt", SLV_MIB, &both, &test_error));
    assert_ok(slv_file_read("ca.crt", SLV_MIB, &both, &test_error));
    slv_write_text(&saved, "\xef\xbb\xbf");
    for (size_t i = 0; i < both.len; i++) {
        slv_write(&saved, both.data[i] == '\n' ? SLV_LITERAL("\r\n") : SLV_VIEW(&both.data[i], 1));
    }
    assert_ok(slv_file_create("both.crt", slv_writer_view(&saved), SLV_MODE_PUBLIC, &test_error));
    assert_ok(try_call(FILES(AS("server")), FILES(.ca = "both.crt"), NULL));
    assert_ok(try_call(FILES(AS("stranger")), FILES(.ca = "both.crt"), "stranger"));

    slv_view cut = slv_view_head(slv_writer_view(&both), both.len - 100);
    assert_ok(slv_file_create("cut.crt", cut, SLV_MODE_PUBLIC, &test_error));
    assert_fails(try_call(NULL, FILES(.ca = "cut.crt"), NULL), SLV_E_FORMAT, "damaged certificate");
}

TEST(agrees_on_h2_and_the_best_key_exchange_that_openssl_has)
{
    SLV_AUTO(slv_tls_freep) slv_tls *server_tls = NULL;
    SLV_AUTO(slv_tls_freep) slv_tls *client_tls = NULL;
    SSL *server = NULL;
    SSL *client = NULL;
    BIO *ends[2];
    assert_ok(slv_tls_server_new(FILES(AS("server")), SLV_TLS_HTTP2, &server_tls, &test_error));
    assert_ok(slv_tls_client_new(FILES(.ca = "ca.crt"), &client_tls, &test_error));
    assert_ok(slv_tls_session_new(server_tls, NULL, &server, &test_error));
    assert_ok(slv_tls_session_new(client_tls, "peer0", &client, &test_error));
    assert_true(BIO_new_bio_pair(&ends[0], 0, &ends[1], 0));
    SSL_set_bio(server, ends[0], ends[0]);
    SSL_set_bio(client, ends[1], ends[1]);
    assert_true(SSL_do_handshake(client) < 0 && SSL_do_handshake(server) < 0); /* one round trip */
    assert_true(SSL_do_handshake(client) == 1 && SSL_do_handshake(server) == 1);

    const uint8_t *protocol = NULL;
    unsigned len = 0;
    SSL_get0_alpn_selected(client, &protocol, &len);
    assert_view_equal(SLV_VIEW(protocol, len), SLV_LITERAL("h2"));
    assert_string_equal(SSL_group_to_name(client, (int)SSL_get_negotiated_group(client)),
                        OpenSSL_version_num() >= 0x30500000 ? "X25519MLKEM768" : "x25519");
    SSL_free(client);
    SSL_free(server);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(connects_by_address_or_by_name),
        cmocka_unit_test(says_which_names_a_certificate_has),
        cmocka_unit_test(a_common_name_does_not_count),
        cmocka_unit_test(refuses_another_ca_and_an_expired_certificate),
        cmocka_unit_test(mutual_tls_admits_only_clients_of_its_ca),
        cmocka_unit_test(says_when_only_one_side_speaks_tls),
        cmocka_unit_test(names_the_file_that_is_wrong),
        cmocka_unit_test(reads_a_bundle_as_windows_saves_it),
        cmocka_unit_test(agrees_on_h2_and_the_best_key_exchange_that_openssl_has),
    };
    return cmocka_run_group_tests(tests, make_files, remove_files);
}
