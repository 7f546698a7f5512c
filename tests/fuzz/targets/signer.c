/* The signer's requests, its own and Transit's, and its signing log. HTTP is libmicrohttpd's. */
#include "services/signer/signer.h"

#include <fcntl.h>
#include <stdlib.h>

#include <selvage/seal.h>

#include "base/encoding.h"
#include "base/file.h"
#include "base/text.h"
#include "evidence/formats/envelope_seal.h"
#include "harness/fuzz.h"
#include "harness/pieces.h"
#include "services/signer/log/check.h"
#include "services/signer/log/tail.h"
#include "services/signer/store/keys.h"
#include "services/signer/store/rows.h"
#include "services/signer/store/tokens.h"

#define ADMIN_TOKEN "admin-token"
#define APP_TOKEN   "app-token"
#define SIGN_PATH   "/v1/transit/sign/"

static slv_signer signer;
static uint64_t first_changes;

static void add_key(const char *name, slv_role role, uint64_t number)
{
    slv_key_info info = {.role = role};
    MUST(slv_name_parse(slv_view_text(name), &info.name, ERR));
    MUST(slv_keystore_add_key(signer.store, &info, cast_key(number), ERR));
}

static uint64_t count_changes(void)
{
    uint64_t changes;
    MUST(slv_database_ask(signer.store->writer, "SELECT total_changes()", (slv_row){0}, &changes,
                          ERR));
    return changes;
}

static void start_signer(void)
{
    SLV_AUTO(slv_token_info_clear)
    slv_token_info app = {{"app"},
                          .policy =
                              slv_json_pack("{s:[s], s:[s], s:[s], s:[s], s:[s]}", "operations",
                                            "seal", "keys", "cli*", "channels", "lab", "chaincodes",
                                            "asset", "functions", "Cr*")};
    MUST(slv_keystore_new(&signer.store, ERR));
    MUST(slv_keystore_add_admin_token(signer.store, "admin", SLV_LITERAL(ADMIN_TOKEN), ERR));
    MUST(slv_keystore_add_token(signer.store, &app, SLV_LITERAL(APP_TOKEN), ERR));
    add_key("issuer", SLV_ROLE_ISSUER, 1);
    add_key("client", SLV_ROLE_CLIENT, 2);
    add_key("plain", SLV_NO_ROLE, 3);
    add_key("witness", SLV_ROLE_WITNESS, 4);
    add_key("clique", SLV_ROLE_ENDORSER, 5);
    add_key("ecdsa", SLV_NO_ROLE, 7);
    MUST(slv_key_cache_new(signer.store, 4, &signer.cache, ERR));
    MUST(slv_recent_seals_open(NULL, &signer.recent, ERR));
    first_changes = count_changes();
}

/* A keystore serves the next input too, unless this one has changed it. */
static void end(void)
{
    if (signer.store && count_changes() != first_changes) {
        slv_recent_seals_close(signer.recent);
        slv_key_cache_free(signer.cache);
        slv_keystore_close(SLV_TAKE(signer.store));
    }
}

/* The answer of a request that succeeded, or NULL. No request is the signer's own fault. */
static cJSON *ask(const slv_http_request *request)
{
    SLV_AUTO(slv_http_response_clear) slv_http_response response = {0};
    slv_signer_handle(&signer, request, &response);
    slv_error_set(ERR, SLV_OK, SLV_NO_HINT, "%u %s", response.status,
                  slv_writer_text(&response.body));
    REQUIRE(!response.deferral && response.status >= 200 && response.status < 500);
    if (response.status == 204) {
        return cJSON_CreateNull();
    }
    SLV_AUTO(slv_json_freep) cJSON *answer = NULL;
    slv_view text = slv_writer_view(&response.body);
    MUST(slv_json_parse_next(&text, SIZE_MAX, &answer, ERR));
    REQUIRE(cJSON_IsObject(answer));
    if (response.status == 200) {
        return SLV_TAKE(answer);
    }
    /* Vault's clients know an absent key by a 404 with no errors in its list. */
    const cJSON *errors = slv_json_get(answer, "errors");
    REQUIRE(slv_json_view(slv_json_at(errors, 0)).len ||
            (response.status == 404 && cJSON_IsArray(errors)));
    return NULL;
}

/* What it signs singly, it verifies. */
static void check_signature(slv_http_request request, cJSON *signature)
{
    SLV_AUTO(slv_json_freep) cJSON *body = NULL;
    if (slv_json_parse(request.body, SIZE_MAX, &body, NULL) != SLV_OK ||
        slv_json_set(body, "signature", slv_json_copy(signature)) != 0) {
        return; /* it had no body */
    }
    cJSON_DeleteItemFromObjectCaseSensitive(body, "key_version");
    SLV_AUTO(slv_writer_clear) slv_writer path = {0};
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    slv_write_format(&path, "/v1/transit/verify/%s", request.path + strlen(SIGN_PATH));
    slv_write_json(&text, body, 0);
    request.path = slv_writer_text(&path);
    request.body = slv_writer_view(&text);
    SLV_AUTO(slv_json_freep) cJSON *answer = ask(&request);
    REQUIRE(cJSON_IsTrue(slv_json_get(slv_json_get(answer, "data"), "valid")));
    fuzz_reach("signed");
}

static void check_seal(const cJSON *proposal)
{
    SLV_AUTO(slv_writer_clear) slv_writer sealed = {0};
    uint8_t key_id[SLV_KEY_ID_BYTES];
    MUST(slv_base64_decode(slv_json_view(proposal), &sealed, ERR));
    MUST(slv_seal_key_id(SLV_IN_PROPOSED_TRANSACTION, slv_writer_view(&sealed), key_id, ERR));
    if (slv_view_equal(SLV_VIEW_OF(key_id), slv_key_id(cast_key(2)))) {
        MUST(slv_seal_check(cast_key(2), SLV_IN_PROPOSED_TRANSACTION, slv_writer_view(&sealed),
                            ERR));
        fuzz_reach("sealed");
    }
}

static slv_view field_of(const cJSON *object, const char *name, slv_arena *arena)
{
    SLV_AUTO(slv_writer_clear) slv_writer bytes = {0};
    slv_view copy = SLV_EMPTY;
    slv_view text = slv_json_view(slv_json_get(object, name));
    if (text.len) {
        MUST(slv_base64_decode(text, &bytes, ERR));
        MUST(slv_arena_copy(arena, slv_writer_view(&bytes), &copy, ERR));
    }
    return copy;
}

/* The seal is of the subject that was sent, and by a key of that kind's role. */
static void check_subject_seal(const slv_http_request *request, const cJSON *answer)
{
    SLV_AUTO(slv_arena_clear) slv_arena arena = {0};
    SLV_AUTO(slv_json_freep) cJSON *body = NULL;
    MUST(slv_json_parse(slv_text_trim(request->body), SIZE_MAX, &body, ERR));
    const cJSON *is_init = slv_json_get(body, "is_init");
    bool endorses = slv_view_starts_with(slv_view_text(request->path), SLV_LITERAL("/v1/seal-e"));
    slv_seal_subject subject = {
        endorses ? SLV_ENDORSEMENT_SEAL : SLV_TRANSACTION_SEAL,
        field_of(body, "genesis", &arena),
        .channel_header = field_of(body, "channel_header", &arena),
        .signature_header = field_of(body, "signature_header", &arena),
        .function = field_of(body, "function", &arena),
        .is_init = cJSON_IsTrue(is_init) ||
                   (cJSON_IsString(is_init) && strchr("tT1", *is_init->valuestring)),
        .endorser = field_of(body, "endorser", &arena),
    };
    slv_view hash = field_of(body, "hash", &arena);
    REQUIRE(hash.len == sizeof subject.hash);
    memcpy(subject.hash, hash.data, hash.len);
    slv_seal seal;
    uint8_t digest[SLV_SEAL_DIGEST_BYTES];
    MUST(slv_envelope_seal_parse(field_of(answer, "seal", &arena), subject.kind, &seal, ERR));
    REQUIRE(slv_view_equal(seal.transient, field_of(body, "transient", &arena)));
    MUST(slv_envelope_seal_digest(&subject, &seal, digest, ERR));
    const slv_key *key = cast_key(endorses ? 5 : 2);
    REQUIRE(!slv_view_equal(seal.key_id, slv_key_id(cast_key(endorses ? 2 : 5))));
    if (slv_view_equal(seal.key_id, slv_key_id(key))) {
        MUST(slv_seal_verify(subject.kind, key, digest, seal.signature, ERR));
        fuzz_reach(slv_seal_kind_name(subject.kind));
    }
}

/* A line each for the method, the path, a header's name and its value; and then the body. */
static void request(slv_view bytes)
{
    SLV_AUTO(fuzz_copy_clear) fuzz_copy text = fuzz_copy_text(bytes);
    char *rest = (char *)text.data;
    const char *lines[4];
    for (size_t i = 0; i < SLV_COUNT(lines); i++) {
        lines[i] = strsep(&rest, "\n");
        if (!rest) {
            return;
        }
    }
    if (!signer.store) {
        start_signer();
    }
    const slv_http_pair header = {lines[2], lines[3]};
    const slv_http_request made = {lines[0], lines[1], .headers = {&header, 1},
                                   .body =
                                       slv_view_skip(bytes, (size_t)(rest - (char *)text.data))};
    SLV_AUTO(slv_json_freep) cJSON *answer = ask(&made);
    if (!answer) {
        return;
    }
    cJSON *proposal = slv_json_get(answer, "proposal");
    cJSON *signature = slv_json_get(slv_json_get(answer, "data"), "signature");
    cJSON *seal = slv_json_get(answer, "seal");
    REQUIRE(strstr(header.value, ADMIN_TOKEN) ||
            (strstr(header.value, APP_TOKEN) && (proposal || seal)));
    if (proposal) {
        check_seal(proposal);
    } else if (seal) {
        check_subject_seal(&made, answer);
    } else if (signature) {
        check_signature(made, signature);
    }
    fuzz_reach(made.path);
}

/* A signer goes on from the very line at which a check of its log ends. */
static void signing_log(slv_view bytes)
{
    const char *path = fuzz_file(bytes);
    SLV_AUTO(slv_fd_close) int fd = open(path, O_RDONLY | O_CLOEXEC);
    SLV_AUTO(slv_log_check_clear) slv_log_check check = {.partial = bytes.len % 2};
    slv_log_tail tail;
    bool resumes = TAKES(slv_log_tail_read(fd, &tail, ERR));
    REQUIRE(!resumes || tail.kept_bytes + tail.torn_bytes == (off_t)bytes.len);
    if (TAKES(slv_log_check_file(&check, path, ERR)) && TAKES(slv_log_check_finish(&check, ERR)) &&
        resumes) {
        REQUIRE(check.head.number == tail.head.number &&
                strcmp(check.head.hash, tail.head.hash) == 0);
        fuzz_reach("log");
    }
}

static const fuzz_step steps[] = {{'r', request}, {'l', signing_log}, {0}};

#define ASK(method, path)   STEP("r") method "\n/v1/" path "\nX-Vault-Token\n" ADMIN_TOKEN "\n"
#define POST(path, members) ASK("POST", path) "{" members "}"
#define TEXT(name, value)   "\"" name "\":\"" value "\""
#define ENROL(key, as)                                                                             \
    POST("transit/keys/" key "/enrolment", TEXT("record", BASE64(UNSIGNED("1", as))))
/* The signer takes an administrator's word for a record. */
#define UNSIGNED(kind, fields) DRAFT(kind, ROOT, fields) FIELD(4, "signature")
#define INPUT                  TEXT("input", "aGVsbG8=")
#define SEED_AS_PEM                                                                                \
    "-----BEGIN PRIVATE KEY-----\\n" BASE64(                                                       \
        "\x30\x34\x02\x01\0\x30\x0b\x06\x09\x60\x86\x48\x01\x65\x03\x04\x03\x11\x04\x22\x80"       \
        "\x20" THIRTY_TWO_BYTES) "\\n-----END PRIVATE KEY-----"
#define SUBJECT                                                                                    \
    TEXT("genesis", BASE64(GENESIS))                                                               \
    "," TEXT("hash", BASE64(SHA_384("payload"))) "," TEXT(                                         \
        "channel_header", BASE64(USE(H))) "," TEXT("signature_header", BASE64(USE(S)))
#define ENDORSER_ENROLMENT                                                                         \
    NUMBER(1, "2")                                                                                 \
    NUMBER(2, "1")                                                                                 \
    FIELD(3, FIELD(1, GENESIS) FIELD(2, "Org1MSP") FIELD(3, KEY_ID(ROOT)) AS_ROLE("5", "4")        \
                 FIELD(7, NAME("user")) FIELD(8, NAME("user")) FIELD(10, "peer:7051"))             \
    FIELD(4, "signature")
#define STATEMENT                                                                                  \
    NUMBER(4, "5")                                                                                 \
    FIELD(5, THIRTY_TWO_BYTES)                                                                     \
    NUMBER(6, CAST_NOW)                                                                            \
    NUMBER(7, "1")                                                                                 \
    FIELD(8, SHA_384("1"))                                                                         \
    NUMBER(9, "1") FIELD(10, SHA_384("2")) FIELD(11, SHA_384("")) FIELD(12, KEY_ID(ROOT))
/* A is the hash before the line, and then its own. */
#define LOG_LINE(text)                                                                             \
    KEEP(L, "v1 n=" text) KEEP(A, HEX(SHA_384(USE(A) USE(L)))) USE(L) " chain=" USE(A) "\n"

static const fuzz_seed seeds[] = {
    SEED("signed", POST("transit/sign/plain",
                        INPUT "," TEXT("signature_context", "Y3R4") ",\"key_version\":1")),
    SEED("signed",
         POST("transit/sign/plain", TEXT("input", BASE64(REPEAT(64, "m"))) "," TEXT(
                                        "hash_algorithm", "mldsa-mu") ",\"prehashed\":true")),
    SEED("signed",
         POST("transit/sign/ecdsa/sha2-384", INPUT
              "," TEXT("marshaling_algorithm", "jws") "," TEXT("signature_algorithm", "pss"))),
    SEED("/v1/transit/sign/ecdsa",
         POST("transit/sign/ecdsa", "\"batch_input\":[{" INPUT "," TEXT("reference", "a") "},{}]")),
    SEED("/v1/transit/verify/plain",
         POST("transit/verify/plain",
              "\"batch_input\":[{" INPUT
              "," TEXT("signature", "vault:v1:" BASE64(SIGN(WITNESS, "", "hello"))) "}]")),
    SEED("/v1/transit/keys/new/rotate",
         POST("transit/keys/new",
              TEXT("type", "ml-dsa") "," TEXT("parameter_set", "44") ",\"exportable\":false")
             POST("transit/keys/new/rotate", "")),
    SEED(
        "/v1/transit/keys/new/config",
        POST("transit/keys/new/import", TEXT("private_key", SEED_AS_PEM) "," TEXT("role", "client"))
            POST("transit/keys/new/config", TEXT("seal_mode", "inline"))),
    SEED("/v1/transit/keys/client",
         ASK("LIST", "transit/keys") ASK("GET", "transit/keys/client") POST("drain/client", "")),
    SEED("sealed",
         ENROL("client", AS_CLIENT(CLIENT)) CREATOR("user") ASSET_CALL("nonce")
             STEP("r") "POST\n/v1/seal/client\nAuthorization\nBearer " APP_TOKEN
                       "\n{" TEXT("proposal", BASE64(PROPOSED(""))) "," TEXT("mode", "inline") "}"),
    SEED("transaction",
         ENROL("client", AS_CLIENT(CLIENT)) CREATOR("user") ASSET_CALL("nonce")
             STEP("r") "POST\n/v1/seal-transaction\nAuthorization\nBearer " APP_TOKEN "\n{" SUBJECT
                       "," TEXT("function", BASE64("Create")) ",\"is_init\":false}"),
    SEED("endorsement",
         POST("transit/keys/clique/enrolment", TEXT("record", BASE64(ENDORSER_ENROLMENT)))
             CREATOR("user") ASSET_CALL("nonce")
                 POST("seal-endorsement", SUBJECT "," TEXT("endorser", BASE64(USE(C))) "," TEXT(
                                              "transient", BASE64(SHA_384("mac"))))),
    SEED("/v1/issue/issuer",
         ENROL("issuer", AS_ISSUER)
             POST("issue/issuer", "\"drafts\":[\"" BASE64(DRAFT("1", ISSUER, AS_WITNESS)) "\"]")),
    SEED("/v1/stop",
         ENROL("client", AS_CLIENT(CLIENT)) POST("stop", TEXT("key_id", HEX(KEY_ID(CLIENT))))),
    SEED("/v1/checkpoint/witness",
         ENROL("witness", AS_ROLE(KEY_65, "3"))
             POST("checkpoint/witness", TEXT("draft", BASE64(DRAFT("65", KEY_65, STATEMENT))))),
    SEED("/v1/revocations",
         ENROL("client", AS_CLIENT(CLIENT))
             POST("revocations", TEXT("record", BASE64(UNSIGNED("2", FROM_BLOCK(CLIENT, "1")))))
                 ASK("GET", "transit/keys/client")),
    SEED("/v1/tokens/app", POST("tokens/new", "\"operations\":[\"seal\"],\"keys\":[\"a*\"],"
                                              "\"channels\":[\"lab\"],\"functions\":[\"C:f*\"]")
                               ASK("GET", "tokens") ASK("DELETE", "tokens/app")),
    SEED("log", KEEP(A, REPEAT(96, "0")) STEP("l") LOG_LINE("1 event=start after=" USE(A))
                    LOG_LINE("2 event=sign key=k") "v1 n=3\0\0"),
    {0},
};

const fuzz_target fuzz_signer = {.name = "signer", .steps = steps, .seeds = seeds, .end = end};
