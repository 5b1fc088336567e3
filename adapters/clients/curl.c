/* libcurl, through a SOCKS proxy on a Unix socket of this process: the SOCKS request names the host
 * and the port. TLS would hide the request line, so that comes from the same URL under http. */
#include <arpa/inet.h>
#include <ctype.h>
#include <curl/curl.h>
#include <fcntl.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <sys/un.h>
#include <unistd.h>

static const char *abilities(void) { return "\"capabilities\":[\"join\"]"; }

static CURL *curl;
static int proxy;
static pthread_mutex_t in_use = PTHREAD_MUTEX_INITIALIZER; /* guards what follows */
static const char *location;
static int dials;
static char host[256], port[6], *request;

static int hear_dial(FILE *from, int to) {
    unsigned char head[255], address[256] = {0}, number[2];
    if (!fread(head, 2, 1, from) || !fread(head, head[1], 1, from) || write(to, "\5\0", 2) < 0) return 0;
    if (!fread(head, 4, 1, from)) return 0;
    int is_name = head[3] == 3, size = is_name ? fgetc(from) : head[3] == 1 ? 4 : 16;
    if (size < 1 || !fread(address, size, 1, from) || !fread(number, 2, 1, from)) return 0;
    if (is_name) strcpy(host, (char *)address);
    else inet_ntop(size == 4 ? AF_INET : AF_INET6, address, host, sizeof host);
    sprintf(port, "%d", number[0] << 8 | number[1]);
    dials++;
    return write(to, "\5\0\0\1\0\0\0\0\0\0", 10) > 0;
}

static void hear_request(FILE *from, int to) {
    char *header = NULL;
    size_t size = 0, room = 0;
    free(request), request = NULL;
    if (ungetc(fgetc(from), from) != 'G') return;
    /* libcurl can stall on a request that overfills the socket, which is no fault of the URL. */
    setsockopt(to, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, 300000}, sizeof(struct timeval));
    if (getline(&request, &size, from) < 2) return;
    request[strlen(request) - 2] = 0;
    while (!ferror(from) && getline(&header, &room, from) > 2) continue;
    free(header);
    dprintf(to, "HTTP/1.1 %s%s\r\nContent-Length: 0\r\nConnection: close\r\n\r\n",
            location ? "302 Found\r\nLocation: " : "200 OK", location ? location : "");
    location = NULL;
}

static void *serve_proxy(void *unused) {
    for (int peer; (peer = accept(proxy, NULL, NULL)) >= 0; pthread_mutex_unlock(&in_use)) {
        pthread_mutex_lock(&in_use);
        FILE *from = fdopen(peer, "r");
        if (hear_dial(from, peer)) hear_request(from, peer);
        fclose(from);
    }
    abort();
}

static int never_resolve(void *resolver, void *reserved, void *data) { return 1; }

__attribute__((constructor)) static void set_up(void) {
    struct sockaddr_in canary = {AF_INET, htons(atoi(getenv("URLRIFT_CANARY_PORT"))), {htonl(INADDR_LOOPBACK)}};
    connect(socket(AF_INET, SOCK_STREAM, 0), (struct sockaddr *)&canary, sizeof canary);

    /* Reached through a descriptor, the socket leaves no file behind when this process is killed. */
    char folder[] = "/tmp/urlrift-XXXXXX", address[64];
    struct sockaddr_un file = {AF_UNIX};
    if (!mkdtemp(folder)) abort();
    sprintf(file.sun_path, "%s/proxy", folder);
    proxy = socket(AF_UNIX, SOCK_STREAM, 0);
    if (bind(proxy, (struct sockaddr *)&file, sizeof file) || listen(proxy, 4)) abort();
    sprintf(address, "socks5h://localhost/proc/self/fd/%d", open(file.sun_path, O_PATH));
    unlink(file.sun_path), rmdir(folder);
    signal(SIGPIPE, SIG_IGN);
    pthread_create(&(pthread_t){0}, NULL, serve_proxy, NULL);

    setlocale(LC_CTYPE, "C.UTF-8"); /* as the curl command does, or no host outside ASCII is taken */
    curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_PROXY, address);
    curl_easy_setopt(curl, CURLOPT_NOPROXY, "");
    curl_easy_setopt(curl, CURLOPT_RESOLVER_START_FUNCTION, never_resolve);
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS, (long)(CURLPROTO_HTTP | CURLPROTO_HTTPS));
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(curl, CURLOPT_FORBID_REUSE, 1L);
    curl_easy_setopt(curl, CURLOPT_SSL_VERIFYPEER, 0L); /* no certificate is ever shown */
}

/* NULL once it has dialled for `url`, and for any redirect. Otherwise the reason. */
static const char *visit(const char *url, const char *redirect) {
    location = redirect, dials = 0;
    curl_easy_setopt(curl, CURLOPT_URL, url);
    CURLcode code = curl_easy_perform(curl);
    pthread_mutex_lock(&in_use); /* until the proxy has finished */
    pthread_mutex_unlock(&in_use);
    return dials > !!redirect ? NULL : code ? curl_easy_strerror(code) : "it does not follow the redirect";
}

static int is_secure(const char *url) { return !strncasecmp(url, "https:", 6); }

static char *last_url(void) {
    char *url;
    curl_easy_getinfo(curl, CURLINFO_EFFECTIVE_URL, &url);
    return url;
}

static const char *visit_as(const char *scheme, const char *url, const char *redirect) {
    char *twin;
    if (asprintf(&twin, "%s%s", scheme, strchr(url, ':')) < 0) abort();
    const char *refusal = visit(twin, redirect);
    free(twin);
    return refusal;
}

static int names_scheme(const char *reference) {
    char colon[2];
    reference += strspn(reference, " \t");
    return sscanf(reference, "%*[A-Za-z0-9+.-]%1[:]", colon) == 1 && isalpha(*reference);
}

static void parse(const char *input, const char *base) {
    const char *refusal;
    if (base && is_secure(base)) {
        refusal = visit_as("http", base, input);
        if (!refusal && !names_scheme(input)) refusal = visit_as("https", last_url(), NULL);
    } else {
        refusal = base ? visit(base, input) : visit(input, NULL);
    }
    outcome(refusal ? "reject" : "ok");
    if (refusal) {
        char error[200];
        snprintf(error, sizeof error, "CURLcode: %s", refusal);
        field("error", error);
        return;
    }
    field("scheme", is_secure(last_url()) ? "https" : "http");
    field("host", host);
    field("port", port);
    field("path", is_secure(last_url()) && visit_as("http", last_url(), NULL) ? NULL : request);
}

static void build(const char *input, const char *component, const char *value) { outcome("abstain"); }
