// Poco::URI. It holds the path and the fragment decoded, and has no accessor for them as written.
#include <Poco/Exception.h>
#include <Poco/URI.h>

static const char *abilities() { return R"("capabilities":["join","build"],"traits":["empty-is-absent"])"; }

// None if the decoder refuses the query.
static void params(const Poco::URI &uri) try {
    int n = 0;
    auto pairs = uri.getQueryParameters();
    fputs(",\"params\":[", out);
    for (auto &pair : pairs) param(!n++, pair.first, pair.second);
    fputc(']', out);
} catch (const Poco::SyntaxException &) {
}

static void describe(const Poco::URI &uri) {
    outcome("ok");
    string_field("scheme", uri.getScheme(), !uri.getScheme().empty());
    string_field("userinfo", uri.getUserInfo(), !uri.getUserInfo().empty());
    bare_host_field(uri.getHost().empty() ? nullptr : uri.getHost().c_str());
    port_field(uri.getSpecifiedPort() > 0, uri.getSpecifiedPort());
    string_field("path", uri.getPath());
    string_field("query", uri.getRawQuery(), !uri.getRawQuery().empty());
    string_field("fragment", uri.getFragment(), !uri.getFragment().empty());
    params(uri);
    string_field("href", uri.toString());
}

static void thrown(const Poco::Exception &error) {
    failure(dynamic_cast<const Poco::SyntaxException *>(&error) ? "reject" : "crash", error.name(), error.message().c_str());
}

static void parse(const char *input, const char *base) try {
    describe(base ? Poco::URI(Poco::URI(base), input) : Poco::URI(input));
} catch (const Poco::Exception &error) {
    thrown(error);
}

// The setters check nothing. Those of the userinfo, the path and the fragment take URL text.
static void build(const char *input, const char *component, const char *value) try {
    Poco::URI uri(input);
    if (uri.getHost().empty() || !is_valid(component, value)) return abstain();
    // setUserInfo would decode the half that is to stay as it is.
    bool is_credential = is(component, "user") || is(component, "password");
    if (is_credential && uri.getUserInfo().find('%') != std::string::npos) return abstain();
    std::string text = owned(url_text(component, value, uri.getUserInfo().c_str()));
    if (is(component, "scheme")) uri.setScheme(value);
    else if (is(component, "host")) uri.setHost(owned(bare_host(value)));
    else if (is(component, "port")) uri.setPort(atoi(value));
    else if (is(component, "path")) uri.setPath(text);
    else if (is(component, "query")) uri.setQueryParameters({{"k", value}});
    else if (is(component, "fragment")) uri.setFragment(text);
    else uri.setUserInfo(text);
    begin_built(uri.toString().c_str()), describe(uri), fputc('}', out);
} catch (const Poco::Exception &error) {
    thrown(error);
}
