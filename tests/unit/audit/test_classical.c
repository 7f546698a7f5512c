/* What the command line cannot show of --classical: resuming, and the bound on memory. */
#include "audit/audit.h"
#include "audit/classical/classical.h"
#include "audit/classical/signatories.h"
#include "fabric/block_file.h"
#include "support/ledger.h"

static slv_block_file *open_recorded(const slv_block **genesis)
{
    slv_block_file *file = NULL;
    assert_ok(slv_block_file_open(TEST_SOURCE_DIR "/tests/recorded/ledger/blockfile_000000", &file,
                                  &test_error));
    assert_ok(slv_block_file_next(file, genesis, &test_error));
    return file;
}

TEST(resumes_from_a_configuration)
{
    const slv_block *block = NULL;
    SLV_AUTO(slv_block_file_closep) slv_block_file *file = open_recorded(&block);
    SLV_AUTO(slv_classical_freep) slv_classical *classical = NULL;
    assert_ok(slv_classical_new(true, NULL, &classical, &test_error));
    assert_ok(slv_classical_start_from(classical, block, &test_error));

    const slv_audit_observer observer = slv_classical_observer(classical);
    SLV_AUTO(slv_audit_result_clear) slv_audit_result result = {0};
    SLV_AUTO(slv_audit_freep) slv_audit *audit = NULL;
    assert_ok(
        slv_audit_new(&(slv_audit_basis){.observers = &observer}, &result, &audit, &test_error));
    for (uint64_t number = 1; number <= 12; number++) {
        assert_ok(slv_block_file_next(file, &block, &test_error));
        if (number >= 10) {
            assert_ok(slv_audit_add_blocks(audit, block, 1, &test_error));
        }
    }
    assert_ok(slv_audit_finish(audit, &test_error));
    assert_ok(slv_audit_conclude(&result, &test_error));
    assert_string_equal(notices_of(&result), "late_start");
    assert_int_equal(result.signatures.creators, 3);
    assert_int_equal(result.signatures.endorsers, 6);
    assert_int_equal(result.signatures.orderers, 3);

    assert_fails(slv_classical_start_from(classical, block, &test_error), SLV_E_FORMAT,
                 "block 12: it is not a configuration block");
}

static const slv_signatory *find(slv_signatories *signatories, uint64_t number)
{
    const slv_signatory *signatory = NULL;
    assert_ok(slv_signatories_find(signatories, SLV_VIEW(&number, sizeof number), &signatory,
                                   &test_error));
    return signatory;
}

TEST(remembers_only_the_identities_that_it_saw_last)
{
    const slv_block *genesis = NULL;
    SLV_AUTO(slv_block_file_closep) slv_block_file *file = open_recorded(&genesis);
    SLV_AUTO(slv_signatories_clear) slv_signatories signatories = {0};
    assert_ok(slv_channel_config_read(genesis, &signatories.config, &test_error));
    for (uint64_t number = 0; number < SLV_SIGNATORIES_KEPT + 10; number++) {
        assert_int_equal(find(&signatories, number)->membership, SLV_MEMBERSHIP_UNTRUSTED);
    }
    find(&signatories, 0);
    assert_int_equal(slv_signatories_count(&signatories), SLV_SIGNATORIES_KEPT + 10);

    slv_signatories_trim(&signatories);
    find(&signatories, 0);
    find(&signatories, 11);
    assert_int_equal(slv_signatories_count(&signatories), SLV_SIGNATORIES_KEPT);
    find(&signatories, 10);
    assert_int_equal(slv_signatories_count(&signatories), SLV_SIGNATORIES_KEPT + 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(resumes_from_a_configuration),
        cmocka_unit_test(remembers_only_the_identities_that_it_saw_last),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
