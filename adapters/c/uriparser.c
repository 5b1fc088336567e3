/* uriparser, a strict parser of RFC 3986, with its own query decoder. */
#include <uriparser/Uri.h>

static const char *abilities(void) { return "\"capabilities\":[\"join\"]"; }

static void range(const char *name, const char *format, UriTextRangeA text) {
    char *copy = NULL;
    if (text.first && asprintf(&copy, format, (int)(text.afterLast - text.first), text.first) < 0) abort();
    field(name, copy);
    free(copy);
}

/* The path is a list of segments, which hold nothing that JSON escapes. */
static void path(const UriUriA *uri) {
    fprintf(out, ",\"path\":\"%s", uri->absolutePath || (uri->hostText.first && uri->pathHead) ? "/" : "");
    for (UriPathSegmentA *one = uri->pathHead; one; one = one->next)
        fprintf(out, "%.*s%s", (int)(one->text.afterLast - one->text.first), one->text.first, one->next ? "/" : "");
    fputc('"', out);
}

static void params(UriTextRangeA query) {
    UriQueryListA *list = NULL;
    if (query.first && uriDissectQueryMallocA(&list, NULL, query.first, query.afterLast)) abort();
    fputs(",\"params\":[", out);
    for (UriQueryListA *one = list; one; one = one->next) {
        fputc('[', out), quote(one->key), fputc(',', out), quote(one->value);
        fputs(one->next ? "]," : "]", out);
    }
    fputc(']', out);
    uriFreeQueryListA(list);
}

static void href(const UriUriA *uri) {
    int length = 0;
    uriToStringCharsRequiredA(uri, &length);
    char *text = malloc(length + 1);
    field("href", uriToStringA(text, uri, length + 1, NULL) ? NULL : text);
    free(text);
}

static void parse(const char *input, const char *base) {
    UriUriA given = {0}, parent = {0}, joined = {0}, *uri = base ? &joined : &given;
    int code = uriParseSingleUriA(&given, input, NULL);
    if (!code && base) code = uriParseSingleUriA(&parent, base, NULL);
    if (!code && base) code = uriAddBaseUriA(&joined, &given, &parent);
    outcome(code ? "reject" : "ok");
    if (code) {
        field("error", code == URI_ERROR_SYNTAX ? "URI_ERROR_SYNTAX: not a URI reference" : "URI_ERROR: cannot resolve");
    } else {
        range("scheme", "%.*s", uri->scheme);
        range("userinfo", "%.*s", uri->userInfo);
        range("host", uri->hostData.ip6 || uri->hostData.ipFuture.first ? "[%.*s]" : "%.*s", uri->hostText);
        range("port", "%.*s", uri->portText);
        path(uri);
        range("query", "%.*s", uri->query);
        range("fragment", "%.*s", uri->fragment);
        params(uri->query);
        href(uri);
    }
    uriFreeUriMembersA(&joined), uriFreeUriMembersA(&parent), uriFreeUriMembersA(&given);
}

/* Never asked for, as it is not among the capabilities. */
static void build(const char *input, const char *component, const char *value) {
    (void)input, (void)component, (void)value;
    outcome("abstain");
}
