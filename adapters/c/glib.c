/* GLib's GUri, with G_URI_FLAGS_ENCODED, so that it keeps the escapes of reserved characters. */
#include <glib.h>

static const char *abilities(void) { return "\"capabilities\":[\"join\",\"build\"]"; }

/* None if the decoder refuses the query, as it does a name with no "=". */
static void params(const char *query) {
    GUriParamsIter pairs;
    GError *error = NULL;
    g_uri_params_iter_init(&pairs, query, -1, "&", G_URI_PARAMS_WWW_FORM);
    while (g_uri_params_iter_next(&pairs, NULL, NULL, &error)) continue;
    if (error) return g_error_free(error);
    g_uri_params_iter_init(&pairs, query, -1, "&", G_URI_PARAMS_WWW_FORM);
    fputs(",\"params\":[", out);
    char *name, *value;
    for (int n = 0; g_uri_params_iter_next(&pairs, &name, &value, NULL); n++) {
        fputs(n ? ",[" : "[", out), quote(name), fputc(',', out), quote(value), fputc(']', out);
        g_free(name), g_free(value);
    }
    fputc(']', out);
}

static void describe(GUri *uri) {
    g_autofree char *href = g_uri_to_string(uri);
    outcome("ok");
    field("scheme", g_uri_get_scheme(uri));
    field("userinfo", g_uri_get_userinfo(uri));
    bare_host_field(g_uri_get_host(uri));
    port_field(g_uri_get_port(uri) >= 0, g_uri_get_port(uri));
    field("path", g_uri_get_path(uri));
    field("query", g_uri_get_query(uri));
    field("fragment", g_uri_get_fragment(uri));
    params(g_uri_get_query(uri) ?: "");
    field("href", href);
}

static void parse(const char *input, const char *base) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GUri) parent = base ? g_uri_parse(base, G_URI_FLAGS_ENCODED, &error) : NULL;
    g_autoptr(GUri) uri = error ? NULL : g_uri_parse_relative(parent, input, G_URI_FLAGS_ENCODED, &error);
    if (uri) describe(uri);
    else failure("reject", "GUriError", error ? error->message : "NULL");
}

/* g_uri_build takes a record. */
static void build(const char *input, const char *component, const char *value) {
    g_autoptr(GUri) uri = g_uri_parse(input, G_URI_FLAGS_ENCODED, NULL);
    if (!uri) return parse(input, NULL);
    if (!*(g_uri_get_host(uri) ?: "") || !is_valid(component, value)) return abstain();
    g_autofree char *text = url_text(component, value, g_uri_get_userinfo(uri) ?: ""), *host = bare_host(value);
    g_autoptr(GUri) built = g_uri_build(
        G_URI_FLAGS_ENCODED,
        is(component, "scheme") ? text : g_uri_get_scheme(uri),
        is(component, "user") || is(component, "password") ? text : g_uri_get_userinfo(uri),
        is(component, "host") ? host : g_uri_get_host(uri),
        is(component, "port") ? atoi(value) : g_uri_get_port(uri),
        is(component, "path") ? text : g_uri_get_path(uri),
        is(component, "query") ? text : g_uri_get_query(uri),
        is(component, "fragment") ? text : g_uri_get_fragment(uri));
    g_autofree char *href = g_uri_to_string(built);
    begin_built(href), describe(built), fputc('}', out);
}
