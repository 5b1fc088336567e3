import java.io.*;
import java.net.*;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.*;

/** HttpURLConnection, on sockets that lead nowhere. With no hosts file, only a literal resolves. */
class Adapter extends Library {
    static final Class<?> REFUSAL = Exception.class;
    static final String[] OPERATIONS = {"join"};
    static final List<Line> lines = new ArrayList<>();
    static String location;

    static {
        System.setProperty("jdk.net.hosts.file", "/dev/null");
        java.security.Security.setProperty("networkaddress.cache.negative.ttl", "0");
        try (Socket canary = new Socket(Proxy.NO_PROXY)) {
            int port = Integer.parseInt(System.getenv("URLRIFT_CANARY_PORT"));
            canary.connect(new InetSocketAddress("127.0.0.1", port));
        } catch (IOException refused) {
            // as it should be
        }
        try {
            Socket.setSocketImplFactory(Line::new);
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
        HttpsURLConnection.setDefaultSSLSocketFactory(new NoTls.Factory());
    }

    @SuppressWarnings("deprecation")
    static Object[] parse(String input, String base) throws Exception {
        lines.clear();
        location = base == null ? null : input;
        int earlier = base == null ? 0 : 1;
        URL url = new URL(base == null ? input : base); // a redirect never changes the protocol
        if (!url.getProtocol().matches("https?")) throw new ProtocolException("only HTTP and HTTPS are allowed");
        URLConnection connection = url.openConnection(Proxy.NO_PROXY);
        try {
            connection.getInputStream().close();
        } catch (Exception error) {
            if (lines.size() <= earlier) throw error; // else it has dialled, whatever it does next
        }
        if (lines.size() <= earlier) throw new ProtocolException("it does not follow the redirect");
        Line last = lines.get(lines.size() - 1);
        String request = last.sent.toString(StandardCharsets.UTF_8).split("\r\n", 2)[0];
        // Java knows localhost, and unwraps a mapped address. Neither leads to another place.
        String written = connection.getURL().getHost(), host = last.host;
        if ("localhost".equalsIgnoreCase(written)) host = written;
        else if (written != null && written.startsWith("[") && !host.contains(":")) host = "::ffff:" + host;
        return new Object[] {url.getProtocol(), null, host, last.getPort(), request, null, null, null};
    }
}

/** Stands in for one connection. */
class Line extends SocketImpl {
    final ByteArrayOutputStream sent = new ByteArrayOutputStream();
    InputStream response;
    String host;

    protected void connect(SocketAddress to, int timeout) throws IOException {
        InetSocketAddress peer = (InetSocketAddress) to;
        address = peer.getAddress();
        port = peer.getPort();
        host = address == null ? peer.getHostString() : address.getHostAddress();
        // Java refuses an address that it cannot read itself, such as 0x7f.1, before libc sees it.
        if (address == null && host.matches("(?is).*:.*|((0x[0-9a-f]*|[0-9]+)([.]|$)){1,4}")) {
            throw new UnknownHostException(host);
        }
        String head = Adapter.location == null ? "200 OK" : "302 Found\r\nLocation: " + Adapter.location;
        String text = "HTTP/1.1 " + head + "\r\nContent-Length: 0\r\nConnection: close\r\n\r\n";
        response = new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8));
        Adapter.location = null;
        Adapter.lines.add(this);
    }

    protected int getPort() { return port; }
    protected InputStream getInputStream() { return response; }
    protected OutputStream getOutputStream() { return sent; }
    protected int available() { return 0; }
    public Object getOption(int option) { return 0; }
    public void setOption(int option, Object value) {}
    protected void create(boolean stream) {}
    protected void connect(String host, int port) { throw new UnsupportedOperationException(); }
    protected void connect(InetAddress address, int port) { throw new UnsupportedOperationException(); }
    protected void bind(InetAddress address, int port) {}
    protected void listen(int backlog) {}
    protected void accept(SocketImpl socket) {}
    protected void sendUrgentData(int data) {}
    protected void close() {}
}
