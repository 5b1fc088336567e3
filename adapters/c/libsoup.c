/* SoupURI, of libsoup 2. It decodes userinfo, and never writes a password. Version 3 uses GUri. */
#include <libsoup/soup.h>

static const char *abilities(void) { return "\"capabilities\":[\"join\",\"build\"],\"traits\":[\"fills-port\"]"; }

/* Pair by pair, because a table forgets the order. */
static void params(const char *query) {
    g_auto(GStrv) pieces = g_strsplit(query, "&", -1);
    int n = 0;
    fputs(",\"params\":[", out);
    for (char **piece = pieces; *piece; piece++) {
        g_autoptr(GHashTable) table = soup_form_decode(*piece);
        GHashTableIter pairs;
        void *name, *value;
        for (g_hash_table_iter_init(&pairs, table); g_hash_table_iter_next(&pairs, &name, &value);)
            fputs(n++ ? ",[" : "[", out), quote(name), fputc(',', out), quote(value), fputc(']', out);
    }
    fputc(']', out);
}

static void describe(SoupURI *uri) {
    g_autofree char *href = soup_uri_to_string(uri, FALSE);
    outcome("ok");
    field("scheme", uri->scheme);
    userinfo_field(uri->user, uri->password);
    bare_host_field(uri->host);
    port_field(uri->port > 0, uri->port);
    field("path", uri->path);
    field("query", uri->query);
    field("fragment", uri->fragment);
    params(uri->query ?: "");
    field("href", href);
}

static void parse(const char *input, const char *base) {
    SoupURI *parent = base ? soup_uri_new(base) : NULL;
    SoupURI *uri = parent ? soup_uri_new_with_base(parent, input) : base ? NULL : soup_uri_new(input);
    if (uri) describe(uri), soup_uri_free(uri);
    else failure("reject", "NULL", "not a URI");
    if (parent) soup_uri_free(parent);
}

/* The setters only fill a record. The user is plain text in it, and the rest is URL text. */
static void set(SoupURI *uri, const char *component, const char *value) {
    g_autofree char *text = url_text(component, value, NULL), *host = bare_host(value);
    if (is(component, "scheme")) soup_uri_set_scheme(uri, value);
    if (is(component, "user")) soup_uri_set_user(uri, value);
    if (is(component, "host")) soup_uri_set_host(uri, host);
    if (is(component, "port")) soup_uri_set_port(uri, atoi(value));
    if (is(component, "path")) soup_uri_set_path(uri, text);
    if (is(component, "query")) soup_uri_set_query_from_fields(uri, "k", value, NULL);
    if (is(component, "fragment")) soup_uri_set_fragment(uri, text);
}

static void build(const char *input, const char *component, const char *value) {
    SoupURI *uri = soup_uri_new(input);
    if (!uri) return parse(input, NULL);
    if (*(uri->host ?: "") && !uri->password && !is(component, "password") && is_valid(component, value)) {
        set(uri, component, value);
        g_autofree char *href = soup_uri_to_string(uri, FALSE);
        begin_built(href), describe(uri), fputc('}', out);
    } else {
        abstain();
    }
    soup_uri_free(uri);
}
