/* ne_uri, of the WebDAV client library neon. */
#include <ne_alloc.h>
#include <ne_uri.h>

static const char *abilities(void) { return "\"capabilities\":[\"join\",\"build\"]"; }

static void describe(const ne_uri *uri) {
    char *href = ne_uri_unparse(uri);
    outcome("ok");
    field("scheme", uri->scheme);
    field("userinfo", uri->userinfo);
    field("host", uri->host);
    port_field(uri->port > 0, uri->port);
    field("path", uri->path);
    field("query", uri->query);
    field("fragment", uri->fragment);
    field("href", href);
    ne_free(href);
}

static void parse(const char *input, const char *base) {
    ne_uri given = {0}, parent = {0}, resolved = {0};
    if (ne_uri_parse(input, &given) || (base && ne_uri_parse(base, &parent))) failure("reject", "-1", "not a URI reference");
    else describe(base ? ne_uri_resolve(&parent, &given, &resolved) : &given);
    ne_uri_free(&resolved), ne_uri_free(&parent), ne_uri_free(&given);
}

/* ne_uri_unparse takes a record. */
static void set(ne_uri uri, const char *component, const char *value) {
    char *text = url_text(component, value, uri.userinfo ?: "");
    if (is(component, "scheme")) uri.scheme = text;
    if (is(component, "user") || is(component, "password")) uri.userinfo = text;
    if (is(component, "host")) uri.host = text;
    if (is(component, "port")) uri.port = atoi(text);
    if (is(component, "path")) uri.path = text;
    if (is(component, "query")) uri.query = text;
    if (is(component, "fragment")) uri.fragment = text;
    char *href = ne_uri_unparse(&uri);
    written(href);
    ne_free(href), free(text);
}

static void build(const char *input, const char *component, const char *value) {
    ne_uri uri = {0};
    if (ne_uri_parse(input, &uri)) parse(input, NULL);
    else if (*(uri.host ?: "") && is_valid(component, value)) set(uri, component, value);
    else abstain();
    ne_uri_free(&uri);
}
