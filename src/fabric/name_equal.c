/* Whether two X.509 names stand for one identity. Nothing here allocates, so the answer depends on
 * the names alone. */
#include "fabric/name.h"

#include <openssl/asn1.h>

#include "base/text.h"
#include "crypto/encoding/der.h"

#define DER_SET ((slv_der_tag)(V_ASN1_CONSTRUCTED | V_ASN1_SET))
#define DER_OID ((slv_der_tag)V_ASN1_OBJECT)

typedef struct attribute {
    slv_view type; /* the content of its object identifier */
    int tag;
    slv_view value;
    bool paired;
} attribute;

typedef struct attribute_list {
    attribute at[SLV_NAME_ATTRIBUTES_MAX];
    size_t count;
} attribute_list;

static slv_status read_attribute(slv_reader *set, attribute *out)
{
    slv_reader pair;
    SLV_TRY(slv_der_read(set, SLV_DER_SEQUENCE, "an attribute", &pair.rest, NULL));
    SLV_TRY(slv_der_read(&pair, DER_OID, "its type", &out->type, NULL));
    slv_der_tag tag = slv_der_peek(&pair);
    out->tag = (int)tag;
    out->paired = false;
    return slv_der_unwrap(pair.rest, tag, "its value", &out->value, NULL);
}

/* RFC 5280, 4.1.2.4: a sequence of sets of attributes. Fabric pays no heed to the sets. */
static slv_status read_name(slv_view der, attribute_list *list)
{
    slv_reader sets;
    list->count = 0;
    SLV_TRY(slv_der_unwrap(der, SLV_DER_SEQUENCE, "a name", &sets.rest, NULL));
    while (!slv_reader_done(&sets)) {
        slv_reader set;
        SLV_TRY(slv_der_read(&sets, DER_SET, "a set", &set.rest, NULL));
        while (!slv_reader_done(&set)) {
            if (list->count == SLV_COUNT(list->at)) {
                return SLV_E_LIMIT;
            }
            SLV_TRY(read_attribute(&set, &list->at[list->count++]));
        }
    }
    return SLV_OK;
}

/* The length of the character that starts `text`, or 0 if that is none. The types are those that
 * Go's crypto/x509 takes, which reads a T61String as Latin-1. */
static size_t read_character(int tag, slv_view text, uint32_t *point)
{
    switch (tag) {
    case V_ASN1_UTF8STRING:
        return slv_utf8_decode(text, point);
    case V_ASN1_NUMERICSTRING:
    case V_ASN1_PRINTABLESTRING:
    case V_ASN1_IA5STRING:
        *point = text.data[0];
        return *point < 0x80 ? 1 : 0;
    case V_ASN1_T61STRING:
        *point = text.data[0];
        return 1;
    case V_ASN1_BMPSTRING:
        if (text.len < 2) {
            return 0;
        }
        *point = (uint32_t)text.data[0] << 8 | text.data[1];
        return *point < 0xd800 || *point > 0xdfff ? 2 : 0;
    default:
        return 0;
    }
}

static bool values_equal(const attribute *one, const attribute *other)
{
    if (one->tag == other->tag) {
        return slv_view_equal(one->value, other->value);
    }
    slv_view left = one->value;
    slv_view right = other->value;
    while (left.len && right.len) {
        uint32_t left_point = 0;
        uint32_t right_point = 0;
        size_t left_len = read_character(one->tag, left, &left_point);
        size_t right_len = read_character(other->tag, right, &right_point);
        if (!left_len || !right_len || left_point != right_point) {
            return false;
        }
        left = slv_view_skip(left, left_len);
        right = slv_view_skip(right, right_len);
    }
    return !left.len && !right.len;
}

/* C, L, ST, street, O and OU (2.5.4.6 to 11) and postalCode (17) are lists in Go's pkix.Name, and a
 * CA may write each list in any order. Among others the order has a meaning: the last of two CNs is
 * the one that Fabric reads, and DCs spell a domain. */
static bool may_change_order(slv_view type)
{
    if (type.len != 3 || !slv_view_starts_with(type, SLV_LITERAL("\x55\x04"))) {
        return false;
    }
    return (type.data[2] >= 6 && type.data[2] <= 11) || type.data[2] == 17;
}

static bool pair_off(const attribute *wanted, attribute_list *list)
{
    for (attribute *at = list->at; at < list->at + list->count; at++) {
        if (at->paired || !slv_view_equal(at->type, wanted->type)) {
            continue;
        }
        at->paired = values_equal(at, wanted);
        if (at->paired || !may_change_order(wanted->type)) {
            return at->paired;
        }
    }
    return false;
}

bool slv_names_equal(slv_view one, slv_view other)
{
    if (slv_view_equal(one, other)) {
        return true;
    }
    attribute_list left;
    attribute_list right;
    if (read_name(one, &left) != SLV_OK || read_name(other, &right) != SLV_OK ||
        left.count != right.count) {
        return false;
    }
    for (size_t i = 0; i < left.count; i++) {
        if (!pair_off(&left.at[i], &right)) {
            return false;
        }
    }
    return true;
}

/* FNV-1a's offset and prime, over the type's bytes and the value's characters. */
static uint64_t attribute_fingerprint(const attribute *one)
{
    const uint64_t prime = UINT64_C(0x100000001b3);
    uint64_t sum = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < one->type.len; i++) {
        sum = (sum ^ one->type.data[i]) * prime;
    }
    uint32_t point = 0;
    size_t len;
    for (slv_view rest = one->value; rest.len && (len = read_character(one->tag, rest, &point));
         rest = slv_view_skip(rest, len)) {
        sum = (sum ^ point) * prime;
    }
    return (sum ^ sum >> 32) * prime; /* else two values that differ at their ends could cancel */
}

uint64_t slv_name_fingerprint(slv_view der)
{
    attribute_list list;
    uint64_t sum = 0;
    if (read_name(der, &list) == SLV_OK) {
        for (size_t i = 0; i < list.count; i++) {
            sum += attribute_fingerprint(&list.at[i]); /* in whatever order */
        }
    }
    return sum;
}
