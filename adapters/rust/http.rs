// `Uri` of the crate `http`, as in hyper and axum. It drops a fragment, and has no accessor for userinfo.
//# dependencies.http = "*"
use http::uri::{InvalidUri, Uri};

const ABILITIES: &str = r#""capabilities":["build","nul"],"traits":["no-userinfo","no-fragment","request-target"]"#;

fn describe(uri: Uri) -> Answer {
    let port = uri.port();
    let port = port.as_ref().map(|port| port.as_str());
    let fields = components([uri.scheme_str(), None, uri.host(), port, Some(uri.path()), uri.query(), None]);
    Answer::Parts { fields, href: uri.to_string() }
}

fn parse(input: &str, _base: Option<&str>) -> Answer {
    input.parse().map_or_else(refusal, describe)
}

/// Its parts are the scheme, the whole authority, and the path with the query.
fn set(input: &str, component: &str, value: &str) -> Result<Answer, InvalidUri> {
    let uri: Uri = input.parse()?;
    let mut parts = uri.clone().into_parts();
    let query = uri.query().map_or(String::new(), |query| format!("?{}", query));
    match component {
        _ if uri.scheme().is_none() => return Ok(Answer::Abstention),
        "scheme" => parts.scheme = Some(value.parse()?),
        "path" if value.starts_with('/') => parts.path_and_query = Some((escaped(value, "/") + &query).parse()?),
        "query" => parts.path_and_query = Some(format!("{}?k={}", uri.path(), escaped(value, "")).parse()?),
        _ => return Ok(Answer::Abstention),
    }
    Ok(Uri::from_parts(parts).map_or_else(refusal, describe))
}

fn build(input: &str, component: &str, value: &str) -> Answer {
    set(input, component, value).unwrap_or_else(refusal)
}
