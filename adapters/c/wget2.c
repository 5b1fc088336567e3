/* libwget's IRI, of GNU Wget2. It decodes escapes as it parses. No transfer is ever set up. */
#include <wget.h>

static const char *abilities(void) { return "\"capabilities\":[\"join\"],\"traits\":[\"fills-port\"]"; }

static void describe(const wget_iri_t *iri) {
    outcome("ok");
    field("scheme", iri->scheme);
    userinfo_field(iri->userinfo, iri->password);
    bare_host_field(iri->host);
    port_field(iri->port > 0, iri->port);
    if (iri->path) joined_field("path", "/", iri->path, ""); /* it holds a path without the first slash */
    else field("path", NULL);
    field("query", iri->query);
    field("fragment", iri->fragment);
}

static void resolve(const char *input, wget_iri_t *base) {
    wget_buffer_t *buffer = wget_buffer_alloc(256);
    const char *href = wget_iri_relative_to_abs(base, input, strlen(input), buffer);
    if (href) written(href);
    else failure("reject", "NULL", "cannot resolve");
    wget_buffer_free(&buffer);
}

static void parse(const char *input, const char *base) {
    wget_iri_t *iri = wget_iri_parse(base ? base : input, "utf-8");
    if (!iri) return failure("reject", "NULL", "not an IRI");
    if (base) resolve(input, iri);
    else describe(iri);
    wget_iri_free(&iri);
}

/* Never asked for, as it is not among the capabilities. */
static void build(const char *input, const char *component, const char *value) { abstain(); }
