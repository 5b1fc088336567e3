import java.net.URI;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.http.HttpHost;
import org.apache.http.NameValuePair;
import org.apache.http.client.utils.URIBuilder;
import org.apache.http.client.utils.URIUtils;
import org.apache.http.client.utils.URLEncodedUtils;

/** Apache HttpClient 4. It takes a java.net.URI, and finds the host and port with URIUtils.extractHost. */
class Adapter extends Helpers {
    static final Class<?> REFUSAL = URISyntaxException.class;
    static final String[] OPERATIONS = {"join", "build"};

    static Object[] parse(String input, String base) throws Exception {
        try {
            return read(base == null ? new URI(input) : URIUtils.resolve(new URI(base), new URI(input)));
        } catch (IllegalArgumentException error) { // how `resolve` passes a refusal on
            throw error.getCause() instanceof URISyntaxException ? (URISyntaxException) error.getCause() : error;
        }
    }

    static Object[] build(String input, String component, String value) throws Exception {
        URIBuilder uri = new URIBuilder(input);
        if (uri.getHost() == null || !fitsRecord(component, value)) return null;
        switch (component) {
            case "scheme": uri.setScheme(value); break;
            case "host": uri.setHost(value); break;
            case "port": uri.setPort(Integer.parseInt(value)); break;
            case "path": uri.setPath(value); break;
            case "query": uri.removeQuery().addParameter("k", value); break;
            case "fragment": uri.setFragment(value); break;
            case "user": case "password": // one decoded value, in which any colon may be the delimiter
                if (input.contains("%") || (component.equals("user") && value.contains(":"))) return null;
                uri.setUserInfo(login(uri.getUserInfo(), component, value));
                break;
            case "segment": uri.setPathSegments(withSegment(uri.getPathSegments(), value)); break;
            default: return null;
        }
        return read(uri.build());
    }

    static Object[] read(URI uri) {
        Object[] values = components(uri);
        HttpHost target = URIUtils.extractHost(uri);
        if (target != null) { // else it has no host, or is relative and never sent
            if (uri.getHost() == null) values[Reading.USERINFO] = LACKING; // it skips the userinfo
            values[Reading.HOST] = target.getHostName();
            values[Reading.PORT] = port(target.getPort());
        }
        List<Object> params = new ArrayList<>();
        for (NameValuePair pair : URLEncodedUtils.parse(uri, StandardCharsets.UTF_8)) {
            params.add(Arrays.asList(pair.getName(), pair.getValue()));
        }
        values[Reading.PARAMS] = params;
        return lessOpaqueQuery(values);
    }
}
