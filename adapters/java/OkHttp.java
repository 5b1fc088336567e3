import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import okhttp3.HttpUrl;

/** OkHttp's HttpUrl, which takes only HTTP and HTTPS. */
class Adapter extends Helpers {
    static final Class<?> REFUSAL = IllegalArgumentException.class;
    static final String[] OPERATIONS = {"join", "build"}, TRAITS = {"fills-port"};

    static Object[] parse(String input, String base) {
        HttpUrl url = base == null ? HttpUrl.get(input) : HttpUrl.get(base).resolve(input);
        if (url == null) throw new Refusal("resolve gives null");
        return components(url);
    }

    static Object[] build(String input, String component, String value) {
        if (!fits(component, value)) return null;
        HttpUrl.Builder url = HttpUrl.get(input).newBuilder();
        switch (component) {
            case "scheme": url.scheme(value); break;
            case "user": url.username(value); break;
            case "password": url.password(value); break;
            case "host": url.host(value); break;
            case "port": url.port(Integer.parseInt(value)); break;
            case "path": url.encodedPath(value); break;
            case "segment": url.addPathSegment(value); break;
            case "query": url.query(null).addQueryParameter("k", value); break;
            case "fragment": url.fragment(value); break;
            default: return null;
        }
        return components(url.build());
    }

    static Object[] components(HttpUrl url) {
        String user = url.encodedUsername(), password = url.encodedPassword();
        List<Object> params = new ArrayList<>();
        for (int n = 0; n < url.querySize(); n++) {
            params.add(Arrays.asList(url.queryParameterName(n), url.queryParameterValue(n)));
        }
        return new Object[] {
            url.scheme(), !password.isEmpty() ? user + ":" + password : user.isEmpty() ? null : user,
            bracketed(url.host()), url.port(), url.encodedPath(), url.encodedQuery(), url.encodedFragment(),
            url.toString(), params,
        };
    }
}
