// The crate `url`, which follows the URL Standard.
//# dependencies.url = "2"
use url::Url;

const ABILITIES: &str = r#""capabilities":["join","build","nul"]"#;

fn describe(url: Url) -> Answer {
    let userinfo = match url.password() {
        Some(password) => Some(format!("{}:{}", url.username(), password)),
        None => Some(url.username().to_string()).filter(|user| !user.is_empty()),
    };
    let port = url.port().map(|port| port.to_string());
    let pairs: Vec<_> = url.query_pairs().map(|(k, v)| format!("[{},{}]", quote(&k), quote(&v))).collect();
    let fields = components([
        Some(url.scheme()), userinfo.as_deref(), url.host_str(), port.as_deref(),
        Some(url.path()), url.query(), url.fragment(),
    ]);
    Answer::Parts { fields: format!("{},\"params\":[{}]", fields, pairs.join(",")), href: url.into() }
}

fn parse(input: &str, base: Option<&str>) -> Answer {
    base.map_or_else(|| Url::parse(input), |base| Url::parse(base)?.join(input)).map_or_else(refusal, describe)
}

fn build(input: &str, component: &str, value: &str) -> Answer {
    let mut url = match Url::parse(input) {
        Ok(url) => url,
        Err(error) => return refusal(error),
    };
    // These take URL text: they keep a "%", and the fragment drops a tab or a line break.
    let text = escaped(value, "");
    let is_set = match component {
        "scheme" => url.set_scheme(value),
        "user" => url.set_username(&text),
        "password" => url.set_password(Some(&text)),
        "fragment" => Ok(url.set_fragment(Some(&text))),
        "host" => return url.set_host(Some(value)).map_or_else(refusal, |()| describe(url)),
        "port" => match value.parse() {
            Ok(port) if !value.starts_with('+') => url.set_port(Some(port)),
            _ => return Answer::Abstention,
        },
        "path" => Ok(url.set_path(value)),
        // By design, `push` skips a segment of dots.
        "segment" if value != "." && value != ".." => url.path_segments_mut().map(|mut path| {
            path.pop_if_empty().push(value);
        }),
        "query" => {
            url.query_pairs_mut().clear().append_pair("k", value);
            Ok(())
        }
        _ => return Answer::Abstention,
    };
    is_set.map_or_else(|()| Answer::Refusal("Err: the setter refuses".into()), |()| describe(url))
}
