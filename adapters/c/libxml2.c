/* libxml2's URI module, which resolves system identifiers, xml:base and XInclude. */
#include <libxml/uri.h>
#include <libxml/xmlmemory.h>

static const char *abilities(void) { return "\"capabilities\":[\"join\",\"build\"]"; }

static void resolve(const char *input, const char *base) {
    xmlChar *href = xmlBuildURI(BAD_CAST input, BAD_CAST base);
    if (href) written((char *)href);
    else failure("reject", "NULL", "cannot resolve");
    xmlFree(href);
}

static void parse(const char *input, const char *base) {
    if (base) return resolve(input, base);
    xmlURIPtr raw = xmlParseURIRaw(input, 1);
    if (!raw) return failure("reject", "NULL", "not a URI reference");
    /* xmlSaveUri escapes what it is given, so it takes the components as xmlParseURI decodes them. */
    xmlURIPtr decoded = xmlParseURI(input);
    xmlChar *href = xmlSaveUri(decoded);
    outcome("ok");
    field("scheme", raw->scheme);
    field("userinfo", raw->user);
    field("host", raw->server);
    port_field(raw->port > 0, raw->port);
    field("path", raw->path);
    field("query", raw->query_raw);
    field("fragment", raw->fragment);
    field("href", (char *)href);
    xmlFree(href), xmlFreeURI(decoded), xmlFreeURI(raw);
}

/* xmlSaveUri takes a record of plain text, apart from the query. Its userinfo is one piece. */
static void set(xmlURI uri, const char *component, const char *value) {
    char *text = is(component, "query") ? url_text(component, value, NULL) : strdup(value);
    if (is(component, "scheme")) uri.scheme = text;
    if (is(component, "user")) uri.user = text;
    if (is(component, "host")) uri.server = text;
    if (is(component, "port")) uri.port = atoi(text);
    if (is(component, "path")) uri.path = text;
    if (is(component, "query")) uri.query_raw = text;
    if (is(component, "fragment")) uri.fragment = text;
    xmlChar *href = xmlSaveUri(&uri);
    written((char *)href);
    xmlFree(href), free(text);
}

static void build(const char *input, const char *component, const char *value) {
    xmlURIPtr uri = xmlParseURI(input);
    if (!uri) return parse(input, NULL);
    int has_password = is(component, "user") && (strchr(value, ':') || strchr(uri->user ?: "", ':'));
    if (!uri->server || has_password || is(component, "password") || !is_valid(component, value)) abstain();
    else set(*uri, component, value);
    xmlFreeURI(uri);
}
