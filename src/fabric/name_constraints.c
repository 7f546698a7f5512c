#include "fabric/name_constraints.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdio.h>

#include <openssl/x509v3.h>

#include "crypto/openssl.h"

SLV_DEFINE_AUTO(NAME_CONSTRAINTS, NAME_CONSTRAINTS_free)
SLV_DEFINE_AUTO(GENERAL_NAMES, GENERAL_NAMES_free)

/* An alternative name, or a constraint on one. */
typedef struct name {
    int type;
    slv_view local; /* of a mailbox; `data` is NULL if there is no @ */
    slv_view value; /* a domain, or the bytes of an address */
} name;

static slv_view view_of(const ASN1_STRING *text)
{
    return SLV_VIEW(ASN1_STRING_get0_data(text), (size_t)ASN1_STRING_length(text));
}

static bool is_constrained_type(int type)
{
    return type == GEN_DNS || type == GEN_EMAIL || type == GEN_URI || type == GEN_IPADD;
}

/* Up to the first of `stops`, or all. */
static slv_view head_until(slv_view text, const char *stops)
{
    size_t len = 0;
    while (len < text.len && !(text.data[len] && strchr(stops, text.data[len]))) {
        len++;
    }
    return slv_view_head(text, len);
}

/* After the last @, or all. */
static slv_view after_at(slv_view text)
{
    const uint8_t *at = text.len ? memrchr(text.data, '@', text.len) : NULL;
    return slv_view_skip(text, at ? (size_t)(at - text.data) + 1 : 0);
}

static name read_name(const GENERAL_NAME *general)
{
    name read = {0};
    const void *value = GENERAL_NAME_get0_value(general, &read.type);
    slv_view text = is_constrained_type(read.type) ? view_of(value) : SLV_EMPTY;
    read.value = read.type == GEN_EMAIL ? after_at(text) : text;
    if (read.value.len < text.len) {
        read.local = slv_view_head(text, text.len - read.value.len - 1);
    }
    return read;
}

/* RFC 3986, 3.2. Empty for a URI with no host, or with an address for one. */
static slv_view host_of(slv_view uri)
{
    slv_view rest = slv_view_skip(uri, head_until(uri, "/").len);
    if (!slv_view_starts_with(rest, SLV_LITERAL("//"))) {
        return SLV_EMPTY;
    }
    slv_view host = head_until(after_at(head_until(slv_view_skip(rest, 2), "/?#")), ":[");
    char text[INET_ADDRSTRLEN + 1];
    (void)snprintf(text, sizeof text, "%.*s", (int)host.len,
                   host.len ? (const char *)host.data : "");
    return inet_pton(AF_INET, text, &(struct in_addr){0}) == 1 ? SLV_EMPTY : host;
}

static bool is_domain(slv_view domain)
{
    for (size_t i = 0; i < domain.len; i++) {
        bool at_edge = i == 0 || i + 1 == domain.len || domain.data[i - 1] == '.';
        if (!isgraph(domain.data[i]) || (domain.data[i] == '.' && at_edge)) {
            return false;
        }
    }
    return true;
}

static bool equal_but_for_case(slv_view one, slv_view other)
{
    for (size_t i = 0; i < one.len && i < other.len; i++) {
        if (tolower(one.data[i]) != tolower(other.data[i])) {
            return false;
        }
    }
    return one.len == other.len;
}

/* With a leading dot, a constraint covers only the domains below it. */
static bool is_within_domain(slv_view domain, slv_view constraint)
{
    if (!constraint.len) {
        return true;
    }
    if (domain.len < constraint.len) {
        return false;
    }
    size_t start = domain.len - constraint.len;
    return equal_but_for_case(slv_view_skip(domain, start), constraint) &&
           (start == 0 || constraint.data[0] == '.' || domain.data[start - 1] == '.');
}

/* The constraint is an address and then its mask. */
static bool is_within_network(slv_view address, slv_view constraint)
{
    if (constraint.len != 2 * address.len) {
        return false;
    }
    for (size_t i = 0; i < address.len; i++) {
        if ((address.data[i] ^ constraint.data[i]) & constraint.data[address.len + i]) {
            return false;
        }
    }
    return true;
}

static bool is_within(name given, name constraint)
{
    if (given.type == GEN_IPADD) {
        return is_within_network(given.value, constraint.value);
    }
    if (constraint.local.data) {
        return slv_view_equal(given.local, constraint.local) &&
               equal_but_for_case(given.value, constraint.value);
    }
    return is_within_domain(given.value, constraint.value);
}

static slv_view parent_of(slv_view domain)
{
    return slv_view_skip(domain, head_until(domain, ".").len);
}

/* *.example.com stands for secret.example.com too. */
static bool is_wildcard_for(name given, name constraint)
{
    return given.type != GEN_IPADD && !constraint.local.data &&
           slv_view_starts_with(given.value, SLV_LITERAL("*")) && parent_of(given.value).len &&
           equal_but_for_case(parent_of(given.value), parent_of(constraint.value));
}

static bool is_allowed(name given, const NAME_CONSTRAINTS *constraints)
{
    for (int i = 0; i < sk_GENERAL_SUBTREE_num(constraints->excludedSubtrees); i++) {
        name excluded = read_name(sk_GENERAL_SUBTREE_value(constraints->excludedSubtrees, i)->base);
        if (excluded.type == given.type &&
            (is_within(given, excluded) || is_wildcard_for(given, excluded))) {
            return false;
        }
    }
    bool restricted = false;
    for (int i = 0; i < sk_GENERAL_SUBTREE_num(constraints->permittedSubtrees); i++) {
        name permitted =
            read_name(sk_GENERAL_SUBTREE_value(constraints->permittedSubtrees, i)->base);
        if (permitted.type != given.type) {
            continue;
        }
        if (is_within(given, permitted)) {
            return true;
        }
        restricted = true;
    }
    return !restricted;
}

static bool is_well_formed(name given)
{
    if (given.type == GEN_IPADD) {
        return true;
    }
    if ((given.type == GEN_EMAIL && !given.local.len) ||
        (given.type == GEN_URI && !given.value.len)) {
        return false;
    }
    return is_domain(given.value);
}

static bool has_only_allowed_names(const X509 *certificate, const NAME_CONSTRAINTS *constraints)
{
    SLV_AUTO(GENERAL_NAMES_freep)
    GENERAL_NAMES *names = X509_get_ext_d2i(certificate, NID_subject_alt_name, NULL, NULL);
    for (int i = 0; i < sk_GENERAL_NAME_num(names); i++) {
        name given = read_name(sk_GENERAL_NAME_value(names, i));
        given.value = given.type == GEN_URI ? host_of(given.value) : given.value;
        if (is_constrained_type(given.type) &&
            !(is_well_formed(given) && is_allowed(given, constraints))) {
            return false;
        }
    }
    return true;
}

static bool has_unknown_type(const STACK_OF(GENERAL_SUBTREE) * subtrees)
{
    for (int i = 0; i < sk_GENERAL_SUBTREE_num(subtrees); i++) {
        if (!is_constrained_type(sk_GENERAL_SUBTREE_value(subtrees, i)->base->type)) {
            return true;
        }
    }
    return false;
}

static bool is_host_label(slv_view label)
{
    for (size_t i = 0; i < label.len; i++) {
        uint8_t c = label.data[i];
        if (!isalnum(c) && c != '_' && c != ':' && !(c == '-' && i > 0)) {
            return false;
        }
    }
    return label.len > 0;
}

/* It may start with a wildcard, and end with a dot. */
static bool is_host_name(slv_view text)
{
    slv_view label = head_until(text, ".");
    bool good = is_host_label(label) || slv_view_is(label, "*");
    while (good && text.len > label.len + 1) {
        text = slv_view_skip(text, label.len + 1);
        label = head_until(text, ".");
        good = is_host_label(label);
    }
    return good;
}

/* Of several common names, Go reads the last. */
static bool is_named_like_a_host(const X509 *certificate)
{
    const X509_NAME *subject = X509_get_subject_name(certificate);
    int last = -1;
    for (int at = -1; (at = X509_NAME_get_index_by_NID(subject, NID_commonName, at)) >= 0;) {
        last = at;
    }
    uint8_t *utf8 = NULL;
    int len = last < 0 ? 0
                       : ASN1_STRING_to_UTF8(
                             &utf8, X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, last)));
    bool is_host = len > 0 && is_host_name(SLV_VIEW(utf8, (size_t)len));
    OPENSSL_free(utf8);
    return is_host;
}

static slv_status refuse(const char *why, slv_error *err)
{
    return slv_fail_openssl(err, SLV_E_VERIFY, SLV_NO_HINT, "a CA has name constraints, and %s",
                            why);
}

static slv_status check_below(const STACK_OF(X509) * chain, int authority, slv_error *err)
{
    int critical = 0;
    SLV_AUTO(NAME_CONSTRAINTS_freep)
    NAME_CONSTRAINTS *constraints =
        X509_get_ext_d2i(sk_X509_value(chain, authority), NID_name_constraints, &critical, NULL);
    if (!constraints) {
        return critical == -1 ? SLV_OK : refuse("they cannot be read", err);
    }
    if (critical && (has_unknown_type(constraints->permittedSubtrees) ||
                     has_unknown_type(constraints->excludedSubtrees))) {
        return refuse("they are critical and of a kind that Fabric does not know", err);
    }
    const X509 *member = sk_X509_value(chain, 0);
    if (X509_get_ext_by_NID(member, NID_subject_alt_name, -1) < 0 && is_named_like_a_host(member)) {
        return refuse("the certificate names a host only in its common name", err);
    }
    for (int i = 0; i < authority; i++) {
        if (!has_only_allowed_names(sk_X509_value(chain, i), constraints)) {
            return refuse("an alternative name is outside them", err);
        }
    }
    return SLV_OK;
}

slv_status slv_name_constraints_check(const STACK_OF(X509) * chain, slv_error *err)
{
    for (int authority = 1; authority < sk_X509_num(chain); authority++) {
        SLV_TRY(check_below(chain, authority, err));
    }
    return SLV_OK;
}
