//! The three formats, and telling them apart.

use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Bif,
    XmlBif,
    Net,
}

impl Format {
    pub const EXTENSIONS: [(&str, Self); 5] = [
        ("bif", Self::Bif),
        ("xmlbif", Self::XmlBif),
        ("bifxml", Self::XmlBif),
        ("xml", Self::XmlBif),
        ("net", Self::Net),
    ];

    /// What a file's name says, apart from any `.gz`.
    pub fn of_name(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        let extension = Path::new(name.strip_suffix(".gz").unwrap_or(&name)).extension()?;
        Self::EXTENSIONS.into_iter().find(|(known, _)| extension == *known).map(|(_, format)| format)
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
