//! The three formats, and telling them apart.

use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Bif,
    XmlBif,
    Net,
}

impl Format {
    /// What a file's name says, apart from any `.gz`.
    pub fn of_name(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        match Path::new(name.strip_suffix(".gz").unwrap_or(&name)).extension()?.to_str()? {
            "bif" => Some(Self::Bif),
            "xml" | "xmlbif" | "bifxml" => Some(Self::XmlBif),
            "net" => Some(Self::Net),
            _ => None,
        }
    }

    /// What the start of a file says. It counts for more than the name, since some tools call their XML `.bif`.
    pub fn of_text(text: &str) -> Option<Self> {
        let text = text.trim_start();
        let word = text.split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
        match word {
            "" if text.starts_with('<') => Some(Self::XmlBif),
            "" if text.starts_with('%') => Some(Self::Net),
            "net" | "class" | "node" | "discrete" | "continuous" => Some(Self::Net),
            "network" | "variable" | "probability" => Some(Self::Bif),
            _ => None,
        }
    }
}
