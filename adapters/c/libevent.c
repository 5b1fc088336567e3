/* libevent's evhttp_uri, in its conformant mode. */
#include <event2/http.h>
#include <event2/keyvalq_struct.h>

static const char *abilities(void) { return "\"capabilities\":[\"build\"]"; }

/* None if the decoder refuses the query, as it does a name with no "=". */
static void params(const char *query) {
    struct evkeyvalq pairs;
    if (evhttp_parse_query_str(query, &pairs)) return;
    fputs(",\"params\":[", out);
    for (struct evkeyval *one = pairs.tqh_first; one; one = one->next.tqe_next) {
        fputc('[', out), quote(one->key), fputc(',', out), quote(one->value);
        fputs(one->next.tqe_next ? "]," : "]", out);
    }
    fputc(']', out);
    evhttp_clear_headers(&pairs);
}

/* NULL if the components make no URL. */
static char *href(struct evhttp_uri *uri) {
    static char text[1 << 21]; /* room for the longest input and value, with every byte escaped */
    return evhttp_uri_join(uri, text, sizeof text);
}

static void describe(struct evhttp_uri *uri) {
    outcome("ok");
    field("scheme", evhttp_uri_get_scheme(uri));
    field("userinfo", evhttp_uri_get_userinfo(uri));
    field("host", evhttp_uri_get_host(uri));
    port_field(evhttp_uri_get_port(uri) >= 0, evhttp_uri_get_port(uri));
    field("path", evhttp_uri_get_path(uri));
    field("query", evhttp_uri_get_query(uri));
    field("fragment", evhttp_uri_get_fragment(uri));
    params(evhttp_uri_get_query(uri) ?: "");
    field("href", href(uri));
}

static void parse(const char *input, const char *base) {
    struct evhttp_uri *uri = evhttp_uri_parse(input);
    if (!uri) return failure("reject", "NULL", "not a URI reference");
    describe(uri);
    evhttp_uri_free(uri);
}

/* Each setter takes URL text, and checks it. */
static int set(struct evhttp_uri *uri, const char *component, const char *text) {
    if (is(component, "scheme")) return evhttp_uri_set_scheme(uri, text);
    if (is(component, "host")) return evhttp_uri_set_host(uri, text);
    if (is(component, "port")) return evhttp_uri_set_port(uri, atoi(text));
    if (is(component, "path")) return evhttp_uri_set_path(uri, text);
    if (is(component, "query")) return evhttp_uri_set_query(uri, text);
    if (is(component, "fragment")) return evhttp_uri_set_fragment(uri, text);
    return evhttp_uri_set_userinfo(uri, text);
}

static void build(const char *input, const char *component, const char *value) {
    if (is(component, "segment") || (is(component, "port") && !is_port(value))) return abstain();
    struct evhttp_uri *uri = evhttp_uri_parse(input);
    if (!uri) return parse(input, NULL);
    char *text = url_text(component, value, evhttp_uri_get_userinfo(uri) ?: "");
    char *result = set(uri, component, text) ? NULL : href(uri);
    if (result) begin_built(result), describe(uri), fputc('}', out);
    else failure("reject", "-1", "the setter or the writer refuses");
    free(text), evhttp_uri_free(uri);
}
