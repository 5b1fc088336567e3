//# package = { name = "main", version = "0.0.0", edition = "2021" }
//# bin = [{ name = "main", path = "main.rs" }]
//# profile.release = { opt-level = 1, strip = true }
//# workspace = {}
#![allow(dead_code)]

/// What a library gave. `fields` is JSON, with a comma before each.
enum Answer {
    Parts { fields: String, href: String },
    Refusal(String),
    Abstention,
}

fn quote(text: &str) -> String {
    let mut json = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => json.extend(['\\', c]),
            '\0'..='\x1f' => json += &format!("\\u{:04x}", c as u32),
            _ => json.push(c),
        }
    }
    json + "\""
}

fn field(name: &str, text: Option<&str>) -> String {
    format!(",\"{}\":{}", name, text.map_or("null".into(), quote))
}

/// From scheme to fragment, in the order of a URL.
fn components(texts: [Option<&str>; 7]) -> String {
    let names = ["scheme", "userinfo", "host", "port", "path", "query", "fragment"];
    names.iter().zip(texts).map(|(name, text)| field(name, text)).collect()
}

fn refusal<E: std::fmt::Display>(error: E) -> Answer {
    let kind = std::any::type_name::<E>().rsplit(':').next().unwrap_or_default();
    Answer::Refusal(format!("{}: {}", kind, error))
}

/// A plain value as URL text.
fn escaped(value: &str, kept: &str) -> String {
    let spell = |byte: u8| match byte as char {
        c if c.is_ascii_alphanumeric() || "-._~".contains(c) || kept.contains(c) => c.to_string(),
        _ => format!("%{:02X}", byte),
    };
    value.bytes().map(spell).collect()
}

/// `setting` is a component and the value to give it.
fn read(input: &str, base: Option<&str>, setting: Option<(&str, &str)>) -> String {
    let failure = |outcome: &str, error: &str| format!("\"outcome\":\"{}\"{}", outcome, field("error", Some(error)));
    let answer = std::panic::catch_unwind(|| match setting {
        Some((component, value)) => build(input, component, value),
        None => parse(input, base),
    });
    match answer {
        Ok(Answer::Parts { fields, href }) => {
            let own = format!("\"outcome\":\"ok\"{}{}", fields, field("href", Some(&href)));
            match setting {
                Some(_) => format!("{},\"built\":{{{}}}", read(&href, None, None), own),
                None => own,
            }
        }
        Ok(Answer::Refusal(error)) => failure("reject", &error),
        Ok(Answer::Abstention) => failure("abstain", "its API has no such operation"),
        Err(fault) => {
            let owned = fault.downcast_ref::<String>().map(String::as_str);
            let message = owned.or(fault.downcast_ref::<&str>().copied()).unwrap_or_default();
            failure("crash", &format!("panic: {}", message))
        }
    }
}

// The protocol loop.

/// The rest of a JSON string whose opening quote has been read. A request is ASCII.
fn unquote(rest: &mut std::str::Chars) -> String {
    let mut units = Vec::new();
    while let Some(c) = rest.next().filter(|&c| c != '"') {
        units.push(match (c, if c == '\\' { rest.next() } else { None }) {
            (_, Some('u')) => u16::from_str_radix(&rest.take(4).collect::<String>(), 16).unwrap(),
            (_, Some('b')) => 8,
            (_, Some('t')) => 9,
            (_, Some('n')) => 10,
            (_, Some('f')) => 12,
            (_, Some('r')) => 13,
            (_, Some(plain)) | (plain, None) => plain as u16,
        });
    }
    String::from_utf16_lossy(&units)
}

/// The input, base, component and value of each case.
fn cases(request: &str) -> Vec<[Option<String>; 4]> {
    let (mut rest, mut cases) = (request.chars(), Vec::<[Option<String>; 4]>::new());
    while rest.any(|c| c == '"') {
        let key = unquote(&mut rest);
        if key == "input" {
            cases.push(Default::default());
        }
        let slot = ["input", "base", "component", "value"].iter().position(|&one| one == key);
        if let (Some(slot), Some('"')) = (slot, rest.find(|&c| c != ':' && c != ' ')) {
            cases.last_mut().unwrap()[slot] = Some(unquote(&mut rest));
        }
    }
    cases
}

fn main() {
    std::panic::set_hook(Box::new(|_| ())); // a panic is a reading, and is not printed
    let told = |name, n| field(name, std::env::args().nth(n).as_deref());
    println!("{{\"protocol\":1,{}{}{}}}", ABILITIES, told("name", 1), told("version", 2));
    for request in std::io::stdin().lines().map(Result::unwrap) {
        let seq = request.split([':', ',']).nth(1).unwrap();
        let answer = |[input, base, component, value]: [Option<String>; 4]| {
            let setting = component.as_deref().zip(value.as_deref());
            format!("{{{}}}", read(&input.unwrap(), base.as_deref(), setting))
        };
        let readings: Vec<_> = cases(&request).into_iter().map(answer).collect();
        println!("{{\"seq\":{},\"readings\":[{}]}}", seq, readings.join(","));
    }
}
