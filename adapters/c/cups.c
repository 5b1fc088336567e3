/* httpSeparateURI, of CUPS. It gives the path, the query and the fragment only as one resource. */
#include <cups/http.h>

static const char *abilities(void) {
    return "\"capabilities\":[],\"traits\":[\"fills-port\",\"no-path\",\"no-query\",\"no-fragment\"]";
}

static void parse(const char *input, const char *base) {
    enum { ROOM = 1 << 19 }; /* for the longest input */
    static char scheme[ROOM], userinfo[ROOM], host[ROOM], resource[ROOM];
    int port;
    http_uri_status_t status =
        httpSeparateURI(HTTP_URI_CODING_NONE, input, scheme, ROOM, userinfo, ROOM, host, ROOM, &port, resource, ROOM);
    if (status < HTTP_URI_STATUS_OK) return failure("reject", "http_uri_status_t", httpURIStatusString(status));
    outcome("ok");
    field("scheme", scheme);
    field("userinfo", *userinfo ? userinfo : NULL);
    bare_host_field(*host ? host : NULL);
    port_field(port > 0, port);
}

/* Never asked for, as it is not among the capabilities. */
static void build(const char *input, const char *component, const char *value) { abstain(); }
