// The crate `oxiri`, a strict parser of RFC 3987. It gives the authority only as a whole.
//# dependencies.oxiri = "*"
use oxiri::{Iri, IriRef};

const ABILITIES: &str = r#""capabilities":["join","nul"],"traits":["no-userinfo","no-host","no-port"]"#;

fn describe(iri: IriRef<String>) -> Answer {
    let fields = components([iri.scheme(), None, None, None, Some(iri.path()), iri.query(), iri.fragment()]);
    Answer::Parts { fields, href: iri.into_inner() }
}

fn parse(input: &str, base: Option<&str>) -> Answer {
    let iri = match base {
        Some(base) => Iri::parse(base).and_then(|base| base.resolve(input)).map(IriRef::from),
        None => IriRef::parse(input.to_string()),
    };
    iri.map_or_else(refusal, describe)
}

fn build(_input: &str, _component: &str, _value: &str) -> Answer {
    Answer::Abstention
}
