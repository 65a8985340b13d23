//! Colours as semantic tokens.

use std::sync::Arc;

use gen_lsp_types as lsp;

use crate::diagnostic::Span;
use crate::editing::{self, Colour, Coloured, File, Workspace};

pub(super) const TYPES: [&str; 10] = [
    "function",
    "variable",
    "property",
    "enumMember",
    "namespace",
    "keyword",
    "operator",
    "number",
    "string",
    "comment",
];
pub(super) const MODIFIERS: [&str; 2] = ["declaration", "defaultLibrary"];

fn token_type(colour: Colour) -> u32 {
    match colour {
        Colour::Predicate | Colour::Procedure => 0,
        Colour::Variable => 1,
        Colour::Column => 2,
        Colour::Constant => 3,
        Colour::Name => 4,
        Colour::Keyword => 5,
        Colour::Operator => 6,
        Colour::Number => 7,
        Colour::Text => 8,
        Colour::Comment => 9,
    }
}

pub(super) fn of(file: &Arc<File>, within: Span, workspace: &Workspace) -> lsp::SemanticTokens {
    let text = file.text();
    let units = |text: &str| u32::try_from(text.encode_utf16().count()).unwrap_or(u32::MAX);
    let mut data = Vec::new();
    let mut last_start = 0;
    for Coloured { span, colour, is_definition } in editing::colours(file, within, workspace) {
        let mut start = span.start;
        // Quoted text can be continued, and a token can't.
        for line in span.of(text).split('\n') {
            if !line.is_empty() {
                let between = &text[last_start..start];
                data.push(lsp::SemanticToken {
                    delta_line: u32::try_from(between.matches('\n').count()).unwrap_or(u32::MAX),
                    delta_start: units(between.rsplit('\n').next().unwrap_or_default()),
                    length: units(line),
                    token_type: token_type(colour),
                    token_modifiers_bitset: u32::from(is_definition) | u32::from(colour == Colour::Procedure) << 1,
                });
                last_start = start;
            }
            start += line.len() + 1;
        }
    }
    lsp::SemanticTokens { result_id: None, data }
}
