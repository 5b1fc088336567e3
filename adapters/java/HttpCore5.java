import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hc.core5.http.NameValuePair;
import org.apache.hc.core5.net.URIBuilder;

/** URIBuilder of Apache HttpCore 5. Its own accessors decode, so raw text comes from the URI that it builds. */
class Adapter extends Helpers {
    static final Class<?> REFUSAL = URISyntaxException.class;
    static final String[] OPERATIONS = {"build"};

    static Object[] parse(String input, String base) throws Exception {
        return components(new URIBuilder(input));
    }

    static Object[] build(String input, String component, String value) throws Exception {
        URIBuilder uri = new URIBuilder(input);
        if (uri.getHost() == null || !fitsRecord(component, value)) return null;
        switch (component) {
            case "scheme": uri.setScheme(value); break;
            case "host": uri.setHost(value.replaceAll("^\\[|]$", "")); break; // it adds the brackets
            case "port": uri.setPort(Integer.parseInt(value)); break;
            case "path": uri.setPath(value); break;
            case "segment": uri.setPathSegments(withSegment(uri.getPathSegments(), value)); break;
            case "query": uri.removeQuery().addParameter("k", value); break;
            case "fragment": uri.setFragment(value); break;
            case "user": case "password": // one decoded value, in which any colon may be the delimiter
                if (input.contains("%") || (component.equals("user") && value.contains(":"))) return null;
                uri.setUserInfo(login(uri.getUserInfo(), component, value));
                break;
            default: return null;
        }
        return components(uri);
    }

    static Object[] components(URIBuilder builder) throws Exception {
        URI uri = builder.build();
        Object[] values = components(uri);
        if (uri.getHost() == null) values[Reading.USERINFO] = builder.getUserInfo();
        values[Reading.HOST] = bracketed(builder.getHost());
        values[Reading.PORT] = port(builder.getPort());
        List<Object> params = new ArrayList<>();
        for (NameValuePair pair : builder.getQueryParams()) params.add(Arrays.asList(pair.getName(), pair.getValue()));
        values[Reading.PARAMS] = params;
        return lessOpaqueQuery(values);
    }
}
