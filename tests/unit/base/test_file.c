#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "support/support.h"

static char folder[] = P_tmpdir "/selvage-test-XXXXXX";

static int enter_folder(__attribute__((unused)) void **state)
{
    umask(022);
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_entry(const char *path, __attribute__((unused)) const struct stat *info,
                        __attribute__((unused)) int kind, __attribute__((unused)) struct FTW *place)
{
    return remove(path);
}

static int remove_folder(__attribute__((unused)) void **state)
{
    return nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void assert_holds(const char *path, const char *text, mode_t mode)
{
    SLV_AUTO(slv_writer_clear) slv_writer content = {0};
    assert_ok(slv_file_read(path, SLV_KIB, &content, &test_error));
    assert_string_equal(slv_writer_text(&content), text);
    struct stat info;
    assert_int_equal(stat(path, &info), 0);
    assert_int_equal(info.st_mode & 0777, mode);
}

TEST(create_never_overwrites_and_leaves_no_draft)
{
    assert_ok(slv_file_create("new", SLV_LITERAL("first"), SLV_MODE_PRIVATE, &test_error));
    assert_fails(slv_file_create("new", SLV_LITERAL("second"), SLV_MODE_PUBLIC, &test_error),
                 SLV_E_EXISTS, "cannot create new");
    assert_holds("new", "first", SLV_MODE_PRIVATE);
    assert_int_equal(symlink("nowhere", "dangling"), 0);
    assert_fails(slv_file_create("dangling", SLV_EMPTY, SLV_MODE_PRIVATE, &test_error),
                 SLV_E_EXISTS, "dangling");
    glob_t drafts;
    assert_int_equal(glob(".selvage-*", 0, NULL, &drafts), GLOB_NOMATCH);
}

TEST(replace_follows_a_link_and_never_widens_the_mode)
{
    assert_ok(slv_file_replace("target", SLV_LITERAL("first"), SLV_MODE_PRIVATE, &test_error));
    assert_int_equal(symlink("target", "link"), 0);
    assert_ok(slv_file_replace("link", SLV_LITERAL("second"), SLV_MODE_PUBLIC, &test_error));
    assert_holds("target", "second", SLV_MODE_PRIVATE);
}

TEST(replace_writes_to_a_device)
{
    assert_fails(slv_file_replace("/dev/full", SLV_LITERAL("x"), SLV_MODE_PUBLIC, &test_error),
                 SLV_E_IO, "No space");
}

TEST(read_appends_up_to_its_limit)
{
    assert_ok(slv_file_create("five", SLV_LITERAL("12345"), SLV_MODE_PUBLIC, &test_error));
    SLV_AUTO(slv_writer_clear) slv_writer out = {0};
    slv_write_text(&out, "0");
    assert_ok(slv_file_read("five", 5, &out, &test_error));
    assert_string_equal(slv_writer_text(&out), "012345");
    assert_fails(slv_file_read("five", 4, &out, &test_error), SLV_E_LIMIT, "limit of 4 bytes");
    assert_fails(slv_file_read("/dev/zero", SLV_MIB, &out, &test_error), SLV_E_LIMIT, "/dev/zero");
    assert_fails(slv_file_read("absent", 4, &out, &test_error), SLV_E_NOT_FOUND, "absent");
    assert_fails(slv_file_read(".", 4, &out, &test_error), SLV_E_IO, "Is a directory");
}

static slv_status read_secret(slv_view saved, slv_writer *line)
{
    assert_ok(slv_file_replace("secret", saved, SLV_MODE_PRIVATE, &test_error));
    return slv_file_read_secret_line("secret", line, &test_error);
}

TEST(a_secret_reads_the_same_however_it_was_saved)
{
    const char *saved[] = {
        "20c3a9f09f9491",
        "20c3a9f09f94910a",
        "efbbbf20c3a9f09f94910d0a0d0a",
        "fffe2000e9003dd811dd0d000a00", /* as Windows PowerShell's > writes it */
        "feff002000e9d83ddd11",
    };
    for (size_t i = 0; i < SLV_COUNT(saved); i++) {
        SLV_AUTO(slv_writer_clear) slv_writer line = {0};
        assert_ok(read_secret(test_hex(saved[i]), &line));
        assert_string_equal(slv_writer_text(&line), " \u00e9\U0001f511");
        assert_true(line.secret);
    }
}

TEST(a_secret_is_one_line_of_text)
{
    SLV_AUTO(slv_writer_clear) slv_writer line = {0};
    assert_fails(read_secret(SLV_LITERAL("\r\n"), &line), SLV_E_FORMAT, "is empty");
    assert_fails(read_secret(test_hex("fffe"), &line), SLV_E_FORMAT, "is empty");
    assert_fails(read_secret(SLV_LITERAL("a\nb"), &line), SLV_E_FORMAT, "not one line");
    assert_fails(read_secret(SLV_LITERAL("a\0b"), &line), SLV_E_FORMAT, "not one line");
    assert_fails(read_secret(test_hex("fffe610000006200"), &line), SLV_E_FORMAT, "not one line");
    assert_fails(read_secret(test_hex("fffe610062"), &line), SLV_E_FORMAT, "not UTF-16");
    assert_fails(read_secret(test_hex("fffe61003dd8"), &line), SLV_E_FORMAT, "not UTF-16");
}

TEST(blank_lines_around_a_secret_are_no_part_of_it)
{
    const char *files[] = {" a b \n  \n", "\r\n\t\r\n a b \r\n \r\n", "\n a b "};
    for (size_t i = 0; i < SLV_COUNT(files); i++) {
        SLV_AUTO(slv_writer_clear) slv_writer line = {0};
        assert_ok(read_secret(slv_view_text(files[i]), &line));
        assert_string_equal(slv_writer_text(&line), " a b ");
    }
}

TEST(makes_folders_with_their_parents)
{
    assert_ok(slv_folder_make("a//b/c/", &test_error));
    assert_ok(slv_folder_make("a/b", &test_error));
    assert_ok(slv_file_create("a/b/c/file", SLV_EMPTY, SLV_MODE_PUBLIC, &test_error));
    assert_fails(slv_folder_make("a/b/c/file", &test_error), SLV_E_IO, "not a folder");
    assert_fails(slv_folder_make("", &test_error), SLV_E_IO, "not a folder");
}

TEST(a_relative_path_is_beside_its_file)
{
    const char *cases[][3] = {
        {"a/b.yaml", "c", "a/c"}, {"b.yaml", "c", "c"}, {"a/b.yaml", "/c", "/c"}};
    for (size_t i = 0; i < SLV_COUNT(cases); i++) {
        SLV_AUTO(slv_writer_clear) slv_writer out = {0};
        slv_write_path_beside(&out, cases[i][0], cases[i][1]);
        assert_string_equal(slv_writer_text(&out), cases[i][2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(create_never_overwrites_and_leaves_no_draft),
        cmocka_unit_test(replace_follows_a_link_and_never_widens_the_mode),
        cmocka_unit_test(replace_writes_to_a_device),
        cmocka_unit_test(read_appends_up_to_its_limit),
        cmocka_unit_test(a_secret_reads_the_same_however_it_was_saved),
        cmocka_unit_test(a_secret_is_one_line_of_text),
        cmocka_unit_test(blank_lines_around_a_secret_are_no_part_of_it),
        cmocka_unit_test(makes_folders_with_their_parents),
        cmocka_unit_test(a_relative_path_is_beside_its_file),
    };
    return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
