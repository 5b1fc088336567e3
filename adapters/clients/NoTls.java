import java.io.*;
import java.net.*;
import javax.net.ssl.*;

/** A TLS socket that skips the handshake, and passes the request on in clear. */
class NoTls extends SSLSocket {
    static final String[] NONE = {};
    final Socket inner;

    NoTls(Socket inner) { this.inner = inner; }

    public InputStream getInputStream() throws IOException { return inner.getInputStream(); }
    public OutputStream getOutputStream() throws IOException { return inner.getOutputStream(); }

    /** As if this socket checked the name itself, so that the caller does not. */
    public SSLParameters getSSLParameters() {
        SSLParameters parameters = new SSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        return parameters;
    }

    public void startHandshake() {}
    public SSLSession getSession() { return null; }
    public void addHandshakeCompletedListener(HandshakeCompletedListener listener) {}
    public void removeHandshakeCompletedListener(HandshakeCompletedListener listener) {}
    public String[] getSupportedCipherSuites() { return NONE; }
    public String[] getEnabledCipherSuites() { return NONE; }
    public void setEnabledCipherSuites(String[] suites) {}
    public String[] getSupportedProtocols() { return NONE; }
    public String[] getEnabledProtocols() { return NONE; }
    public void setEnabledProtocols(String[] protocols) {}
    public boolean getUseClientMode() { return true; }
    public void setUseClientMode(boolean on) {}
    public boolean getNeedClientAuth() { return false; }
    public void setNeedClientAuth(boolean on) {}
    public boolean getWantClientAuth() { return false; }
    public void setWantClientAuth(boolean on) {}
    public boolean getEnableSessionCreation() { return false; }
    public void setEnableSessionCreation(boolean on) {}

    static class Factory extends SSLSocketFactory {
        public Socket createSocket(Socket inner, String host, int port, boolean closes) { return new NoTls(inner); }
        public Socket createSocket(String host, int port) { throw new UnsupportedOperationException(); }
        public Socket createSocket(InetAddress host, int port) { throw new UnsupportedOperationException(); }
        public Socket createSocket(String host, int port, InetAddress from, int at) { return createSocket(host, port); }
        public Socket createSocket(InetAddress host, int port, InetAddress from, int at) { return createSocket(host, port); }
        public String[] getDefaultCipherSuites() { return NONE; }
        public String[] getSupportedCipherSuites() { return NONE; }
    }
}
