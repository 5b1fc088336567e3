// Boost.URL, a strict parser of RFC 3986, through its encoded accessors.
#include <boost/url/parse.hpp>
#include <boost/url/url.hpp>

using boost::urls::url;

static const char *abilities() { return R"("capabilities":["join","build"])"; }

template <class View> static void part(const char *name, View text, bool is_present = true) {
    string_field(name, std::string(text.data(), text.size()), is_present);
}

// None for an empty query, where 1.81 can read past the end of the URL, with results that vary.
static void params(const boost::urls::url_view_base &uri) {
    if (uri.has_query() && uri.encoded_query().empty()) return;
    int n = 0;
    fputs(",\"params\":[", out);
    for (auto pair : uri.params()) param(!n++, pair.key, pair.value);
    fputc(']', out);
}

static void describe(const url &uri) {
    outcome("ok");
    part("scheme", uri.scheme(), uri.has_scheme());
    part("userinfo", uri.encoded_userinfo(), uri.has_userinfo());
    part("host", uri.encoded_host(), uri.has_authority());
    part("port", uri.port(), uri.has_port());
    part("path", uri.encoded_path());
    part("query", uri.encoded_query(), uri.has_query());
    part("fragment", uri.encoded_fragment(), uri.has_fragment());
    params(uri);
    part("href", uri.buffer());
}

static void thrown(const std::exception &error) {
    auto refusal = dynamic_cast<const boost::system::system_error *>(&error);
    if (refusal) failure("reject", "system_error", refusal->code().message().c_str());
    else failure("crash", "exception", error.what());
}

static url parsed(const char *text) { return boost::urls::parse_uri_reference(text).value(); }

static void parse(const char *input, const char *base) try {
    url uri = parsed(base ? base : input);
    if (base) uri.resolve(parsed(input)).value();
    describe(uri);
} catch (const std::exception &error) {
    thrown(error);
}

// Each of these takes a plain value, and escapes or checks it.
static void build(const char *input, const char *component, const char *value) try {
    if (is(component, "host") && strchr(value, '%')) return abstain(); // that is not plain
    url uri = parsed(input);
    if (is(component, "scheme")) uri.set_scheme(value);
    if (is(component, "user")) uri.set_user(value);
    if (is(component, "password")) uri.set_password(value);
    if (is(component, "host")) uri.set_host(value);
    if (is(component, "port")) uri.set_port(value);
    if (is(component, "path")) uri.set_path(value);
    if (is(component, "fragment")) uri.set_fragment(value);
    if (is(component, "query")) uri.params().assign({{"k", value}});
    if (is(component, "segment")) {
        auto segments = uri.segments();
        if (!segments.empty() && segments.back().empty()) segments.pop_back();
        segments.push_back(value);
    }
    begin_built(uri.c_str()), describe(uri), fputc('}', out);
} catch (const std::exception &error) {
    thrown(error);
}
