/* apr_uri_parse, of the Apache Portable Runtime, which the Apache HTTP Server uses. */
#include <apr_uri.h>

static const char *abilities(void) { return "\"capabilities\":[]"; }

static void parse(const char *input, const char *base) {
    static apr_pool_t *pool;
    if (!pool && (apr_initialize() || apr_pool_create(&pool, NULL))) abort();
    apr_pool_clear(pool);
    apr_uri_t uri;
    if (apr_uri_parse(pool, input, &uri)) return failure("reject", "APR_EGENERAL", "not a URI");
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

/* Never asked for, as it is not among the capabilities. */
static void build(const char *input, const char *component, const char *value) { abstain(); }
