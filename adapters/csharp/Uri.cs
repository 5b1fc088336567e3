// System.Uri as Mono has it, which is not the code of today's .NET.
static class Adapter {
    public const string Abilities =
        "\"capabilities\":[\"join\",\"build\",\"nul\",\"surrogates\"],\"traits\":[\"fills-port\"]";

    // UriBuilder documents these two for a bad scheme and a bad port.
    public static bool IsRefusal(Exception error) =>
        error is UriFormatException || (error is ArgumentException && error.TargetSite?.DeclaringType == typeof(UriBuilder));

    public static string[] Parse(string input, string parent) =>
        Components(parent == null ? new Uri(input) : new Uri(new Uri(parent), input));

    // The builder takes URL text, so a plain value is escaped first.
    public static string[] Build(string input, string component, string value) {
        var builder = new UriBuilder(new Uri(input));
        switch (component) {
            case "scheme": builder.Scheme = value; break;
            case "user": builder.UserName = Uri.EscapeDataString(value); break;
            case "password": builder.Password = Uri.EscapeDataString(value); break;
            case "host": builder.Host = value; break;
            case "port":
                if (!Regex.IsMatch(value, @"^[0-9]{1,9}\z")) return null;
                builder.Port = int.Parse(value);
                break;
            case "path": builder.Path = value; break;
            case "query": builder.Query = "k=" + Uri.EscapeDataString(value); break;
            case "fragment": builder.Fragment = Uri.EscapeDataString(value); break;
            default: return null;
        }
        return Components(builder.Uri);
    }

    static string Present(string text) => text == "" ? null : text;

    static string[] Components(Uri uri) => new[] {
        uri.Scheme, Present(uri.UserInfo), Present(uri.Host), uri.Port < 0 ? null : uri.Port.ToString(),
        uri.AbsolutePath, Present(uri.Query)?.Substring(1), Present(uri.Fragment)?.Substring(1), uri.AbsoluteUri,
    };
}
