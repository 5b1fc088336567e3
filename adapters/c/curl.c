/* libcurl's URL API, for any scheme. No transfer is ever set up. */
#include <curl/curl.h>

static const char *traits(void) { return "\"empty-is-absent\""; }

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

static void parse(const char *input, const char *base) {
    CURLU *url = curl_url();
    CURLUcode code = base ? curl_url_set(url, CURLUPART_URL, base, CURLU_NON_SUPPORT_SCHEME) : 0;
    if (!code) code = curl_url_set(url, CURLUPART_URL, input, CURLU_NON_SUPPORT_SCHEME);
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
    curl_url_cleanup(url);
}
