// The built-in app as servlets in Tomcat. See builtin.py for the app, and commands.py for its
// arguments and streams.
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.logging.LogManager;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.core.StandardContext;
import org.apache.catalina.startup.Tomcat;
import org.apache.catalina.util.ServerInfo;
import org.apache.tomcat.SimpleInstanceManager;

public class Servlets extends HttpServlet {
    private final String route; // null for the public servlet
    private final List<String> needs; // the headers that sign a request in, if it is private

    Servlets(String route, List<String> needs) {
        this.route = route;
        this.needs = needs;
    }

    static String text(String value) {
        StringBuilder json = new StringBuilder("\"");
        for (char unit : value.toCharArray()) {
            boolean isPlain = unit >= ' ' && unit <= '~' && unit != '"' && unit != '\\';
            json.append(isPlain ? String.valueOf(unit) : String.format("\\u%04x", (int) unit));
        }
        return json + "\"";
    }

    static void note(String fields) {
        System.out.print("{" + fields + "}\n");
        System.out.flush();
    }

    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        String path = request.getServletPath() + Objects.toString(request.getPathInfo(), "");
        List<String> params = new ArrayList<>(), single = new ArrayList<>();
        request.getParameterMap().forEach((name, values) -> {
            for (String value : values) params.add("[" + text(name) + "," + text(value) + "]");
            single.add("[" + text(name) + "," + text(request.getParameter(name)) + "]");
        });
        note("\"path\":" + text(path) + ",\"params\":" + params + ",\"single\":" + single);
        String answer;
        if (route == null) {
            answer = "public " + text(path) + " " + Objects.toString(request.getQueryString(), "");
        } else if (needs.isEmpty() || needs.stream().anyMatch(n -> request.getHeader(n) != null)) {
            note("\"handler\":" + text(route));
            answer = (needs.isEmpty() ? "guarded " : "private ") + route;
        } else {
            response.setStatus(401);
            answer = "sign in";
        }
        response.setContentType("text/plain");
        response.getWriter().println(answer);
    }

    public static void main(String[] arguments) throws Exception {
        LogManager.getLogManager().reset(); // no stack trace in the log for each odd target
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir(".");
        Connector connector = tomcat.getConnector();
        connector.setProperty("useInheritedChannel", "true");
        connector.setProperty("maxKeepAliveRequests", "-1");
        connector.setProperty("keepAliveTimeout", "-1");
        connector.setThrowOnFailure(true);
        // Tomcat.addContext would look for annotations, which takes one more jar.
        StandardContext context = new StandardContext();
        context.setPath("");
        context.addLifecycleListener(event -> context.setConfigured(true));
        tomcat.getHost().addChild(context);
        context.setInstanceManager(new SimpleInstanceManager());
        for (String route : Arrays.copyOfRange(arguments, 1, arguments.length)) {
            String path = route.substring(2);
            List<String> needs = route.charAt(1) == '1' ? List.of(arguments[0].split(",")) : List.of();
            Tomcat.addServlet(context, path, new Servlets(path, needs));
            String below = path.replaceAll("/$", "") + "/*";
            context.addServletMappingDecoded(route.charAt(0) == '1' ? path : below, path);
        }
        Tomcat.addServlet(context, "public", new Servlets(null, List.of()));
        context.addServletMappingDecoded("/", "public");
        note("\"version\":" + text(ServerInfo.getServerNumber().replaceAll("\\.0$", "")));
        tomcat.start();
        tomcat.getServer().await();
    }
}
