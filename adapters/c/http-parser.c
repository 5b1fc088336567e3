/* The parser of request targets in http-parser, which Node used up to version 11. It writes no URL. */
#include <http_parser.h>

static const char *abilities(void) { return "\"capabilities\":[],\"traits\":[\"empty-is-absent\",\"request-target\"]"; }

static void parse(const char *input, const char *base) {
    static const struct { const char *name; int index; } PARTS[] = {
        {"scheme", UF_SCHEMA}, {"userinfo", UF_USERINFO}, {"host", UF_HOST}, {"port", UF_PORT},
        {"path", UF_PATH}, {"query", UF_QUERY}, {"fragment", UF_FRAGMENT},
    };
    struct http_parser_url url;
    http_parser_url_init(&url);
    if (http_parser_parse_url(input, strlen(input), 0, &url)) return failure("reject", "1", "not a request target");
    outcome("ok");
    for (size_t n = 0; n < sizeof PARTS / sizeof *PARTS; n++) {
        int index = PARTS[n].index, is_set = url.field_set >> index & 1;
        char *text = is_set ? strndup(input + url.field_data[index].off, url.field_data[index].len) : NULL;
        if (index == UF_HOST) bare_host_field(text);
        else field(PARTS[n].name, text);
        free(text);
    }
}

/* Never asked for, as it is not among the capabilities. */
static void build(const char *input, const char *component, const char *value) { abstain(); }
