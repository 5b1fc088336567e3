/* libcurl's URL API, for any scheme. No transfer is ever set up. */
#include <curl/curl.h>

static const char *abilities(void) {
    return "\"capabilities\":[\"join\",\"build\"],\"traits\":[\"empty-is-absent\"]";
}

/* NULL if the part is absent. */
static char *get(CURLU *url, CURLUPart which) {
    char *text = NULL;
    curl_url_get(url, which, &text, 0);
    return text;
}

static void part(CURLU *url, const char *name, CURLUPart which) {
    char *text = get(url, which);
    field(name, text);
    curl_free(text);
}

static void authority(CURLU *url) {
    char *user = get(url, CURLUPART_USER), *password = get(url, CURLUPART_PASSWORD);
    char *host = get(url, CURLUPART_HOST), *zone = get(url, CURLUPART_ZONEID);
    char *login = NULL, *zoned = NULL;
    if (password && asprintf(&login, "%s:%s", user ? user : "", password) < 0) abort();
    /* The zone has an accessor of its own. It goes back where curl writes it. */
    if (host && zone && *host == '[' &&
        asprintf(&zoned, "%.*s%%25%s]", (int)strlen(host) - 1, host, zone) < 0) abort();
    field("userinfo", login ? login : user);
    field("host", zoned ? zoned : host);
    free(login), free(zoned);
    curl_free(user), curl_free(password), curl_free(host), curl_free(zone);
}

static void describe(CURLU *url, CURLUcode code) {
    outcome(code ? "reject" : "ok");
    if (code) {
        char error[200];
        snprintf(error, sizeof error, "CURLUcode: %s", curl_url_strerror(code));
        field("error", error);
    } else {
        part(url, "scheme", CURLUPART_SCHEME);
        authority(url);
        part(url, "port", CURLUPART_PORT);
        part(url, "path", CURLUPART_PATH);
        part(url, "query", CURLUPART_QUERY);
        part(url, "fragment", CURLUPART_FRAGMENT);
        part(url, "href", CURLUPART_URL);
    }
}

static void parse(const char *input, const char *base) {
    CURLU *url = curl_url();
    CURLUcode code = base ? curl_url_set(url, CURLUPART_URL, base, CURLU_NON_SUPPORT_SCHEME) : 0;
    if (!code) code = curl_url_set(url, CURLUPART_URL, input, CURLU_NON_SUPPORT_SCHEME);
    describe(url, code);
    curl_url_cleanup(url);
}

static const struct setter {
    const char *component;
    CURLUPart part;
    unsigned flags;
} SETTERS[] = {
    {"scheme", CURLUPART_SCHEME, CURLU_NON_SUPPORT_SCHEME},
    {"user", CURLUPART_USER, CURLU_URLENCODE},
    {"password", CURLUPART_PASSWORD, CURLU_URLENCODE},
    {"host", CURLUPART_HOST, 0},
    {"port", CURLUPART_PORT, 0},
    {"path", CURLUPART_PATH, CURLU_URLENCODE},
    {"query", CURLUPART_QUERY, CURLU_URLENCODE | CURLU_APPENDQUERY},
    {"fragment", CURLUPART_FRAGMENT, CURLU_URLENCODE},
    {NULL, 0, 0},
};

static CURLUcode set(CURLU *url, const struct setter *setter, const char *value) {
    if (setter->part != CURLUPART_QUERY) return curl_url_set(url, setter->part, value, setter->flags);
    /* Only in appending does it take a name and a value, and leave the "=" between them. */
    char *pair = NULL;
    if (asprintf(&pair, "k=%s", value) < 0) abort();
    curl_url_set(url, CURLUPART_QUERY, NULL, 0);
    CURLUcode code = curl_url_set(url, CURLUPART_QUERY, pair, setter->flags);
    free(pair);
    return code;
}

static void build(const char *input, const char *component, const char *value) {
    const struct setter *setter = SETTERS;
    while (setter->component && strcmp(setter->component, component)) setter++;
    if (!setter->component) {
        outcome("abstain");
        field("error", "its API has no such operation");
        return;
    }
    CURLU *url = curl_url();
    char *href = NULL;
    CURLUcode code = curl_url_set(url, CURLUPART_URL, input, CURLU_NON_SUPPORT_SCHEME);
    if (!code) code = set(url, setter, value);
    if (!code) code = curl_url_get(url, CURLUPART_URL, &href, 0);
    if (!code) {
        parse(href, NULL);
        fputs(",\"built\":{", out);
    }
    describe(url, code);
    if (!code) fputc('}', out);
    curl_free(href);
    curl_url_cleanup(url);
}
