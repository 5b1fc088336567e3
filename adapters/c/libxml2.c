/* libxml2's URI module, which resolves system identifiers, xml:base and XInclude. */
#include <libxml/uri.h>
#include <libxml/xmlmemory.h>

static const char *abilities(void) { return "\"capabilities\":[\"join\"]"; }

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

/* Never asked for, as it is not among the capabilities. */
static void build(const char *input, const char *component, const char *value) { abstain(); }
