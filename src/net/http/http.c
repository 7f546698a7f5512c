#include "net/http/http.h"

#include <strings.h>

#include "base/text.h"

void slv_http_response_clear(slv_http_response *response)
{
    slv_writer_clear(&response->body);
}

const char *slv_http_find(slv_http_pairs pairs, const char *name)
{
    for (size_t i = 0; i < pairs.count; i++) {
        if (strcasecmp(pairs.at[i].name, name) == 0) {
            return pairs.at[i].value;
        }
    }
    return NULL;
}

slv_view slv_http_bearer_token(const slv_http_request *request)
{
    static const char scheme[] = "Bearer ";
    const char *value = slv_http_find(request->headers, "Authorization");
    if (!value || strncasecmp(value, scheme, strlen(scheme)) != 0) {
        return SLV_EMPTY;
    }
    return slv_text_trim(slv_view_text(value + strlen(scheme)));
}

bool slv_http_path_matches(const char *pattern, const char *path, slv_view segments[2])
{
    segments[0] = segments[1] = SLV_EMPTY;
    slv_view *segment = segments;
    while (*pattern) {
        if (*pattern == '{') {
            *segment = SLV_VIEW(path, strcspn(path, "/"));
            if (!segment->len) {
                return false;
            }
            path += segment++->len;
            pattern += strlen("{}");
        } else if (*pattern++ != *path++) {
            return false;
        }
    }
    return !*path || strcmp(path, "/") == 0;
}

void slv_http_respond_json(slv_http_response *response, unsigned status, const cJSON *value)
{
    response->status = status;
    response->content_type = "application/json";
    slv_write_json(&response->body, value, SLV_JSON_COMPACT);
    slv_write_u8(&response->body, '\n');
}

void slv_http_respond_error(slv_http_response *response, unsigned status, const char *code,
                            const slv_error *err)
{
    SLV_AUTO(slv_json_freep)
    cJSON *body =
        slv_json_pack("{s:[o], s:s, s:o}", "errors", slv_json_text(slv_view_text(err->message)),
                      "code", code, "hint", slv_json_text(slv_view_text(err->hint)));
    slv_writer_clear(&response->body);
    slv_http_respond_json(response, status, body);
}
