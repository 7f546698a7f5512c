#include "cli/options/private_value.h"

#include "base/file.h"

#define VALUE_MAX_BYTES (128 * SLV_MIB) /* a peer takes messages of up to 100 MiB */

const slv_option slv_private_value_options[] = {
    {.name = "collection", .value = "NAME", .help = "prove a private value in this collection"},
    {.name = "chaincode",
     .value = "NAME",
     .help = "whose collection that is (default: the one that was called)"},
    {.name = "key", .value = "TEXT", .help = "the value's key"},
    {.name = "object-type", .value = "TEXT", .help = "or the type of its composite key"},
    {.name = "attribute",
     .value = "TEXT",
     .help = "that key's attributes, in their order",
     .repeatable = true},
    {.name = "value", .value = "TEXT", .help = "the value; other users may see a command line"},
    {.name = "value-file", .value = "FILE", .help = "or a file with exactly its bytes"},
    {0},
};

static void write_part(slv_writer *key, const char *part)
{
    slv_write_text(key, part);
    slv_write_u8(key, 0);
}

/* As the shim's CreateCompositeKey. */
static void write_composite_key(slv_writer *key, const slv_args *args)
{
    slv_write_u8(key, 0);
    write_part(key, slv_args_value(args, "object-type"));
    const char *attribute;
    for (size_t i = 0; (attribute = slv_args_nth(args, "attribute", i)); i++) {
        write_part(key, attribute);
    }
}

static slv_status check_usage(const slv_args *args, slv_error *err)
{
    if (!slv_args_has(args, "collection")) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "a private value needs --collection");
    }
    SLV_TRY(slv_args_require_one(args, "the key", SLV_NAMES("key", "object-type"), err));
    if (slv_args_has(args, "attribute") && !slv_args_has(args, "object-type")) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT,
                        "--attribute needs --object-type, in place of --key");
    }
    return slv_args_require_one(args, "the value", SLV_NAMES("value", "value-file"), err);
}

slv_status slv_args_private_value(const slv_args *args, slv_private_value_choice *choice,
                                  slv_error *err)
{
    for (const slv_option *option = slv_private_value_options; option->name; option++) {
        choice->given = choice->given || slv_args_has(args, option->name);
    }
    if (!choice->given) {
        return SLV_OK;
    }
    SLV_TRY(check_usage(args, err));
    choice->key.secret = choice->value.secret = true;
    if (slv_args_has(args, "key")) {
        slv_write_text(&choice->key, slv_args_value(args, "key"));
    } else {
        write_composite_key(&choice->key, args);
    }
    if (slv_args_has(args, "value")) {
        slv_write_text(&choice->value, slv_args_value(args, "value"));
    } else {
        SLV_TRY(slv_file_read(slv_args_value(args, "value-file"), VALUE_MAX_BYTES, &choice->value,
                              err));
    }
    choice->claim = (slv_private_value){
        .chaincode = slv_view_text(slv_args_value(args, "chaincode")),
        .collection = slv_view_text(slv_args_value(args, "collection")),
        .key = slv_writer_view(&choice->key),
        .value = slv_writer_view(&choice->value),
    };
    SLV_TRY(slv_writer_check(&choice->key, err));
    return slv_writer_check(&choice->value, err);
}

void slv_private_value_choice_clear(slv_private_value_choice *choice)
{
    slv_writer_clear(&choice->key);
    slv_writer_clear(&choice->value);
}
