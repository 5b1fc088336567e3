// Qt's QUrl, in its default, tolerant mode. Components are read fully encoded.
#include <QUrl>
#include <QUrlQuery>

static const char *abilities() { return R"("capabilities":["join","build"])"; }

static void part(const char *name, const QString &text, bool is_present) {
    string_field(name, text.toStdString(), is_present);
}

static void describe(const QUrl &url) {
    if (!url.isValid()) return failure("reject", "QUrl", url.errorString().section(';', 0, 0).toUtf8().constData());
    const auto encoded = QUrl::FullyEncoded;
    outcome("ok");
    part("scheme", url.scheme(), !url.scheme().isEmpty());
    part("userinfo", url.userInfo(encoded), !url.userInfo().isNull());
    bare_host_field(url.host().isEmpty() ? nullptr : url.host(encoded).toUtf8().constData());
    port_field(url.port() >= 0, url.port());
    part("path", url.path(encoded), true);
    part("query", url.query(encoded), url.hasQuery());
    part("fragment", url.fragment(encoded), url.hasFragment());
    int n = 0;
    fputs(",\"params\":[", out);
    for (auto &pair : QUrlQuery(url).queryItems(QUrl::FullyDecoded))
        param(!n++, pair.first.toStdString(), pair.second.toStdString());
    fputc(']', out);
    part("href", url.toString(encoded), true);
}

// resolved() would drop the error of a URL that is not valid, so each is checked first.
// The empty reference is not valid either, but it resolves.
static void parse(const char *input, const char *base) {
    QUrl url(QString::fromUtf8(input)), parent(QString::fromUtf8(base));
    if (!base || (!url.isValid() && *input)) return describe(url);
    describe(parent.isValid() ? parent.resolved(url) : parent);
}

// The setters take plain text, so none is given a host that holds an escape.
static void build(const char *input, const char *component, const char *value) {
    QUrl url(QString::fromUtf8(input));
    if (!url.isValid()) return describe(url);
    if (is(component, "scheme")) url.setScheme(value);
    else if (is(component, "user")) url.setUserName(value);
    else if (is(component, "password")) url.setPassword(value);
    else if (is(component, "host") && !strchr(value, '%')) url.setHost(value);
    else if (is(component, "port") && is_port(value)) url.setPort(atoi(value));
    else if (is(component, "path")) url.setPath(value);
    else if (is(component, "query")) url.setQuery("k=" + QUrl::toPercentEncoding(value)); // it takes URL text
    else if (is(component, "fragment")) url.setFragment(value, QUrl::DecodedMode);
    else return abstain();
    if (!url.isValid()) return describe(url);
    begin_built(url.toEncoded().constData()), describe(url), fputc('}', out);
}
