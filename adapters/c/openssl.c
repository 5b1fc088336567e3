/* OSSL_parse_url, with which OpenSSL reads the URLs of OCSP responders, CRLs and proxies. It writes no URL. */
#include <openssl/err.h>
#include <openssl/http.h>

static const char *abilities(void) { return "\"capabilities\":[],\"traits\":[\"empty-is-absent\"]"; }

/* It gives "" for what is absent, and 0 for an absent port. */
static void part(const char *name, char *text) {
    field(name, text && *text ? text : NULL);
    OPENSSL_free(text);
}

static void parse(const char *input, const char *base) {
    char *scheme, *user, *host, *path, *query, *fragment;
    int port;
    if (!OSSL_parse_url(input, &scheme, &user, &host, NULL, &port, &path, &query, &fragment)) {
        failure("reject", "ERR_LIB_HTTP", ERR_reason_error_string(ERR_peek_last_error()) ?: "not a URL");
        return ERR_clear_error();
    }
    outcome("ok");
    part("scheme", scheme), part("userinfo", user), part("host", host);
    port_field(port > 0, port);
    part("path", path), part("query", query), part("fragment", fragment);
}

/* Never asked for, as it is not among the capabilities. */
static void build(const char *input, const char *component, const char *value) { abstain(); }
