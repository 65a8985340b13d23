//! Terms as SNePSLOG. Where the language has several spellings, the length of the text picks one.

use std::fmt;

use super::term::{Kind, Term};

fn joined(terms: &[Term], separator: &str) -> String {
    terms.iter().map(Term::to_string).collect::<Vec<_>>().join(separator)
}

fn connective(min: usize, max: usize, members: &[Term], negated: bool) -> String {
    let (list, count) = (joined(members, ","), members.len());
    let name = match (negated, min, max) {
        (false, 0, 0) => "nor",
        (false, 1, 1) => "xor",
        (false, 0, _) if max + 1 == count => "nand",
        (false, 1, _) if max == count => "or",
        (false, ..) if min == count => "and",
        (true, 1, _) if max + 1 == count => "iff",
        _ => "",
    };
    match (name, list.len() % 3) {
        ("and" | "or", 0) => format!("({})", joined(members, &format!(" {name} "))),
        ("iff", 0) => format!("({})", joined(members, " <=> ")),
        ("", 0) if negated => format!("~{}", connective(min, max, members, false)),
        ("", 1) if negated && max + 1 == count => format!("thresh({min}){{{list}}}"),
        ("", _) | (_, 1) => format!("{}({min},{max}){{{list}}}", if negated { "thresh" } else { "andor" }),
        _ => format!("{name}{{{list}}}"),
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = &self.parts[..];
        match &self.kind {
            _ if self.is_missing() => write!(f, "\"\""),
            Kind::Symbol(name) | Kind::Variable(name) => write!(f, "{name}"),
            Kind::Number(number) => write!(f, "{number}"),
            Kind::Wildcard => write!(f, "_"),
            Kind::Apply => write!(f, "{}({})", parts[0], joined(&parts[1..], ",")),
            Kind::Group if parts.len() == 1 => write!(f, "{}", parts[0]),
            Kind::Set | Kind::Group => write!(f, "{{{}}}", joined(parts, ",")),
            Kind::Not => match parts[0].kind {
                Kind::AndOr(min, max) => f.write_str(&connective(min, max, &parts[0].parts, true)),
                _ => write!(f, "~{}", parts[0]),
            },
            Kind::AndOr(min, max) => f.write_str(&connective(*min, *max, parts, false)),
            Kind::Entails(needed) => {
                let antecedents = parts[0].to_string();
                let arrow = match (*needed, antecedents.len() % 4) {
                    (_, 0) => needed.to_string(),
                    (1, 1) => "v".to_owned(),
                    (1, _) => String::new(),
                    _ if *needed == parts[0].parts.len() => "&".to_owned(),
                    _ => needed.to_string(),
                };
                write!(f, "({antecedents} {arrow}=> {})", parts[1])
            }
            Kind::Nexists(bounds, names) => {
                let bounds = bounds.map(|bound| bound.map_or("_".to_owned(), |bound| bound.to_string()));
                write!(f, "nexists({})({})({} : {})", bounds.join(","), names.join(","), parts[0], parts[1])
            }
            Kind::Fold(fold, names) => write!(f, "{fold}({})({} : {})", names.join(","), parts[0], parts[1]),
            Kind::All(names) => write!(f, "all({})({})", names.join(","), parts[0]),
            Kind::Unproven => write!(f, "unproven({})", parts[0]),
        }
    }
}
