/* Writing a reading, for libraries whose accessors give strings and numbers. */
static inline void failure(const char *word, const char *kind, const char *detail) {
    char error[300];
    snprintf(error, sizeof error, "%s: %s", kind, detail);
    outcome(word), field("error", error);
}

static inline void abstain(void) { outcome("abstain"), field("error", "its API has no such operation"); }

static inline char *joined(const char *first, const char *second, const char *third) {
    char *text = NULL;
    if (asprintf(&text, "%s%s%s", first, second, third) < 0) abort();
    return text;
}

static inline void joined_field(const char *name, const char *first, const char *second, const char *third) {
    char *text = joined(first, second, third);
    field(name, text);
    free(text);
}

static inline void userinfo_field(const char *user, const char *password) {
    if (password) joined_field("userinfo", user ? user : "", ":", password);
    else field("userinfo", user);
}

/* Whether it is spelled as an IPv6 address, with or without a zone. */
static inline int is_address(const char *host) {
    size_t length = strspn(host, "0123456789abcdefABCDEF:."), colons = 0;
    if (host[length] && host[length] != '%') return 0;
    for (size_t n = 0; n < length; n++) colons += host[n] == ':';
    return colons >= 6 || memmem(host, length, "::", 2);
}

/* For a library that takes the brackets off a host. Only an address gets them back. */
static inline void bare_host_field(const char *host) {
    if (host && is_address(host)) joined_field("host", "[", host, "]");
    else field("host", host);
}

static inline void port_field(int is_present, long port) {
    if (is_present) fprintf(out, ",\"port\":\"%ld\"", port);
    else field("port", NULL);
}

/* The reading of a URL that the library wrote, and the start of "built", which the caller ends. */
static inline void begin_built(const char *href) {
    parse(href, NULL);
    fputs(",\"built\":{", out);
}

/* The answer of a resolver or a builder that gives only a string. */
static inline void written(const char *href) {
    begin_built(href), outcome("ok"), field("href", href), fputc('}', out);
}
