#include "tools/sandbox/msp_folders.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/file.h"
#include "base/yaml.h"
#include "fabric/certificate.h"
#include "tools/sandbox/ca.h"

slv_path_string slv_path(const char *format, ...)
{
    slv_path_string path;
    va_list args;
    va_start(args, format);
    int len = vsnprintf(path.text, sizeof path.text, format, args);
    va_end(args);
    assert(len >= 0 && (size_t)len < sizeof path.text);
    return path;
}

typedef struct holder {
    const char *folder;
    const char *prefix; /* its name is this and the domain */
    const char *role;
    const char *profile;
} holder;

static const holder peer = {"peers", "peer0.", "peer", NULL};
static const holder users[] = {
    {"users", "User1@", "client", "user1"},
    {"users", "Admin@", "admin", "admin"},
};

static slv_path_string member_folder(const char *dir, const slv_sandbox_member *member)
{
    return slv_path("%s/" SLV_MSP_FOLDERS "/peerOrganizations/%s", dir, member->domain);
}

static slv_path_string msp_folder(const char *dir, const slv_sandbox_member *member,
                                  const holder *who)
{
    return slv_path("%s/%s/%s%s/msp", member_folder(dir, member).text, who->folder, who->prefix,
                    member->domain);
}

static slv_path_string authority_file(const slv_sandbox_member *member)
{
    return slv_path("ca.%s-cert.pem", member->domain);
}

static slv_status save(const char *parent, const char *folder, const char *name,
                       const slv_writer *content, slv_error *err)
{
    SLV_TRY(slv_folder_make(slv_path("%s/%s", parent, folder).text, err));
    return slv_file_replace(slv_path("%s/%s/%s", parent, folder, name).text,
                            slv_writer_view(content),
                            content->secret ? SLV_MODE_PRIVATE : SLV_MODE_PUBLIC, err);
}

static slv_status create_msp(const char *dir, const slv_sandbox_member *member, const holder *who,
                             const slv_certified_key *authority, slv_error *err)
{
    slv_path_string name = slv_path("%s%s", who->prefix, member->domain);
    SLV_AUTO(slv_certified_key_clear) slv_certified_key issued = {0};
    SLV_TRY(slv_ca_issue(authority, member->domain, who->role, name.text, &issued, err));

    slv_path_string msp = msp_folder(dir, member, who);
    SLV_TRY(save(msp.text, "keystore", "priv_sk", &issued.key_pem, err));
    SLV_TRY(save(msp.text, "signcerts", slv_path("%s-cert.pem", name.text).text,
                 &issued.certificate_pem, err));
    return save(msp.text, "cacerts", authority_file(member).text, &authority->certificate_pem, err);
}

static slv_status create_member(const char *dir, const slv_sandbox_member *member, slv_error *err)
{
    SLV_AUTO(slv_certified_key_clear) slv_certified_key authority = {0};
    SLV_TRY(slv_ca_create(member->domain, slv_path("ca.%s", member->domain).text, &authority, err));
    slv_path_string folder = member_folder(dir, member);
    SLV_TRY(save(folder.text, "ca", "priv_sk", &authority.key_pem, err));
    SLV_TRY(save(folder.text, "ca", authority_file(member).text, &authority.certificate_pem, err));
    for (size_t i = 0; i < SLV_COUNT(users); i++) {
        SLV_TRY(create_msp(dir, member, &users[i], &authority, err));
    }
    return member == slv_sandbox_members ? create_msp(dir, member, &peer, &authority, err) : SLV_OK;
}

slv_status slv_msp_folders_create(const char *dir, slv_error *err)
{
    for (size_t i = 0; i < SLV_CHANNEL_MEMBERS; i++) {
        SLV_TRY(create_member(dir, &slv_sandbox_members[i], err));
    }
    return SLV_OK;
}

static slv_status load_authority(const char *dir, const slv_sandbox_member *member, slv_writer *pem,
                                 slv_error *err)
{
    slv_path_string path =
        slv_path("%s/ca/%s", member_folder(dir, member).text, authority_file(member).text);
    SLV_TRY(slv_file_read_regular(path.text, SLV_CERTIFICATE_MAX_BYTES, pem, err));
    SLV_AUTO(slv_certificate_clear) slv_certificate certificate = {0};
    SLV_TRY_IN(slv_certificate_parse(slv_writer_view(pem), &certificate, err), err, "%s",
               path.text);
    return SLV_OK;
}

slv_status slv_msp_folders_load(const char *dir, slv_channel *channel, slv_error *err)
{
    for (size_t i = 0; i < SLV_CHANNEL_MEMBERS; i++) {
        SLV_TRY(load_authority(dir, &slv_sandbox_members[i], &channel->authorities[i], err));
    }
    return slv_identity_load(slv_sandbox_members->msp_id,
                             msp_folder(dir, slv_sandbox_members, &peer).text, &channel->peer, err);
}

static slv_status write_profile(const char *dir, const slv_sandbox_member *member,
                                const holder *user, const slv_address *address, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    slv_write_text(&text, "# The sandbox writes this file anew at each start.\npeer: ");
    slv_yaml_write_scalar(&text, slv_view_text(slv_address_text(address).text));
    slv_write_format(&text, "\nchannel: %s\nmsp_id: %s\nmsp_dir: %s\n", SLV_CHANNEL_NAME,
                     member->msp_id, msp_folder(".", member, user).text);
    SLV_TRY(slv_writer_check(&text, err));
    return slv_file_replace(slv_path("%s/%s-%s.yaml", dir, member->name, user->profile).text,
                            slv_writer_view(&text), SLV_MODE_PUBLIC, err);
}

slv_status slv_msp_folders_write_profiles(const char *dir, const slv_address *address,
                                          slv_error *err)
{
    for (size_t i = 0; i < SLV_CHANNEL_MEMBERS; i++) {
        for (size_t j = 0; j < SLV_COUNT(users); j++) {
            SLV_TRY(write_profile(dir, &slv_sandbox_members[i], &users[j], address, err));
        }
    }
    return SLV_OK;
}
