/* Preparing a value for a setter. A record checks nothing, so its caller must. */
#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
#define DIGITS "0123456789"

static inline int is(const char *text, const char *other) { return !strcmp(text, other); }

static inline int is_made_of(const char *text, const char *allowed) { return *text && !text[strspn(text, allowed)]; }

static inline int is_port(const char *value) { return is_made_of(value, DIGITS) && strlen(value) < 6 && atoi(value) < 65536; }

/* A copy with no brackets around an address. */
static inline char *bare_host(const char *host) {
    size_t length = strlen(host);
    if (*host != '[' || host[length - 1] != ']') return strdup(host);
    char *inner = strndup(host + 1, length - 2);
    if (is_address(inner) && !strchr(inner, '%')) return inner;
    free(inner);
    return strdup(host);
}

/* Whether a record can take the value. What has an escape can always be taken. */
static inline int is_valid(const char *component, const char *value) {
    if (is(component, "scheme")) return is_made_of(value, LETTERS DIGITS "+.-") && strchr(LETTERS, *value);
    if (is(component, "port")) return is_port(value);
    if (is(component, "path")) return *value == '/';
    if (!is(component, "host")) return !is(component, "segment");
    char *bare = bare_host(value);
    int is_host = !is(bare, value) || is_made_of(value, LETTERS DIGITS "_.-");
    free(bare);
    return is_host;
}

/* The value as the URL text of its component. A new user or password goes into the old userinfo. */
static inline char *url_text(const char *component, const char *value, const char *userinfo) {
    if (is(component, "scheme") || is(component, "host") || is(component, "port")) return strdup(value);
    char *text = NULL;
    size_t size, colon = userinfo ? strcspn(userinfo, ":") : 0;
    FILE *stream = open_memstream(&text, &size);
    if (is(component, "query")) fputs("k=", stream);
    if (is(component, "password") && userinfo) fprintf(stream, "%.*s:", (int)colon, userinfo);
    for (unsigned char c; (c = *value); value++) {
        int is_plain = strchr(LETTERS DIGITS "-._~", c) || (c == '/' && is(component, "path"));
        fprintf(stream, is_plain ? "%c" : "%%%02X", c);
    }
    if (is(component, "user") && userinfo) fputs(userinfo + colon, stream);
    fclose(stream);
    return text;
}
