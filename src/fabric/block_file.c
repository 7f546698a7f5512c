/* Reads rather than maps: a peer that restarts truncates a torn record, which would turn a mapped
 * page into SIGBUS. */
#include "fabric/block_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "fabric/saved.h"

enum {
    /* A Block starts with this tag. As a length it would mean 10 bytes, which no record is. */
    PROTOBUF_HEADER_TAG = 0x0a,
    LENGTH_MAX_BYTES = 5, /* a varint of 35 bits: more than SLV_BLOCK_MAX_BYTES needs */
};

struct slv_block_file {
    char *path;
    int fd;
    bool single; /* one Block protobuf */
    bool plausible;
    slv_saved_form form;
    slv_block_file_position position;
    uint64_t next_offset;
    uint64_t least_number; /* that the next block may have */
    slv_writer bytes;
    slv_block block;
};

/* Gives fewer than `len` bytes where the file ends. They replace those of the call before. */
static slv_status read_at(slv_block_file *file, uint64_t offset, uint64_t len, slv_view *bytes,
                          slv_error *err)
{
    uint64_t left = file->position.size - offset;
    size_t wanted = (size_t)(len < left ? len : left);
    slv_writer_truncate(&file->bytes, 0);
    uint8_t *space = slv_write_space(&file->bytes, wanted);
    SLV_TRY(slv_writer_check(&file->bytes, err));
    size_t done = 0;
    while (done < wanted) {
        ssize_t got = pread(file->fd, space + done, wanted - done, (off_t)(offset + done));
        if (got == 0) {
            break;
        }
        if (got < 0 && errno != EINTR) {
            return slv_fail_errno(err, "cannot read");
        }
        done += got > 0 ? (size_t)got : 0;
    }
    *bytes = SLV_VIEW(space, done);
    return SLV_OK;
}

/* Leaves the file as it was opened. */
static bool starts_with_intact_block(slv_block_file *file)
{
    const slv_block *block;
    bool intact = false;
    bool read = slv_block_file_next(file, &block, NULL) == SLV_OK && block &&
                slv_block_check_data(block, &intact, NULL) == SLV_OK;
    file->position = (slv_block_file_position){.size = file->position.size};
    file->next_offset = file->least_number = 0;
    return read && intact;
}

static slv_status start(slv_block_file *file, slv_error *err)
{
    /* O_NONBLOCK, so that a named pipe is refused below and not waited for. */
    file->fd = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat info;
    if (file->fd < 0 || fstat(file->fd, &info) != 0) {
        return slv_fail_errno(err, "cannot open %s", file->path);
    }
    if (!S_ISREG(info.st_mode)) {
        return slv_fail(err, SLV_E_IO, SLV_HINT("name a file on disk, not a folder or a pipe"),
                        "%s is not a regular file", file->path);
    }
    file->position.size = (uint64_t)info.st_size;
    slv_view first;
    SLV_TRY_IN(read_at(file, 0, SLV_BLOCK_SNIFF_BYTES, &first, err), err, "%s", file->path);
    file->single = first.len && first.data[0] == PROTOBUF_HEADER_TAG;
    /* In indented JSON, spaces can stand where a record has the length of each hash, 32. But a
     * member with patience can also make the hashes of a true block spell text. */
    file->plausible =
        slv_block_sniff(first) && (!slv_is_utf8(first) || starts_with_intact_block(file));
    if (!file->plausible) {
        SLV_TRY_IN(read_at(file, 0, SLV_SAVED_SNIFF_BYTES, &first, err), err, "%s", file->path);
        file->form = slv_saved_form_of(first);
        file->single = file->single || file->form != SLV_SAVED_BYTES;
        file->plausible = slv_saved_spells_block(first);
    }
    return SLV_OK;
}

slv_status slv_block_file_open(const char *path, slv_block_file **file, slv_error *err)
{
    SLV_AUTO(slv_block_file_closep) slv_block_file *opened = calloc(1, sizeof *opened);
    if (!opened) {
        return slv_fail_memory(err);
    }
    *opened = (slv_block_file){.path = strdup(path), .fd = -1};
    if (!opened->path) {
        return slv_fail_memory(err);
    }
    SLV_TRY(start(opened, err));
    *file = SLV_TAKE(opened);
    return SLV_OK;
}

void slv_block_file_close(slv_block_file *file)
{
    if (file) {
        slv_fd_close(&file->fd);
        slv_writer_clear(&file->bytes);
        free(file->path);
        free(file);
    }
}

bool slv_block_file_is_plausible(const slv_block_file *file)
{
    return file->plausible;
}

slv_status slv_block_file_refuse_json(const slv_block_file *file, slv_error *err)
{
    if (file->form == SLV_SAVED_JSON) {
        return slv_fail(err, SLV_E_UNSUPPORTED, SLV_HINT(SLV_SAVED_JSON_HINT),
                        "cannot read %s: " SLV_SAVED_JSON_FAULT, file->path);
    }
    return SLV_OK;
}

slv_writer *slv_block_file_buffer(slv_block_file *file)
{
    return &file->bytes;
}

bool slv_block_file_is_single(const slv_block_file *file)
{
    return file->single;
}

slv_block_file_position slv_block_file_tell(const slv_block_file *file)
{
    return file->position;
}

static slv_status check_length(uint64_t len, slv_error *err)
{
    if (len > SLV_BLOCK_MAX_BYTES) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "a block of %" PRIu64 " bytes is beyond the limit of %zu MiB", len,
                        SLV_BLOCK_MAX_BYTES / SLV_MIB);
    }
    return SLV_OK;
}

static slv_status read_single(slv_block_file *file, slv_error *err)
{
    slv_view bytes;
    SLV_TRY(check_length(file->position.size, err));
    SLV_TRY(read_at(file, 0, file->position.size, &bytes, err));
    file->next_offset = file->position.size;
    slv_writer_truncate(&file->bytes, bytes.len);
    SLV_TRY(slv_saved_decode(file->form, &file->bytes, err));
    return slv_block_parse(slv_saved_message(slv_writer_view(&file->bytes)), &file->block, err);
}

static slv_status read_record(slv_block_file *file, slv_error *err)
{
    slv_view bytes;
    SLV_TRY(read_at(file, file->next_offset, LENGTH_MAX_BYTES, &bytes, err));
    slv_reader frame = slv_reader_of(bytes);
    uint64_t len;
    if (slv_read_varint(&frame, &len, NULL) != SLV_OK) {
        if (bytes.len == LENGTH_MAX_BYTES) {
            return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "the record's length is malformed");
        }
        file->position.torn = true;
        return SLV_OK;
    }
    SLV_TRY(check_length(len, err));
    uint64_t offset = file->next_offset + (bytes.len - frame.rest.len);
    SLV_TRY(read_at(file, offset, len, &bytes, err));
    if (bytes.len == len) {
        file->next_offset = offset + len;
        return slv_block_parse_record(bytes, &file->block, err);
    }
    if (!slv_block_record_is_torn(bytes)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "the record claims %" PRIu64 " bytes, and the %zu that are left are not "
                        "the start of such a record",
                        len, bytes.len);
    }
    file->position.torn = true;
    return SLV_OK;
}

static slv_status read_block(slv_block_file *file, const slv_block **block, slv_error *err)
{
    SLV_TRY(file->single ? read_single(file, err) : read_record(file, err));
    if (file->position.torn) {
        return SLV_OK;
    }
    if (file->block.number < file->least_number) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "block %" PRIu64 " follows block %" PRIu64,
                        file->block.number, file->least_number - 1);
    }
    file->least_number = file->block.number + 1;
    *block = &file->block;
    return SLV_OK;
}

slv_status slv_block_file_next(slv_block_file *file, const slv_block **block, slv_error *err)
{
    *block = NULL;
    file->position.offset = file->next_offset;
    if (!file->position.torn && file->next_offset < file->position.size) {
        SLV_TRY_IN(read_block(file, block, err), err, "%s, offset %" PRIu64, file->path,
                   file->position.offset);
    }
    return SLV_OK;
}
