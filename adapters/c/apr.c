/* apr_uri_parse, of the Apache Portable Runtime, which the Apache HTTP Server uses. */
#include <apr_uri.h>

static const char *abilities(void) { return "\"capabilities\":[\"build\"]"; }

static apr_pool_t *pool;

/* Frees all that the last call allocated. */
static apr_status_t split(const char *input, apr_uri_t *uri) {
    if (!pool && (apr_initialize() || apr_pool_create(&pool, NULL))) abort();
    apr_pool_clear(pool);
    return apr_uri_parse(pool, input, uri);
}

static void parse(const char *input, const char *base) {
    apr_uri_t uri;
    if (split(input, &uri)) return failure("reject", "APR_EGENERAL", "not a URI");
    outcome("ok");
    field("scheme", uri.scheme);
    userinfo_field(uri.user, uri.password);
    bare_host_field(uri.hostname);
    field("port", uri.port_str);
    field("path", uri.path);
    field("query", uri.query);
    field("fragment", uri.fragment);
    field("href", apr_uri_unparse(pool, &uri, APR_URI_UNP_REVEALPASSWORD));
}

/* apr_uri_unparse takes a record. */
static void build(const char *input, const char *component, const char *value) {
    apr_uri_t uri;
    if (split(input, &uri)) return parse(input, NULL);
    if (!*(uri.hostname ?: "") || !is_valid(component, value)) return abstain();
    char *text = is(component, "host") ? bare_host(value) : url_text(component, value, NULL);
    if (is(component, "scheme")) uri.scheme = text;
    if (is(component, "user")) uri.user = text;
    if (is(component, "password")) uri.password = text;
    if (is(component, "host")) uri.hostname = text;
    if (is(component, "port")) uri.port_str = text, uri.port = atoi(text);
    if (is(component, "path")) uri.path = text;
    if (is(component, "query")) uri.query = text;
    if (is(component, "fragment")) uri.fragment = text;
    char *href = strdup(apr_uri_unparse(pool, &uri, APR_URI_UNP_REVEALPASSWORD));
    written(href);
    free(href), free(text);
}
